from math import exp, inf, log

import numpy as np
import pytest
from auditing.small_cases import NO_TREE, TWO_WORDS, case, gold, kind, level

import refparse
from refparse.auditing.kinds._actions import at_every_step
from refparse.auditing.kinds.oracle import OracleKind, compare_costs, illegal, true_costs
from refparse.auditing.settings import MOVES, ROOTS, Settings
from refparse.auditing.truth.systems import ONE_ROOT, USUAL

AT_THE_START = {"shift": 10, "reduce": -inf, "left-arc": -inf, "right-arc": 5}


def test_the_rewards_of_two_words():
    assert kind("future-rewards").reference(case(TWO_WORDS, actions=[])) == AT_THE_START
    summed = kind("future-rewards", reward="log-sum", multi_root=True).reference(case(TWO_WORDS, actions=[]))
    assert summed["right-arc"] == pytest.approx(log(exp(5) + exp(3)))
    assert not kind("future-rewards").has_tree(case(NO_TREE, actions=[]))


def test_the_reward_that_is_furthest_off_is_named():
    given = case(TWO_WORDS, actions=[])
    assert kind("future-rewards").compare(given, AT_THE_START) is None
    problem = kind("future-rewards").compare(given, AT_THE_START | {"shift": 9, "right-arc": 7})
    assert (problem.message, problem.error) == ("the reward of right-arc is 7, not 5", 2)


@pytest.mark.parametrize(
    "answer", [None, {"shift": 10}, AT_THE_START | {"jump": 0}, AT_THE_START | {"shift": None}]
)
def test_rewards_are_a_number_for_each_action(answer):
    assert kind("future-rewards").compare(case(TWO_WORDS, actions=[]), answer).name == "malformed"


def test_a_long_run_s_rewards_are_right_in_any_order():
    scores = np.random.default_rng(0).normal(size=(8, 8))
    steps = at_every_step(scores, ["shift", "left-arc", "right-arc", "right-arc", "reduce"])
    other = case(-scores, actions=["shift"])
    judge = kind("future-rewards")
    for given in [*steps, steps[0], other, steps[2], steps[0], steps[0], steps[4]]:
        assert judge.reference(given) == refparse.future_rewards(given.values, given.extras["actions"])


def test_a_run_that_is_not_legal_is_not_fair():
    assert kind("future-rewards").admits(level(2, actions=["shift"]))
    assert not kind("future-rewards").admits(level(2, actions=["reduce"]))


def test_a_run_shrinks_to_its_beginnings_and_loses_the_actions_of_lost_words():
    shorter = kind("oracle").simpler_extras(gold([0] * 50, ["shift"] * 50))
    assert [len(extras["actions"]) for extras in shorter] == [*range(20), 25]
    given = gold([2, 0, 2], ["shift", "left-arc", "right-arc"])
    assert kind("oracle").extras_without(given, range(1, 2)) == {"actions": ["right-arc"]}


def test_costs_are_losses_above_the_least():
    assert true_costs({"shift": 5, "reduce": 2}) == {"shift": 3, "reduce": 0}


def test_only_which_actions_are_cheapest_is_judged():
    losses = {"shift": 1, "reduce": 1, "left-arc": 2}
    assert compare_costs({"shift": 7, "reduce": 7 + 1e-7, "left-arc": 7.001}, losses) is None
    problem = compare_costs({"shift": 1, "reduce": 1, "left-arc": 0}, losses)
    assert problem[:2] == ("false-optimal", "left-arc is called optimal, but loses more arcs than shift")
    problem = compare_costs({"shift": 0, "reduce": 1, "left-arc": 1}, losses)
    assert problem[:2] == ("missed-optimal", "reduce is optimal, but is not among the cheapest")


def test_a_long_state_must_allow_the_actions_that_short_ones_did():
    given = gold([2, 0])
    assert kind("oracle").compare(given, {"shift": 0, "right-arc": 2}) is None
    assert kind("oracle").compare(given, {"shift": 1, "right-arc": 0}).name == "false-optimal"
    assert kind("oracle").compare(given, None).name == "malformed"
    for costs in ({"shift": 0}, {"shift": 0, "reduce": 1, "right-arc": 2}):
        problem = kind("oracle").compare(given, costs)
        assert (problem.name, problem.evidence) == ("legality", {"costs": costs})
    assert illegal("", {}, "legal").evidence == {}


@pytest.mark.parametrize(
    ("flags", "given", "is_fair"),
    [
        ({}, gold([2, 0]), True),
        ({}, gold([2, 0], ["reduce"]), False),
        ({}, gold([2, 0], ["shift", "shift"]), False),
        ({}, gold([0, 0]), False),
        ({"non_projective": True}, gold([2, 0, 1]), False),
        ({"non_projective": True, "root": "last"}, gold([2, 0, 1]), True),
        ({"moves": "arc-standard"}, gold(range(7)), True),
        ({"moves": "arc-standard"}, gold(range(8)), False),
        ({"moves": "arc-hybrid"}, gold(range(8)), True),
    ],
)
def test_which_states_an_oracle_can_fairly_be_asked(flags, given, is_fair):
    assert kind("oracle", **flags).admits(given) == is_fair


def test_only_arc_standard_s_pass_has_a_limit():
    assert kind("oracle").limits_of_a_pass([]) == []
    assert "at most 8 nodes" in kind("oracle", moves="arc-standard").limits_of_a_pass([])[0]


@pytest.mark.parametrize("moves", MOVES)
@pytest.mark.parametrize("root", ROOTS)
@pytest.mark.parametrize("rule", [USUAL, ONE_ROOT])
def test_the_quick_losses_are_those_of_trying_every_run(moves, root, rule):
    judge = OracleKind(Settings("oracle", moves=moves, root=root), rule)
    for run, state in judge.system.all_runs(3):
        if not judge.system.is_final(state):
            for heads in ([2, 0, 2], [0, 3, 1]):
                given = gold(heads, run)
                assert judge.exported(given) == (true_costs(judge.reference(given)), 0)
