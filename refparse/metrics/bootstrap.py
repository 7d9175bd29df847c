"""The paired bootstrap: is one parser's lead over another more than the luck of the test sentences?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refparse.metrics.attachment import OUTCOMES, Attachment, percentage

RESAMPLES = 10_000
Sentences = Sequence[Sequence[Attachment]]


class Difference(NamedTuple):
    """The first parser's score less the second's, in points, with its 95% interval."""

    difference: float
    low: float
    high: float
    p_value: float


def paired_bootstrap(
    first: Sentences, second: Sentences, measures: Sequence[str] = ("uas", "las")
) -> dict[str, Difference]:
    differences = {}
    for measure in measures:
        (ours, counted), (theirs, _) = _counts(first, measure), _counts(second, measure)
        observed = percentage(int((ours - theirs).sum()), int(counted.sum()))
        differences[measure] = _difference(observed, _resampled(ours - theirs, counted))
    return differences


def interval(sentences: Sentences, measure: str) -> list[float]:
    """The ends of the 95% interval of one parser's score."""
    return np.percentile(_resampled(*_counts(sentences, measure)), [2.5, 97.5]).tolist()


def _counts(sentences: Sentences, measure: str) -> np.ndarray:
    """How many outcomes are right, and how many there are, in each sentence that has any."""
    outcomes = filter(None, map(OUTCOMES[measure], sentences))
    return np.array([(sum(each), len(each)) for each in outcomes], int).reshape(-1, 2).T


def _resampled(right: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Resamples whole sentences, since the errors within one are not independent."""
    random = np.random.default_rng(0)
    draws = (random.integers(len(counted), size=len(counted)) for _ in range(RESAMPLES))
    return np.array([percentage(right[drawn].sum(), counted[drawn].sum()) for drawn in draws])


def _difference(observed: float, resampled: np.ndarray) -> Difference:
    # Centred on zero, the resampled differences stand for those of two equally good parsers.
    as_extreme = np.count_nonzero(np.abs(resampled - observed) >= abs(observed) - 1e-9)
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Difference(float(observed), float(low), float(high), (int(as_extreme) + 1) / (RESAMPLES + 1))
