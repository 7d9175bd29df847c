from math import exp, inf, log

import numpy as np
import pytest
from auditing.small_cases import NO_TREE, TWO_WORDS

from refparse.auditing.settings import MOVES, ROOTS
from refparse.auditing.truth import trees
from refparse.auditing.truth.systems import ANY_ROOTS, ONE_ROOT, TransitionSystem

USUAL_SET = {"single_root": True, "projective": True}


@pytest.mark.parametrize(
    ("heads", "reason"),
    [
        ([2, 0], None),
        ([0, 3], "word 2 has the head 3; ROOT is 0 and the first word is 1"),
        ([-1, 0], "word 1 has the head -1; ROOT is 0 and the first word is 1"),
        ([2, 1], "word 1 is on a cycle"),
        ([0, 0], "ROOT has 2 children"),
        ([2, 0, 1], "two arcs cross"),
    ],
)
def test_why_heads_are_not_a_tree(heads, reason):
    assert trees.why_not_a_tree(heads, **USUAL_SET) == reason


def test_the_truth_about_two_words():
    scores = np.array(TWO_WORDS, float)
    p = 1 / (1 + exp(-5))
    assert trees.best_trees(scores, 9, **USUAL_SET) == [([2, 0], 10), ([0, 1], 5)]
    assert trees.log_partition(scores, **USUAL_SET) == pytest.approx(10 - log(p))
    expected = np.array([[0, 1 - p, p], [0, 0, 1 - p], [0, p, 0]])
    assert trees.marginals(scores, **USUAL_SET) == pytest.approx(expected)
    assert trees.entropy(scores, **USUAL_SET) == pytest.approx(-p * log(p) - (1 - p) * log(1 - p))


@pytest.mark.parametrize("scores", [np.array(NO_TREE), np.full((9, 9), -inf)], ids=["short", "long"])
def test_the_truth_where_there_is_no_tree(scores):
    with np.errstate(invalid="ignore"):
        assert trees.best_trees(scores, 1, **USUAL_SET) == []
        assert trees.log_partition(scores, **USUAL_SET) == -inf
        assert trees.entropy(scores, **USUAL_SET) == 0


def test_a_large_offset_costs_no_precision():
    scores = np.array([[0, 2.0**53, 0], [0, 0, 0.5], [0, 2.0**53, 0]])
    assert trees.marginals(scores, **USUAL_SET)[0, 1] == pytest.approx(1 / (1 + exp(-0.5)))


def test_sentences_of_up_to_six_words_are_enumerated():
    assert [trees.is_short(np.zeros((nodes, nodes))) for nodes in (2, 7, 8)] == [True, True, False]


@pytest.mark.parametrize("moves", MOVES)
@pytest.mark.parametrize("root", ROOTS)
@pytest.mark.parametrize("rule", [ONE_ROOT, ANY_ROOTS])
def test_a_strict_system_has_no_dead_end_and_builds_just_the_projective_trees(moves, root, rule):
    system = TransitionSystem(moves, root, rule)
    ends = [state for _, state in system.all_runs(3) if system.is_final(state)]
    expected = trees.all_trees(3, single_root=rule == ONE_ROOT, projective=True)
    assert {state.heads[1:] for state in ends} == set(map(tuple, expected.tolist()))
    assert all(system.successors(state) or system.is_final(state) for _, state in system.all_runs(3))


def test_an_illegal_action_leads_to_no_state():
    assert TransitionSystem().state_after(["reduce"], 2) is None
    assert TransitionSystem().state_after(["shift", "left-arc"], 2) == ((0,), (2,), (-1, 2, -1))
