"""What is put to a target, what comes back, and what can be wrong with it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

EXCEPTION, CRASH, HANG, MALFORMED = "exception", "crash", "hang", "malformed"


@dataclass(frozen=True, eq=False)
class Case:
    """One sentence, exactly as the target gets it."""

    values: np.ndarray  # a score matrix, or an oracle's gold heads
    actions: tuple[str, ...] | None = None

    @property
    def words(self) -> int:
        return len(self.values) - (self.values.ndim == 2)


class Call(NamedTuple):
    family: str
    cases: tuple[Case, ...]  # just one, unless the target takes batches

    @property
    def words(self) -> int:
        return max(case.words for case in self.cases)

    @property
    def key(self) -> tuple[Any, ...]:
        """Equal for calls with equal input."""
        return tuple((case.values.tobytes(), case.actions) for case in self.cases)


class Reply(NamedTuple):
    answer: Any = None  # in JSON's types
    failure: str | None = None  # why there is no answer
    detail: str = ""
    changed_input: bool = False
    printed: str = ""  # the end of what the target wrote to standard error
    seconds: float | None = None  # the function's own time, where it is known


class Target(Protocol):
    def start(self) -> None:
        """Gets ready for a call, if it is not ready."""

    def ask(self, call: Call, timeout: float) -> Reply: ...

    def stop(self) -> None:
        """Ends the target's process, if it has one. The next call gets a new one."""


@dataclass(frozen=True)
class Problem:
    name: str
    message: str
    evidence: dict[str, Any] = field(default_factory=dict)
    assertion: str = ""  # pytest source about `answer`, where the kind's own does not cover the problem
    index: int = 0  # the sentence of a batch that shows it


class Finding(NamedTuple):
    call: Call
    problem: Problem
    earlier: tuple[Call, ...] = ()  # calls that have to come first
    repeatable: bool = True
