"""What all the kinds share: fair cases, tolerances, and the judging of a batch."""

from math import exp, expm1, log

import numpy as np
import pytest
from auditing.small_cases import NO_TREE, ONE_WORD, TWO_WORDS, call, case, kind, level

from refparse import InputError
from refparse.auditing.cases.calls import Reply
from refparse.auditing.kinds import checked_settings

SCORE_BEHAVIOURS = ["ties", "masks", "no-tree", "offsets", "scales", "ignored-cells", "unchanged-input"]
HALF = 2**-10  # the error that float16 may add for each word


def chain(words, score):
    """The chain from ROOT has this score on each arc, and every other arc has 30 less."""
    return case(score - 30 + 30 * np.eye(words + 1, k=1))


def test_a_flag_of_another_kind_is_refused_unless_it_is_off():
    assert not checked_settings("best-tree", {"linear": False}).linear
    for flags in ({"linear": True}, {"colour": False}):
        with pytest.raises(InputError, match="is not for best-tree"):
            checked_settings("best-tree", flags)
    with pytest.raises(InputError, match="large-k does nothing"):
        checked_settings("best-tree", {"unsupported": ["large-k"]})


def test_batches_and_padding_add_behaviours():
    assert kind("best-tree").behaviours() == SCORE_BEHAVIOURS
    assert kind("best-tree", batched=True).behaviours() == [*SCORE_BEHAVIOURS, "mixed-lengths"]
    assert kind("best-tree", padded=True).behaviours() == [*SCORE_BEHAVIOURS, "mixed-lengths", "nan-padding"]


def test_each_tree_is_planted_while_there_are_few_enough():
    rng = np.random.default_rng(0)
    planted = kind("best-tree").systematic(rng, 2)["each-tree"]
    assert [each.values[0].tolist() for each in planted] == [[0, 3, 0], [0, 0, 3]]
    assert len(kind("sample").systematic(rng, 4)["each-tree"]) == 30
    assert kind("sample", multi_root=True).systematic(rng, 5) == {}  # 273 trees, where its share is 187
    assert kind("best-tree").systematic(rng, 7) == {}


def test_a_case_with_no_tree_is_fair_unless_that_is_unsupported():
    assert kind("best-tree").admits(case(NO_TREE))
    assert not kind("best-tree", unsupported=["no-tree"]).admits(case(NO_TREE))
    assert kind("best-tree", unsupported=["no-tree"]).admits(case(TWO_WORDS))


def test_huge_scores_are_unfair_only_where_their_rounding_is_exponentiated_and_large():
    marginals = kind("marginals", precision="float16")
    assert [marginals.admits(level(1, score)) for score in (45, 46)] == [True, False]
    assert marginals.admits(level(3, 16))
    assert kind("log-partition", precision="float16").admits(level(1, 46))


def test_scores_are_huge_past_a_mean_of_16():
    assert [kind("best-tree").is_huge(level(3, score)) for score in (15, 16, 16.1)] == [False, False, True]


@pytest.mark.parametrize(
    ("precision", "least", "error_a_word"),
    [
        ("bfloat16", 4e-2, 2**-7),
        ("float16", 1e-2, HALF),
        ("float32", 1e-4, 2**-22),
        ("float64", 1e-8, 2**-50),
    ],
)
def test_a_huge_case_s_tolerance_is_the_worst_that_rounding_can_do(precision, least, error_a_word):
    expected = least + error_a_word * 3 * 200
    assert kind("best-tree", precision=precision).tolerance(level(2, 100)) == pytest.approx(expected, 1e-9, 0)
    expected += error_a_word * 3 * log(9)
    found = kind("log-partition", precision=precision).tolerance(level(2, 100))
    assert found == pytest.approx(expected, 1e-9, 0)


@pytest.mark.parametrize(
    ("name", "given", "rounding"),
    [
        ("best-tree", level(2, 1), HALF * 3 * 2),  # the worst is tight already
        ("best-tree", case([[0, 0, -15], [0, 0, 0], [0, -15, 0]]), 0.01),  # no less than that
        ("best-tree", level(3, 10), HALF * 1.5 * 4**0.5 * 32),  # roundings mostly cancel
        ("best-tree", level(119, 2), HALF * 120 / 6 * 240),  # until whole terms are swallowed
        ("log-partition", chain(3, 15), HALF * 4 * 47),
        ("log-partition", chain(9, 15), HALF * 10 * 137),
        ("best-tree", case(NO_TREE), HALF * 3 * 12),
    ],
)
def test_an_ordinary_case_s_rounding_goes_by_the_scores_that_matter(name, given, rounding):
    assert kind(name, precision="float16").rounding(given) == pytest.approx(rounding)


def test_the_sums_that_matter_include_each_word_s_loss_and_the_spread():
    assert kind("best-tree").magnitude(case(TWO_WORDS)) == 2 + 10 + 2
    assert kind("log-partition").magnitude(case(TWO_WORDS)) == pytest.approx(14 + log(1 + exp(-5)))
    assert kind("k-best").magnitude(case(TWO_WORDS, k=2)) == 14 + 5
    assert kind("future-rewards").magnitude(case(TWO_WORDS, actions=[])) == 14 + 5
    assert kind("future-rewards").magnitude(case(TWO_WORDS, actions=["shift"])) == 14


def test_an_entropy_s_tolerance_grows_with_the_scores_too():
    size = 12 + log(9)
    exact = kind("entropy", precision="float32")
    assert exact.tolerance(case(TWO_WORDS)) == pytest.approx(1e-4 + expm1(2**-22 * 3 * size) * (1 + size))
    half = kind("entropy", precision="float16")
    given = case(TWO_WORDS)
    assert half.tolerance(given) == pytest.approx(
        0.01 + expm1(half.rounding(given)) * (15 + log(1 + exp(-5)))
    )
    assert half.tolerance(level(1, 1e6)) == pytest.approx(expm1(30) * (1 + 1e6 + log(2)))


def test_a_pass_remembers_its_largest_ordinary_error_and_its_nearest_miss():
    judge = kind("best-tree")
    assert (judge.largest_error, judge.largest_share_of_tolerance) == (None, 0)
    assert judge.is_close(level(1), [0.1, 0.25], [0.2, 1])
    assert not judge.is_close(level(1), [0.1, 0.9], [0.2, 0.8])
    assert (judge.largest_error, judge.largest_share_of_tolerance) == ((0.25, 1), 0.5)
    assert judge.is_close(level(1), 0.25, 0.25)
    assert judge.is_close(level(1), 0.5, 1.5)  # under a loose tolerance
    assert judge.is_close(level(1, 100), 0.5, 1)  # on huge scores
    assert (judge.largest_error, judge.largest_share_of_tolerance) == ((0.25, 1), 1)
    assert judge.is_close(level(1), 0.3, 0.5)
    assert judge.largest_error == (0.3, 0.5)


def test_a_pass_says_which_cases_were_all_but_unjudged():
    tolerances = {level(1): 0.1, level(3): 1, level(3): 0.5, level(4): 1.5, level(5): 2, level(2, 99): 9}
    judge = kind("best-tree")
    judge.tolerance = tolerances.get
    cases = list(tolerances)
    loose = "All but unjudged: 2 cases of 4 words or more, where rounding excuses an error above 1."
    tight = "The longest other case has 3 words, and a tolerance of"
    assert judge.limits_of_a_pass(cases) == [f"{loose} {tight} 0.5."]
    assert judge.limits_of_a_pass([cases[1], *cases[3:]]) == [f"{loose} {tight} 1."]
    assert judge.limits_of_a_pass(cases[3:]) == [loose]
    assert judge.limits_of_a_pass(cases[:3]) == []


def test_the_first_wrong_sentence_of_a_batch_is_blamed():
    judge = kind("best-tree", padded=True)
    batch = call(case(ONE_WORD), case(TWO_WORDS))
    assert judge.judge(batch, Reply([[0, 7], [2, 0]])) is None
    assert judge.judge(batch, Reply([[0, 7], [0, 1]])).sentence == 1
    assert judge.judge(batch, Reply([None, [2, 0]])).name == "malformed"
    for answers in (None, [[0]], [[0]] * 3):
        assert judge.judge(batch, Reply(answers)).message.startswith("the answer is not a list of 2 answers")


def test_where_there_is_no_tree_anything_passes_unless_the_audit_is_strict():
    assert kind("best-tree").judge(call(case(NO_TREE)), Reply([2, 0])) is None
    assert kind("best-tree", batched=True).judge(call(case(NO_TREE)), Reply(None)) is None
    strict = kind("best-tree", strict_no_tree=True)
    assert strict.judge(call(case(NO_TREE)), Reply([2, 0])).name == "no-tree"
    assert strict.judge(call(case(NO_TREE)), Reply(None)) is None
    assert strict.judge(call(case(TWO_WORDS)), Reply([0, 1])).name == "wrong-answer"


@pytest.mark.parametrize(
    ("name", "rounding", "is_judged"),
    [("marginals", 5, True), ("marginals", 5.1, False), ("best-tree", 9, True)],
)
def test_probabilities_are_not_judged_past_five_nats_of_rounding(name, rounding, is_judged):
    judge = kind(name)
    judge.rounding = lambda case: rounding
    assert bool(judge.judge(call(case(ONE_WORD)), Reply("nonsense"))) == is_judged


@pytest.mark.parametrize(
    ("name", "extras", "may_raise_if_strict"),
    [
        ("best-tree", {}, True),
        ("entropy", {}, True),
        ("log-partition", {}, False),
        ("future-rewards", {"actions": []}, False),
    ],
)
def test_an_exception_is_excused_only_where_there_is_no_tree(name, extras, may_raise_if_strict):
    raised = Reply(failure="exception", detail="KeyError")
    no_tree = call(case(NO_TREE, **extras))
    assert kind(name).judge(no_tree, raised) is None
    assert (kind(name, strict_no_tree=True).judge(no_tree, raised) is None) == may_raise_if_strict
    assert kind(name).judge(call(case(TWO_WORDS, **extras)), raised)[:3] == ("exception", "KeyError", {})


@pytest.mark.parametrize("failure", ["crash", "timeout"])
def test_no_other_failure_is_excused_and_what_was_printed_is_evidence(failure):
    problem = kind("best-tree").judge(call(case(NO_TREE)), Reply(failure=failure, printed="oh"))
    assert (problem.name, problem.evidence) == (failure, {"printed": "oh"})


def test_a_changed_input_is_a_fault_unless_it_is_declared():
    reply = Reply([0], changed_input=True)
    assert kind("best-tree").judge(call(case(ONE_WORD)), reply).name == "changed-input"
    assert kind("best-tree", unsupported=["unchanged-input"]).judge(call(case(ONE_WORD)), reply) is None
