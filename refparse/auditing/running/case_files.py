"""`--export` writes the cases with their answers, and `--judge` judges replies that were given elsewhere."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import CRASH, MALFORMED, AuditCase, Call, Reply
from refparse.auditing.cases.plan import CasePlan, Stage
from refparse.auditing.kinds import Kind, kind_of
from refparse.auditing.kinds.oracle import LONGEST_WALKED, OracleKind
from refparse.auditing.report import AuditReport
from refparse.auditing.running.oracle_walk import OracleWalk, every_call
from refparse.auditing.running.progress import AuditProgress
from refparse.auditing.running.runner import report_on
from refparse.auditing.running.session import Session
from refparse.auditing.settings import Settings, flag
from refparse.auditing.targets.function import Target
from refparse.auditing.targets.protocol import (
    VERSION,
    brief,
    line_of,
    lines_of,
    reply_of,
    request_of,
    with_arrays,
)
from refparse.corpus.text_files import name_of, text_output
from refparse.runtime.errors import InputError


def export(path: str, settings: Settings) -> int:
    """Returns the number of requests."""
    kind = kind_of(settings)
    progress = AuditProgress()
    count = 0
    with text_output(path) as file:
        for count, call in enumerate(_calls(kind), 1):
            file.write(line_of(request_of(count, call, settings) | _answers(call, kind)))
            progress.show(f"{count} requests, {call.words} words")
    return count


def _calls(kind: Kind) -> Iterable[Call]:
    if isinstance(kind, OracleKind):
        return every_call(kind.settings)
    return (call for stage in CasePlan(kind).stages() for call in stage.calls)


def _answers(call: Call, kind: Kind) -> dict[str, Any]:
    """What a replay needs to judge its own answer. A batch has a list of each, with an entry a sentence."""
    answers = []
    for case in call.cases:
        expected, tolerance = kind.exported(case)
        answers.append({"has_tree": kind.has_tree(case), "expected": expected, "tolerance": tolerance})
    if kind.settings.takes_batches:
        return {key: [answer[key] for answer in answers] for key in answers[0]}
    return answers[0]


def judge(cases_path: str, answers_path: str, settings: Settings) -> AuditReport:
    kind = kind_of(replace(settings, budget=math.inf, timeout=math.inf))
    recording = Recording(cases_path, answers_path, kind)
    session = Session(kind, recording)
    calls = [call for call in recording.calls if call.words <= settings.max_length]
    if not isinstance(kind, OracleKind):
        calls = [
            call for call in calls if settings.supports(call.family) and all(map(kind.admits, call.cases))
        ]
    if not calls:
        raise InputError(f"{recording.cases_name}: no case fits these flags; give those it was exported with")
    longest = max(call.words for call in calls)
    if isinstance(kind, OracleKind):
        OracleWalk(session).run(min(LONGEST_WALKED, longest))
    else:
        session.run([Stage(longest, calls)])
    return report_on(session, can_ask=False)


class Recording(Target):
    """Replies that were given elsewhere."""

    def __init__(self, cases_path: str, answers_path: str, kind: Kind) -> None:
        self.name = name_of(answers_path)
        self.cases_name = name_of(cases_path)
        self.settings = kind.settings
        self.calls: list[Call] = []
        self.replies: dict[Any, list[Reply]] = defaultdict(list)  # by the call's key
        answer_lines = lines_of(answers_path)
        is_in_step = True
        for request_place, request_line in lines_of(cases_path):
            number, call = _read_request(request_line, request_place, kind)
            place, line = next(answer_lines, (self.name, None))
            if line is None:
                reply = Reply(failure=CRASH, detail=f"it ends before the reply to request {number}")
            else:
                reply = reply_of(line, number)
            if reply.failure in (CRASH, MALFORMED):
                reply = reply._replace(detail=f"{place}: {reply.detail}")
                is_in_step = False  # a stray line puts the count out, but is itself the thing to report
            self.calls.append(call)
            self.replies[call.key].append(reply)
        if not self.calls:
            raise InputError(f"{self.cases_name}: no requests; write them with --export")
        place, surplus = next(answer_lines, ("", None))
        if is_in_step and surplus:
            raise InputError(f"{place}: more replies than the {len(self.calls)} requests of {cases_path}")

    def ask(self, call: Call, timeout: float) -> Reply:
        if not self.replies[call.key]:
            raise InputError(
                f"{self.cases_name}: states are missing; give the flags that it was exported with"
            )
        return self.replies[call.key].pop(0)


def _read_request(line: str, place: str, kind: Kind) -> tuple[int, Call]:
    """Its number, and its call."""
    try:
        request = json.loads(line)
        _check_flags(request, place, kind.settings)
        return request["id"], _call_of(str(request["family"]), with_arrays(request), kind)
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError):
        raise InputError(f"{place}: not a request that --export wrote") from None


def _check_flags(request: dict[str, Any], place: str, settings: Settings) -> None:
    if request["version"] != VERSION:
        raise InputError(f"{place}: exported with version {brief(request['version'])}, not {VERSION}")
    exported_with = {
        "kind": request["kind"],
        "precision": request["precision"],
        "moves": request.get("moves", Settings.moves),
        "root": request.get("root", Settings.root),
        "reward": request.get("reward", Settings.reward),
        "batched": "batch" in request,
        "padded": "lengths" in request,
    }
    for field, theirs in exported_with.items():
        ours = getattr(settings, field)
        if theirs != ours:
            name = "KIND" if field == "kind" else flag(field)
            raise InputError(f"{place}: exported with {name} {brief(theirs)}, but judged with {ours!r}")


def _call_of(family: str, arguments: dict[str, Any], kind: Kind) -> Call:
    """The inverse of `Call.arguments`."""
    padding = 0.0
    if "lengths" in arguments:
        scores = arguments["scores"]
        lengths = arguments["lengths"]
        sentences = [matrix[: n + 1, : n + 1] for matrix, n in zip(scores, lengths)]
        if lengths.min() < lengths.max():
            padding = float(scores[lengths.argmin(), -1, -1])
    elif "batch" in arguments:
        sentences = arguments["batch"]
    elif "scores" in arguments:
        sentences = [arguments["scores"]]
    else:
        sentences = [np.array(arguments["gold_heads"])]
    extras = {name: arguments[name] for name in kind.extra_names}
    cases = tuple(AuditCase(values, extras) for values in sentences)
    if min(case.words for case in cases) < 1:
        raise ValueError
    for case in cases:
        kind.admits(case)  # which raises on arguments of the wrong form
    return Call(family, cases, padding)
