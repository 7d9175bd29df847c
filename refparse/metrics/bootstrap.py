"""The paired bootstrap: is one parser's lead over another more than the luck of the test sentences?"""

from collections.abc import Sequence
from dataclasses import dataclass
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
        resamples = resampled(ours - theirs, counted)
        # Centred on zero, the resampled differences stand for those of two equally good parsers.
        as_extreme = int(np.count_nonzero(np.abs(resamples - observed) >= abs(observed) - 1e-9))
        low, high = central_95(resamples)
        differences[measure] = Difference(float(observed), low, high, (as_extreme + 1) / (RESAMPLES + 1))
    return differences


def _counts(sentences: Sentences, measure: str) -> np.ndarray:
    """How many outcomes are right, and how many there are, in each sentence that has any."""
    outcomes = filter(None, map(OUTCOMES[measure], sentences))
    return np.array([(sum(each), len(each)) for each in outcomes], int).reshape(-1, 2).T


def resampled(right: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """From counts indexed [..., sentence] to percentages indexed [..., resample].

    Resamples whole sentences, since the errors within one are not independent.
    """
    random, size = np.random.default_rng(0), counted.shape[-1]
    counts = np.stack([right, counted], dtype=float)
    times_drawn = (np.bincount(random.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
    return percentages(*np.stack([counts @ times for times in times_drawn], axis=-1))


def percentages(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """`percentage`, for arrays of counts."""
    return 100 * parts / np.maximum(wholes, 1)


def central_95(resamples: np.ndarray) -> list[float]:
    return np.percentile(resamples, [2.5, 97.5]).tolist()


@dataclass(frozen=True)
class Estimate:
    """A score that carries its resamples, so that any difference of scores has a paired interval."""

    by_seed: np.ndarray
    resamples: np.ndarray  # of the mean of the seeds

    @property
    def interval(self) -> list[float]:
        return central_95(self.resamples)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.by_seed - other.by_seed, self.resamples - other.resamples)


def estimates(parts: np.ndarray, wholes: np.ndarray) -> list[Estimate]:
    """Each score is Σ parts / Σ wholes, in percent. Both are indexed [score, seed, sentence]."""
    by_seed = percentages(parts.sum(axis=2), wholes.sum(axis=2))
    return list(map(Estimate, by_seed, resampled(parts, wholes).mean(axis=1)))
