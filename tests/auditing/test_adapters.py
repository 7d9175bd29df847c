"""Each row of docs/audit-findings.md, on the released peers, against the enumerators of `make verify`."""

import importlib.metadata
import itertools

import numpy as np
import pytest
from refparse.bundle.verify.truth.scored import enumerate_sums
from refparse.bundle.verify.truth.trees import all_trees, projective_trees

from refparse.auditing.settings import Settings
from refparse.auditing.targets.adapters import source

pytestmark = pytest.mark.slow
inf, nan = np.inf, np.nan
RELEASES = {"supar": "1.1.4", "torch-struct": "0.5"}


def matrix(words, cells=None, rest=0.0):
    scores = np.full((words + 1, words + 1), rest)
    for cell, value in (cells or {}).items():
        scores[cell] = value
    return scores


def truth(scores, projective):
    return enumerate_sums(
        scores, np.array((projective_trees if projective else all_trees)(len(scores) - 1, True))
    )


def decoder(name, kind, projective=True, **flags):
    if name in RELEASES:
        pytest.importorskip(name.replace("-", "_"))
        if importlib.metadata.version(name) != RELEASES[name]:
            pytest.skip(f"the findings are for {name} {RELEASES[name]}")
    names = {}
    exec(source(name, Settings(kind, non_projective=not projective, precision="float32", **flags)), names)
    return names["target"]


@pytest.mark.parametrize("name", RELEASES)
@pytest.mark.parametrize("kind", ["best-tree", "log-partition", "marginals", "entropy"])
def test_the_projective_decoders_pass_on_finite_scores(audited, name, kind):
    flags = {"precision": "float32", "unsupported": ("masks", "nan-padding")}
    assert audited(kind, decoder(name, kind, padded=True), 2, padded=True, **flags).passed


@pytest.mark.parametrize(
    ("name", "batch", "theirs", "true"),
    [
        *((name, [matrix(1, {(0, 1): 89})], inf, 89) for name in RELEASES),
        *((name, [matrix(1, {(0, 1): -104})], -inf, -104) for name in RELEASES),
        ("supar", [matrix(3, {(2, 3): 40, (3, 2): 40})], -inf, 41.7918),
        ("torch-struct", [matrix(3, {(2, 3): 18, (3, 2): 18})], -inf, 19.7918),
        ("supar", [matrix(2, {(2, 2): 38})], -inf, 0.6931),
        ("torch-struct", [matrix(2, rest=-12.0)], -22.3408, -23.3069),
        ("torch-struct", [matrix(1), matrix(12)], 0.0012, 0),
    ],
)
def test_a_wrong_non_projective_log_z(name, batch, theirs, true):
    assert truth(batch[0], False).log_z == pytest.approx(true, abs=1e-4)
    assert decoder(name, "log-partition", False, batched=True)(batch)[0] == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "projective", "scores", "arc", "theirs", "true"),
    [
        *((name, True, matrix(2, {(0, 1): -inf}), (0, 1), nan, 0) for name in RELEASES),
        *((name, False, matrix(1, {(0, 1): 89}), (0, 1), nan, 1) for name in RELEASES),
        ("torch-struct", False, matrix(2, rest=-12.0), (1, 2), 0.1903, 0.5),
    ],
)
def test_a_wrong_marginal(name, projective, scores, arc, theirs, true):
    assert truth(scores, projective).marginals[arc] == pytest.approx(true)
    assert decoder(name, "marginals", projective)(scores)[arc] == pytest.approx(theirs, abs=1e-4, nan_ok=True)


@pytest.mark.parametrize(("name", "projective"), [("supar", True), ("supar", False), ("torch-struct", True)])
def test_a_mask_makes_the_entropy_nan(name, projective):
    assert np.isnan(decoder(name, "entropy", projective)(matrix(2, {(0, 1): -inf})))


@pytest.mark.parametrize("name", RELEASES)
def test_the_k_best_repeat_the_only_tree(name):
    assert np.array(decoder(name, "k-best")(matrix(1), 2)).tolist() == [[0], [0]]


def test_torch_structs_second_best_is_no_tree_below_its_stand_in_for_minus_infinity():
    scores = matrix(2, {(0, 2): -1e5, (1, 2): -1e5})
    assert -1 in decoder("torch-struct", "k-best")(scores, 2)
    assert decoder("torch-struct", "k-best")(0.9 * scores, 2).min() == 0


def test_supar_cannot_sample():
    with pytest.raises(AttributeError, match="movedim"):
        decoder("supar", "sample")(matrix(1), 1, 0)


def test_nan_in_the_padding_reaches_supars_marginals():
    scores = np.array([np.pad(matrix(1), (0, 1), constant_values=nan), matrix(2)])
    assert np.isnan(decoder("supar", "marginals", padded=True)(scores, np.array([1, 2]))[0][0][1])


def test_torch_struct_keeps_its_root_mode_on_the_class():
    decoder("torch-struct", "log-partition")
    import torch
    from torch_struct import DependencyCRF

    scores = torch.zeros(1, 2, 2, requires_grad=True)
    one_root, _ = (DependencyCRF(scores.clone(), multiroot=each) for each in (False, True))
    assert np.exp(truth(matrix(2), True).log_z) == pytest.approx(2)
    assert one_root.partition.exp().item() == pytest.approx(3)


def test_supars_spanning_tree_writes_to_its_input():
    decoder("supar", "best-tree", False)
    import torch
    from supar.structs import MatrixTree

    scores = torch.zeros(1, 2, 2)
    assert MatrixTree(scores).argmax.tolist() == [[0, 0]]
    assert scores[0, 1, 1] < -1e31


@pytest.mark.parametrize("name", RELEASES)
def test_the_command_saves_a_case_that_stands_alone(command, tmp_path, passes_case, name):
    decoder(name, "marginals")
    flags = ["--precision", "float32", "--max-length", 2, "--pytest", tmp_path / "case.py"]
    assert "is nan" in command("audit", "marginals", name, *flags).stdout
    saved = (tmp_path / "case.py").read_text()
    assert "refparse" not in saved
    assert not passes_case(saved)
    assert passes_case(saved.replace("-inf", "-1000"))


@pytest.fixture
def synjax():
    """SynJax runs from its repository's source, which must be on the path."""
    pytest.importorskip("synjax")


def test_the_synjax_adapter_translates_its_layout(synjax):
    scores = matrix(2, {(0, 2): 50})
    assert decoder("synjax", "best-tree", batched=True)([matrix(1), scores]) == [[0], [2, 0]]
    assert decoder("synjax", "log-partition", batched=True)([matrix(1), scores]) == pytest.approx([0, 50])
    assert decoder("synjax", "marginals")(scores) == pytest.approx(truth(scores, True).marginals)
    assert decoder("synjax", "k-best")(scores, 2) == [[2, 0], [0, 1]]
    assert decoder("synjax", "sample")(scores, 3, 0) == [[2, 0]] * 3


def test_synjax_clips_non_projective_scores(synjax):
    scores = matrix(2, {(1, 2): -10, (2, 1): -18})
    assert truth(scores, False).log_z == pytest.approx(-10.000, abs=1e-3)
    assert decoder("synjax", "log-partition", False)(scores) == pytest.approx(-9.307, abs=1e-3)


def test_the_eighth_best_of_spanningtrees_is_not_the_eighth_best():
    kbest = pytest.importorskip("spanningtrees.kbest")
    scores = np.array([[0, -1, -2, 0], [0, 0, 0, 0], [0, -1, 0, 0], [0, -1, -1, 0]], float)
    *_, eighth = itertools.islice(kbest.KBest(scores.copy()).kbest(), 8)
    every_score = sorted((scores[heads, [1, 2, 3]].sum() for heads in all_trees(3, False)), reverse=True)
    assert (scores[eighth[1:], [1, 2, 3]].sum(), every_score[7]) == (-3, -2)
