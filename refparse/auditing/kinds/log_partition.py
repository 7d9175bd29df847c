"""`log-partition`: log Z, or under `--linear` Z itself."""

import math
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import WRONG_ANSWER, AuditCase, ReplyProblem
from refparse.auditing.kinds import Kind, malformed
from refparse.auditing.targets.protocol import numbers
from refparse.auditing.truth import rounding, trees


class LogPartitionKind(Kind):
    flags = (*Kind.flags, "batched", "padded", "linear")
    may_raise = False
    sums_over_trees = True
    quantity = "log Z"

    def reference(self, case: AuditCase) -> float:
        return trees.log_partition(self.scores(case), **self.tree_set)

    def exported(self, case: AuditCase) -> tuple[Any, float]:
        if not self.settings.linear:
            return super().exported(case)
        z = math.exp(self.expected(case))
        return z, z * math.expm1(self.tolerance(case))

    def compare(self, case: AuditCase, answer: Any) -> ReplyProblem | None:
        given = numbers(answer, ())
        if given is None:
            return malformed(answer, "a number")
        with np.errstate(all="ignore"):
            found = np.log(given) if self.settings.linear else given
        error = float(rounding.distance(found, self.expected(case)))
        if self.is_close(case, error, self.tolerance(case)):
            return None
        quantity = "Z" if self.settings.linear else self.quantity
        expected, _ = self.exported(case)
        evidence = {"answer": float(given), "expected": expected}
        return ReplyProblem(WRONG_ANSWER, f"{quantity} is wrong", evidence, error)

    def assertion(self, case: AuditCase) -> str:
        found = "np.log(float(answer))" if self.settings.linear else "float(answer)"
        return f"assert {found} == pytest.approx({self.expected(case)!r}, abs={self.tolerance(case):.3g})\n"
