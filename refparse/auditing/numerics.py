"""What a target's matrix means under the declared conventions, and how far rounding may move an answer."""

import numpy as np

from refparse.auditing.settings import Settings

# The largest sum of scores that each precision is given, the least error that it is always allowed,
# and the units in the last place that it is allowed for each word.
LARGEST_SUM = {"float16": 2e3, "float32": 5e8, "float64": 1e16}
LEAST_TOLERANCE = {"float16": 1e-2, "float32": 1e-4, "float64": 1e-8}
ULPS_A_WORD = {"float16": 1, "float32": 2, "float64": 4}


def ignored_cells(nodes: int) -> np.ndarray:
    ignored = np.eye(nodes, dtype=bool)
    ignored[:, 0] = True
    return ignored


def as_sent(scores: np.ndarray, settings: Settings) -> np.ndarray:
    """`scores` in the target's conventions, rounded so that its precision holds every value exactly."""
    if not settings.supports("ignored-cells"):
        scores = np.where(ignored_cells(len(scores)), -np.inf, scores)
    if settings.weights:
        with np.errstate(over="ignore"):
            scores = np.exp(scores)
    return rounded(scores.T if settings.transposed else scores, settings)


def rounded(values: np.ndarray, settings: Settings) -> np.ndarray:
    with np.errstate(over="ignore"):
        return values.astype(settings.precision).astype(float, order="C") + 0.0  # and no -0.0


def as_meant(sent: np.ndarray, settings: Settings) -> np.ndarray:
    """The inverse of `as_sent`. A negative weight means NaN."""
    scores = sent.T if settings.transposed else sent
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(scores) if settings.weights else scores


def largest_sum(scores: np.ndarray) -> float:
    """A bound on the size of any sum of one arc into each word."""
    is_arc = np.isfinite(scores) & ~ignored_cells(len(scores))
    return float(np.abs(scores).max(axis=0, where=is_arc, initial=0).sum())


def log_count(words: int) -> float:
    """A bound on the logarithm of the number of trees."""
    return words * float(np.log(words + 1))


def tolerance(scores: np.ndarray, settings: Settings) -> float:
    """How far rounding may move a tree's score, or log Z."""
    words, precision = len(scores) - 1, settings.precision
    size = largest_sum(scores) + (log_count(words) if settings.kind in ("log-partition", "marginals") else 0)
    return (
        LEAST_TOLERANCE[precision]
        + ULPS_A_WORD[precision] * (words + 1) * float(np.finfo(precision).eps) * size
    )


def exp_fits(exponent: float, settings: Settings) -> bool:
    return bool(abs(exponent) < 0.8 * np.log(float(np.finfo(settings.precision).max)))
