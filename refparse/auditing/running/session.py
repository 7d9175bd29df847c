"""Puts calls to a target, and keeps what came of each. The clock may stop it, but never skips a call."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from refparse.auditing.cases.calls import EXCEPTION, TIMEOUT, Call, Finding, Reply, ReplyProblem
from refparse.auditing.cases.plan import Stage
from refparse.auditing.kinds import Kind
from refparse.auditing.running.progress import AuditProgress
from refparse.auditing.targets.function import Target

SHORT = 8  # words. A family that has failed goes on up to this length, as evidence about conventions.
LONGEST_KEPT_REPLY = 20  # words, of a call that passed


class JudgedCall(NamedTuple):
    call: Call
    reply: Reply | None
    problem: ReplyProblem | None


class Session:
    def __init__(self, kind: Kind, target: Target) -> None:
        self.kind = kind
        self.target = target
        self.settings = kind.settings
        self.progress = AuditProgress()
        self.judged: list[JudgedCall] = []
        self.cases: Counter[str] = Counter()  # that were asked, by family
        self.failures: Counter[str] = Counter()  # calls, by family
        self.shapes: set[tuple[int, int]] = set()  # each call's number of sentences, and of words
        self.notes: list[str] = []
        self.spent = 0.0  # the target's own seconds
        self.spent_up_to: dict[int, float] = {}  # the same, once every call of each length was made
        # Why it may have ended early:
        self.is_broken = False  # the target crashed, or broke the protocol
        self.is_over_budget = False
        self.unanswered: Finding | None = None  # the call that timed out

    @property
    def longest(self) -> int:
        return max((words for _, words in self.shapes), default=0)

    @property
    def stopped_by_clock(self) -> bool:
        return self.is_over_budget or self.unanswered is not None

    @property
    def ended(self) -> bool:
        return self.is_broken or self.stopped_by_clock

    def run(self, stages: Iterable[Stage]) -> None:
        for stage in stages:
            for call in stage.calls:
                if call.family in self.failures and call.words > SHORT:
                    continue
                reply = self.ask(call)
                if reply is None:
                    return
                self.add(call, reply, self.kind.judge(call, reply))
            self.finish_length(stage.words)

    def ask(self, call: Call) -> Reply | None:
        """None if the session has ended, or if the clock now ends it."""
        if not self.ended and self.spent > self.settings.budget:
            self.is_over_budget = True
        if self.ended:
            return None
        self.target.start()
        started = time.monotonic()
        reply = self.target.ask(call, self.settings.timeout)
        if reply.failure == TIMEOUT:
            problem = self.kind.misconduct(call, reply)
            assert problem
            self.unanswered = Finding(call, problem)
            return None
        if self.cases:  # the first call is free, since it may compile a kernel
            self.spent += min(time.monotonic() - started, reply.seconds)
        self.cases[call.family] += len(call.cases)
        self.shapes.add((len(call.cases), call.words))
        self.is_broken = reply.failure not in (None, EXCEPTION)
        self.progress.show(f"{self.cases.total()} cases, {call.words} words, {self.failures.total()} failed")
        return reply

    def add(self, call: Call, reply: Reply | None, problem: ReplyProblem | None) -> None:
        keeps_reply = problem or call.words <= LONGEST_KEPT_REPLY
        self.judged.append(JudgedCall(call, reply if keeps_reply else None, problem))
        if problem:
            self.failures[call.family] += 1

    def finish_length(self, words: int) -> None:
        self.spent_up_to[words] = self.spent
