"""The paired bootstrap: is one parser's lead over another more than the luck of the test sentences?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refparse.metrics.attachment import OUTCOMES, Attachment, percentage

RESAMPLES = 10_000
_ROUNDING = 1e-9  # two percentages that are closer than this are equal
ScoredSentences = Sequence[Sequence[Attachment]]


class ScoreDifference(NamedTuple):
    """The first parser's score less the second's, in points, with its 95% interval."""

    difference: float
    low: float
    high: float
    p_value: float


def paired_bootstrap(
    first: ScoredSentences, second: ScoredSentences, measures: Sequence[str] = ("uas", "las")
) -> dict[str, ScoreDifference]:
    """Compares two parsers' outputs for the same gold sentences, by each measure."""
    return {measure: _difference(first, second, measure) for measure in measures}


def _difference(first: ScoredSentences, second: ScoredSentences, measure: str) -> ScoreDifference:
    right_in_first, counted = _counts(first, measure)
    right_in_second, _ = _counts(second, measure)
    lead = right_in_first - right_in_second  # (sentences,)
    observed = percentage(int(lead.sum()), int(counted.sum()))
    resamples = resampled(lead, counted)  # (RESAMPLES,)
    low, high = central_95(resamples)

    # Centred on zero, the resampled differences stand for those of two equally good parsers.
    by_chance = resamples - observed
    as_extreme = int(np.count_nonzero(np.abs(by_chance) >= abs(observed) - _ROUNDING))
    p_value = (as_extreme + 1) / (RESAMPLES + 1)  # the observed sample counts too
    return ScoreDifference(observed, low, high, p_value)


def _counts(sentences: ScoredSentences, measure: str) -> tuple[np.ndarray, np.ndarray]:
    """How many outcomes are right, and how many there are, in each sentence that has any."""
    by_sentence = [OUTCOMES[measure](words) for words in sentences]
    right = [sum(outcomes) for outcomes in by_sentence if outcomes]
    counted = [len(outcomes) for outcomes in by_sentence if outcomes]
    return np.array(right, int), np.array(counted, int)


def resampled(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """The percentage Σ parts / Σ wholes in each resample: from (..., sentences) to (..., RESAMPLES).

    Whole sentences are drawn, since the errors within one are not independent. The draws depend only on the
    number of sentences, so the results of two calls are paired.
    """
    random = np.random.default_rng(0)
    sentences = wholes.shape[-1]
    counts = np.stack([parts, wholes], dtype=float)  # (2, ..., sentences)
    sums = []
    for _ in range(RESAMPLES):
        drawn = random.integers(sentences, size=sentences)
        times_drawn = np.bincount(drawn, minlength=sentences)
        sums.append(counts @ times_drawn)
    summed_parts, summed_wholes = np.stack(sums, axis=-1)
    return percentages(summed_parts, summed_wholes)


def percentages(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    """`percentage`, for arrays of counts."""
    return 100 * parts / np.maximum(wholes, 1)


def central_95(resamples: np.ndarray) -> list[float]:
    """The two ends of the interval that holds the middle 95% of the resamples."""
    return np.percentile(resamples, [2.5, 97.5]).tolist()


@dataclass(frozen=True)
class Estimate:
    """A score that carries its resamples, so that any difference of scores has a paired interval."""

    by_seed: np.ndarray  # (seeds,)
    resamples: np.ndarray  # (RESAMPLES,): of the mean of the seeds

    @property
    def interval(self) -> list[float]:
        return central_95(self.resamples)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.by_seed - other.by_seed, self.resamples - other.resamples)


def estimates(parts: np.ndarray, wholes: np.ndarray) -> list[Estimate]:
    """Each score is Σ parts / Σ wholes, in percent. Both arrays have the shape (scores, seeds, sentences)."""
    by_seed = percentages(parts.sum(axis=2), wholes.sum(axis=2))  # (scores, seeds)
    resamples = resampled(parts, wholes).mean(axis=1)  # (scores, RESAMPLES)
    return list(map(Estimate, by_seed, resamples))
