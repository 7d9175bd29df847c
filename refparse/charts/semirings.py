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


def shifted_exp(terms: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """exp(terms - shift), and the shift: the largest term on the first axis, but never -inf."""
    shift = np.maximum(terms.max(axis=0), np.finfo(terms.dtype).min)
    shifted = terms - shift
    return np.exp(shifted, out=shifted), shift


def log_sum_exp(terms: np.ndarray) -> np.ndarray:
    powers, shift = shifted_exp(terms)
    with np.errstate(divide="ignore"):
        return np.log(powers.sum(axis=0)) + shift


# The weights are scores, so their "product" is their sum. MAX finds the best score, and LOG_SUM finds log Z.
MAX = Semiring(zero=-np.inf, one=0.0, times=np.add, plus=np.maximum, sum=np.maximum.reduce)
LOG_SUM = Semiring(zero=-np.inf, one=0.0, times=np.add, plus=np.logaddexp, sum=log_sum_exp)
