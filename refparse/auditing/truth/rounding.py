"""What a target's matrix means under the declared conventions, and what each precision can be asked."""

from typing import Any, NamedTuple

import numpy as np

from refparse.auditing.settings import Settings
from refparse.corpus.trees import ROOT


class Precision(NamedTuple):
    error_a_word: float  # that rounding may add, relative to a sum: one to four times the machine epsilon
    least_tolerance: float
    largest_sum: float  # of the scores of a tree, in the cases with huge scores
    largest_exponent: float  # for which exp() is well within range


# `tests/benchmarks/audit.py sound` measures how near honest targets come to the tolerances that these give.
PRECISIONS = {
    "bfloat16": Precision(2**-7, 4e-2, 2e3, 70),
    "float16": Precision(2**-10, 1e-2, 2e3, 8.8),
    "float32": Precision(2 * 2**-23, 1e-4, 5e8, 70),
    "float64": Precision(4 * 2**-52, 1e-8, 1e16, 567),
}
ORDINARY = 16  # the largest mean size of scores that are not huge


def ignored_cells(nodes: int) -> np.ndarray:
    """A matrix [head, dependent] that is true where there is no arc: on the diagonal, and in column 0."""
    ignored = np.eye(nodes, dtype=bool)
    ignored[:, ROOT] = True
    return ignored


def as_sent(scores: np.ndarray, settings: Settings) -> np.ndarray:
    """`scores` in the target's conventions, rounded so that its precision holds every value exactly."""
    values = scores
    if not settings.supports("ignored-cells"):
        values = np.where(ignored_cells(len(values)), blank(settings), values)
    if settings.weights:
        with np.errstate(over="ignore"):
            values = np.exp(values)
    if settings.transposed:
        values = values.T
    return rounded(values, settings.precision)


def as_meant(sent: np.ndarray, settings: Settings) -> np.ndarray:
    """The inverse of `as_sent`. A negative weight means NaN."""
    scores = sent.T if settings.transposed else sent
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(scores) if settings.weights else scores


def blank(settings: Settings) -> float:
    """The score of the ignored cells, for a target that cannot ignore them."""
    return -np.inf if settings.supports("masks") or settings.weights else 0.0


def rounded(values: np.ndarray, precision: str) -> np.ndarray:
    """The nearest values that this precision holds, in float64."""
    if precision == "bfloat16":  # which NumPy lacks: float32 with 8 significant bits
        fractions, exponents = np.frexp(values)
        return rounded(np.ldexp((fractions * 256).round() / 256, exponents), "float32")
    with np.errstate(over="ignore"):
        return values.astype(precision).astype(float, order="C") + 0.0  # which turns -0.0 into 0.0


def largest_sum(scores: np.ndarray) -> float:
    """A bound on the size of any sum of one arc into each word."""
    is_arc = np.isfinite(scores) & ~ignored_cells(len(scores))
    return float(np.abs(scores).max(axis=0, where=is_arc, initial=0).sum())


def log_count(words: int) -> float:
    """A bound on the logarithm of the number of trees."""
    return words * float(np.log(words + 1))


def suits(sent: np.ndarray, settings: Settings) -> bool:
    """Whether the matrix is within the precision's range, and holds nothing that is declared unsupported."""
    scores = as_meant(sent, settings)
    if not (scores < np.inf).all():
        return False
    precision = PRECISIONS[settings.precision]
    words = len(scores) - 1
    size = largest_sum(scores)
    if size > max(precision.largest_sum, ORDINARY * words):
        return False
    if (settings.weights or settings.linear) and size + log_count(words) > precision.largest_exponent:
        return False
    ignored = ignored_cells(len(scores))
    if not settings.supports("masks") and not np.isfinite(scores[~ignored]).all():
        return False
    return settings.supports("ignored-cells") or set(scores[ignored]) <= {-np.inf, blank(settings)}


def distance(found: Any, expected: Any) -> np.ndarray:
    """The absolute difference, which is 0 between equal infinities, and inf from a NaN."""
    with np.errstate(invalid="ignore"):
        difference = np.abs(np.subtract(found, expected))
    return np.where(np.equal(found, expected), 0, np.fmin(difference, np.inf))
