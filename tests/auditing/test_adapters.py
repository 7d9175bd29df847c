"""Each row of docs/audit-findings.md, on the released peers. At these lengths the references enumerate."""

import importlib.metadata
import importlib.util
from functools import partial

import numpy as np
import pytest

from refparse.auditing import references
from refparse.auditing.adapters import ADAPTERS

pytestmark = pytest.mark.skipif(
    not all(importlib.util.find_spec(package) for _, package in ADAPTERS.values()),
    reason="needs SuPar and torch-struct",
)
inf, nan = np.inf, np.nan
RELEASES = {"supar": "1.1.4", "torch-struct": "0.5"}


def matrix(words, cells=None, rest=0.0):
    scores = np.full((words + 1, words + 1), rest)
    for cell, value in (cells or {}).items():
        scores[cell] = value
    return scores


def decoder(name, kind, projective, dtype="float32"):
    if importlib.metadata.version(name) != RELEASES[name]:
        pytest.skip(f"the findings are for {name} {RELEASES[name]}")
    return partial(
        ADAPTERS[name][0], kind=kind, batched=True, dtype=dtype, multiroot=False, projective=projective
    )


@pytest.mark.parametrize("name", ADAPTERS)
@pytest.mark.parametrize("kind", ["best-tree", "log-partition", "marginals"])
def test_the_projective_decoders_pass_without_masks(audited, name, kind):
    target = decoder(name, kind, projective=True)
    assert audited(kind, target, 3, batched=True, precision="float32", unsupported=("masks",)).passed


@pytest.mark.parametrize(
    ("name", "batch", "theirs", "true"),
    [
        *((name, [matrix(1, {(0, 1): 89})], inf, 89) for name in ADAPTERS),
        *((name, [matrix(1, {(0, 1): -104})], -inf, -104) for name in ADAPTERS),
        ("supar", [matrix(3, {(2, 3): 40, (3, 2): 40})], -inf, 41.7918),
        ("torch-struct", [matrix(3, {(2, 3): 18, (3, 2): 18})], -inf, 19.7918),
        ("supar", [matrix(2, {(2, 2): 38})], -inf, 0.6931),
        ("torch-struct", [matrix(2, rest=-12.0)], -22.3408, -23.3069),
        ("torch-struct", [matrix(1), matrix(12)], 0.0012, 0),
    ],
)
def test_a_wrong_non_projective_log_z(name, batch, theirs, true):
    assert references.log_partition(batch[0], True, False) == pytest.approx(true, abs=1e-4)
    assert decoder(name, "log-partition", False)(batch)[0] == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "projective", "scores", "arc", "theirs", "true"),
    [
        *((name, True, matrix(2, {(0, 1): -inf}), (0, 1), nan, 0) for name in ADAPTERS),
        *((name, False, matrix(1, {(0, 1): 89}), (0, 1), nan, 1) for name in ADAPTERS),
        ("torch-struct", False, matrix(2, rest=-12.0), (1, 2), 0.1903, 0.5),
    ],
)
def test_a_wrong_marginal(name, projective, scores, arc, theirs, true):
    assert references.marginals(scores, True, projective)[arc] == pytest.approx(true)
    found = np.array(decoder(name, "marginals", projective)([scores])[0])
    assert found[arc] == pytest.approx(theirs, abs=1e-4, nan_ok=True)


def test_torch_struct_keeps_its_root_mode_on_the_class():
    decoder("torch-struct", "log-partition", True)
    import torch
    from torch_struct import DependencyCRF

    one_root, _ = (
        DependencyCRF(torch.zeros(1, 2, 2, requires_grad=True).clone(), multiroot=each)
        for each in (False, True)
    )
    assert np.exp(references.log_partition(matrix(2), True, True)) == pytest.approx(2)
    assert one_root.partition.exp().item() == pytest.approx(3)


def test_supars_spanning_tree_writes_to_its_input():
    decoder("supar", "best-tree", False)
    import torch
    from supar.structs import MatrixTree

    scores = torch.zeros(1, 2, 2)
    assert MatrixTree(scores).argmax.tolist() == [[0, 0]]
    assert scores[0, 1, 1] < -1e31


@pytest.mark.parametrize("name", ADAPTERS)
def test_the_command_saves_a_case_that_stands_alone(command, tmp_path, passes_case, name):
    decoder(name, "marginals", True)
    flags = ["--precision", "float32", "--max-length", 2, "--pytest", tmp_path / "case.py"]
    assert "is nan" in command("audit", "marginals", name, *flags).stdout
    source = (tmp_path / "case.py").read_text()
    assert "refparse" not in source
    assert not passes_case(source)
    assert passes_case(source.replace("-inf", "-1000"))
