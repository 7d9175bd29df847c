"""The JSON-lines protocol of docs/audit-programs.md."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import EXCEPTION, MALFORMED, Call, Reply
from refparse.auditing.settings import Settings
from refparse.corpus.text_files import name_of, numbered_lines

VERSION = 1
_SPELLINGS = ("-inf", "inf", "nan")  # of the numbers that JSON lacks
# How each argument that a request may hold is read back, unless JSON's own types will do.
_READERS: dict[str, Callable[[Any], Any]] = {
    "scores": lambda rows: np.array(rows, float),
    "batch": lambda matrices: [np.array(rows, float) for rows in matrices],
    "lengths": np.array,
    "required": lambda arcs: [tuple(arc) for arc in arcs],
    "forbidden": lambda arcs: [tuple(arc) for arc in arcs],
}
_ANSWER_KEYS = ("has_tree", "expected", "tolerance")  # which only an exported request has


def header(number: int, call: Call, settings: Settings) -> dict[str, Any]:
    """What a request says before the target's arguments. Its last key is "words"."""
    fields = {"id": number, "version": VERSION, "kind": settings.kind, "precision": settings.precision}
    fields |= settings.tree_set
    if settings.kind == "oracle":
        fields |= {"moves": settings.moves, "root": settings.root}
    if settings.kind == "future-rewards":
        fields["reward"] = settings.reward
    return fields | {"family": call.family, "words": call.words}


def request_of(number: int, call: Call, settings: Settings) -> dict[str, Any]:
    return header(number, call, settings) | call.arguments(settings)


def line_of(request: dict[str, Any]) -> str:
    """A request holds no user's text, so its numbers can be respelled in place, which is quick."""
    line = json.dumps(request, separators=(",", ":"), default=np.ndarray.tolist)
    return line.replace("-Infinity", '"-inf"').replace("NaN", '"nan"') + "\n"


def with_arrays(request: dict[str, Any]) -> dict[str, Any]:
    """The request, with its arguments in the types that a Python target takes."""
    return {key: _READERS[key](value) if key in _READERS else value for key, value in request.items()}


def arguments_of(request: dict[str, Any]) -> dict[str, Any]:
    """The target's arguments by name, in order. They follow the header."""
    fields = with_arrays(request)
    keys = list(fields)
    return {key: fields[key] for key in keys[keys.index("words") + 1 :] if key not in _ANSWER_KEYS}


def lines_of(path: str) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place, such as "cases.jsonl:7"."""
    for number, line in numbered_lines(path):
        if line.strip():
            yield f"{name_of(path)}:{number}", line


def reply_of(line: str, number: int) -> Reply:
    """Reads the reply to the request of this number."""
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
    seconds = fields["seconds"] if isinstance(fields.get("seconds"), float) else math.inf
    changed_input = fields.get("changed_input") is True
    return Reply(fields.get("answer"), changed_input=changed_input, seconds=seconds)


def numbers(answer: Any, shape: tuple[int, ...]) -> np.ndarray | None:
    """An answer as floats, or None unless it is numbers in this shape."""
    with suppress(ValueError, OverflowError):
        cells = np.array(answer, object)
        if cells.shape == shape and all(type(c) in (float, int) or c in _SPELLINGS for c in cells.flat):
            return cells.astype(float)
    return None


def spelled(value: Any) -> Any:
    """`value` in JSON's types, with the numbers that JSON lacks as strings."""
    if isinstance(value, dict):
        return {key: spelled(each) for key, each in value.items()}
    if isinstance(value, np.ndarray):
        return spelled(value.tolist())
    if isinstance(value, list | tuple):
        return [spelled(each) for each in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def brief(value: Any) -> str:
    """A target's value, short and safe enough for a message."""
    text = ascii(value)
    return text if len(text) <= 120 else text[:117] + "..."
