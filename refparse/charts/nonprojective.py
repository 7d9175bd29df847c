"""Best trees, log Z and marginals over all trees, for the padded batches that `projective` takes.

The best tree is by Chu-Liu-Edmonds, in O(n²) and without recursion. A group is a word, or a cycle of groups
that has been contracted. Each group chooses its best arc from outside; when the choices close a cycle, that
cycle becomes a new group.
"""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from refparse.charts.eisner import constrained
from refparse.charts.nonprojective_sum import eliminate, eliminate_batch, marginals
from refparse.corpus.trees import NO_HEAD, ROOT, Arc


def best_heads(f: np.ndarray, lengths: np.ndarray, single_root: bool) -> np.ndarray:
    """`heads[dependent, sentence]` of a best tree; -1 at ROOT, in the padding, and where no tree exists."""
    heads = np.full(f.shape[1:], NO_HEAD)
    for sentence, scores in enumerate(_unpadded(f, lengths)):
        tree = chu_liu_edmonds(scores, single_root)
        if tree is not None:
            heads[1 : len(scores), sentence] = tree
    return heads


def log_partitions(f: np.ndarray, lengths: np.ndarray, single_root: bool) -> np.ndarray:
    return log_partitions_and_marginals(f, lengths, single_root)[0]


def log_partitions_and_marginals(
    f: np.ndarray, lengths: np.ndarray, single_root: bool
) -> tuple[np.ndarray, np.ndarray]:
    """log Z, and each arc's probability (all 0 where no tree exists)."""
    log_z, padded = eliminate_batch(f, lengths, single_root)
    hard = np.flatnonzero(np.isnan(log_z))  # these are done again one by one, in log space
    for sentence, scores in zip(hard, _unpadded(f[..., hard], lengths[hard])):
        elimination = eliminate(scores, single_root)
        log_z[sentence] = elimination.log_z
        padded[..., sentence] = 0
        if elimination.log_z > -np.inf:
            padded[: len(scores), : len(scores), sentence] = marginals(scores, elimination)
    return log_z, padded


def _unpadded(f: np.ndarray, lengths: np.ndarray) -> Iterator[np.ndarray]:
    return (f[: n + 1, : n + 1, sentence].astype(np.float64) for sentence, n in enumerate(lengths))


def chu_liu_edmonds(scores: np.ndarray, single_root: bool) -> list[int] | None:
    """The heads of a best tree, or None if there is no tree."""
    nodes = len(scores)
    group_of = np.arange(nodes)  # each word's outermost group
    # For each group and each head: the gain of that head's best arc into the group, and the word it enters.
    gains = [scores[:, word].copy() for word in range(nodes)]
    enters = [np.full(nodes, word) for word in range(nodes)]
    chosen: dict[int, Arc] = {}  # the arc that each group has chosen
    inside: dict[int, int] = {}  # the cycle that each group was contracted into
    waiting = list(range(1, nodes))  # the groups that have yet to choose
    while waiting:
        group = waiting.pop()
        gain = gains[group]
        gain[group_of == group] = -np.inf  # the head must be outside the group
        # Taking ROOT only as a last resort is an infinite penalty on its arcs: it gets the fewest children.
        avoid_root = single_root and gain[1:].max() > -np.inf
        head = 1 + int(gain[1:].argmax()) if avoid_root else int(gain.argmax())
        if gain[head] == -np.inf:
            return None
        chosen[group] = head, int(enters[group][head])
        gain -= gain[head]  # any other arc into the group would displace this one
        cycle = _cycle_through(group, chosen, group_of)
        if cycle:
            merged = len(gains)  # the new group's number
            member_gains = np.array([gains[member] for member in cycle])  # [member, head]
            member_enters = np.array([enters[member] for member in cycle])
            best_member = member_gains.argmax(axis=0)
            gains.append(member_gains[best_member, np.arange(nodes)])
            enters.append(member_enters[best_member, np.arange(nodes)])
            inside.update(dict.fromkeys(cycle, merged))
            group_of[np.isin(group_of, cycle)] = merged
            waiting.append(merged)
    heads = _expand(chosen, inside, nodes)
    if single_root and heads.count(ROOT) > 1:
        return None
    return heads


def _cycle_through(group: int, chosen: dict[int, Arc], group_of: np.ndarray) -> list[int]:
    """The groups in the cycle that this group's choice has closed, or none."""
    path = [group]
    while path[-1] in chosen:
        head, _ = chosen[path[-1]]
        above = int(group_of[head])
        if above == group:
            return path
        path.append(above)
    return []


def _expand(chosen: dict[int, Arc], inside: dict[int, int], nodes: int) -> list[int]:
    """Outermost groups first: the arc into a group displaces the choices of the inner groups it enters."""
    heads = [ROOT] * nodes
    displaced = set()
    for group in sorted(chosen, reverse=True):
        if group not in displaced:
            head, entered = chosen[group]
            heads[entered] = head
            while entered != group:
                displaced.add(entered)
                entered = inside[entered]
    return heads[1:]


class _Part(NamedTuple):
    """The trees that have all of some arcs and none of some others. Parts sort by their best trees."""

    cost: float  # minus the score of its best tree
    heads: list[int]  # of that tree
    required: list[Arc]  # the arcs into the first few words
    forbidden: list[Arc]


def k_best_heads(f: np.ndarray, k: int, single_root: bool) -> list[list[int]]:
    """As `projective.k_best_heads`, by Lawler's partition: O(k n) runs of Chu-Liu-Edmonds."""
    scores = f[:, :, 0]
    words = range(1, len(f))
    found: list[list[int]] = []
    parts: list[_Part] = []  # a heap, which divides among its parts all the trees that are not yet found

    def add_part(required: list[Arc], forbidden: list[Arc]) -> None:
        heads = chu_liu_edmonds(constrained(scores, required, forbidden), single_root)
        if heads is not None:
            heapq.heappush(parts, _Part(-scores[heads, words].sum(), heads, required, forbidden))

    add_part([], [])
    while parts:
        _, heads, required, forbidden = heapq.heappop(parts)
        found.append(heads)
        if len(found) == k:
            break
        # The part's other trees are divided by the first arc of this one that they lack.
        arcs = list(zip(heads, words))
        for shared in range(len(required), len(arcs)):
            add_part(arcs[:shared], [*forbidden, arcs[shared]])
    return found
