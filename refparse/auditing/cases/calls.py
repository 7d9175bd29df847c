"""What is put to a target, what comes back, and what can be wrong with it."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from refparse.auditing.settings import Settings

# Why a call has no answer.
EXCEPTION = "exception"
CRASH = "crash"
TIMEOUT = "timeout"
MALFORMED = "malformed"
# What else can be wrong with a reply. Some kinds have further names of their own.
CHANGED_INPUT = "changed-input"
WRONG_ANSWER = "wrong-answer"


@dataclass(frozen=True, eq=False)
class AuditCase:
    """One sentence, exactly as the target gets it. A case equals only itself, so it is quick to cache by."""

    values: np.ndarray  # a score matrix (n + 1, n + 1), or an oracle's gold heads (n,)
    extras: dict[str, Any] = field(default_factory=dict)  # the further arguments, by name

    @property
    def has_scores(self) -> bool:
        return self.values.ndim == 2

    @property
    def words(self) -> int:
        return len(self.values) - 1 if self.has_scores else len(self.values)


class Call(NamedTuple):
    family: str  # how its cases were made, such as "ties"
    cases: tuple[AuditCase, ...]  # just one, unless the target takes batches
    padding: float = 0.0  # under --padded, the junk around shorter sentences

    @property
    def words(self) -> int:
        return max(case.words for case in self.cases)

    @property
    def mixes_lengths(self) -> bool:
        return len({case.words for case in self.cases}) > 1

    @property
    def key(self) -> tuple[Any, ...]:
        """Equal for calls with equal input."""
        cases = [(case.values.tobytes(), str(case.extras)) for case in self.cases]
        return str(self.padding), *cases  # as text, since NaN does not equal itself

    def arguments(self, settings: Settings) -> dict[str, Any]:
        """The target's arguments by name, in order."""
        if settings.batched:
            return {"batch": [case.values for case in self.cases]}
        if settings.padded:
            scores = np.full((len(self.cases), self.words + 1, self.words + 1), self.padding)
            for matrix, case in zip(scores, self.cases):
                matrix[: case.words + 1, : case.words + 1] = case.values
            return {"scores": scores, "lengths": np.array([case.words for case in self.cases])}
        (case,) = self.cases
        if case.has_scores:
            return {"scores": case.values, **case.extras}
        return {"gold_heads": case.values.tolist(), **case.extras}


class Reply(NamedTuple):
    answer: Any = None  # in JSON's types
    failure: str | None = None  # why there is no answer
    detail: str = ""
    changed_input: bool = False
    printed: str = ""  # the end of what the target wrote to standard error
    seconds: float = math.inf  # the function's own time, where it is known


class ReplyProblem(NamedTuple):
    name: str
    message: str
    evidence: dict[str, Any] = {}  # noqa: RUF012
    error: float = 1.0  # how far off the answer is; inf if it is not finite
    assertion: str = ""  # pytest source about `answer`, where the kind's own does not cover the problem
    sentence: int = 0  # its index in a batch

    @property
    def symptom(self) -> tuple[Any, ...]:
        """Problems that differ in this are taken for different faults."""
        exception_type = self.message.split(":")[0][:20] if self.name == EXCEPTION else None
        return self.name, self.error == math.inf, exception_type


class Finding(NamedTuple):
    """A call that shows a fault."""

    call: Call
    problem: ReplyProblem
    earlier: tuple[Call, ...] = ()  # calls that have to come first
    repeatable: bool = True
