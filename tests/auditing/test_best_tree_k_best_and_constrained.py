from math import exp, inf

import numpy as np
import pytest
from auditing.small_cases import NO_TREE, TWO_WORDS, case, kind, level

import refparse


@pytest.mark.parametrize(
    ("answer", "name", "message"),
    [
        ([-1, 2, 0], "malformed", "the answer has one head too many; leave ROOT's out: [-1, 2, 0]"),
        ([2], "malformed", "the answer is not a list of 2 heads: [2]"),
        ([2.5, 0], "malformed", "the answer is not a list of 2 heads: [2.5, 0]"),
        (None, "malformed", "the answer is not a list of 2 heads: None"),
        ([0, 0], "not-a-tree", "the answer is not an allowed tree: ROOT has 2 children"),
        ([0, 1], "wrong-answer", "the tree is not a best one"),
    ],
)
def test_what_is_wrong_with_a_tree(answer, name, message):
    assert kind("best-tree").compare(case(TWO_WORDS), answer)[:2] == (name, message)


def test_a_worse_tree_is_shown_beside_the_best_in_the_target_s_own_terms():
    problem = kind("best-tree").compare(case(TWO_WORDS), [0, 1])
    assert problem.evidence == {"heads": [0, 1], "score": 5, "best_heads": [2, 0], "best_score": 10}
    assert problem.error == 5
    problem = kind("best-tree", weights=True).compare(case(np.exp(TWO_WORDS)), [0, 1])
    assert problem.evidence["best_weight"] == pytest.approx(exp(10))


def test_the_reference_is_the_best_score():
    assert kind("best-tree").reference(case(TWO_WORDS)) == 10
    assert kind("best-tree").reference(case(NO_TREE)) == -inf


@pytest.mark.parametrize(("offset", "gap", "is_tie"), [(0, 0, True), (0, 1e-12, False), (100, 1e-12, True)])
def test_a_tie_is_a_lead_that_is_tiny_beside_the_scores(offset, gap, is_tie):
    given = case(offset + np.array([[0, gap, 0], [0, 0, 0], [0, 0, 0]]))
    assert kind("best-tree").has_tie(given) == is_tie
    assert kind("best-tree", unsupported=["ties"]).admits(given) != is_tie


def test_no_tree_is_no_tie():
    assert not kind("best-tree").has_tie(case(NO_TREE))


@pytest.mark.parametrize(
    ("answer", "name", "message"),
    [
        (None, "malformed", "the answer is not a list of trees: None"),
        ([[2, 0]], "wrong-count", "it gives 1 trees, not 2"),
        ([[2, 0]] * 3, "wrong-count", "it gives 3 trees, not 2"),
        ([[2, 0], [2, 0]], "repeated-tree", "tree 2 is a repeat"),
        ([[2, 0], [1, 1]], "not-a-tree", "the answer is not an allowed tree: word 1 is on a cycle"),
        ([[0, 1], [2, 0]], "wrong-answer", "the tree is not the right one for rank 1"),
    ],
)
def test_what_is_wrong_with_the_k_best(answer, name, message):
    assert kind("k-best").compare(case(TWO_WORDS, k=3), answer)[:2] == (name, message)


def test_the_right_k_best_pass_and_only_nine_of_too_many_are_shown():
    assert kind("k-best").compare(case(TWO_WORDS, k=3), [[2, 0], [0, 1]]) is None
    assert kind("k-best").compare(case(NO_TREE, k=3), None) is None
    assert kind("k-best").compare(case(TWO_WORDS, k=3), [[2, 0]] * 12).evidence == {"answer": [[2, 0]] * 9}


def test_a_tie_counts_as_far_down_as_the_tree_after_the_last():
    scores = [[0, 4, 0, 0], [0, 0, 4, 0], [0, 0, 0, 4], [0, 0, 2, 0]]
    assert [tree.score for tree in refparse.k_best_trees(scores, 5)] == [12, 8, 6, 4, 4]
    ties = [kind("k-best").has_tie(case(scores, k=k)) for k in (1, 2, 3, 4)]
    assert ties == [False, False, False, True]
    assert kind("k-best").has_tie(level(2, k=1))


def test_more_trees_than_exist_are_asked_for_unless_that_is_unsupported():
    fair = [kind("k-best", unsupported=["large-k"]).admits(case(TWO_WORDS, k=k)) for k in (2, 3)]
    assert fair == [True, False]
    assert kind("k-best").admits(case(TWO_WORDS, k=3))
    assert not kind("k-best", unsupported=["masks"]).admits(case(NO_TREE, k=1))


def test_a_pass_says_where_only_the_best_tree_was_asked_for():
    assert kind("k-best", non_projective=True).limits_of_a_pass([level(66, 99)]) == [
        "Past 65 words, k was 1."
    ]
    assert kind("k-best", non_projective=True).limits_of_a_pass([level(65, 99)]) == []
    assert kind("k-best").limits_of_a_pass([level(66, 99)]) == []


@pytest.mark.parametrize(("k", "smaller"), [(1, [1, 2]), (2, [1, 2, 1, 1]), (9, [1, 2, 4, 8])])
def test_k_shrinks(k, smaller):
    assert [extras["k"] for extras in kind("k-best").simpler_extras(level(1, k=k))] == smaller


@pytest.mark.parametrize(
    ("required", "forbidden", "message"),
    [
        ([(0, 1)], [], "the tree lacks the required arc (0, 1)"),
        ([], [(2, 1)], "the tree has the forbidden arc (2, 1)"),
    ],
)
def test_a_constraint_rules_out_the_best_tree(required, forbidden, message):
    given = case(TWO_WORDS, required=required, forbidden=forbidden)
    assert kind("constrained").compare(given, [0, 1]) is None
    assert kind("constrained").compare(given, [2, 0])[:2] == ("broken-constraint", message)


def test_constraints_shrink_and_follow_their_words():
    fewer = [extras["required"] for extras in kind("constrained").simpler_extras(level(1, required="abcd"))]
    assert fewer == ["", "ac", "bd", "bcd", "abc"]
    given = level(3, required=[(0, 3), (1, 2)], forbidden=[(3, 1), (2, 3)])
    assert kind("constrained").extras_without(given, range(2, 3)) == {
        "required": [(0, 2)],
        "forbidden": [(2, 1)],
    }
