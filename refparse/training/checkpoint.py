"""All that one network's training needs to go on from the end of an epoch."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from refparse.models.array_files import read_arrays, write_arrays
from refparse.nn.adam import Adam
from refparse.nn.autodiff import Weights

AVERAGE_RECENCY = 8  # step t has weight t^8 in the average, so about the last tenth of the steps count


@dataclass
class Checkpoint:
    optimiser: Adam  # holds the weights that are being trained
    average: Weights  # their running average, which is what dev scores and the model keeps
    best: Weights
    best_dev: dict[str, float]
    epochs: int = 0

    @staticmethod
    def start(weights: Weights) -> "Checkpoint":
        return Checkpoint(Adam(weights), _copy(weights), _copy(weights), {})

    def update_average(self, steps: int) -> None:
        """Lets the present weights stand for this many latest steps."""
        now = self.optimiser.steps
        share = 1 - ((now - steps) / now) ** (AVERAGE_RECENCY + 1)
        for name, average in self.average.items():
            average += share * (self.optimiser.weights[name] - average)

    def keep_as_best(self, dev: dict[str, float]) -> None:
        self.best, self.best_dev = _copy(self.average), {"epoch": self.epochs, **dev}

    def _groups(self) -> dict[str, Weights]:
        adam = self.optimiser
        return {
            "weights": adam.weights,
            "mean": adam.mean,
            "square": adam.square,
            "average": self.average,
            "best": self.best,
        }

    def save(self, path: Path) -> None:
        arrays = {
            f"{group}/{name}": a for group, arrays in self._groups().items() for name, a in arrays.items()
        }
        progress = {"epochs": self.epochs, "steps": self.optimiser.steps, "best_dev": self.best_dev}
        write_arrays(path, arrays | {"progress": np.array(json.dumps(progress))})

    def restore(self, path: Path) -> None:
        stored = read_arrays(path)
        for group, arrays in self._groups().items():
            for name, array in arrays.items():
                array[...] = stored[f"{group}/{name}"]
        progress = json.loads(stored["progress"].item())
        self.epochs, self.optimiser.steps = progress["epochs"], progress["steps"]
        self.best_dev = progress["best_dev"]


def _copy(weights: Weights) -> Weights:
    return {name: array.copy() for name, array in weights.items()}
