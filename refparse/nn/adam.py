"""Adam (Kingma and Ba), with the gradient clipped by its norm."""

import math
from collections.abc import Mapping

import numpy as np

from refparse.nn.autodiff import Weights

BETA_1 = 0.9  # how much of the gradient's running mean is kept at each step
BETA_2 = 0.98  # and how much of the running mean of its square
EPSILON = 1e-8
MAX_NORM = 5.0  # a longer gradient is scaled down to this length


class Adam:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.mean = {name: np.zeros_like(array) for name, array in weights.items()}
        self.square = {name: np.zeros_like(array) for name, array in weights.items()}
        self.steps = 0

    def step(self, gradient: Weights, rate: float, rows: Mapping[str, np.ndarray]) -> None:
        """Updates the weights in place.

        A table named in `rows` has a gradient for just those rows. Its other rows, and their running means,
        are left alone.
        """
        self.steps += 1
        norm = math.sqrt(sum(float(np.vdot(part, part)) for part in gradient.values()))
        if not math.isfinite(norm):
            raise FloatingPointError("the gradient is not finite")
        clip = MAX_NORM / max(norm, MAX_NORM)
        # Both running means start at 0, so the early ones are too small. This makes up for that.
        rate *= math.sqrt(1 - BETA_2**self.steps) / (1 - BETA_1**self.steps)
        for name, part in gradient.items():
            used = rows.get(name, slice(None))
            mean = BETA_1 * self.mean[name][used] + (1 - BETA_1) * clip * part
            square = BETA_2 * self.square[name][used] + (1 - BETA_2) * clip**2 * part**2
            self.mean[name][used] = mean
            self.square[name][used] = square
            self.weights[name][used] -= rate * mean / (np.sqrt(square) + EPSILON)
