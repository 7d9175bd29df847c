"""How near honest ports come to the tolerances of `audit trace` and `audit gradients`.

    python tests/benchmarks/ports.py MODEL TREEBANK [--sentences N] [--gradient-sentences N]

The port is docs/examples/torch_port.py, with its weights and every operation in each precision. MODEL is
a `paper` model of a -global system.
"""

import argparse
import json
import runpy
import tempfile
from pathlib import Path

import numpy as np
import torch

from refparse.auditing import gradients
from refparse.auditing.traces.audit import audit_trace
from refparse.auditing.truth.rounding import distance
from refparse.corpus.trees import is_projective

TORCH_PORT = runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/torch_port.py"))
# The precision of the networks, and that of the chart which sums their scores.
PORTS = [
    ("float32", "float32"),
    ("float16", "float64"),
    ("float16", "float16"),
    ("bfloat16", "float64"),
    ("bfloat16", "bfloat16"),
]


def port_of(model, networks, chart):
    return TORCH_PORT["Port"](model, getattr(torch, networks), getattr(torch, chart))


def measure_traces(model, sentences, folder):
    for networks, chart in PORTS:
        port = port_of(model, networks, chart)
        lines = [{"trace": 1, "system": port.system, **port.mixing}]
        for words, tags, _, _ in sentences:
            lines += port.trace(words, tags)
        (folder / "trace").write_text("".join(json.dumps(line) + "\n" for line in lines))
        report = audit_trace(str(folder / "trace"), model, networks)
        print(f"trace, networks in {networks} and chart in {chart}: {report.verdict}")
        for quantity, summary in report.quantities().items():
            if "largest_error" in summary:
                error, share = summary["largest_error"], summary["share_of_tolerance"]
                print(
                    f"    {quantity}: largest error {error:.2g}, {share:.2f} of the tolerance used",
                    flush=True,
                )


def measure_gradients(model, sentences, folder):
    treebank = folder / "trees.conllu"
    with treebank.open("w", encoding="utf-8") as file:
        for sentence in sentences:
            for number, (word, tag, head, label) in enumerate(zip(*sentence), 1):
                print(number, word, "_", tag, "_", "_", head, label, "_", "_", sep="\t", file=file)
            print(file=file)
    gradients.export_gradients(folder / "ours.npz", model, str(treebank))
    with np.load(folder / "ours.npz") as stored:
        expected = dict(stored)
    for precision, tolerance in gradients.TOLERANCES.items():
        found = port_of(model, precision, "float64").gradients(sentences)
        errors = {
            name: distance(found[name], ours).max() / gradients.scale_of(ours)
            for name, ours in expected.items()
        }
        worst = max(errors, key=errors.get)
        share = errors[worst] / tolerance
        print(
            f"gradients in {precision}: {worst} is off by {errors[worst]:.2g}, {share:.2f} of the tolerance"
        )


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("model", type=Path)
    arguments.add_argument("treebank", type=Path)
    arguments.add_argument("--sentences", type=int, default=20)
    arguments.add_argument("--gradient-sentences", type=int, default=4)
    options = arguments.parse_args()
    torch.set_num_threads(1)
    with options.treebank.open(encoding="utf-8") as file:
        sentences = list(TORCH_PORT["read_conllu"](file))
    short = [each for each in sentences if len(each[0]) <= 15 and is_projective(list(map(int, each[2])))]
    with tempfile.TemporaryDirectory() as folder:
        if options.sentences:
            measure_traces(options.model, sentences[: options.sentences], Path(folder))
        if options.gradient_sentences:
            measure_gradients(options.model, short[: options.gradient_sentences], Path(folder))
