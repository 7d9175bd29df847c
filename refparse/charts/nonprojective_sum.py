"""The matrix-tree theorem: Z is the determinant of the graph's Laplacian. O(n³).

A library determinant subtracts nearly equal numbers when the best arcs form a cycle, and loses every digit
once scores differ by about 40. But eliminating a word k from a Laplacian leaves the Laplacian of a smaller
graph, so the pivots need no subtraction, and can be found in log space:

    pivot[k] = Σ over h of w[h, k]        w[h, d] += w[h, k] w[k, d] / pivot[k]        Z = Π pivot[k]

For a single root, scale ROOT's arcs by ε and keep Z's term in ε¹: ROOT drops out of each pivot but the last.
"""

from typing import NamedTuple

import numpy as np

from refparse.charts.semirings import finite_or_zero, log_sum_exp

SAFE_RANGE = 300  # in nats; a float64 spans 700 either way


class Elimination(NamedTuple):
    """Words are eliminated from the last position down. All weights are logarithms."""

    log_z: float
    order: np.ndarray  # the word at each position
    w: np.ndarray  # by position: each arc's weight when the first of its ends was eliminated
    pivots: np.ndarray
    single_root: bool


def eliminate(scores: np.ndarray, single_root: bool) -> Elimination:
    """For one sentence, in log space, where no range of scores is too wide."""
    w = scores.copy()
    order = np.arange(len(scores))
    pivots = np.zeros(len(scores))
    for k in range(len(w) - 1, 0, -1):
        heads = _pivot_heads(k, single_root)
        if w[heads, k].max() == -np.inf:  # only ROOT can be this word's head, so it has to go last
            order[[1, k]] = order[[k, 1]]
            w[[1, k]] = w[[k, 1]]
            w[:, [1, k]] = w[:, [k, 1]]
        pivots[k] = log_sum_exp(w[heads, k])
        if pivots[k] == -np.inf:  # there is no tree
            break
        w[:k, :k] = np.logaddexp(w[:k, :k], _through(k, w, pivots))
    return Elimination(float(pivots.sum()), order, w, pivots, single_root)


def marginals(scores: np.ndarray, elimination: Elimination) -> np.ndarray:
    """The derivative of log Z by each score: the elimination, run backwards. There must be a tree."""
    _, order, w, pivots, single_root = elimination
    whole = finite_or_zero(w)
    used = np.zeros_like(w)  # the derivative by each entry of w
    for k in range(1, len(w)):
        # Each arc h → d hands the share of its weight that came from the path h → k → d to both its steps.
        through = used[:k, :k] * np.exp(_through(k, w, pivots) - whole[:k, :k])
        used[k, :k] = through.sum(axis=0)
        used[:k, k] = through.sum(axis=1)
        # The pivot is a factor of Z once, and divides each path through k.
        heads = _pivot_heads(k, single_root)
        used[heads, k] += (1 - through.sum()) * np.exp(w[heads, k] - pivots[k])
    # What is left of each weight is the arc's own score.
    positions = np.ix_(order, order)
    result = np.empty_like(w)
    result[positions] = used * np.exp(scores[positions] - whole)
    return result.clip(0, 1)


@np.errstate(all="ignore")
def eliminate_batch(f: np.ndarray, lengths: np.ndarray, single_root: bool) -> tuple[np.ndarray, np.ndarray]:
    """log Z and the marginals by the same steps, on weights in place of logarithms, for a padded batch.

    log Z is NaN where the pivots are so far from 1 that a weight which under- or overflowed could count.
    """
    nodes = np.arange(len(f))
    is_word = nodes[:, None] <= lengths  # [node, sentence]
    arcs = np.where(is_word[:, None] & is_word, np.exp(f, dtype=np.float64), 0)  # [head, dependent, sentence]
    arcs[nodes, nodes] = 0
    arcs[:, 0] = 0

    w = arcs.copy()
    w[1:2] += ~is_word  # padding hangs from word 1 with a weight of 1, and so leaves Z as it is
    pivots = np.ones(f.shape[1:])  # [word, sentence]
    for k in reversed(nodes[1:]):
        pivots[k] = w[_pivot_heads(k, single_root), k].sum(axis=0)
        w[:k, k] /= pivots[k]
        w[:k, :k] += w[:k, k, None] * w[k, :k]

    slopes = np.zeros(f.shape)  # the derivative of log Z by each weight: the same steps, backwards
    for k in nodes[1:]:
        slopes[k, :k] = np.einsum("hds,hs->ds", slopes[:k, :k], w[:k, k])
        slopes[:k, k] = np.einsum("hds,ds->hs", slopes[:k, :k], w[k, :k])
        slopes[_pivot_heads(k, single_root), k] += 1 - (slopes[:k, k] * w[:k, k]).sum(axis=0)
        slopes[:k, k] /= pivots[k]
    probabilities = (slopes * arcs).clip(0, 1).astype(f.dtype)

    log_pivots = np.log(pivots)
    is_safe = np.abs(log_pivots).sum(axis=0) < SAFE_RANGE
    return np.where(is_safe, log_pivots.sum(axis=0), np.nan), probabilities


def _pivot_heads(k: int, single_root: bool) -> slice:
    """The heads that word k's pivot sums over."""
    return slice(1 if single_root and k > 1 else 0, k)


def _through(k: int, w: np.ndarray, pivots: np.ndarray) -> np.ndarray:
    """The weight of each path h → k → d among the words that remain."""
    return (w[:k, k, None] - pivots[k]) + w[k, :k]
