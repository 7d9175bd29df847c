"""`best-tree`: any tree of the declared set passes if its score is the best."""

import math
from textwrap import indent
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import MALFORMED, WRONG_ANSWER, AuditCase, ReplyProblem
from refparse.auditing.kinds import Kind, malformed
from refparse.auditing.targets.protocol import brief, numbers
from refparse.auditing.truth import trees
from refparse.batch import Tree

# Pieces of a saved test.
_READS_HEADS = 'heads = [int(head) for head in getattr(tree, "heads", tree)]\n'
_CUTS_PADDING = "heads = heads[: len(scores) - 1]\n"
_IS_A_TREE = """\
assert len(heads) == len(scores) - 1 and all(0 <= head < len(scores) for head in heads)
ancestors = np.array([0, *heads])
for _ in heads:
    ancestors = ancestors[ancestors]
assert not ancestors.any(), "the heads form a cycle"
"""
_HAS_ONE_ROOT = 'assert heads.count(0) == 1, "ROOT has several children"\n'
_IS_PROJECTIVE = """\
spans = [sorted(arc) for arc in enumerate(heads, 1)]
assert not any(a < c < b < d for a, b in spans for c, d in spans), "two arcs cross"
"""
_KEEPS_TREE_AND_TOTAL = """\
trees.append(tuple(heads))
totals.append(sum({score} for word, head in enumerate(heads, 1)))
"""


class BestTreeKind(Kind):
    """Also the base of the other kinds that answer with trees."""

    flags = (*Kind.flags, "batched", "padded")

    def reference(self, case: AuditCase) -> Any:
        """The best tree's score."""
        best = self.best(case)
        return best.score if best else -math.inf

    def is_fair(self, case: AuditCase) -> bool:
        return super().is_fair(case) and (self.settings.supports("ties") or not self.has_tie(case))

    def has_tie(self, case: AuditCase) -> bool:
        """Whether the best tree loses its place when its arcs are made a hair worse."""
        best = self.best(case)
        if not best:
            return False
        arcs = (best.heads, np.arange(1, case.words + 1))
        worse = self.scores(case).copy()
        worse[arcs] -= 1e-13 * (1 + np.abs(worse[arcs]).sum())
        return trees.best_trees(worse, 1, **self.tree_set)[0].heads != best.heads

    def unpadded(self, case: AuditCase, answer: Any) -> Any:
        return answer[: case.words]

    def compare(self, case: AuditCase, answer: Any) -> ReplyProblem | None:
        if answer is None and not self.has_tree(case):
            return None
        tree = self.tree_of(case, answer)
        if isinstance(tree, ReplyProblem):
            return tree
        return self.shortfall(case, tree, self.best_tree(case), "a best one")

    def tree_of(self, case: AuditCase, answer: Any) -> Tree | ReplyProblem:
        """The answer as a tree with its score, or the reason that it is none of the declared set."""
        if not self.has_tree(case):
            return ReplyProblem(WRONG_ANSWER, f"no tree exists, but it gave {brief(answer)}")
        given = numbers(answer, (case.words,))
        if given is None and numbers(answer, (case.words + 1,)) is not None:
            message = f"the answer has one head too many; leave ROOT's out: {brief(answer)}"
            return ReplyProblem(MALFORMED, message)
        if given is None or not all(head.is_integer() for head in given.tolist()):
            return malformed(answer, f"a list of {case.words} heads")
        heads = [int(head) for head in given.tolist()]
        reason = trees.why_not_a_tree(heads, **self.tree_set)
        if reason:
            evidence = {"heads": heads, "best_heads": self.best_tree(case).heads}
            return ReplyProblem("not-a-tree", f"the answer is not an allowed tree: {reason}", evidence)
        return Tree(heads, trees.tree_score(self.scores(case), heads))

    def shortfall(self, case: AuditCase, tree: Tree, best: Tree, wanted: str) -> ReplyProblem | None:
        """The problem with `tree`, unless it scores as `best` does."""
        error = abs(best.score - tree.score)
        if self.is_close(case, error, self.tolerance(case)):
            return None
        evidence = self._evidence(tree, prefix="") | self._evidence(best, prefix="best_")
        return ReplyProblem(WRONG_ANSWER, f"the tree is not {wanted}", evidence, error)

    def _evidence(self, tree: Tree, prefix: str) -> dict[str, Any]:
        if self.settings.weights:
            return {f"{prefix}heads": tree.heads, f"{prefix}weight": math.exp(tree.score)}
        return {f"{prefix}heads": tree.heads, f"{prefix}score": tree.score}

    def assertion(self, case: AuditCase) -> str:
        best = self.best(case)
        if not best:
            return 'assert answer is None, "no tree exists"\n'
        least = f"{best.score!r} - {self.tolerance(case):.3g}"
        return self.scoring("[answer]") + f'assert totals[0] >= {least}, "{brief(best.heads)} is better"\n'

    def scoring(self, answers: str) -> str:
        """Source that checks each of these trees, and lists them in `trees` and their scores in `totals`."""
        settings = self.settings
        body = _READS_HEADS
        if settings.padded:
            body += _CUTS_PADDING
        body += _IS_A_TREE
        if not settings.multi_root:
            body += _HAS_ONE_ROOT
        if not settings.non_projective:
            body += _IS_PROJECTIVE
        cell = "scores[word, head]" if settings.transposed else "scores[head, word]"
        body += _KEEPS_TREE_AND_TOTAL.format(score=f"np.log({cell})" if settings.weights else cell)
        return f"trees, totals = [], []\nfor tree in {answers}:\n{indent(body, '    ')}"
