"""What "sum" and "product" mean in a chart."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Semiring(NamedTuple):
    zero: float  # no derivation
    one: float  # the empty derivation
    times: Callable[[np.ndarray, np.ndarray], np.ndarray]
    plus: Callable[[np.ndarray, np.ndarray], np.ndarray]
    sum: Callable[[np.ndarray], np.ndarray]  # over the first axis


def finite_or_zero(values: np.ndarray) -> np.ndarray:
    """A shift that is safe to subtract: -inf minus -inf would be NaN."""
    return np.where(values == -np.inf, 0, values)


def log_sum_exp(terms: np.ndarray) -> np.ndarray:
    shift = finite_or_zero(terms.max(axis=0))
    with np.errstate(divide="ignore"):
        return np.log(np.exp(terms - shift).sum(axis=0)) + shift


MAX = Semiring(-np.inf, 0.0, np.add, np.maximum, np.maximum.reduce)
LOG_SUM = Semiring(-np.inf, 0.0, np.add, np.logaddexp, log_sum_exp)
