"""Best trees, log Z and marginals, read off Eisner's chart for a padded batch."""

import numpy as np

from refparse.charts.eisner import Chart, eisner
from refparse.charts.semirings import LOG_SUM, MAX, finite_or_zero


def best_heads(f: np.ndarray, lengths: np.ndarray, single_root: bool) -> np.ndarray:
    """`heads[dependent, sentence]` of a best tree; -1 at ROOT, in the padding, and where no tree exists.

    In place of Algorithm 1's back-pointers, the best split is found again for just the spans in the tree.
    """
    chart = eisner(f, MAX, single_root)
    heads = np.full(f.shape[1:], -1)
    # The complete spans that are still to be taken apart, as columns of (i, j, sentence).
    sentences = np.flatnonzero(chart.goal(lengths) > -np.inf)
    right = np.stack([np.zeros_like(sentences), lengths[sentences], sentences])
    left = right[:, :0]
    while True:
        right, left = right[:, right[0] < right[1]], left[:, left[0] < left[1]]
        if not right.size and not left.size:
            return heads
        i, j, s = right  # C[i, j] = I[i, r] C[r, j]
        r = _best_split(chart.arc_right_from, chart.right_to, right, gap=0)
        heads[r, s] = i
        right_arcs, right_rest = np.stack([i, r, s]), np.stack([r, j, s])
        i, j, s = left  # C[j, i] = C[r, i] I[j, r]
        r = _best_split(chart.left_from, chart.arc_left_to, left, gap=0)
        heads[r, s] = j
        left_arcs, left_rest = np.stack([r, j, s]), np.stack([i, r, s])
        i, j, s = arcs = np.hstack([right_arcs, left_arcs])  # I = C[i, r] C[j, r + 1] and the arc
        r = _best_split(chart.right_from, chart.left_to, arcs, gap=1)
        right = np.hstack([right_rest, np.stack([i, r, s])])
        left = np.hstack([left_rest, np.stack([r + 1, j, s])])


def _best_split(first: np.ndarray, second: np.ndarray, spans: np.ndarray, gap: int) -> np.ndarray:
    """For each span, the r that maximises `first` over i..r plus `second` over r + gap..j."""
    i, j, sentence = spans
    first_width = np.arange((j - i).max(initial=0) + 1)[:, None]
    second_width = j - i - gap - first_width
    terms = first[first_width, i, sentence] + second[second_width, j, sentence]
    return i + np.where(second_width >= 0, terms, -np.inf).argmax(axis=0)


def log_partitions(f: np.ndarray, lengths: np.ndarray, single_root: bool) -> np.ndarray:
    return eisner(f, LOG_SUM, single_root).goal(lengths)


def log_partitions_and_marginals(
    f: np.ndarray, lengths: np.ndarray, single_root: bool
) -> tuple[np.ndarray, np.ndarray]:
    """log Z, and each arc's probability (all 0 where no tree exists).

    The outside pass: from the widest span down, each hands its probability to its parts.
    """
    chart = eisner(f, LOG_SUM, single_root)
    log_z = chart.goal(lengths)
    used = Chart(*np.zeros((len(chart), *f.shape), f.dtype))
    used.right_to[lengths, lengths, np.arange(len(lengths))] = log_z > -np.inf
    marginals = np.zeros_like(f)
    for width in range(len(f) - 1, 0, -1):
        left = used.left_from[width, :-width] + used.left_to[width, width:]
        _hand_down(left, chart.left_parts(width), used.left_parts(width))
        right = used.right_from[width, :-width] + used.right_to[width, width:]
        _hand_down(right, chart.right_parts(width), used.right_parts(width))
        i = np.arange(len(f) - width)
        marginals[i, i + width] = arc_right = used.arc_right_from[width, :-width]
        marginals[i + width, i] = arc_left = used.arc_left_to[width, width:]
        _hand_down(arc_right + arc_left, chart.arc_parts(width), used.arc_parts(width))
    return log_z, marginals


def _hand_down(probability: np.ndarray, parts: tuple[np.ndarray, ...], used: tuple[np.ndarray, ...]) -> None:
    """Shares each span's probability among its splits, and credits both operands of each split."""
    terms = parts[0] + parts[1]
    shares = np.exp(terms - finite_or_zero(terms.max(axis=0)))
    shares *= probability / np.maximum(shares.sum(axis=0), 1)  # the sum is 0 or at least 1
    for operand in used:
        operand += shares
