"""The public decoders against a filter over every head vector."""

import itertools
import subprocess
import sys
from functools import cache

import numpy as np
import pytest

import refparse

every_tree_set = pytest.mark.parametrize(
    "tree_set",
    [{"single_root": single, "projective": flat} for single in (True, False) for flat in (True, False)],
    ids=str,
)
DECODERS = [refparse.best_tree, refparse.log_partition, refparse.marginals]


@cache
def trees(n, single_root, projective):
    def is_wanted(heads):
        ancestors = range(n + 1)
        for _ in range(n):
            ancestors = [(0, *heads)[word] for word in ancestors]
        spans = [sorted(arc) for arc in enumerate(heads, 1)]
        crossing = any(a < c < b < d for a, b in spans for c, d in spans)
        return not (any(ancestors) or (single_root and heads.count(0) > 1) or (projective and crossing))

    return np.array(list(filter(is_wanted, itertools.product(range(n + 1), repeat=n))))


def assert_matches_enumeration(scores, tree_set, required=(), forbidden=()):
    n = len(scores) - 1
    allowed, words = trees(n, **tree_set), np.arange(1, n + 1)
    for head, dependent in required:
        allowed = allowed[allowed[:, dependent - 1] == head]
    for head, dependent in forbidden:
        allowed = allowed[allowed[:, dependent - 1] != head]
    totals = scores[allowed, words].sum(axis=1)
    keywords = {"required": required, "forbidden": forbidden, **tree_set}
    if totals.max(initial=-np.inf) == -np.inf:
        with pytest.raises(refparse.NoTreeError):
            refparse.best_tree(scores, **keywords)
        assert refparse.log_partition(scores, **keywords) == -np.inf
        assert not refparse.marginals(scores, **keywords).any()
        return
    tree = refparse.best_tree(scores, **keywords)
    assert tree.heads in allowed.tolist()
    assert tree.score == pytest.approx(totals.max(), rel=1e-13)
    assert tree.score == pytest.approx(scores[tree.heads, words].sum(), rel=1e-13)
    weights = np.exp(totals - totals.max())
    log_z = totals.max() + np.log(weights.sum())
    assert refparse.log_partition(scores, **keywords) == pytest.approx(log_z, rel=1e-13)
    expected = np.zeros_like(scores)
    np.add.at(expected, (allowed, words), (weights / weights.sum())[:, None])
    np.testing.assert_allclose(refparse.marginals(scores, **keywords), expected, atol=1e-9)


@every_tree_set
@pytest.mark.parametrize("scale", [0, 1, 50, 1e5])
@pytest.mark.parametrize("masked", [0, 0.5])
def test_any_scale_and_mask(tree_set, scale, masked):
    rng = np.random.default_rng(0)
    for n in [1, 2, 3, 4, 5] * 6:
        scores = scale * rng.normal(size=(n + 1, n + 1))
        scores[rng.random(scores.shape) < masked] = -np.inf
        assert_matches_enumeration(scores, tree_set)


@every_tree_set
def test_constraints_under_ties(tree_set):
    rng = np.random.default_rng(1)
    for _ in range(40):
        required, forbidden = ([(rng.integers(5), rng.integers(1, 5)) for _ in range(k)] for k in (2, 3))
        assert_matches_enumeration(rng.integers(2, size=(5, 5)).astype(float), tree_set, required, forbidden)


@every_tree_set
@pytest.mark.parametrize("offset", [-(2.0**45), 2.0**45])
def test_an_offset_costs_no_precision(tree_set, offset):
    scores = np.random.default_rng(2).integers(-200, 200, size=(41, 41)) / 64
    assert (
        refparse.best_tree(scores + offset, **tree_set).heads == refparse.best_tree(scores, **tree_set).heads
    )
    assert (refparse.marginals(scores + offset, **tree_set) == refparse.marginals(scores, **tree_set)).all()


@every_tree_set
@pytest.mark.parametrize("scale", [1, 30, 1e4])
def test_long_marginals_are_the_share_of_z_that_holds_each_arc(tree_set, scale):
    scores = scale * np.random.default_rng(3).normal(size=(71, 71))
    scores += scores.T  # so that the best arcs form cycles
    marginals, log_z = refparse.marginals(scores, **tree_set), refparse.log_partition(scores, **tree_set)
    np.testing.assert_allclose(marginals[:, 1:].sum(axis=0), 1, atol=1e-8)
    for dependent in (1, 35, 70):
        arc = marginals[:, dependent].argmax(), dependent
        share = np.exp(refparse.log_partition(scores, required=[arc], **tree_set) - log_z)
        assert marginals[arc] == pytest.approx(share, abs=1e-8)


@every_tree_set
def test_the_lowest_float_works_as_a_mask(tree_set):
    scores = np.full((5, 5), np.finfo(float).min)
    scores[[0, 1, 2, 3], [1, 2, 3, 4]] = 1
    assert refparse.best_tree(scores, **tree_set) == ([0, 1, 2, 3], 4)
    assert refparse.log_partition(scores, **tree_set) == 4
    assert (refparse.marginals(scores, **tree_set) == (scores == 1)).all()


def test_cayleys_formula():
    zeros = np.zeros((101, 101))
    assert refparse.log_partition(zeros, projective=False) == pytest.approx(99 * np.log(100))
    assert refparse.log_partition(zeros, projective=False, single_root=False) == pytest.approx(
        99 * np.log(101)
    )


def test_cycles_may_nest_deeper_than_the_recursion_limit():
    n = sys.getrecursionlimit() + 100
    scores, words = np.full((n + 1, n + 1), -np.inf), np.arange(1, n)
    scores[0, 1], scores[words, words + 1], scores[words + 1, words] = 0, 0, 1
    assert refparse.best_tree(scores, projective=False).heads == list(range(n))


@every_tree_set
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_batch_answers_as_its_sentences_do_alone(tree_set, dtype):
    rng = np.random.default_rng(4)
    matrices = [rng.normal(size=(n + 1, n + 1)).astype(dtype) for n in (7, 1, 12, 3, 7)]
    required = [[(2, 5)], [], [(0, 4)], [], []]
    answers = zip(
        refparse.batch.best_trees(matrices, required=required, **tree_set),
        refparse.batch.log_partitions(matrices, required=required, **tree_set),
        refparse.batch.marginals(matrices, required=required, **tree_set),
        strict=True,
    )
    for scores, arcs, (tree, log_z, marginals) in zip(matrices, required, answers, strict=True):
        assert tree.heads == refparse.best_tree(scores, required=arcs, **tree_set).heads
        assert log_z == pytest.approx(refparse.log_partition(scores, required=arcs, **tree_set), abs=1e-4)
        np.testing.assert_allclose(
            marginals, refparse.marginals(scores, required=arcs, **tree_set), atol=1e-5
        )


@every_tree_set
@pytest.mark.parametrize("decode", DECODERS)
def test_the_diagonal_and_column_0_are_ignored_and_left_alone(tree_set, decode):
    scores = np.random.default_rng(5).normal(size=(5, 5))
    expected = decode(scores, **tree_set)
    scores[:, 0] = np.inf
    np.fill_diagonal(scores, np.nan)
    scores.flags.writeable = False
    np.testing.assert_equal(decode(scores, **tree_set), expected)


@every_tree_set
def test_no_words_and_no_sentences(tree_set):
    assert refparse.best_tree([[0]], **tree_set) == ([], 0)
    assert refparse.log_partition([[0]], **tree_set) == 0
    assert refparse.marginals([[0]], **tree_set).tolist() == [[0]]
    assert refparse.batch.best_trees([], **tree_set) == []


def test_a_batch_names_the_matrix_without_a_tree():
    with pytest.raises(refparse.NoTreeError, match="matrix 1"):
        refparse.batch.best_trees([np.zeros((3, 3))] * 2, required=[[], [(1, 2), (2, 1)]])


def test_future_rewards():
    scores = [[0, 1, 2], [0, 0, 4], [0, 8, 0]]
    nothing = dict.fromkeys(["shift", "reduce", "left-arc", "right-arc"], -np.inf)
    assert refparse.future_rewards(scores, []) == nothing | {"shift": 10, "right-arc": 5}
    assert refparse.future_rewards(scores, ["right-arc"]) == nothing | {"right-arc": 5}
    several = refparse.future_rewards(scores, ["right-arc"], single_root=False)
    assert several == nothing | {"right-arc": 5, "reduce": 3}
    assert refparse.future_rewards(scores, ["shift", "shift"]) == nothing


@pytest.mark.parametrize("decode", [*DECODERS, lambda scores: refparse.future_rewards(scores, [])])
@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        (np.zeros((2, 3)), "shape"),
        ([], "shape"),
        (None, "real numbers"),
        ([[0, 1], [0]], "real numbers"),
        ([["a", "b"], ["c", "d"]], "real numbers"),
        (np.zeros((2, 2), complex), "real numbers"),
        ([[0, np.nan], [0, 0]], r"scores\[0, 1\] is nan"),
        ([[0, np.inf], [0, 0]], r"scores\[0, 1\] is inf"),
    ],
)
def test_bad_scores(decode, scores, cause):
    with pytest.raises(refparse.InputError, match=cause):
        decode(scores)


@pytest.mark.parametrize("keyword", ["required", "forbidden"])
@pytest.mark.parametrize("arcs", [[(0, 3)], [(-1, 1)], (0, 1), [(0.5, 1)], [(0, 1, 2)], None])
def test_bad_arcs(keyword, arcs):
    with pytest.raises(refparse.InputError, match="arc"):
        refparse.best_tree(np.zeros((3, 3)), **{keyword: arcs})


def test_a_batch_needs_arcs_for_each_matrix():
    with pytest.raises(refparse.InputError, match="each matrix"):
        refparse.batch.marginals([np.zeros((3, 3))] * 2, forbidden=[[(0, 1)]])


@pytest.mark.parametrize("actions", [["reduce"], ["left-arc"], ["SHIFT"], ["shift"] * 3])
def test_bad_actions(actions):
    with pytest.raises(refparse.InputError, match="action"):
        refparse.future_rewards(np.zeros((3, 3)), actions)


def test_the_decoders_need_only_numpy(pytestconfig):
    code = "import sys, refparse; refparse.best_tree([[0, 1], [0, 0]]); sys.exit('autograd' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=pytestconfig.rootpath).returncode == 0
