"""`marginals`: each arc's probability, and each word's sum, which must be 1 at any length."""

import math
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import WRONG_ANSWER, AuditCase, ReplyProblem
from refparse.auditing.kinds import Kind, malformed
from refparse.auditing.targets.protocol import numbers
from refparse.auditing.truth import rounding, trees


class MarginalsKind(Kind):
    flags = (*Kind.flags, "batched", "padded", "log_marginals")
    sums_over_trees = True
    exponentiates = True

    def reference(self, case: AuditCase) -> np.ndarray:
        return trees.marginals(self.scores(case), **self.tree_set)

    def exported(self, case: AuditCase) -> tuple[Any, float]:
        return self._in_other_layout(self.expected(case)), self.tolerance(case)

    def _in_other_layout(self, matrix: np.ndarray) -> np.ndarray:
        """From refparse's layout to the target's, or back."""
        return matrix.T if self.settings.transposed else matrix

    def unpadded(self, case: AuditCase, answer: Any) -> Any:
        nodes = case.words + 1
        return [row[:nodes] if isinstance(row, list) else row for row in answer[:nodes]]

    def compare(self, case: AuditCase, answer: Any) -> ReplyProblem | None:
        given = numbers(answer, case.values.shape)
        if given is None:
            return malformed(answer, f"a matrix of shape {case.values.shape}")
        with np.errstate(over="ignore"):
            p = self._in_other_layout(np.exp(given) if self.settings.log_marginals else given)
        p[rounding.ignored_cells(len(p))] = 0
        return self._wrong_arc(case, p) or self._wrong_sum(case, p)

    def _wrong_arc(self, case: AuditCase, p: np.ndarray) -> ReplyProblem | None:
        expected = self.expected(case)
        tolerance = self.tolerance(case)
        # An error in a sum of scores is a factor on a probability, so an unlikely arc must stay unlikely.
        by_factor = 0.01 + self.precision.least_tolerance + expected * math.expm1(tolerance)
        allowed = np.minimum(tolerance, by_factor)
        errors = rounding.distance(p, expected)
        if self.is_close(case, errors, allowed):
            return None
        head, word = divmod(int((errors - allowed).argmax()), len(p))
        what = f"the probability of the arc {head} -> {word}"
        check = f"abs(p[{head}, {word}] - {expected[head, word]:.15g}) <= {allowed[head, word]:.3g}"
        return self._problem(case, p, what, p[head, word], expected[head, word], check)

    def _wrong_sum(self, case: AuditCase, p: np.ndarray) -> ReplyProblem | None:
        if not self.has_tree(case):
            return None
        tolerance = self.tolerance(case)
        allowed = tolerance + min(case.words * tolerance, 0.05)
        with np.errstate(all="ignore"):
            errors = rounding.distance(np.log(p[:, 1:].sum(axis=0)), 0)
        if errors.max() <= allowed:
            return None
        word = int(errors.argmax()) + 1
        check = f"abs(np.log(np.delete(p[:, {word}], {word}).sum())) <= {allowed:.3g}"
        return self._problem(case, p, f"the sum for word {word}", p[:, word].sum(), 1, check)

    def _problem(
        self, case: AuditCase, p: np.ndarray, what: str, found: float, right: float, check: str
    ) -> ReplyProblem:
        return ReplyProblem(
            WRONG_ANSWER,
            f"{what} is {found:.12g}, not {right:.12g}",
            evidence={
                "answer": self._in_other_layout(p),
                "expected": self._in_other_layout(self.expected(case)),
            },
            error=float(rounding.distance(found, right)),
            assertion=f"{self.assertion(case)}assert {check}\n",
        )

    def assertion(self, case: AuditCase) -> str:
        source = "p = np.array([[float(cell) for cell in row] for row in answer])\n"
        if self.settings.padded:
            source += "p = p[: len(scores), : len(scores)]\n"
        if self.settings.transposed:
            source += "p = p.T\n"
        if self.settings.log_marginals:
            source += "p = np.exp(p)\n"
        return source + "assert p.shape == scores.shape\n"
