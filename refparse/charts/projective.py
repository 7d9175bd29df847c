"""The best tree, the k best, log Z and marginals, read off Eisner's chart.

Each takes a padded batch, `f[head, dependent, sentence]`, as `eisner.pad` makes it.
"""

import heapq
from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from refparse.charts.eisner import Chart, eisner
from refparse.charts.semirings import LOG_SUM, MAX, shifted_exp
from refparse.corpus.trees import NO_HEAD, ROOT

_Operands = tuple[np.ndarray, np.ndarray]  # the two parts of spans, each indexed [split, i, sentence]
# Takes how much some spans are used, their parts' scores, and their parts' uses, which it adds to.
_HandDown = Callable[[np.ndarray, _Operands, _Operands], None]


def best_heads(f: np.ndarray, lengths: np.ndarray, single_root: bool) -> np.ndarray:
    """`heads[dependent, sentence]` of a best tree; -1 at ROOT, in the padding, and where no tree exists.

    In place of Algorithm 1's back-pointers, the best split is found again for just the spans in the tree.
    """
    chart = eisner(f, MAX, single_root)
    in_tree = _outside(chart, lengths, _follow_best_split, np.dtype(bool))  # [head, dependent, sentence]
    return np.where(in_tree.any(axis=0), in_tree.argmax(axis=0), NO_HEAD)


def log_partitions(f: np.ndarray, lengths: np.ndarray, single_root: bool) -> np.ndarray:
    return eisner(f, LOG_SUM, single_root).goal(lengths)


def log_partitions_and_marginals(
    f: np.ndarray, lengths: np.ndarray, single_root: bool
) -> tuple[np.ndarray, np.ndarray]:
    """log Z, and each arc's probability (all 0 where no tree exists)."""
    chart = eisner(f, LOG_SUM, single_root)
    return chart.goal(lengths), _outside(chart, lengths, _share_among_splits, f.dtype)


def _outside(chart: Chart, lengths: np.ndarray, hand_down: _HandDown, dtype: np.dtype) -> np.ndarray:
    """How much each arc [head, dependent, sentence] is used: a probability, or true if it is in the tree.

    From the widest span down, each hands its own use to its parts.
    """
    nodes = len(chart.right_to)
    shape = chart.right_to.shape
    used = Chart(*np.zeros((len(chart), *shape), dtype))
    arcs = np.zeros(shape, dtype)
    has_a_tree = chart.goal(lengths) > -np.inf
    used.right_to[lengths, lengths, np.arange(len(lengths))] = has_a_tree  # every tree uses C[0, n]
    for width in range(nodes - 1, 0, -1):
        # A complete span is stored twice, by each of its ends, and may be used through either.
        left = used.left_from[width, :-width] + used.left_to[width, width:]
        hand_down(left, chart.left_parts(width), used.left_parts(width))
        right = used.right_from[width, :-width] + used.right_to[width, width:]
        hand_down(right, chart.right_parts(width), used.right_parts(width))
        i = np.arange(nodes - width)
        arc_right = used.arc_right_from[width, :-width]
        arc_left = used.arc_left_to[width, width:]
        arcs[i, i + width] = arc_right
        arcs[i + width, i] = arc_left
        hand_down(arc_right + arc_left, chart.arc_parts(width), used.arc_parts(width))
    return arcs


def _follow_best_split(in_tree: np.ndarray, parts: _Operands, used: _Operands) -> None:
    """Puts in the tree both operands of the best split of each span that is in it."""
    first, second = parts
    i, sentence = np.divmod(np.flatnonzero(in_tree), in_tree.shape[1])  # `np.nonzero`, but faster
    split = (first[:, i, sentence] + second[:, i, sentence]).argmax(axis=0)
    for operand in used:
        operand[split, i, sentence] = True


def _share_among_splits(probability: np.ndarray, parts: _Operands, used: _Operands) -> None:
    """Shares each span's probability among its splits, and credits both operands of each split."""
    first, second = parts
    shares, _ = shifted_exp(first + second)
    shares *= probability / np.maximum(shares.sum(axis=0), 1)  # the sum is 0 or at least 1
    for operand in used:
        operand += shares


class Span(NamedTuple):
    """C[head, end] if it is complete; else I[head, end], which holds the arc head → end."""

    complete: bool
    head: int
    end: int

    @property
    def width(self) -> int:
        return abs(self.end - self.head)

    def split_scores(self, chart: Chart) -> np.ndarray:
        """The score of each way to split it in two, in the chart's first sentence."""
        if not self.complete:
            first, second = chart.arc_parts(self.width)
        elif self.head < self.end:
            first, second = chart.right_parts(self.width)
        else:
            first, second = chart.left_parts(self.width)
        i = min(self.head, self.end)
        return first[:, i, 0] + second[:, i, 0]

    def parts(self, split: int) -> list["Span"]:
        """The two spans that this split gives, less any that is a single word."""
        complete, head, end = self
        i, j = sorted((head, end))
        r = i + split
        if complete and head < end:  # its splits start at i + 1
            r += 1
        if complete:
            both = [Span(False, head, r), Span(True, r, end)]
        else:
            both = [Span(True, i, r), Span(True, j, r + 1)]
        return [span for span in both if span.head != span.end]


def k_best_heads(f: np.ndarray, k: int, single_root: bool) -> list[list[int]]:
    """For a padded batch of one sentence. Best first, and fewer where fewer trees exist.

    Each tree has one derivation. Follow the best split of every span, and note what each other split would
    lose: the chart knows that exactly. The next best tree takes the least of all the losses noted so far.
    """
    chart = eisner(f, MAX, single_root)
    return list(islice(_in_order(chart, len(f) - 1, k), k))


class _Derivation(NamedTuple):
    """A tree, told by how it departs from the best one. Derivations sort by their first two fields."""

    lost: float  # the best tree's score, less this one's
    number: int  # in the order of finding, which settles ties
    departures: dict[Span, int]  # the spans that do not take their best split, and the split that each takes


def _in_order(chart: Chart, length: int, k: int) -> Iterator[list[int]]:
    """The heads of each tree, best first. Only the first k can be relied on."""
    numbers = count()
    waiting: list[_Derivation] = []  # a heap
    if chart.goal(np.array([length]))[0] > -np.inf:
        waiting.append(_Derivation(0.0, next(numbers), {}))
    while waiting:
        lost, _, departures = heapq.heappop(waiting)
        heads = [ROOT] * length
        spans = [Span(True, ROOT, length)] if length else []  # that are still to be split
        departures_ahead = len(departures)
        while spans:
            span = spans.pop()
            if not span.complete:
                heads[span.end - 1] = span.head
            scores = span.split_scores(chart)
            best, *others = np.argsort(-scores, kind="stable")[:k].tolist()
            # A new departure must come after all of this tree's, so that no tree is found twice.
            if departures_ahead == 0:
                for split in others:
                    loss = scores[best] - scores[split]
                    if loss < np.inf:
                        derivation = _Derivation(lost + loss, next(numbers), departures | {span: split})
                        heapq.heappush(waiting, derivation)
            if span in departures:
                departures_ahead -= 1
            spans += span.parts(departures.get(span, best))
        yield heads
        if len(waiting) > 4 * k:
            waiting = heapq.nsmallest(k, waiting)  # a sorted list is a heap
