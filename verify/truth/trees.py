"""Dependency trees, enumerated in two independent ways. `heads[i]` is the head of word i + 1; 0 is ROOT."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, product
from math import comb

Heads = tuple[int, ...]
Arc = tuple[int, int]  # (head, dependent)
ArcSet = int  # a set of arcs as its bits, so that millions of trees fit in memory
NODES = 12  # ROOT and the words of the longest sentence that fits


def is_tree(heads: Heads) -> bool:
    """Whether every word reaches ROOT. A path to it has at most n arcs."""
    for word in range(1, len(heads) + 1):
        for _ in heads:
            word = heads[word - 1]
            if word == 0:
                break
        else:
            return False
    return True


def arcs_cross(heads: Heads) -> bool:
    spans = sorted([(h, d) if h < d else (d, h) for d, h in enumerate(heads, 1)])
    return any(a < c < b < d for (a, b), (c, d) in combinations(spans, 2))


def head_vectors(length: int) -> Iterator[Heads]:
    """Every way to give each word a head other than itself."""
    return product(*([h for h in range(length + 1) if h != d] for d in range(1, length + 1)))


def all_trees(length: int, single_root: bool = False) -> list[Heads]:
    """The first enumerator, a filter. It keeps the non-projective trees too."""
    return [h for h in head_vectors(length) if (not single_root or h.count(0) == 1) and is_tree(h)]


def projective_trees(length: int, single_root: bool = False) -> list[Heads]:
    """The second enumerator, which builds each tree from its subtrees."""
    return _subtrees(1, length, 0) if single_root else _forests(1, length, 0)


def _subtrees(first: int, last: int, head: int) -> list[Heads]:
    """The heads of the words first..last, when they are one subtree under `head`."""
    return [
        (*left, head, *right)
        for top in range(first, last + 1)
        for left, right in product(_forests(first, top - 1, top), _forests(top + 1, last, top))
    ]


def _forests(first: int, last: int, head: int) -> list[Heads]:
    """The same, when they are any number of subtrees side by side."""
    if first > last:
        return [()]
    return [
        subtree + rest
        for end in range(first, last + 1)
        for subtree, rest in product(_subtrees(first, end, head), _forests(end + 1, last, head))
    ]


def count_projective(length: int, single_root: bool = False) -> int:
    n = length
    return comb(3 * n - 2, n - 1) // n if single_root else comb(3 * n, n) // (2 * n + 1)


def count_vectors(length: int) -> int:
    return length**length


def count_all(length: int, single_root: bool = False) -> int:
    """Cayley's formula."""
    return (length if single_root else length + 1) ** (length - 1)


def arc_set(arcs: Iterable[Arc]) -> ArcSet:
    bits = 0
    for head, dependent in arcs:
        bits |= 1 << (head * NODES + dependent)
    return bits


def arcs_of_tree(heads: Heads) -> ArcSet:
    return arc_set((head, word) for word, head in enumerate(heads, 1))


def arcs_in(bits: ArcSet) -> list[Arc]:
    arcs = []
    while bits:
        highest = bits.bit_length() - 1
        arcs.append(divmod(highest, NODES))
        bits ^= 1 << highest
    return arcs[::-1]


FROM_ROOT = arc_set((0, word) for word in range(NODES))


def has_one_root(tree: ArcSet) -> bool:
    return (tree & FROM_ROOT).bit_count() == 1


def admits_all(trees: Iterable[ArcSet], required: ArcSet, forbidden: ArcSet) -> bool:
    return all(tree & required == required and not tree & forbidden for tree in trees)


class TreeIndex:
    """All trees of one length. To count quickly, a set of trees is an integer with one bit for each."""

    def __init__(self, length: int, single_root: bool = False) -> None:
        self.trees = [arcs_of_tree(heads) for heads in projective_trees(length, single_root)]
        self._everything = (1 << len(self.trees)) - 1
        nodes = range(length + 1)
        self._into = [arc_set((head, word) for head in nodes) for word in nodes]
        self._holding = {
            (h, d): int("".join("1" if tree & arc else "0" for tree in self.trees), 2)
            for h in nodes
            for d in nodes
            for arc in [arc_set([(h, d)])]
        }
        self._satisfying = cache(self._find_satisfying)

    def admitted(self, required: ArcSet, forbidden: ArcSet) -> list[ArcSet]:
        """The definition."""
        return [tree for tree in self.trees if admits_all([tree], required, forbidden)]

    def count(self, required: ArcSet, forbidden: ArcSet) -> int:
        """How many are admitted. The arcs into one word recur from state to state, and are cached."""
        trees = self._everything
        for arcs in self._into:
            trees &= self._satisfying(required & arcs, forbidden & arcs)
        return trees.bit_count()

    def admits_exactly(self, trees: Sequence[ArcSet], required: ArcSet, forbidden: ArcSet) -> bool:
        """Whether these distinct projective trees are admitted, and no others."""
        return admits_all(trees, required, forbidden) and self.count(required, forbidden) == len(trees)

    def _find_satisfying(self, required: ArcSet, forbidden: ArcSet) -> int:
        trees = self._everything
        for arc in arcs_in(required):
            trees &= self._holding[arc]
        for arc in arcs_in(forbidden):
            trees &= ~self._holding[arc]
        return trees
