"""The clock may stop an audit, but it never chooses the cases."""

import json
import time
from types import SimpleNamespace

import pytest
from auditing.audit_targets import inside

from refparse.auditing import check
from refparse.auditing.cases import plan
from refparse.auditing.cases.calls import Reply
from refparse.auditing.kinds import kind_of
from refparse.auditing.running import session
from refparse.auditing.running.runner import audit
from refparse.auditing.settings import Settings
from refparse.auditing.targets.function import Target, timed_out


class Timed(Target):
    """Takes `seconds(n)` for each call, on a clock of its own. It is wrong from `wrong_from` words on."""

    name = "target"

    def __init__(self, seconds, wrong_from, **flags):
        self.seconds = seconds
        self.wrong_from = wrong_from
        self.settings = Settings("log-partition", **flags)
        self.now = 0.0

    def ask(self, call, timeout):
        seconds = self.seconds(call.words)
        self.now += min(seconds, timeout)
        if seconds > timeout:
            return timed_out(timeout)
        return Reply(float(inside(call.cases[0].values)) + (call.words >= self.wrong_from))


@pytest.fixture
def timed(monkeypatch):
    monkeypatch.setattr(plan, "CALLS_UP_TO", {9: 20})

    def run(seconds, wrong_from=99, max_length=5, **flags):
        target = Timed(seconds, wrong_from, max_length=max_length, **flags)
        monkeypatch.setattr(session, "time", SimpleNamespace(monotonic=lambda: target.now))
        return audit(target)

    return run


def calls_of(report):
    return [judged.call.key for judged in report.session.judged]


def test_a_slow_target_gets_the_cases_of_a_quick_one(timed):
    quick = timed(lambda n: 1e-6)
    slow = timed(lambda n: 0.02 * n**2)
    assert quick.passed and slow.passed
    assert calls_of(slow) == calls_of(quick)


def test_a_target_that_runs_out_of_time_has_had_the_first_of_those_cases(timed):
    every_call = calls_of(timed(lambda n: 1e-6))
    report = timed(lambda n: 2)
    assert (report.verdict, report.passed) == ("incomplete", False)
    assert calls_of(report) == every_call[: len(calls_of(report))] != every_call


def test_the_report_names_the_length_that_passed_and_flags_that_finish(timed):
    report = timed(lambda n: 2)
    stopped = json.loads(report.as_json())["stopped"]
    assert stopped["passed_up_to"] == 3
    assert stopped["flags_to_finish"] == ["--budget inf --timeout inf", "--max-length 1"]
    for phrase in ("INCOMPLETE", "up to 3 words passed", *stopped["flags_to_finish"]):
        assert phrase in report.as_text()
    assert timed(lambda n: 2, budget=float("inf")).passed
    assert timed(lambda n: 2, max_length=1).passed


def test_a_target_that_is_slow_on_3_words_and_never_returns_on_4(timed):
    report = timed(lambda n: {1: 0.001, 2: 0.001, 3: 0.1}.get(n, 1e9))
    assert report.verdict == "incomplete"
    assert "a call of 4 words got no reply" in report.as_text()
    assert calls_of(report) == calls_of(timed(lambda n: 0, max_length=3))


def test_a_fault_found_before_time_runs_out_is_a_failure(timed):
    report = timed(lambda n: 2, wrong_from=2)
    assert report.verdict == "fail"
    assert "stopped early" in report.as_text()


def test_check_raises_on_an_incomplete_audit():
    with pytest.raises(AssertionError, match=r"(?s)INCOMPLETE.*--budget of 1e-09"):
        check("log-partition", inside, budget=1e-9)
    with pytest.raises(AssertionError, match=r"(?s)INCOMPLETE.*no reply in 0.01 seconds"):
        check("log-partition", lambda scores: time.sleep(600), timeout=0.01)


def test_every_step_of_some_long_runs_is_asked(monkeypatch):
    monkeypatch.setattr(plan, "LENGTHS", [])
    monkeypatch.setattr(plan, "CALLS_UP_TO", {40: 0})
    for kind in ("future-rewards", "oracle"):
        (stage,) = plan.CasePlan(kind_of(Settings(kind, max_length=40))).stages()
        runs = [call.cases[0].extras["actions"] for call in stage.calls if call.family == "every-step"]
        longest = max(runs, key=len)
        assert len(longest) >= 39
        assert all(longest[:steps] in runs for steps in range(len(longest)))
