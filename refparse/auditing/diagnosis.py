"""Turns the first failure into the smallest one that a new process shows too."""

import logging
from dataclasses import replace
from itertools import takewhile

from refparse.auditing.cases import HANG, Call, Finding, Problem
from refparse.auditing.session import Session
from refparse.auditing.shrinking import shrink

log = logging.getLogger(__name__)


def diagnose(session: Session, finding: Finding) -> Finding:
    if finding.problem.name == HANG:  # each try would cost a timeout, and lengths came shortest first
        return finding
    log.info("shrinking a failure of %d words", finding.call.words)
    target, kind = session.target, session.kind

    def problem_of(call: Call) -> Problem | None:
        return kind.judge(call, target.ask(call, session.pace.timeout))

    def recurs(candidate: Finding) -> bool:
        target.stop()
        problem = [problem_of(call) for call in (*candidate.earlier, candidate.call)][-1]
        return problem is not None and problem.name == candidate.problem.name

    if recurs(finding):
        smaller = shrink(finding, kind, problem_of)
        # Shrinking shares one process, so a target that keeps state can fail there for another reason.
        return smaller if recurs(smaller) else finding
    message = f"answers differ between calls: {finding.problem.message}"
    finding = finding._replace(problem=replace(finding.problem, message=message))
    for earlier in _suspects(session, finding.call):
        if recurs(with_history := finding._replace(earlier=(earlier,))) and recurs(with_history):
            return with_history
    return finding._replace(repeatable=False)


def _suspects(session: Session, call: Call) -> list[Call]:
    """The earlier calls that are likeliest to have left something behind."""
    before = list(takewhile(lambda each: each is not call, (record.call for record in session.records)))
    same_length = [each for each in before if each.words == call.words]
    longest = sorted(before, key=lambda each: each.words)[-1:]
    return list(dict.fromkeys([*before[-1:], *same_length[:1], *longest]))
