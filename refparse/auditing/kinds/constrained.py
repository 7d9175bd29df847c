"""`constrained`: Algorithm 2, the best tree that has every required arc and no forbidden one."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import AuditCase, ReplyProblem
from refparse.auditing.cases.families import MatrixMaker
from refparse.auditing.kinds import Kind
from refparse.auditing.kinds.best_tree import BestTreeKind
from refparse.auditing.truth import rounding
from refparse.batch import Tree
from refparse.corpus.trees import Arc

_KEEPS_THE_CONSTRAINTS = """\
arcs = {(head, word) for word, head in enumerate(heads, 1)}
assert arcs >= set(required) and not arcs & set(forbidden)
"""


def _arcs(heads: list[int]) -> set[Arc]:
    return {(head, word) for word, head in enumerate(heads, 1) if head != word}


def _some(arcs: set[Arc], rng: np.random.Generator, shares: list[float]) -> list[Arc]:
    """A random part of the arcs, which is about one of these shares of them."""
    share = rng.choice(shares)
    return [arc for arc in sorted(arcs) if rng.random() < share]


class ConstrainedKind(BestTreeKind):
    flags = Kind.flags
    extra_names = ("required", "forbidden")

    def extras(self, maker: MatrixMaker, scores: np.ndarray) -> dict[str, Any]:
        """Mostly constraints that leave a tree, and that rule out the words' favourite heads."""
        rng = maker.rng
        words = len(maker.tree)
        favourite_heads = np.where(rounding.ignored_cells(words + 1), -np.inf, scores).argmax(axis=0)[1:]
        spared = _arcs(maker.tree)
        random_arcs = _arcs(rng.integers(words + 1, size=words).tolist())
        required = spared
        forbidden = (random_arcs | _arcs(favourite_heads.tolist())) - spared
        if rng.random() < 0.15 and words < 20:  # these may contradict each other
            required = required | random_arcs
            forbidden = forbidden | spared
        return {
            "required": _some(required, rng, [0, 0.2, 0.5]),
            "forbidden": _some(forbidden, rng, [0, 0.3, 1]),
        }

    def simpler_extras(self, case: AuditCase) -> Iterator[dict[str, Any]]:
        for name, arcs in case.extras.items():
            for fewer in (arcs[:0], arcs[::2], arcs[1::2], arcs[1:], arcs[:-1]):
                yield {name: fewer}

    def extras_without(self, case: AuditCase, words: range) -> dict[str, Any]:
        kept = [node for node in range(case.words + 1) if node not in words]
        new = {node: number for number, node in enumerate(kept)}
        return {
            name: [(new[head], new[word]) for head, word in arcs if head in new and word in new]
            for name, arcs in case.extras.items()
        }

    def scores(self, case: AuditCase) -> np.ndarray:
        """With -inf on the arcs that the constraints rule out."""
        scores = super().scores(case).copy()
        for head, word in case.extras["required"]:
            scores[np.arange(len(scores)) != head, word] = -np.inf
        for head, word in case.extras["forbidden"]:
            scores[head, word] = -np.inf
        return scores

    def shortfall(self, case: AuditCase, tree: Tree, best: Tree, wanted: str) -> ReplyProblem | None:
        arcs = _arcs(tree.heads)
        broken = [f"lacks the required arc {arc}" for arc in case.extras["required"] if arc not in arcs]
        broken += [f"has the forbidden arc {arc}" for arc in case.extras["forbidden"] if arc in arcs]
        if broken:
            evidence = {"heads": tree.heads, "best_heads": best.heads}
            return ReplyProblem("broken-constraint", f"the tree {broken[0]}", evidence)
        return super().shortfall(case, tree, best, wanted)

    def assertion(self, case: AuditCase) -> str:
        source = super().assertion(case)
        return source + _KEEPS_THE_CONSTRAINTS if self.has_tree(case) else source
