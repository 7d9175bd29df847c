"""Scores that carry their bootstrap resamples, so that any difference of them has a paired interval."""

from dataclasses import dataclass

import numpy as np

from refparse.metrics.bootstrap import central_95, percentages, resampled


@dataclass(frozen=True)
class Estimate:
    by_seed: np.ndarray
    resamples: np.ndarray  # of the mean of the seeds

    @property
    def mean(self) -> float:
        return float(self.by_seed.mean())

    @property
    def interval(self) -> list[float]:
        return central_95(self.resamples)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.by_seed - other.by_seed, self.resamples - other.resamples)


def estimates(parts: np.ndarray, wholes: np.ndarray) -> list[Estimate]:
    """Each score is Σ parts / Σ wholes, in percent. Both are indexed [score, seed, sentence]."""
    by_seed = percentages(parts.sum(axis=2), wholes.sum(axis=2))
    return list(map(Estimate, by_seed, resampled(parts, wholes).mean(axis=1)))
