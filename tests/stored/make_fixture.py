"""Stores what one release writes: PYTHONPATH=RELEASE python make_fixture.py FOLDER PRESET TAGS SYSTEM...

Run it here, once for each new format, and never again: the point of a fixture is that it does not change.
Format 4 has two: `format-4 best predicted scorer ch ch-global`, and
`format-4-svm paper gold scorer nivre ch-global`.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from tiny_presets import tiny

from refparse import parse, train
from refparse.models.presets import PRESETS

folder, preset, tags, *systems = sys.argv[1:]
PRESETS[preset], model = tiny(PRESETS[preset]), f"{folder}/model"
flags = ["--train=trees.conllu", "--dev=trees.conllu", "--embeddings=vectors.txt", "--jobs=1", "--resume"]
flags.append(f"--tags={tags}")


def parse_as(directory, system, name, *more):
    output = f"--output={folder}/{name}.conllu"
    assert not parse.main(["trees.conllu", f"--model={directory}", f"--system={system}", output, *more])


for system in systems:
    assert not train.main(
        [*flags, f"--model={model}", f"--preset={preset}", f"--system={system}", "--epochs=2"]
    )
    parse_as(model, system, system)
parse_as(
    model,
    "ch-global",
    "tagged",
    "--tags=predicted",
    "--reading=log-sum",
    "--beta=0.5",
    f"--trace={folder}/trace.jsonl",
)
with tempfile.TemporaryDirectory() as scratch:
    resumed = shutil.copytree(model, Path(scratch, "model"))
    assert not train.main([*flags, f"--model={resumed}", f"--preset={preset}", "--epochs=3"])
    shutil.copy(resumed / "checkpoint" / "ch.state.npz", f"{folder}/ch-after-3-epochs.npz")
