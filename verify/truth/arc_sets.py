"""A set of arcs as the bits of an integer, so that millions of trees fit in memory."""

from collections.abc import Iterable

from .trees import Arc, Heads

ArcSet = int
NODES = 12  # ROOT and the words of the longest sentence that fits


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
