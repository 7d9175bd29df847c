"""`best-tree`: any tree of the declared set passes if its score is the best."""

from typing import Any

from refparse.auditing import references
from refparse.auditing.cases import MALFORMED, Case, Problem
from refparse.auditing.enumeration import why_not_a_tree
from refparse.auditing.kinds.base import NO_TREE, WRONG_ANSWER, Kind, malformed
from refparse.auditing.protocol import brief, numbers

_IS_A_TREE = """\
heads = [int(head) for head in getattr(answer, "heads", answer)]
assert len(heads) == len(scores) - 1 and all(0 <= head < len(scores) for head in heads)
ancestors = heads
for _ in heads:
    ancestors = [[0, *heads][word] for word in ancestors]
assert not any(ancestors), "the heads form a cycle"
"""
_HAS_ONE_ROOT = 'assert heads.count(0) == 1, "ROOT has several children"\n'
_IS_PROJECTIVE = """\
spans = [sorted(arc) for arc in enumerate(heads, 1)]
assert not any(a < c < b < d for a, b in spans for c, d in spans), "two arcs cross"
"""


class BestTree(Kind):
    may_raise = True

    def reference(self, case: Case) -> list[int] | None:
        return references.best_heads(self.scores(case), **self.settings.tree_set)

    def has_tree(self, case: Case) -> bool:
        return self.expected(case) is not None

    def admits(self, case: Case) -> bool:
        return super().admits(case) and (
            self.settings.supports("ties")
            or not references.has_tie(self.scores(case), **self.settings.tree_set)
        )

    def compare(self, case: Case, answer: Any) -> Problem | None:
        scores, best = self.scores(case), self.expected(case)
        if best is None:
            return (
                None if answer is None else Problem(NO_TREE, f"no tree exists, but it gave {brief(answer)}")
            )
        if numbers(answer, (case.words + 1,)) is not None:
            return Problem(MALFORMED, f"the answer has one head too many; leave ROOT's out: {brief(answer)}")
        given = numbers(answer, (case.words,))
        if given is None or not all(head.is_integer() for head in given.tolist()):
            return malformed(answer, f"a list of {case.words} heads")
        heads, best_score = [int(head) for head in given], references.tree_score(scores, best)
        theirs: dict[str, Any] = {"heads": heads}
        if all(0 <= head <= case.words for head in heads):
            theirs["score"] = references.tree_score(scores, heads)
        evidence = theirs | {"best_heads": best, "best_score": best_score}
        if reason := why_not_a_tree(heads, **self.settings.tree_set):
            return Problem("not-a-tree", f"the answer is not an allowed tree: {reason}", evidence)
        if theirs["score"] < best_score - self.tolerance(case):
            return Problem(WRONG_ANSWER, "the tree is not a best one", evidence)
        return None

    def assertion(self, case: Case) -> str:
        if (best := self.expected(case)) is None:
            return 'assert answer is None, "no tree exists"\n'
        settings = self.settings
        arc = "scores[word, head]" if settings.transposed else "scores[head, word]"
        term = f"np.log({arc})" if settings.weights else arc
        best_score = references.tree_score(self.scores(case), best)
        return (
            _IS_A_TREE
            + _HAS_ONE_ROOT * (not settings.multi_root)
            + _IS_PROJECTIVE * (not settings.non_projective)
            + f"score = sum({term} for word, head in enumerate(heads, 1))\n"
            + f'assert score >= {best_score!r} - {self.tolerance(case):.3g}, "{best} is better"\n'
        )
