"""`log-partition` and `marginals`."""

import math
from typing import Any

import numpy as np

from refparse.auditing import numerics, references
from refparse.auditing.cases import Case, Problem
from refparse.auditing.kinds.base import WRONG_ANSWER, Kind, malformed
from refparse.auditing.protocol import numbers


class LogPartition(Kind):
    def reference(self, case: Case) -> float:
        return references.log_partition(self.scores(case), **self.settings.tree_set)

    def has_tree(self, case: Case) -> bool:
        return bool(self.expected(case) > -math.inf)

    def admits(self, case: Case) -> bool:
        size = numerics.largest_sum(self.scores(case)) + numerics.log_count(case.words)
        return super().admits(case) and (not self.settings.linear or numerics.exp_fits(size, self.settings))

    def compare(self, case: Case, answer: Any) -> Problem | None:
        if (given := numbers(answer, ())) is None:
            return malformed(answer, "a number")
        linear, expected = self.settings.linear, self.expected(case)
        with np.errstate(all="ignore"):
            log_z = float(np.log(given) if linear else given)
        if math.isclose(log_z, expected, rel_tol=0, abs_tol=self.tolerance(case)):
            return None
        evidence = {"answer": float(given), "expected": math.exp(expected) if linear else expected}
        return Problem(WRONG_ANSWER, "Z is wrong" if linear else "log Z is wrong", evidence)

    def assertion(self, case: Case) -> str:
        expected, tolerance = self.expected(case), self.tolerance(case)
        if self.settings.linear:
            return (
                f"assert float(answer) == pytest.approx({math.exp(expected)!r}, rel={tolerance:.3g}, abs=0)\n"
            )
        return f"assert float(answer) == pytest.approx({expected!r}, abs={tolerance:.3g})\n"


class Marginals(Kind):
    may_raise = True

    def reference(self, case: Case) -> np.ndarray:
        """In the target's own layout."""
        marginals = references.marginals(self.scores(case), **self.settings.tree_set)
        return marginals.T if self.settings.transposed else marginals

    def has_tree(self, case: Case) -> bool:
        return bool(self.expected(case).any())

    def admits(self, case: Case) -> bool:
        # Rounding in huge sums is exponentiated, so a sound target could answer anything, even inf.
        is_huge = numerics.largest_sum(self.scores(case)) > 16 * case.words
        return not (is_huge and self.tolerance(case) > 0.1) and super().admits(case)

    def compare(self, case: Case, answer: Any) -> Problem | None:
        if (given := numbers(answer, case.values.shape)) is None:
            return malformed(answer, f"a matrix of shape {case.values.shape}")
        with np.errstate(over="ignore"):
            given = np.exp(given) if self.settings.log_marginals else given
        errors = np.nan_to_num(np.abs(given - self.expected(case)), nan=np.inf)
        errors[~self._is_arc(case)] = 0
        if errors.max() <= self.tolerance(case):
            return None
        cell = tuple(map(int, np.unravel_index(errors.argmax(), errors.shape)))
        expected = self.expected(case)
        message = f"the probability at {list(cell)} is {given[cell]:.12g}, not {expected[cell]:.12g}"
        return Problem(WRONG_ANSWER, message, {"answer": given.tolist(), "expected": expected.tolist()})

    def assertion(self, case: Case) -> str:
        given = "np.array([[float(cell) for cell in row] for row in answer])"
        tolerance = self.tolerance(case)
        rows = "".join(f"    {row},\n" for row in self.expected(case).round(14).tolist())
        return (
            f"probabilities = {f'np.exp({given})' if self.settings.log_marginals else given}\n"
            f"expected = np.array([\n{rows}])\n"
            "is_arc = ~np.eye(len(scores), dtype=bool)\n"
            f"is_arc[{'0' if self.settings.transposed else ':, 0'}] = False\n"
            f"assert probabilities[is_arc] == pytest.approx(expected[is_arc], abs={tolerance:.3g})\n"
        )

    def _is_arc(self, case: Case) -> np.ndarray:
        is_arc = ~numerics.ignored_cells(len(case.values))
        return is_arc.T if self.settings.transposed else is_arc
