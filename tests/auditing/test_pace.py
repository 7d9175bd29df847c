"""Slow targets, on a clock that only the target moves."""

from types import SimpleNamespace

import pytest

import refparse
from refparse.auditing import session
from refparse.auditing.cases import HANG, Reply
from refparse.auditing.runner import audit
from refparse.auditing.settings import Settings


class Timed:
    def __init__(self, seconds):
        self.seconds, self.now = seconds, 0.0

    def start(self):
        """It has no process."""

    stop = start

    def ask(self, call, timeout):
        self.now += min(self.seconds(call.words), timeout)
        if self.seconds(call.words) > timeout:
            return Reply(failure=HANG)
        return Reply(refparse.log_partition(call.cases[0].values))


@pytest.fixture
def timed(monkeypatch):
    def run(seconds):
        target = Timed(seconds)
        monkeypatch.setattr(session, "time", SimpleNamespace(monotonic=lambda: target.now))
        return audit(target, "target", "", Settings("log-partition")), target.now

    return run


@pytest.mark.parametrize(
    ("seconds", "reaches"),
    [
        (lambda n: 0.2, 160),
        (lambda n: 0.05 + 1e-6 * n**3, 129),
        (lambda n: 3.0, 6),
        (lambda n: 0.02 + 2e-6 * (n + 1) ** n, 6),
        (lambda n: {1: 0.001, 2: 0.001, 3: 0.1}.get(n, 1e9), 3),
    ],
)
def test_a_slow_target_passes_with_fewer_cases(timed, seconds, reaches):
    report, spent = timed(seconds)
    assert report.passed
    assert report.session.longest >= reaches
    assert spent < 60
    assert "slow" in report.as_text()


def test_a_target_that_goes_silent_out_of_the_blue_hangs(timed):
    report, _ = timed(lambda n: 1e-5 * n**3 + 0.05 if n < 33 else 1e9)
    assert (report.finding.problem.name, report.finding.call.words) == (HANG, 33)
