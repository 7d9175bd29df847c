import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

# As in the commands. On a busy machine BLAS threads wait for each other, and the tests take twice as long.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

TOP = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """The folder that holds `treebanks/` and `conllu-cases/`."""
    if not os.environ.get("REFPARSE_SHARED"):
        pytest.skip("REFPARSE_SHARED is not set")
    return Path(os.environ["REFPARSE_SHARED"])


@pytest.fixture(scope="session")
def command():
    """Runs `python -m refparse ARGUMENTS` as a user would."""

    def run(*arguments, stdin=None, **environment):
        return subprocess.run(
            [sys.executable, "-m", "refparse", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | {"PYTHONPATH": str(TOP)} | environment,
        )

    return run


@pytest.fixture(scope="session")
def small_treebank(tmp_path_factory):
    """The flags that train on 40 sentences of the embedded sample."""
    folder = tmp_path_factory.mktemp("treebank")
    for split, count in (("train", 40), ("dev", 8)):
        blocks = (TOP / "data" / "sample" / f"{split}.conllu").read_text("utf-8").split("\n\n")
        (folder / f"{split}.conllu").write_text("\n\n".join(blocks[:count]) + "\n\n", "utf-8")
    return ["--train", str(folder / "train.conllu"), "--dev", str(folder / "dev.conllu")]


@pytest.fixture(scope="session")
def sample_model(tmp_path_factory, command):
    """A `ch-global` model, briefly trained on the embedded sample. Copy it before you change it."""
    directory = tmp_path_factory.mktemp("sample") / "model"
    result = command("train", "--model", directory, "--epochs", 4)
    assert result.returncode == 0, result.stderr
    return directory


def pytest_collection_modifyitems(items):
    """A test is slow if it starts a process, needs a trained model or reads a real treebank."""
    for item in items:
        if {"command", "sample_model", "shared"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)
