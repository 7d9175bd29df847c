"""The JSON-lines protocol of docs/audit-programs.md."""

import json
from typing import Any

import numpy as np

from refparse.auditing.cases import EXCEPTION, MALFORMED, Call, Case, Reply
from refparse.auditing.settings import Settings

VERSION = 1
SPELLINGS = ("-inf", "inf", "nan")


def inputs(call: Call, batched: bool) -> dict[str, Any]:
    """The target's arguments, by their names in a request."""
    if batched:
        return {"batch": [case.values.tolist() for case in call.cases]}
    (case,) = call.cases
    named = {"scores" if case.values.ndim == 2 else "gold_heads": case.values.tolist()}
    return named if case.actions is None else named | {"actions": list(case.actions)}


def request_line(number: int, call: Call, settings: Settings) -> str:
    request = {
        "id": number,
        "version": VERSION,
        "kind": settings.kind,
        "precision": settings.precision,
        **settings.tree_set,
        "family": call.family,
        "words": call.words,
        **inputs(call, settings.batched),
    }
    return json.dumps(request, separators=(",", ":")).replace("-Infinity", '"-inf"') + "\n"


def call_of(request: dict[str, Any]) -> Call:
    actions = tuple(request["actions"]) if "actions" in request else None
    if "gold_heads" in request:
        return Call(request["family"], (Case(np.array(request["gold_heads"]), actions),))
    matrices = request["batch"] if "batch" in request else [request["scores"]]
    return Call(request["family"], tuple(Case(np.array(rows, float), actions) for rows in matrices))


def reply_of(line: str, number: int) -> Reply:
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        return Reply(failure=MALFORMED, detail=f"the reply is not JSON: {brief(line)}")
    if not isinstance(reply, dict) or not {"answer", "error"} & reply.keys():
        return Reply(failure=MALFORMED, detail=f'the reply has no "answer" or "error": {brief(line)}')
    if reply.get("id") != number:
        return Reply(failure=MALFORMED, detail=f'the reply\'s "id" is {brief(reply.get("id"))}, not {number}')
    return reply_from(reply)


def reply_from(fields: dict[str, Any]) -> Reply:
    if fields.get("error") not in (None, ""):
        return Reply(failure=EXCEPTION, detail=str(fields["error"])[:1000])
    seconds = fields["seconds"] if isinstance(fields.get("seconds"), float) else None
    return Reply(fields.get("answer"), changed_input=fields.get("changed_input") is True, seconds=seconds)


def numbers(answer: Any, shape: tuple[int, ...]) -> np.ndarray | None:
    """An answer as floats, or None unless it is numbers in this shape."""
    try:
        cells = np.array(answer, object)
        if cells.shape == shape and all(
            type(cell) in (float, int) or cell in SPELLINGS for cell in cells.flat
        ):
            return cells.astype(float)
    except (ValueError, OverflowError):
        pass
    return None


def spelled(value: Any) -> Any:
    """`value`, with the numbers that JSON lacks as strings."""
    if isinstance(value, dict):
        return {key: spelled(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [spelled(each) for each in value]
    return str(value) if isinstance(value, float) and not np.isfinite(value) else value


def brief(value: Any) -> str:
    text = ascii(value)
    return text if len(text) <= 120 else text[:117] + "..."
