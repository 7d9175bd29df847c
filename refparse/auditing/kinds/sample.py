"""`sample`: each arc, and on short sentences each tree, must be drawn about as often as its probability says.

By Bernstein's inequality, a right sampler strays past the bound on one share with a chance of at most
2 exp(-surprise). `surprise` is set so that, over all the shares of a call, these add up to FALSE_ALARMS.
"""

import math
from collections import Counter
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import AuditCase, ReplyProblem
from refparse.auditing.cases.families import MatrixMaker
from refparse.auditing.kinds import HOPELESS, Kind, malformed
from refparse.auditing.kinds.best_tree import BestTreeKind
from refparse.auditing.truth import trees

FALSE_ALARMS = 1e-9  # for each call
MOST_CALLS = 1000  # in an audit


class SampleKind(BestTreeKind):
    flags = Kind.flags
    extra_names = ("count", "seed")
    share_of_calls = 0.125
    sums_over_trees = True
    exponentiates = True

    def extras(self, maker: MatrixMaker, scores: np.ndarray) -> dict[str, Any]:
        words = len(maker.tree)
        if words == 1:
            count = 20
        elif words <= 5:
            count = int(maker.rng.choice([1, 300, 300, 1000, 1000, 8000]))
        else:
            count = 4 + 4000 // words
        return {"count": count, "seed": int(maker.rng.integers(2**31))}

    def has_tie(self, case: AuditCase) -> bool:
        return False  # a sampler has no tie to break

    def limits_of_a_pass(self, cases: list[AuditCase]) -> list[str]:
        chance = f"A right sampler fails with a chance below {FALSE_ALARMS * MOST_CALLS:g}."
        return [
            *super().limits_of_a_pass(cases),
            f"{chance} Past {trees.LONGEST} words only arcs were counted.",
        ]

    def reference(self, case: AuditCase) -> np.ndarray:
        """Each arc's probability."""
        return trees.marginals(self.scores(case), **self.tree_set)

    def exported(self, case: AuditCase) -> tuple[Any, float]:
        p = self.expected(case)
        return p.T if self.settings.transposed else p, float(self._allowed(case, p.ravel()).max())

    def _allowed(self, case: AuditCase, p: np.ndarray) -> np.ndarray:
        """How far the shares of events with these probabilities may stray, by chance and by rounding."""
        surprise_a_draw = math.log(2 * len(p) / FALSE_ALARMS) / case.extras["count"]
        drift = p * math.expm1(min(self.tolerance(case), 2 * HOPELESS))
        variance = np.minimum(p * abs(1 - p) + drift, 0.25)
        return drift + np.sqrt(2 * variance * surprise_a_draw) + 2 / 3 * surprise_a_draw

    def compare(self, case: AuditCase, answer: Any) -> ReplyProblem | None:
        if not self.has_tree(case):
            return super().compare(case, answer or None)
        count = case.extras["count"]
        if not isinstance(answer, list) or len(answer) != count:
            return malformed(answer, f"a list of {count} trees")
        # Each distinct answer is checked once. Its text stands for it, since it may not be hashable.
        answer_of = {str(heads): heads for heads in answer}
        times_drawn: Counter[tuple[int, ...]] = Counter()
        for text, times in Counter(map(str, answer)).items():
            tree = self.tree_of(case, answer_of[text])
            if isinstance(tree, ReplyProblem):
                return tree
            if tree.score == -math.inf:
                return ReplyProblem("impossible-tree", "a tree has a forbidden arc", {"heads": tree.heads})
            times_drawn[tuple(tree.heads)] += times
        return self._bias(case, times_drawn)

    def _bias(self, case: AuditCase, times_drawn: Counter[tuple[int, ...]]) -> ReplyProblem | None:
        """Compares the share of each event: first every cell of the matrix, then a short sentence's trees."""
        arc_counts = np.zeros(case.values.shape)
        for heads, times in times_drawn.items():
            arc_counts[heads, range(1, case.words + 1)] += times
        counts = arc_counts.ravel()
        p = self.expected(case).ravel()
        every_tree = []
        if case.words <= trees.LONGEST:
            table, log_p = trees.distribution(self.scores(case), **self.tree_set)
            every_tree = [tuple(heads) for heads in table.tolist()]
            counts = np.append(counts, [times_drawn[heads] for heads in every_tree])
            p = np.append(p, np.exp(log_p))
        shares = counts / case.extras["count"]
        errors = abs(shares - p)
        allowed = self._allowed(case, p)
        if self.is_close(case, errors, allowed):
            return None
        worst = int((errors - allowed).argmax())
        if worst < arc_counts.size:
            head, word = divmod(worst, case.words + 1)
            event = f"word {word} has the head {head}"
            test = f"heads[{word - 1}] == {head}"
        else:
            tree = every_tree[worst - arc_counts.size]
            event = f"the heads are {list(tree)}"
            test = f"heads == {tree}"
        message = f"{event} in {shares[worst]:.1%} of the samples, but the probability is {p[worst]:.1%}"
        check = f"assert abs(np.mean([{test} for heads in trees]) - {p[worst]:.6g}) <= {allowed[worst]:.6g}\n"
        return ReplyProblem("biased", message, error=errors[worst], assertion=self.assertion(case) + check)

    def assertion(self, case: AuditCase) -> str:
        if not self.has_tree(case):
            return "assert not answer\n"
        return self.scoring("answer") + "assert len(trees) == count and min(totals) > -inf\n"
