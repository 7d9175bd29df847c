"""What a target is, and how a Python function is called: in this process, or in one of its own."""

import faulthandler
import json
import os
import pickle
import signal
import threading
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from refparse.auditing.cases.calls import TIMEOUT, Call, Reply
from refparse.auditing.settings import Settings
from refparse.auditing.targets.protocol import arguments_of, reply_from

LONGEST_WAIT = 1e6  # seconds, which stands for `--timeout inf`: the system's timers take no infinity


class Target(ABC):
    name: str
    settings: Settings

    @abstractmethod
    def ask(self, call: Call, timeout: float) -> Reply: ...

    def start(self) -> None:  # noqa: B027
        """Gets ready for a call, if it is not ready."""

    def stop(self) -> None:  # noqa: B027
        """Ends the target's process, if it has one. The next call gets a new one."""

    def source(self, folder: Path | None = None) -> str:
        """Python that defines `target`, for a test that is saved in `folder`. Users' text enters by repr."""
        return "# Import the function under test here, as `target`.\n"


def timed_out(seconds: float) -> Reply:
    return Reply(failure=TIMEOUT, detail=f"no reply in {seconds:.3g} seconds")


class Function(Target):
    """A function in this process. Nothing can survive its crash or reset its state."""

    def __init__(self, function: Callable[..., Any], settings: Settings) -> None:
        self.function = function
        self.settings = settings
        self.name = getattr(function, "__name__", "the function")

    def ask(self, call: Call, timeout: float) -> Reply:
        arguments = [_copied(each) for each in call.arguments(self.settings).values()]
        try:
            with _alarm(timeout):
                return reply_from(outcome(self.function, arguments))
        except _Alarm:
            return timed_out(timeout)


class _Alarm(BaseException):
    """No `Exception`, so that the target's own `except` clauses let it through."""


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Interrupts the block after so long. Only the main thread can, and only if nothing else uses SIGALRM."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or not hasattr(signal, "SIGALRM") or signal.getsignal(signal.SIGALRM):
        yield
        return

    def ring(*_: object) -> NoReturn:
        raise _Alarm

    signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, min(seconds, LONGEST_WAIT))
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _copied(value: Any) -> Any:
    """Unlike a deep copy, this parts the rows of a batch that hold one sentence."""
    return list(map(_copied, value)) if isinstance(value, list) else copy(value)


def outcome(function: Callable[..., Any], arguments: list[Any]) -> dict[str, Any]:
    """Whatever happens in a call, as the fields of a reply."""
    before = pickle.dumps(arguments, 4)
    started = time.monotonic()
    try:
        answer = _in_json_types(function(*arguments))
        seconds = time.monotonic() - started
        return {"answer": answer, "changed_input": pickle.dumps(arguments, 4) != before, "seconds": seconds}
    except (KeyboardInterrupt, _Alarm):
        raise
    except BaseException as error:  # SystemExit too
        return {"error": described(error)}


def described(error: BaseException) -> str:
    """The exception, and the last place in the target's own code that it came through."""
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.filename != __file__ and "<frozen" not in frame.filename]
    return f"{text} ({theirs[-1].filename}:{theirs[-1].lineno})" if theirs else text


def _in_json_types(answer: Any) -> Any:
    """Arrays, tensors and trees as lists. Anything unknown becomes its repr, which no kind accepts."""
    if isinstance(answer, float):
        return float(answer)  # and no longer NumPy's subclass
    if answer is None or isinstance(answer, int | str):
        return answer
    if hasattr(answer, "heads"):
        return _in_json_types(answer.heads)
    if isinstance(answer, np.ndarray | np.generic) and answer.dtype.kind in "iuf":
        return (answer.astype(float) if answer.dtype.kind == "f" else answer).tolist()
    if hasattr(answer, "tolist"):
        return _in_json_types(answer.tolist())
    if isinstance(answer, Mapping):
        return {str(key): _in_json_types(value) for key, value in answer.items()}
    if hasattr(answer, "__iter__") and not isinstance(answer, set | bytes):
        return [_in_json_types(each) for each in answer]
    return float(answer) if hasattr(answer, "__float__") else repr(answer)


def serve(source: str) -> None:
    """Runs the source that defines `target`, says how that went as reply 0, then answers each request."""
    # The protocol moves to private descriptors. The target reads nothing, and prints to standard error.
    requests = os.fdopen(os.dup(0))
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable(all_threads=False)
    threading.Thread(target=_end_with_the_audit, args=(os.getppid(),), daemon=True).start()
    names: dict[str, Any] = {}
    try:
        exec(compile(source, "<frozen loader>", "exec"), names)
        ready = {"answer": "ready"} if callable(names["target"]) else {"error": "it is not a function"}
    except BaseException as error:
        ready = {"error": described(error)}
    print(json.dumps({"id": 0} | ready), file=replies)
    for request in map(json.loads, requests):
        arguments = list(arguments_of(request).values())
        print(json.dumps({"id": request["id"]} | outcome(names["target"], arguments)), file=replies)


def _end_with_the_audit(parent: int) -> None:
    """A target that hangs must not outlive an audit that was killed."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)
