"""An audit from start to end: of a live target, or of a file of replies from another machine."""

import json
import math
from collections import defaultdict
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import CRASH, MALFORMED, Call, Case, Reply
from refparse.auditing.cases.plan import Plan
from refparse.auditing.kinds import Kind, kind_of
from refparse.auditing.kinds.oracle import Oracle
from refparse.auditing.report import Report
from refparse.auditing.running.diagnosis import diagnose, find_convention, find_system
from refparse.auditing.running.oracle_walk import LONGEST_WALKED, Walk, every_call
from refparse.auditing.running.session import Session
from refparse.auditing.settings import Settings
from refparse.auditing.targets.function import Target
from refparse.auditing.targets.protocol import VERSION, arguments_of, brief, lines_of, reply_of, request_line
from refparse.corpus.text_files import name_of, text_output
from refparse.runtime.errors import InputError


def audit(target: Target) -> Report:
    session = Session(kind_of(target.settings), target)
    try:
        if isinstance(session.kind, Oracle):
            if not (rule := Walk(session).run()):
                return report_on(session, can_ask=True)
            session.kind = Oracle(target.settings, rule)
        plan = Plan(session.kind)
        session.run(plan.stages(), len(plan.lengths) + 1)
        return report_on(session, can_ask=True)
    finally:
        target.stop()


def report_on(session: Session, can_ask: bool) -> Report:
    if not session.failures:
        cases = [case for record in session.records for case in set(record.call.cases)]
        session.notes += session.kind.unjudged(cases) if cases else []
        return Report(session, [], None)
    findings, is_oracle = diagnose(session, can_ask), isinstance(session.kind, Oracle)
    convention = find_convention(session) if not is_oracle else find_system(session) if can_ask else None
    return Report(session, findings[:1] if convention and convention.explains_all else findings, convention)


def export(path: str, settings: Settings) -> int:
    """Returns the number of requests."""
    stages, number = Plan(kind_of(settings)).stages(), 0
    calls = every_call(settings) if settings.kind == "oracle" else chain.from_iterable(stages)
    with text_output(path) as file:
        for number, call in enumerate(calls, 1):
            file.write(request_line(number, call, settings))
    return number


class Recording(Target):
    """Replies that were given elsewhere."""

    def __init__(self, cases_path: str, answers_path: str, kind: Kind) -> None:
        self.name, self.path, self.settings = name_of(answers_path), name_of(cases_path), kind.settings
        self.calls: list[Call] = []
        self.replies: dict[Any, list[Reply]] = defaultdict(list)
        answers, is_in_step = lines_of(answers_path), True
        for number, call in (_request(line, place, kind) for place, line in lines_of(cases_path)):
            place, line = next(answers, (self.name, ""))
            ending = Reply(failure=CRASH, detail=f"it ends before the reply to request {number}")
            reply = reply_of(line, number) if line else ending
            # A stray line puts the count out, but is itself the thing to report.
            if reply.failure in (CRASH, MALFORMED):
                reply, is_in_step = reply._replace(detail=f"{place}: {reply.detail}"), False
            self.calls.append(call)
            self.replies[call.key].append(reply)
        if not self.calls:
            raise InputError(f"{self.path}: no requests; write them with --export")
        if is_in_step and (extra := next(answers, None)):
            raise InputError(f"{extra[0]}: more replies than the {len(self.calls)} requests of {cases_path}")

    def ask(self, call: Call, timeout: float) -> Reply:
        if not self.replies[call.key]:
            raise InputError(f"{self.path}: states are missing; give the flags that it was exported with")
        return self.replies[call.key].pop(0)


def judge(cases_path: str, answers_path: str, settings: Settings) -> Report:
    kind = kind_of(replace(settings, budget=math.inf, timeout=math.inf))
    session = Session(kind, recording := Recording(cases_path, answers_path, kind))
    calls = [call for call in recording.calls if call.words <= settings.max_length]
    if settings.kind == "oracle" and calls:
        Walk(session).run(min(LONGEST_WALKED, max(call.words for call in calls)))
    elif fair := [c for c in calls if settings.supports(c.family) and all(map(kind.admits, c.cases))]:
        session.run([fair], 1)
    else:
        raise InputError(f"{recording.path}: no case fits these flags; give those it was exported with")
    return report_on(session, can_ask=False)


def _request(line: str, place: str, kind: Kind) -> tuple[int, Call]:
    names = "kind", "precision", "moves", "root", "batched", "padded"
    ours = {"version": VERSION} | {name: getattr(kind.settings, name) for name in names}
    try:
        request = {"moves": Settings.moves, "root": Settings.root} | json.loads(line)
        theirs = request | {"batched": "batch" in request, "padded": "lengths" in request}
        for name in (name for name in ours if theirs[name] != ours[name]):
            setting = {"version": name, "kind": "KIND"}.get(name, f"--{name}") + f" {brief(theirs[name])}"
            raise InputError(f"{place}: exported with {setting}, but judged with {ours[name]!r}")
        return request["id"], _call_of(str(request["family"]), arguments_of(request), kind)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
        raise InputError(f"{place}: not a request that --export wrote") from None


def _call_of(family: str, given: dict[str, Any], kind: Kind) -> Call:
    values, padding = given.get("batch", [np.array(given.get("scores", given.get("gold_heads")))]), 0.0
    if "lengths" in given:
        values = [each[: n + 1, : n + 1] for each, n in zip(given["scores"], given["lengths"])]
        padding = float(given["scores"][given["lengths"].argmin(), -1, -1] if np.ptp(given["lengths"]) else 0)
    extras = {name: given[name] for name in kind.extra_names}
    call = Call(family, tuple(Case(each, extras) for each in values), padding)
    if min(case.words for case in call.cases) < 1:
        raise ValueError
    list(map(kind.admits, call.cases))  # which raises on arguments of the wrong form
    return call
