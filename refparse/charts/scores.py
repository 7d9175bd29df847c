"""Score matrices: what a scorer says of a sentence, and the checks on those that callers hand in."""

import operator
import os
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from refparse.charts.semirings import MAX, Semiring, finite_or_zero
from refparse.corpus.trees import Arc
from refparse.runtime.errors import MAX_MATRIX_WORDS, MAX_TREES, InputError

_LIMIT_VARIABLE = "REFPARSE_MAX_MATRIX_WORDS"
_Item = TypeVar("_Item")


class Scores(NamedTuple):
    """A labelled arc scores `arcs[h, d] + labels[h, d, label]`."""

    arcs: np.ndarray  # [head, dependent], in float64
    labels: np.ndarray | None = None  # log P(label | arc); None from a scorer without labels
    best_label_terms: np.ndarray | None = None  # the largest of each arc's `labels`, if it is known already

    def over_labels(self, semiring: Semiring) -> np.ndarray:
        """For each arc, the semiring sum of its labels' terms. As probabilities they add up to 1."""
        if self.labels is None or semiring is not MAX:
            return np.zeros(self.arcs.shape)
        best = self.labels.max(axis=2) if self.best_label_terms is None else self.best_label_terms
        return best.astype(np.float64)

    def matrix(self, semiring: Semiring) -> np.ndarray:
        """The unlabelled scores whose chart sums over the labelled trees."""
        return self.arcs if self.labels is None else self.arcs + self.over_labels(semiring)

    def best_labels(self, heads: Sequence[int]) -> list[int] | None:
        """The likeliest label of each word's arc, or None from a scorer without labels."""
        if self.labels is None:
            return None
        words = np.arange(1, len(heads) + 1)
        return self.labels[heads, words].argmax(axis=1).tolist()


def checked_matrix(scores: ArrayLike) -> np.ndarray:
    """`scores` as a square matrix: in float32 if it is so already, else in float64.

    An arc that a masked array masks is forbidden, so it gets the score -inf.
    """
    try:
        # Unlike `asarray`, this keeps a mask, even those of a list of masked rows.
        given = scores if type(scores) is np.ndarray else np.ma.asarray(scores)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"scores must be a matrix of real numbers: {error}") from None
    if not np.can_cast(given.dtype, np.float64, "same_kind"):
        raise InputError(f"scores must be a matrix of real numbers, not of {given.dtype}")
    if given.ndim != 2 or given.shape[0] != given.shape[1] or not given.size:
        raise InputError(f"scores must have shape (n + 1, n + 1), with ROOT at 0, not {given.shape}")
    _check_size(words=len(given) - 1)
    floats = given if given.dtype == np.float32 else given.astype(np.float64)
    matrix = np.asarray(np.ma.filled(floats, -np.inf))
    _check_values(matrix)
    return matrix


def _check_size(words: int) -> None:
    text = os.environ.get(_LIMIT_VARIABLE) or str(MAX_MATRIX_WORDS)
    if not text.isdecimal():
        raise InputError(f"{_LIMIT_VARIABLE} must be a whole number, not {text!r}")
    limit = int(text)
    if words > limit:
        cause = f"a matrix of {words:,} words is past the limit of {limit:,}, since time grows as n³"
        raise InputError(f"{cause}; the environment variable {_LIMIT_VARIABLE} sets the limit")


def _check_values(matrix: np.ndarray) -> None:
    """Refuses NaN and +inf, except on the diagonal and in column 0, which are ignored."""
    if matrix.max() < np.inf:
        return
    for head, dependent in np.argwhere(~(matrix < np.inf)):
        if dependent not in (0, head):
            value = matrix[head, dependent]
            raise InputError(f"scores[{head}, {dependent}] is {value}: a score must be finite or -inf")


def checked_list(items: Iterable[_Item], wanted: str) -> list[_Item]:
    """`wanted` is the message for anything that is not a collection."""
    if isinstance(items, str | bytes | Mapping) or not np.iterable(items):
        raise InputError(f"{wanted}, not {reprlib.repr(items)}")
    return list(items)


def check_switches(**switches: bool) -> None:
    """Python takes any value for true or false, so `projective="no"` would silently mean yes."""
    for name, value in switches.items():
        if not isinstance(value, int | np.bool_ | np.integer) or value not in (True, False):
            raise InputError(f"{name} must be True or False, not {reprlib.repr(value)}")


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
