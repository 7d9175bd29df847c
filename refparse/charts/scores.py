"""Checks the score matrices and arcs that callers hand in."""

import operator
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from refparse.errors import InputError
from refparse.trees import Arc


def checked_matrix(scores: ArrayLike) -> np.ndarray:
    """`scores` as a square matrix: in float32 if it is so already, else in float64."""
    try:
        matrix = np.asarray(scores)
        matrix = matrix if matrix.dtype == np.float32 else matrix.astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"scores must be a matrix of real numbers: {error}") from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise InputError(f"scores must have shape (n + 1, n + 1), with ROOT at 0, not {matrix.shape}")
    if not matrix.max() < np.inf:
        for head, dependent in np.argwhere(~(matrix < np.inf)):
            if dependent not in (0, head):
                value = matrix[head, dependent]
                raise InputError(f"scores[{head}, {dependent}] is {value}: a score must be finite or -inf")
    return matrix


def checked_arcs(arcs: Iterable[Arc], nodes: int) -> list[Arc]:
    try:
        pairs = [(operator.index(head), operator.index(dependent)) for head, dependent in arcs]
    except (TypeError, ValueError):
        raise InputError("arcs must be a collection of (head, dependent) pairs of integers") from None
    for pair in pairs:
        if min(pair) < 0 or max(pair) >= nodes:
            raise InputError(f"the arc {pair} is out of range for a sentence of {nodes - 1} words")
    return pairs
