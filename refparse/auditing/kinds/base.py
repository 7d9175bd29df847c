"""The judging that all kinds share: failures, changed input, batches, and sentences without a tree."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from refparse.auditing import numerics
from refparse.auditing.cases import EXCEPTION, MALFORMED, Call, Case, Problem, Reply
from refparse.auditing.protocol import brief
from refparse.auditing.settings import Settings

CHANGED_INPUT, WRONG_ANSWER, NO_TREE = "changed-input", "wrong-answer", "no-tree"


def malformed(answer: Any, wanted: str) -> Problem:
    return Problem(MALFORMED, f"the answer is not {wanted}: {brief(answer)}")


class Kind(ABC):
    may_raise = False  # under --strict-no-tree, where there is no tree

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._expected: WeakKeyDictionary[Case, Any] = WeakKeyDictionary()

    @abstractmethod
    def reference(self, case: Case) -> Any:
        """The right answer."""

    @abstractmethod
    def has_tree(self, case: Case) -> bool: ...

    @abstractmethod
    def compare(self, case: Case, answer: Any) -> Problem | None: ...

    @abstractmethod
    def assertion(self, case: Case) -> str:
        """`compare` as pytest source, about the variables `answer` and `scores`."""

    def expected(self, case: Case) -> Any:
        if case not in self._expected:
            self._expected[case] = self.reference(case)
        return self._expected[case]

    def scores(self, case: Case) -> np.ndarray:
        return numerics.as_meant(case.values, self.settings)

    def tolerance(self, case: Case) -> float:
        return numerics.tolerance(self.scores(case), self.settings)

    def admits(self, case: Case) -> bool:
        """Whether a target with these settings can fairly be asked this."""
        settings, scores = self.settings, self.scores(case)
        ignored, size = numerics.ignored_cells(len(scores)), numerics.largest_sum(scores)
        return bool(
            (scores < np.inf).all()
            and size <= numerics.LARGEST_SUM[settings.precision]
            and (not settings.weights or numerics.exp_fits(size + numerics.log_count(case.words), settings))
            and (settings.supports("masks") or np.isfinite(scores[~ignored]).all())
            and (settings.supports("ignored-cells") or np.isinf(scores[ignored]).all())
            and (settings.supports("no-tree") or self.has_tree(case))
        )

    def judge(self, call: Call, reply: Reply) -> Problem | None:
        strict = self.settings.strict_no_tree
        if reply.failure:
            if reply.failure == EXCEPTION and (self.may_raise or not strict) and self.lacks_a_tree(call):
                return None
            return Problem(reply.failure, reply.detail, {"printed": reply.printed} if reply.printed else {})
        answers = reply.answer if self.settings.batched else [reply.answer]
        if not isinstance(answers, list) or len(answers) != len(call.cases):
            lenient = not strict and self.lacks_a_tree(call)
            return None if lenient else malformed(answers, f"a list of {len(call.cases)} answers")
        for index, (case, answer) in enumerate(zip(call.cases, answers)):
            if (strict or self.has_tree(case)) and (problem := self.compare(case, answer)):
                return replace(problem, index=index, name=problem.name if self.has_tree(case) else NO_TREE)
        if reply.changed_input and self.settings.supports("unchanged-input"):
            return Problem(CHANGED_INPUT, "the call changed its input")
        return None

    def lacks_a_tree(self, call: Call) -> bool:
        return not all(map(self.has_tree, call.cases))
