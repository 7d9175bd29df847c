"""Bugs are planted in docs/examples/torch_port.py, and the audit must name the layer or the array."""

import json
import subprocess
import sys

import numpy as np
import pytest

from refparse import audit
from refparse.auditing import gradients

pytestmark = pytest.mark.slow
torch = pytest.importorskip("torch")


@pytest.fixture
def ported(sample_model, short_trees, pytestconfig):
    """The port with one replacement in its source, and the sentences as it reads them."""
    torch.set_num_threads(1)
    source = (pytestconfig.rootpath / "docs/examples/torch_port.py").read_text("utf-8")

    def run(old="", new="", precision="float32"):
        assert not old or source.count(old) == 1
        names = {"__name__": "torch_port"}
        exec(source.replace(old, new), names)
        sentences = list(names["read_conllu"](short_trees.read_text("utf-8").splitlines(keepends=True)))
        return names["Port"](sample_model, getattr(torch, precision)), sentences

    return run


def trace_of(port, sentences):
    lines = [line for words, tags, _, _ in sentences for line in port.trace(words, tags)]
    return [{"trace": 1, "system": port.system, **port.mixing}, *lines]


@pytest.mark.parametrize("precision", ["bfloat16", "float16", "float32", "float64"])
def test_the_honest_port_passes(ported, judged, precision):
    report = judged(trace_of(*ported(precision=precision)), precision)
    assert report.verdict == "pass", report.as_text()
    assert len(report.quantities()) == 21


def with_gates_swapped(layer):
    return "    c = f.sigmoid()", f"    i, f = (f, i) if name == {layer!r} else (i, f)\n    c = f.sigmoid()"


def in_the_parser(old, new):
    """For code that the scorer shares."""
    return old, f"({new} if w is self.parser else {old})"


LSTMS = {
    "scorer": ["blstm.0", "blstm.1", "segment"],
    "ch": ["stack.0", "stack.1", "buffer.0", "buffer.1", "history.0", "history.1"],
}
BUGS = {
    "scorer/embeddings": ("[[1, *tag_rows]]", "[[0, *tag_rows]]"),
    "scorer/token": ('seen["embeddings"]).relu()', 'seen["embeddings"]).tanh()'),
    "scores": ("z**3 + z", "z**3"),
    "ch/embeddings": in_the_parser("[1, *word_rows]", "[0, *word_rows]"),
    "ch/token": in_the_parser(
        'affine(w, "token", seen["embeddings"])', 'seen["embeddings"] @ w["token.matrix"]'
    ),
    "ch/context": ("[tokens[:1], tokens[:-1]]", "[tokens[1:], tokens[-1:]]"),
    "ch/composition": ("compose(b, s, action)", "compose(s, b, action)"),
    "ch/state": ("torch.cat(tops, -1)", "torch.cat(tops[::-1], -1)"),
    "log_probabilities": (
        'affine(self.w, "output", state.view(1, -1))',
        '(state.view(1, -1) @ self.w["output.matrix"])',
    ),
    "rewards": ("heads = state.after(move)", "heads = state"),
    "choice": ("beta * p + (1 - beta) * rewards[move]", "-p"),
}
BUGS |= {f"{network}/{layer}": with_gates_swapped(layer) for network in LSTMS for layer in LSTMS[network]}


@pytest.mark.parametrize("layer", BUGS)
def test_a_bug_is_found_in_its_layer(ported, judged, layer):
    port, sentences = ported(*BUGS[layer])
    assert judged(trace_of(port, sentences[:1])).finding["quantity"] == layer


def test_pytorchs_own_order_of_gates_is_wrong_from_the_first_lstm(ported, judged):
    report = judged(trace_of(*ported("i, f, o, g =", "i, f, g, o =")))
    assert "the first difference is in scorer/blstm.0" in report.as_text()


def test_the_report_says_what_the_differing_sentences_share(ported, judged):
    port, _ = ported("word.lower()), 0) for", "word), 0) for")
    sentences = [([word, "dog"], ["DET", "NOUN"], None, None) for word in ("The", "the", "A", "a", "this")]
    text = judged(trace_of(port, sentences)).as_text()
    assert "2 of 5 sentences differ.\nEach of them has a capital letter, as do 0 of the 3 others." in text
    assert "sentence 3, before step 0: scorer/embeddings" in text and "of word 1 (A)" in text


@pytest.fixture(scope="module")
def plain_gradients():
    return {}


@pytest.fixture
def audited_gradients(sample_model, short_trees, tmp_path, capsys, monkeypatch, plain_gradients):
    """The exit status and the report. zhou.py is slow, so its gradients are found once for all the tests."""
    compute = gradients.PlainTraining.gradients

    def remembered(training, network):
        if network not in plain_gradients:
            plain_gradients[network] = compute(training, network)
        return plain_gradients[network]

    monkeypatch.setattr(gradients.PlainTraining, "gradients", remembered)

    def run(arrays, *flags):
        if arrays is not None:
            np.savez(tmp_path / "port.npz", **arrays)
            flags = [tmp_path / "port.npz", *flags]
        status = audit.main(
            ["gradients", *map(str, flags), f"--model={sample_model}", f"--data={short_trees}", "--json"]
        )
        return status, json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("precision", ["bfloat16", "float16", "float32", "float64"])
def test_the_honest_ports_gradients_pass(ported, audited_gradients, precision):
    port, sentences = ported(precision=precision)
    status, report = audited_gradients(port.gradients(sentences), "--precision", precision)
    assert (status, report["differing"]) == (0, [])
    assert len(report["arrays"]) == len(port.scorer) + len(port.parser) + 2


@pytest.mark.parametrize(
    ("old", "new", "array"),
    [
        ('[w["empty_prefix"], g[:-1]]', '[w["empty_prefix"].detach(), g[:-1]]', "scorer/empty_prefix"),
        # Each of these leaves the value as it is, and changes only the gradient.
        (
            'self.w["relations"][:, [action]]',
            '(r := self.w["relations"][:, [action]]) + 0.01 * (r - r.detach())',
            "ch/relations",
        ),
        (
            "h @ recurrent",
            'h @ (recurrent.detach() if name == "stack.1" and len(x) == 3 and h.sum() > 0 else recurrent)',
            "ch/stack.1.recurrent",
        ),
    ],
)
def test_a_bug_in_a_gradient_is_named(ported, audited_gradients, old, new, array):
    port, sentences = ported(old, new)
    status, report = audited_gradients(port.gradients(sentences))
    assert (status, report["differing"]) == (1, [array])


def test_a_mean_in_place_of_the_sum_is_a_wrong_loss(ported, audited_gradients):
    port, sentences = ported()
    _, report = audited_gradients({name: each / 3 for name, each in port.gradients(sentences).items()})
    assert {"scorer/loss", "ch/loss"} < set(report["differing"])


def test_exported_gradients_pass_and_a_network_may_be_left_out(audited_gradients, tmp_path):
    assert audited_gradients(None, "--export", tmp_path / "ours.npz")[0] == 0
    with np.load(tmp_path / "ours.npz") as stored:
        ours = dict(stored)
    assert audited_gradients(ours, "--precision", "float64")[0] == 0
    scorers = {name: array for name, array in ours.items() if name.startswith("scorer/")}
    status, report = audited_gradients(scorers)
    assert (status, report["networks_left_out"]) == (0, ["ch"])
    assert audited_gradients(scorers | {"scorer/output": np.nan * ours["scorer/output"]})[0] == 1
    for arrays, says in [
        ({}, "holds no arrays"),
        (scorers | {"ch/loss": 1.0}, "is missing"),
        (ours | {"scorer/lstm": 0}, "has no 'scorer/lstm'"),
        (
            ours | {"scorer/output": ours["scorer/output"].T},
            "scorer/output has the shape (200, 2), not (2, 200)",
        ),
        (ours | {"scorer/loss": "1"}, "must hold real numbers"),
    ]:
        status, report = audited_gradients(arrays)
        assert status == 2 and says in report["error"]


def test_the_example_runs_as_its_docstring_says(sample_model, short_trees, judged, pytestconfig):
    command = [
        sys.executable,
        pytestconfig.rootpath / "docs/examples/torch_port.py",
        sample_model,
        "--layers",
    ]
    output = subprocess.check_output(command, input=short_trees.read_bytes())
    report = judged(list(map(json.loads, output.splitlines())))
    assert report.verdict == "pass" and "ch/state" in report.quantities()
