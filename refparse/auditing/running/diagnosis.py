"""Sorts the failed calls into distinct faults, and finds the smallest case of each."""

from collections import defaultdict
from typing import Any

from refparse.auditing.cases.calls import Call, Finding, ReplyProblem
from refparse.auditing.cases.shrinking import Shrinker, oddities
from refparse.auditing.kinds._actions import EACH_STATE
from refparse.auditing.running.session import Session

SHRINKING_SECONDS = (20, 3, 3, 3, 3, 3, 3, 3)  # for each group of failures in turn; no more are shown


def diagnose(session: Session, can_ask: bool) -> list[Finding]:
    """Failures are one fault if they shrink to the same symptom and oddities. Ordinary ones come first."""

    def signature(finding: Finding) -> tuple[frozenset[str], Any]:
        return oddities(finding.call, session.kind), finding.problem.symptom

    groups: dict[tuple[frozenset[str], Any], list[Finding]] = defaultdict(list)
    for call, _, problem in session.judged:
        if problem:
            finding = Finding(call, problem)
            groups[signature(finding)].append(finding)
    fewest_oddities_first = sorted(groups, key=lambda signature: len(signature[0]))
    faults: dict[Any, Finding] = {}
    for key, seconds in zip(fewest_oddities_first, SHRINKING_SECONDS):
        # An error that has shrunk to almost nothing would read as rounding.
        least_error = min(1, max(each.problem.error for each in groups[key]) / 2)
        finding = next(each for each in groups[key] if each.problem.error >= least_error)
        # Only a walk can judge what a walk finds.
        is_walked = session.settings.kind == "oracle" and finding.call.family == EACH_STATE
        if can_ask and not is_walked:
            finding = _Reproduction(session, finding, least_error).smallest(seconds)
        faults.setdefault(signature(finding), finding)
    return list(faults.values())


class _Reproduction:
    """Asks the target again, to make one failure show on its own."""

    def __init__(self, session: Session, finding: Finding, least_error: float) -> None:
        self.session = session
        self.finding = finding
        self.least_error = least_error

    def smallest(self, seconds: float) -> Finding:
        if not self.recurs(self.finding):
            return self.with_history()
        smaller = Shrinker(self.session.kind, self.fails_alike, seconds).shrink(self.finding)
        # Shrinking shares one process, so a target that keeps state can fail there for another reason.
        return smaller if self.recurs(smaller) else self.finding

    def fails_alike(self, call: Call) -> ReplyProblem | None:
        session = self.session
        session.progress.show(f"shrinking a failure: {call.words} words")
        problem = session.kind.judge(call, session.target.ask(call, session.settings.timeout))
        if problem and problem.symptom == self.finding.problem.symptom and problem.error >= self.least_error:
            return problem
        return None

    def recurs(self, candidate: Finding) -> bool:
        """Whether it fails in a fresh process."""
        self.session.target.stop()
        for call in candidate.earlier:
            self.fails_alike(call)
        return self.fails_alike(candidate.call) is not None

    def with_history(self) -> Finding:
        """The failure with the earlier call that it needs, if one of the likeliest will do."""
        call = self.finding.call
        message = f"answers differ between calls: {self.finding.problem.message}"
        problem = self.finding.problem._replace(message=message)
        calls = [judged.call for judged in self.session.judged]
        before = calls[: calls.index(call)]
        the_last = before[-1:]
        the_first_as_long = [each for each in before if each.words == call.words][:1]
        the_longest = sorted(before, key=lambda each: each.words)[-1:]
        for earlier in [*the_last, *the_first_as_long, *the_longest]:
            candidate = Finding(call, problem, (earlier,))
            if self.recurs(candidate) and self.recurs(candidate):  # twice, so that it is not by chance
                return candidate
        return Finding(call, problem, repeatable=False)
