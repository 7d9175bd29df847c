from math import exp, expm1, inf, log, sqrt

import numpy as np
import pytest
from auditing.small_cases import NO_TREE, ONE_WORD, case, kind, level

HALVES = [[0, 0.5, 0.5], [0, 0, 0.5], [0, 0.5, 0]]  # the marginals of two words with level scores
ONLY_THE_CHAIN = [[0, 0, -inf], [0, 0, 0], [0, 0, 0]]


def with_tolerance(name, tolerance, **flags):
    judge = kind(name, **flags)
    judge.tolerance = lambda case: tolerance
    return judge


def test_a_wrong_log_z_is_shown_beside_the_right_one():
    assert kind("log-partition").compare(case(ONE_WORD), 3.0) is None
    problem = kind("log-partition").compare(case(ONE_WORD), 5.0)
    assert problem[1:4] == ("log Z is wrong", {"answer": 5, "expected": 3}, 2)
    assert kind("log-partition").compare(case(ONE_WORD), [3.0]).name == "malformed"


def test_a_linear_z_is_judged_by_its_logarithm():
    judge = with_tolerance("log-partition", 0.5, linear=True)
    assert judge.exported(case(ONE_WORD)) == pytest.approx((exp(3), exp(3) * expm1(0.5)))
    assert judge.compare(case(ONE_WORD), exp(3.4)) is None
    assert judge.compare(case(ONE_WORD), exp(3.6)).message == "Z is wrong"


def test_marginals_are_read_in_the_target_s_layout_and_ignored_cells_may_hold_anything():
    assert kind("marginals").compare(level(2), (np.array(HALVES) + 9 * np.eye(3)).tolist()) is None
    assert kind("marginals", transposed=True).compare(case(ONE_WORD), [[0, 0], [1, 0]]) is None
    assert kind("marginals", transposed=True).exported(case(ONE_WORD))[0].tolist() == [[0, 0], [1, 0]]
    assert kind("marginals", log_marginals=True).compare(case(ONE_WORD), [[7, 0], [7, 7]]) is None
    assert kind("marginals").compare(case(ONE_WORD), HALVES).name == "malformed"
    assert kind("marginals").unpadded(case(ONE_WORD), [[1, 2, 3], None, [4, 5, 6]]) == [[1, 2], None]


def test_the_arc_that_is_furthest_past_its_tolerance_is_named():
    answer = [[0, 0.5, 0.6], [0, 0, 0.5], [0, 0.25, 0]]
    problem = kind("marginals").compare(level(2), answer)
    assert (problem.message, problem.error) == ("the probability of the arc 2 -> 1 is 0.25, not 0.5", 0.25)
    assert problem.assertion.endswith("assert abs(p[2, 1] - 0.5) <= 1e-08\n")


@pytest.mark.parametrize(("p", "passes"), [(0.019, True), (0.021, False)])
def test_an_impossible_arc_stays_unlikely_under_any_tolerance(p, passes):
    judge = with_tolerance("marginals", 0.9, precision="float16")
    assert (judge.compare(case(ONLY_THE_CHAIN), [[0, 1, p], [0, 0, 1], [0, 0, 0]]) is None) == passes


@pytest.mark.parametrize(("error", "passes"), [(0.42, True), (0.43, False)])
def test_a_likely_arc_may_be_off_by_the_factor_that_rounding_allows(error, passes):
    answer = np.array(HALVES) + error * np.array([[0, 1, 0], [0, 0, 0], [0, -1, 0]])
    problem = with_tolerance("marginals", 0.6).compare(level(2), answer.tolist())  # 0.01 + (e^0.6 - 1) / 2
    assert (problem is None) == passes


def test_each_word_s_heads_must_sum_to_one():
    judge = with_tolerance("marginals", 0.2)
    assert judge.compare(level(2), [[0, 0.5, 0.39], [0, 0, 0.39], [0, 0.5, 0]]) is None
    problem = judge.compare(level(2), [[0, 0.5, 0.385], [0, 0, 0.385], [0, 0.5, 0]])
    assert problem.message == "the sum for word 2 is 0.77, not 1"
    assert problem.assertion.endswith("assert abs(np.log(np.delete(p[:, 2], 2).sum())) <= 0.25\n")
    assert judge.compare(case(NO_TREE), np.zeros((3, 3)).tolist()) is None


def test_a_short_sentence_s_sums_get_the_tolerance_once_for_each_node():
    p = np.array(HALVES) * exp(0.031)
    assert with_tolerance("marginals", 0.01)._wrong_sum(level(2), p).assertion.endswith("<= 0.03\n")


@pytest.mark.parametrize(("tolerance", "p"), [(0, 0.1), (0.1, 0.1), (0.1, 0.5), (99, 1e-6)])
def test_a_share_may_stray_as_far_as_bernstein_s_inequality_and_rounding_allow(tolerance, p):
    surprise = log(2 * 3 / 1e-9) / 500
    drift = p * expm1(min(tolerance, 10))
    variance = min(p * (1 - p) + drift, 1 / 4)
    allowed = with_tolerance("sample", tolerance)._allowed(level(1, count=500), np.full(3, p))
    assert allowed[0] == pytest.approx(drift + sqrt(2 * variance * surprise) + 2 * surprise / 3)


def test_a_fair_sample_passes_and_a_biased_one_names_an_arc():
    given = level(2, count=400)
    assert kind("sample").compare(given, [[0, 1], [2, 0]] * 200) is None
    problem = kind("sample").compare(given, [[0, 1]] * 300 + [[2, 0]] * 100)
    assert problem.message == "word 1 has the head 0 in 75.0% of the samples, but the probability is 50.0%"
    assert problem.error == pytest.approx(0.25)
    assert "np.mean([heads[0] == 0 for heads in trees]) - 0.5)" in problem.assertion


def test_a_sample_with_the_right_arcs_can_still_have_the_wrong_trees():
    # Words 1 and 3 each choose between ROOT and word 2, but these samples make them choose alike.
    scores = [[0, 0, 0, 0], [0, 0, -inf, -inf], [0, 0, 0, 0], [0, -inf, -inf, 0]]
    answer = [[0, 0, 0]] * 501 + [[2, 0, 2]] * 499
    problem = kind("sample", multi_root=True).compare(case(scores, count=1000), answer)
    assert problem.message == "the heads are [0, 0, 0] in 50.1% of the samples, but the probability is 25.0%"


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        (None, "malformed"),
        ([], "malformed"),
        ([[0, 1]] * 2, "malformed"),
        ([[0, 0]], "not-a-tree"),
        ([[2, 0]], "impossible-tree"),
    ],
)
def test_what_else_is_wrong_with_a_sample(answer, name):
    assert kind("sample").compare(case(ONLY_THE_CHAIN, count=1), answer).name == name


def test_a_sampler_gives_nothing_where_there_is_no_tree_and_has_no_ties():
    assert kind("sample").compare(case(NO_TREE, count=1), []) is None
    assert kind("sample").compare(case(NO_TREE, count=1), [[0, 1]]).name == "wrong-answer"
    assert kind("sample", unsupported=["ties"]).admits(level(2, count=1))


def test_a_sampler_is_exported_with_its_marginals_and_told_its_chance_of_a_false_alarm():
    expected, _ = kind("sample", transposed=True).exported(case(ONE_WORD, count=1))
    assert expected.tolist() == [[0, 0], [1, 0]]
    note = "A right sampler fails with a chance below 1e-06. Past 6 words only arcs were counted."
    assert kind("sample").limits_of_a_pass([]) == [note]
