"""Puts calls to a target within its time budget, and keeps what happened."""

import logging
import math
import time
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from refparse.auditing.cases import EXCEPTION, HANG, Call, Finding, Problem, Reply, Target
from refparse.auditing.kinds import Kind
from refparse.auditing.pace import Pace
from refparse.auditing.plan import REPEATS

log = logging.getLogger(__name__)
SHORT = 8  # a family that has failed goes on up to this length, as evidence for or against a convention


class Record(NamedTuple):
    call: Call
    reply: Reply
    problem: Problem | None


class Session:
    def __init__(self, kind: Kind, target: Target) -> None:
        self.kind, self.target, self.pace = kind, target, Pace(kind.settings)
        self.records: list[Record] = []
        self.findings: dict[str, Finding] = {}  # the first of each family
        self.cases: Counter[str] = Counter()
        self.failures: Counter[str] = Counter()
        self.notes: list[str] = []
        self.longest = 0
        self.ended = False  # by a crash, a hang or a broken protocol
        self.too_long = kind.settings.max_length + 1  # the shortest length that the target is too slow for
        self._shown_at = time.monotonic()

    def ask(self, call: Call) -> Reply | None:
        """None if the target turns out too slow for this length."""
        self.target.start()
        started = time.monotonic()
        reply = self.target.ask(call, self.pace.timeout)
        if reply.failure == HANG and self.pace.explains_silence(call.words):
            self.too_long = call.words
            self.notes.append(f"A call of {call.words} words timed out, and is taken as slowness.")
            return None
        self.pace.note(call.words, min(time.monotonic() - started, reply.seconds or math.inf))
        self.cases[call.family] += len(call.cases)
        self.longest = max(self.longest, call.words)
        self.ended = self.ended or reply.failure not in (None, EXCEPTION)
        if time.monotonic() > self._shown_at + 1:
            self._shown_at = time.monotonic()
            log.info(
                "%d cases, up to %d words, %d failed", self.cases.total(), self.longest, self.failures.total()
            )
        return reply

    def add(self, call: Call, problem: Problem) -> None:
        self.failures[call.family] += 1
        self.findings.setdefault(call.family, Finding(call, problem))

    def run(self, stages: Iterable[tuple[int, list[Call]]], count: int) -> None:
        """Gives each of the `count` stages its share of time, and what is left to the calls put off."""
        put_off: list[Call] = []
        for number, (words, calls) in enumerate(stages):
            if self.pace.is_out_of_reach(words):
                self.too_long = min(self.too_long, words)
            put_off += self._check(calls, self.pace.share(words, count - number))
            if self.ended:
                return
        if dropped := self._check(put_off, self.pace.left):
            self.notes.append(
                f"The target is slow, so {len(dropped)} calls were left out; a larger --budget runs more."
            )
        self._note_changing_answers()

    def _check(self, calls: list[Call], seconds: float) -> list[Call]:
        """Returns the calls that there was no time for."""
        until, put_off = self.pace.spent + seconds, []
        for call in calls:
            if self.ended or (call.family in self.findings and call.words > SHORT):
                continue
            if self.pace.spent >= until or call.words >= self.too_long or not (reply := self.ask(call)):
                put_off.append(call)
                continue
            problem = self.kind.judge(call, reply)
            if problem:
                self.add(call, problem)
            self.records.append(Record(call, reply, problem))
        return put_off

    def _note_changing_answers(self) -> None:
        repeated = {record.call.key for record in self.records if record.call.family == REPEATS}
        first: dict[Any, Any] = {}
        for call, reply, _ in self.records:
            if (
                self.findings
                or call.words > SHORT
                or call.key not in repeated
                or self.kind.lacks_a_tree(call)
            ):
                continue
            if first.setdefault(call.key, reply.answer) != reply.answer:
                self.notes.append("The same input got different answers, though each of them is right.")
                return
