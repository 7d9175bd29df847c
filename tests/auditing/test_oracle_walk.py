import pytest
from auditing.small_cases import session_of

from refparse.auditing.cases.calls import Reply
from refparse.auditing.kinds.oracle import OracleKind
from refparse.auditing.running import oracle_walk
from refparse.auditing.running.conventions import find_system
from refparse.auditing.running.oracle_walk import OracleWalk, every_call
from refparse.auditing.settings import Settings
from refparse.auditing.truth.systems import ANY_ROOTS, ONE_ROOT, USUAL


def oracle(rule=USUAL, change=lambda costs, case: costs, **flags):
    """A sound oracle's script, but for the change."""
    truth = OracleKind(Settings("oracle", **flags), rule)

    def script(call):
        (case,) = call.cases
        costs, _ = truth.exported(case)
        return Reply(change(costs, case))

    return script


def walked(script, words=3, **flags):
    session = session_of("oracle", script, max_length=words, **flags)
    return OracleWalk(session).run(), session


@pytest.mark.parametrize("rule", [USUAL, ONE_ROOT, ANY_ROOTS])
def test_the_walk_names_the_rule_that_a_sound_oracle_follows(rule):
    found, session = walked(oracle(rule))
    assert (found, session.notes, list(session.spent_up_to)) == (rule, [f"It allows {rule}."], [1, 2, 3])


def test_two_words_tell_no_rule():
    found, session = walked(oracle(), words=2)
    assert (found, session.notes, session.failures) == (None, [], {})


def test_an_oracle_with_wrong_costs_has_a_rule_but_does_not_pass():
    found, session = walked(oracle(change=lambda costs, case: dict.fromkeys(costs, 0)))
    assert (found, session.notes) == (None, [f"It allows {USUAL}."])
    assert {each.problem.name for each in session.judged} == {"false-optimal"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda costs, case: {}, "the legal actions must be one or more of shift, right-arc"),
        (lambda costs, case: {"reduce": 0}, "the legal actions must be one or more of shift, right-arc"),
        (lambda costs, case: {"shift": 0}, "no legal run builds the gold tree: it needs right-arc here"),
        (lambda costs, case: None, "the answer is not a cost for each legal one of"),
        (
            lambda costs, case: {action: 0 for action in costs if costs[action] == 0},
            "legality must depend on the state alone, but for (",
        ),
    ],
)
def test_a_broken_rule_ends_the_walk_and_is_all_that_is_reported(change, message):
    _, session = walked(oracle(change=change))
    (judged,) = session.judged
    assert judged.problem.message.startswith(message)


def test_an_oracle_for_one_root_is_told_to_drop_multi_root():
    _, session = walked(oracle(ONE_ROOT), multi_root=True)
    (judged,) = session.judged
    assert judged.call.arguments(session.settings) == {"gold_heads": [0, 0], "actions": ["right-arc"]}
    assert judged.problem.message.endswith(
        "it needs reduce here; if ROOT may have only one child, drop --multi-root"
    )


def test_a_crossing_gold_tree_need_not_be_buildable():
    assert walked(oracle(), non_projective=True)[0] == USUAL


@pytest.mark.parametrize(("fails", "lengths"), [(False, [1, 2, 3, 3, 4]), (True, [1, 2])])
def test_past_the_longest_walk_only_some_gold_trees_are_tried_and_only_after_a_pass(
    monkeypatch, fails, lengths
):
    monkeypatch.setattr(oracle_walk, "LONGEST_WALKED", 2)
    monkeypatch.setattr(oracle_walk, "SAMPLED_GOLD_TREES", {2: 1, 3: 2, 4: 1})
    session = session_of("oracle", max_length=4)
    session.failures.update(["each-state"] if fails else [])
    walk = OracleWalk(session)
    golds = []
    walk._walk = golds.append
    walk.run()
    assert [len(heads) for heads in golds] == lengths
    assert list(session.spent_up_to) == [1, 2]


def test_the_exported_calls_are_those_of_a_walk():
    _, session = walked(oracle(), words=2)
    assert {call.key for call in every_call(session.settings)} == {call.key for call in session.target.asked}


def test_another_system_is_named_only_if_the_target_passes_in_it():
    hybrid = oracle(moves="arc-hybrid")

    def script(call):
        try:
            return hybrid(call)
        except AssertionError:  # the run is not legal in arc-hybrid
            return Reply(failure="exception")

    assert find_system(session_of("oracle", script)) == (
        ["--moves arc-hybrid"],
        [],
        "is for arc-hybrid",
        True,
    )
    assert find_system(session_of("oracle", script, moves="arc-hybrid")) is None
    assert find_system(session_of("oracle")) is None
