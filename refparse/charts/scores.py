"""Score matrices: what a scorer says of a sentence, and the checks on those that callers hand in."""

import operator
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from refparse.charts.semirings import MAX, Semiring, finite_or_zero
from refparse.corpus.trees import Arc
from refparse.runtime.errors import MAX_MATRIX_WORDS, MAX_TREES, InputError

_LIMIT_VARIABLE = "REFPARSE_MAX_MATRIX_WORDS"


class Scores(NamedTuple):
    """A labelled arc scores `arcs[h, d] + labels[h, d, label]`."""

    arcs: np.ndarray  # [head, dependent], in float64
    labels: np.ndarray | None = None  # log P(label | arc); None from a scorer without labels

    def over_labels(self, semiring: Semiring) -> np.ndarray:
        """For each arc, the semiring sum of its labels' terms. As probabilities they add up to 1."""
        if self.labels is None or semiring is not MAX:
            return np.zeros(self.arcs.shape)
        return self.labels.max(axis=2).astype(np.float64)

    def matrix(self, semiring: Semiring) -> np.ndarray:
        """The unlabelled scores whose chart sums over the labelled trees."""
        return self.arcs if self.labels is None else self.arcs + self.over_labels(semiring)

    def best_labels(self, heads: Sequence[int]) -> list[int] | None:
        if self.labels is None:
            return None
        return self.labels[heads, np.arange(1, len(heads) + 1)].argmax(axis=1).tolist()


def checked_matrix(scores: ArrayLike) -> np.ndarray:
    """`scores` as a square matrix: in float32 if it is so already, else in float64."""
    try:
        matrix = np.asarray(scores)
    except (TypeError, ValueError) as error:
        raise InputError(f"scores must be a matrix of real numbers: {error}") from None
    if not np.can_cast(matrix.dtype, np.float64, "same_kind"):
        raise InputError(f"scores must be a matrix of real numbers, not of {matrix.dtype}")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"scores must have shape (n + 1, n + 1), with ROOT at 0, not {matrix.shape}")
    if (words := len(matrix) - 1) > (limit := _matrix_limit()):
        cause = f"a matrix of {words:,} words is past the limit of {limit:,}, since time grows as n³"
        raise InputError(f"{cause}; the environment variable {_LIMIT_VARIABLE} sets the limit")
    matrix = matrix if matrix.dtype == np.float32 else matrix.astype(np.float64)
    if not matrix.max() < np.inf:
        for head, dependent in np.argwhere(~(matrix < np.inf)):
            if dependent not in (0, head):
                value = matrix[head, dependent]
                raise InputError(f"scores[{head}, {dependent}] is {value}: a score must be finite or -inf")
    return matrix


def _matrix_limit() -> int:
    if not (text := os.environ.get(_LIMIT_VARIABLE) or str(MAX_MATRIX_WORDS)).isdecimal():
        raise InputError(f"{_LIMIT_VARIABLE} must be a whole number, not {text!r}")
    return int(text)


def checked_arcs(arcs: Iterable[Arc], nodes: int) -> list[Arc]:
    try:
        pairs = [(operator.index(head), operator.index(dependent)) for head, dependent in arcs]
    except (TypeError, ValueError):
        raise InputError("arcs must be a collection of (head, dependent) pairs of integers") from None
    for pair in pairs:
        if min(pair) < 0 or max(pair) >= nodes:
            raise InputError(f"the arc {pair} is out of range for a sentence of {nodes - 1} words")
    return pairs


def checked_count(k: int) -> int:
    if not isinstance(k, int | np.integer) or not 1 <= k <= MAX_TREES:
        raise InputError(f"the number of trees must be a whole number from 1 to {MAX_TREES:,}, not {k!r}")
    return int(k)


def centred(f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores whose best arc into each word is 0, and what that takes from every tree of each sentence.

    A tree has one arc into each word, so this changes no ranking, and a large offset costs no precision.
    """
    best = finite_or_zero(f.max(axis=0))
    return f - best, best.sum(axis=0, dtype=np.float64)
