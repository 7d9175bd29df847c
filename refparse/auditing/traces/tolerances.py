"""How far a port's numbers may be from refparse's. `tests/benchmarks/ports.py` measures honest ports."""

from typing import NamedTuple

import numpy as np

from refparse.auditing.truth.rounding import rounded

# The tolerances are multiples of these. refparse's own networks are only as exact as float32.
UNITS = {"bfloat16": 1e-2, "float16": 1.5e-3, "float32": 2e-5, "float64": 2e-5}
# The relative error of one addition.
EPSILONS = {"bfloat16": 2**-8, "float16": 2**-11, "float32": 2**-24, "float64": 2**-53}


class TraceTolerances(NamedTuple):
    precision: str
    given: float | None  # by --tolerance, as an absolute error

    @property
    def negligible(self) -> float:
        """An error that any last step of arithmetic may add."""
        return 2 * UNITS[self.precision]

    def of_array(self, values: np.ndarray) -> float:
        """For a layer, or the scores. Each value sums terms about as large as the largest value."""
        return self.given or UNITS[self.precision] * (8 + float(_sizes(values).max()))

    def of_log_probabilities(self, values: np.ndarray) -> np.ndarray:
        """Each is the difference of two logits, so an unlikely action's has the larger error."""
        if self.given:
            return np.full(values.shape, self.given)
        sizes = _sizes(values)
        return UNITS[self.precision] * (8 + sizes.max() / 5 + 3 * sizes)

    def of_a_trees_score(self, scores: np.ndarray) -> float:
        """The errors of its n arcs add up, but they mostly cancel."""
        words = len(scores) - 1
        return self.of_array(scores) * max(1, words**0.5 / 2)

    def of_summing(self, rewards: np.ndarray, terms: np.ndarray) -> float:
        """What is lost in adding up a tree's `terms` to get these rewards.

        Rewards that half precision cannot hold were not summed in it, and get only float32's room.
        """
        epsilon = EPSILONS[self.precision]
        if (rounded(rewards, self.precision) != rewards).any():
            epsilon = min(epsilon, EPSILONS["float32"])
        size = max(np.abs(terms).sum(), _sizes(rewards).max())
        return float(epsilon * len(terms) ** 0.5 * size)


def _sizes(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), np.abs(values), 0)
