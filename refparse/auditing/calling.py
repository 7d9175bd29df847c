"""Calls a Python function on one case, and puts whatever happens in the protocol's terms."""

import time
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from refparse.auditing.cases import Call


def outcome(function: Callable[..., Any], call: Call, batched: bool) -> dict[str, Any]:
    given, started = _arguments(call, batched), time.monotonic()
    try:
        answer = _plain(function(*given))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # SystemExit too
        return {"error": described(error)}
    seconds, changed = time.monotonic() - started, not _equal(given, _arguments(call, batched))
    return {"answer": answer, "changed_input": changed, "seconds": seconds}


def described(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        frame
        for frame in frames
        if Path(frame.filename).parent != Path(__file__).parent and not frame.filename.startswith("<frozen")
    ]
    return f"{text} ({theirs[-1].filename}:{theirs[-1].lineno})" if theirs else text


def _arguments(call: Call, batched: bool) -> list[Any]:
    values = [case.values.copy() if case.values.ndim == 2 else case.values.tolist() for case in call.cases]
    actions = call.cases[0].actions
    return [values if batched else values[0], *([] if actions is None else [list(actions)])]


def _equal(now: Any, before: Any) -> bool:
    if isinstance(before, list):
        return isinstance(now, list) and len(now) == len(before) and all(map(_equal, now, before))
    if isinstance(before, np.ndarray):
        return isinstance(now, np.ndarray) and np.array_equal(now, before)
    return type(now) is type(before) and now == before


def _plain(answer: Any) -> Any:
    """Arrays, tensors and trees in JSON's types. Anything else becomes its repr, which no kind accepts."""
    if answer is None or isinstance(answer, int | float | str):
        return float(answer) if isinstance(answer, float) else answer
    if hasattr(answer, "heads"):
        return _plain(answer.heads)
    if isinstance(answer, np.ndarray | np.generic) and answer.dtype.kind in "iuf":
        return (answer.astype(float) if answer.dtype.kind == "f" else answer).tolist()
    if hasattr(answer, "tolist"):
        return _plain(answer.tolist())
    if isinstance(answer, Mapping):
        return {str(key): _plain(value) for key, value in answer.items()}
    if hasattr(answer, "__iter__") and not isinstance(answer, set | bytes):
        return [_plain(each) for each in answer]
    return float(answer) if hasattr(answer, "__float__") else repr(answer)
