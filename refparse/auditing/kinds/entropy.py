"""`entropy`: of the distribution over trees, in nats."""

import math

from refparse.auditing.cases.calls import AuditCase
from refparse.auditing.kinds import TIGHT, Kind
from refparse.auditing.kinds.log_partition import LogPartitionKind
from refparse.auditing.truth import rounding, trees


class EntropyKind(LogPartitionKind):
    flags = (*Kind.flags, "batched", "padded")
    may_raise = True
    exponentiates = True
    quantity = "the entropy"

    def reference(self, case: AuditCase) -> float:
        return trees.entropy(self.scores(case), **self.tree_set)

    def tolerance(self, case: AuditCase) -> float:
        """It is log Z less the expected score, so the probabilities' errors are multiplied by the scores."""
        size = rounding.largest_sum(self.scores(case)) + rounding.log_count(case.words)
        if self.rounding(case) * size > TIGHT and self.has_tree(case):
            size = min(size, self.magnitude(case))
        relative_error = math.expm1(min(self.rounding(case), 30))  # of a probability, short of overflow
        return self.precision.least_tolerance + relative_error * (1 + size)
