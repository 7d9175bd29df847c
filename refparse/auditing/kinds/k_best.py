"""`k-best`: distinct trees, best first, with ties in any order; all the trees if there are fewer than k."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import AuditCase, ReplyProblem
from refparse.auditing.cases.families import MatrixMaker
from refparse.auditing.kinds import Kind, malformed
from refparse.auditing.kinds.best_tree import BestTreeKind
from refparse.auditing.truth import trees
from refparse.batch import Tree

LONGEST_NON_PROJECTIVE = 65  # words, with k above 1: each further tree costs a decoding for each word


class KBestKind(BestTreeKind):
    flags = Kind.flags
    extra_names = ("k",)
    share_of_calls = 0.5

    def behaviours(self) -> list[str]:
        return [*super().behaviours(), "large-k"]

    def extras(self, maker: MatrixMaker, scores: np.ndarray) -> dict[str, Any]:
        words = len(maker.tree)
        choices = [2, 3, 5]
        if words <= 4:
            count = len(trees.all_trees(words, **self.tree_set))
            choices += [1, count, count + 1, 2 * count + 3]
        elif words <= 10:
            choices += [1, 8, 17, 33]
        elif self._only_best_is_asked(words):
            choices = [1]
        return {"k": int(maker.rng.choice(choices))}

    def _only_best_is_asked(self, words: int) -> bool:
        return self.settings.non_projective and words > LONGEST_NON_PROJECTIVE

    def limits_of_a_pass(self, cases: list[AuditCase]) -> list[str]:
        notes = super().limits_of_a_pass(cases)
        if any(self._only_best_is_asked(case.words) for case in cases):
            notes.append(f"Past {LONGEST_NON_PROJECTIVE} words, k was 1.")
        return notes

    def simpler_extras(self, case: AuditCase) -> Iterator[dict[str, Any]]:
        k = case.extras["k"]
        return ({"k": smaller} for smaller in (1, 2, k // 2, k - 1) if smaller > 0)

    def reference(self, case: AuditCase) -> list[Tree]:
        return trees.best_trees(self.scores(case), case.extras["k"], **self.tree_set)

    def exported(self, case: AuditCase) -> tuple[Any, float]:
        return [tree.score for tree in self.expected(case)], self.tolerance(case)

    def is_fair(self, case: AuditCase) -> bool:
        if not super().is_fair(case):
            return False
        return self.settings.supports("large-k") or len(self.expected(case)) == case.extras["k"]

    def has_tie(self, case: AuditCase) -> bool:
        if super().has_tie(case):
            return True
        k = case.extras["k"]
        if k == 1:
            return False
        found = trees.best_trees(self.scores(case), k + 1, **self.tree_set)
        return len({tree.score for tree in found}) < len(found)

    def spread(self, case: AuditCase) -> float:
        return self.expected(case)[0].score - self.expected(case)[-1].score

    def compare(self, case: AuditCase, answer: Any) -> ReplyProblem | None:
        if answer is None and not self.has_tree(case):
            return None
        if not isinstance(answer, list):
            return malformed(answer, "a list of trees")
        expected = self.expected(case)
        if len(answer) != len(expected):
            message = f"it gives {len(answer)} trees, not {len(expected)}"
            return ReplyProblem("wrong-count", message, {"answer": answer[:9]})
        for rank, (heads, right_tree) in enumerate(zip(answer, expected), 1):
            tree = self.tree_of(case, heads)
            if isinstance(tree, ReplyProblem):
                return tree
            if heads in answer[: rank - 1]:
                return ReplyProblem("repeated-tree", f"tree {rank} is a repeat", {"heads": tree.heads})
            problem = self.shortfall(case, tree, right_tree, f"the right one for rank {rank}")
            if problem:
                return problem
        return None

    def assertion(self, case: AuditCase) -> str:
        totals, tolerance = self.exported(case)
        source = self.scoring("answer")
        source += 'assert len(set(trees)) == len(trees), "a tree is repeated"\n'
        return source + f"assert totals == pytest.approx({totals}, abs={tolerance:.3g})\n"
