from math import inf
from types import SimpleNamespace

import pytest
from auditing.small_cases import NO_TREE, ONE_WORD, call, case, kind, level, session_of

from refparse.auditing.cases.calls import Reply, ReplyProblem
from refparse.auditing.cases.plan import Stage
from refparse.auditing.running import conventions, progress, session
from refparse.auditing.running.diagnosis import diagnose
from refparse.auditing.running.runner import report_on

PROBLEM = ReplyProblem("wrong-answer", "")


def clock(monkeypatch, module, *readings):
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=iter(readings).__next__))


def test_a_session_counts_cases_by_family_and_calls_by_shape():
    audit = session_of("log-partition", batched=True)
    assert (audit.longest, audit.ended) == (0, False)
    audit.ask(call(level(1), level(3), family="ties"))
    audit.ask(call(level(2), family="ties"))
    assert (audit.cases, audit.shapes, audit.longest) == ({"ties": 3}, {(2, 3), (1, 2)}, 3)


def test_the_first_call_is_free_and_the_others_cost_the_target_s_own_time(monkeypatch):
    seconds = iter([inf, inf, 0.5, inf])
    audit = session_of("log-partition", lambda call: Reply(seconds=next(seconds)), budget=3.5)
    clock(monkeypatch, session, 0, 10, 13, 20, 29, 30, 31)
    spent = []
    while audit.ask(call(level(1))):
        spent.append(audit.spent)
    assert spent == [0, 3, 3.5, 4.5]
    assert audit.is_over_budget


@pytest.mark.parametrize(
    ("failure", "ends"), [(None, False), ("exception", False), ("crash", True), ("timeout", True)]
)
def test_a_crash_or_a_hang_ends_the_session(failure, ends):
    audit = session_of("log-partition", lambda call: Reply(failure=failure))
    assert (audit.ask(call(level(1))) is None) == (failure == "timeout")
    assert (audit.ended, audit.stopped_by_clock) == (ends, failure == "timeout")
    assert (audit.ask(call(level(1))) is None) == ends
    assert not audit.is_over_budget


def test_a_family_that_has_failed_is_asked_only_up_to_eight_words():
    audit = session_of("log-partition")
    calls = [call(level(1)), call(level(8)), call(level(9)), call(level(9), family="ties")]
    audit.run([Stage(9, calls)])
    assert [each.call for each in audit.judged] == [calls[0], calls[1], calls[3]]
    assert audit.failures == {"gaussian": 2, "ties": 1}
    assert list(audit.spent_up_to) == [9]


def test_a_long_reply_is_kept_only_if_it_is_wrong():
    audit = session_of("log-partition")
    for words, problem in [(20, None), (21, None), (21, PROBLEM)]:
        audit.add(call(level(words)), Reply(), problem)
    assert [each.reply is not None for each in audit.judged] == [True, False, True]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_is_told_of_progress_once_a_second(monkeypatch, caplog, is_terminal):
    caplog.set_level("INFO", "refparse")
    now = SimpleNamespace(seconds=5)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: now.seconds))
    monkeypatch.setattr(progress, "sys", SimpleNamespace(stderr=SimpleNamespace(isatty=lambda: is_terminal)))
    shown = progress.AuditProgress()
    for now.seconds in (5.5, 6, 6.5, 7, 8):
        shown.show(f"at {now.seconds}")
    assert caplog.messages == (["at 6.5", "at 8"] if is_terminal else [])


def failed(script, *cases, **flags):
    audit = session_of("log-partition", script, **flags)
    audit.run([Stage(1, [call(each) for each in cases])])
    return audit


def score_of(one_word):
    return float(one_word.cases[0].values[0, 1])


def test_failures_with_one_symptom_are_one_fault_and_ordinary_ones_come_first():
    audit = failed(lambda each: Reply(score_of(each) + 3), level(1, 99), level(1, 2), level(1, 3))
    assert [score_of(finding.call) for finding in diagnose(audit, can_ask=False)] == [2, 99]
    assert [score_of(finding.call) for finding in diagnose(audit, can_ask=True)] == [0]


@pytest.mark.parametrize(("errors", "shown"), [([0.1, 0.25, 0.5], 0.25), ([0.9, 1, 9], 1)])
def test_the_failure_that_is_shown_is_the_first_that_cannot_pass_for_rounding(errors, shown):
    audit = failed(lambda each: Reply(0.0), *(level(1, error) for error in errors))
    assert [finding.problem.error for finding in diagnose(audit, can_ask=False)] == [shown]


def test_shrinking_keeps_the_symptom_and_half_the_error():
    def script(each):
        return Reply(failure="exception", detail="KeyError") if score_of(each) == 1 else Reply(0.0)

    (finding,) = diagnose(failed(script, level(1, 4)), can_ask=True)
    assert (finding.problem.name, score_of(finding.call)) == ("wrong-answer", 2)


def test_at_most_eight_faults_are_shown():
    def script(each):
        return Reply(failure="exception", detail=f"Error{score_of(each)}")

    assert len(diagnose(failed(script, *(level(1, score) for score in range(10))), can_ask=False)) == 8


@pytest.mark.parametrize("culprit", [0, 1, 3], ids=["the longest", "the first as long", "the last"])
def test_a_failure_that_needs_an_earlier_call_is_shown_with_it(culprit):
    cases = [level(2, 0), level(1, 1), level(1, 2), level(1, 3), level(1, 4)]
    audit = session_of("log-partition")

    def script(each):
        is_spoilt = each.cases[0] is cases[-1] and any(
            cases[culprit] in one.cases for one in audit.target.asked
        )
        return Reply(audit.kind.expected(each.cases[0]) + (5 if is_spoilt else 0))

    audit.target.script = script
    audit.run([Stage(2, [call(each) for each in cases])])
    (finding,) = diagnose(audit, can_ask=True)
    assert (finding.earlier, finding.repeatable) == ((call(cases[culprit]),), True)
    assert finding.problem.message == "answers differ between calls: log Z is wrong"


def test_a_failure_that_never_comes_again_is_marked_so():
    answers = iter([9.0])
    (finding,) = diagnose(failed(lambda each: Reply(next(answers, 3.0)), case(ONE_WORD)), can_ask=True)
    assert (finding.earlier, finding.repeatable) == ((), False)


def test_a_convention_that_explains_everything_leaves_one_finding():
    def transposed(each):
        return Reply(float(each.cases[0].values[1, 0]))

    report = report_on(failed(transposed, case(ONE_WORD), case([[0, 99], [0, 0]])), can_ask=False)
    assert report.convention == (["--transposed"], [], "reads transposed scores, [dependent, head]", True)
    assert len(report.findings) == 1


def test_a_changed_input_is_no_convention():
    report = report_on(failed(lambda each: Reply(3.0, changed_input=True), case(ONE_WORD)), can_ask=False)
    assert report.convention is None


def test_a_convention_is_found_beside_a_changed_input_and_a_case_that_it_makes_unfair():
    def linear(each):
        return Reply(1.0, changed_input=True)

    audit = failed(linear, level(1, 1000), level(1, 0), case(NO_TREE))
    assert report_on(audit, can_ask=False).convention.add == ["--linear"]


def test_a_pass_has_the_notes_of_its_kind():
    audit = session_of("sample", lambda each: Reply([[0]]))
    assert report_on(audit, can_ask=False).session.notes == []
    audit.run([Stage(1, [call(level(1, count=1))])])
    assert report_on(audit, can_ask=False).session.notes[0].startswith("A right sampler")


def test_every_set_of_changes_to_the_conventions_is_tried_up_to_all_of_them():
    changes = list(conventions._changes(kind("future-rewards")))
    assert [len(each) for each in changes] == [1] * 4 + [2] * 6 + [3] * 4 + [4]
