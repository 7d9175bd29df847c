"""One network's state in training, and the file that lets it go on after a stop."""

import json
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from refparse.models.array_files import check_fit, read_arrays, write_arrays
from refparse.nn.adam import Adam
from refparse.nn.autodiff import Weights
from refparse.runtime.errors import InputError
from refparse.training.lesson import DevScores

AVERAGE_RECENCY = 8  # step t has weight t^8 in the average, so about the last tenth of the steps count


class Checkpoint:
    """A neural network's. It has three sets of weights: the latest, their average, and the best average."""

    def __init__(self, weights: Weights) -> None:
        self.epochs = 0
        self.optimiser = Adam(weights)  # it holds the weights that are being trained
        self.average = deepcopy(weights)  # which dev scores
        self.best = deepcopy(weights)  # which the model keeps
        self.best_dev: DevScores = {}

    def update_average(self, steps: int) -> None:
        """Lets the present weights stand for this many latest steps."""
        now = self.optimiser.steps
        share = 1 - ((now - steps) / now) ** (AVERAGE_RECENCY + 1)
        for name, average in self.average.items():
            average += share * (self.optimiser.weights[name] - average)

    def keep_as_best(self, dev: DevScores) -> None:
        self.best = deepcopy(self.average)
        self.best_dev = {"epoch": self.epochs, **dev}

    def save(self, path: Path) -> None:
        progress = {"epochs": self.epochs, "steps": self.optimiser.steps, "best_dev": self.best_dev}
        write_state(path, self._arrays(), progress)

    def restore(self, path: Path) -> None:
        stored, progress = read_state(path)
        check_fit(path, stored, self._arrays())
        for name, array in self._arrays().items():
            array[...] = stored[name]  # in place, since the workers share the weights' memory
        self.epochs = progress["epochs"]
        self.optimiser.steps = progress["steps"]
        self.best_dev = progress["best_dev"]

    def _arrays(self) -> Weights:
        adam = self.optimiser
        return grouped(
            weights=adam.weights, mean=adam.mean, square=adam.square, average=self.average, best=self.best
        )


def grouped(**groups: Weights) -> Weights:
    """Several sets of arrays as one, with names such as `best/words`."""
    return {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}


def write_state(path: Path, arrays: Weights, progress: dict[str, Any]) -> None:
    """The progress goes in the same file as the arrays, so that a kill cannot part them."""
    write_arrays(path, arrays | {"progress": np.array(json.dumps(progress))})


def read_state(path: Path) -> tuple[Weights, dict[str, Any]]:
    arrays = read_arrays(path)
    if "progress" not in arrays:
        raise InputError(f"{path}: is not a checkpoint")
    progress = json.loads(arrays.pop("progress").item())
    return arrays, progress
