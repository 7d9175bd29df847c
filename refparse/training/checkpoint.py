"""`checkpoint/` in a model directory: all that a run, and each of its networks, needs to go on."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import refparse
from refparse.corpus.text_files import replacing, text_output
from refparse.models.array_files import check_fit, read_arrays, write_arrays
from refparse.models.model import MANIFEST, read_versioned
from refparse.nn.adam import Adam
from refparse.nn.autodiff import Weights
from refparse.runtime.errors import InputError, log

AVERAGE_RECENCY = 8  # step t has weight t^8 in the average, so about the last tenth of the steps count


class Checkpoint:
    def __init__(self, weights: Weights) -> None:
        self.optimiser, self.epochs = Adam(weights), 0  # it holds the weights that are being trained
        self.average = deepcopy(weights)  # their running average, which dev scores and the model keeps
        self.best, self.best_dev = deepcopy(weights), dict[str, float]()

    def update_average(self, steps: int) -> None:
        """Lets the present weights stand for this many latest steps."""
        now = self.optimiser.steps
        share = 1 - ((now - steps) / now) ** (AVERAGE_RECENCY + 1)
        for name, average in self.average.items():
            average += share * (self.optimiser.weights[name] - average)

    def keep_as_best(self, dev: dict[str, float]) -> None:
        self.best, self.best_dev = deepcopy(self.average), {"epoch": self.epochs, **dev}

    def _arrays(self) -> Weights:
        adam = self.optimiser
        moments = grouped(weights=adam.weights, mean=adam.mean, square=adam.square)
        return moments | grouped(average=self.average, best=self.best)

    def save(self, path: Path) -> None:
        progress = {"epochs": self.epochs, "steps": self.optimiser.steps, "best_dev": self.best_dev}
        write_state(path, self._arrays(), progress)

    def restore(self, path: Path) -> None:
        stored, progress = read_state(path)
        check_fit(path, stored, self._arrays())
        for name, array in self._arrays().items():
            array[...] = stored[name]
        self.epochs, self.optimiser.steps = progress["epochs"], progress["steps"]
        self.best_dev = progress["best_dev"]


def grouped(**groups: Weights) -> Weights:
    return {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}


def write_state(path: Path, arrays: Weights, progress: dict[str, Any]) -> None:
    write_arrays(path, arrays | {"progress": np.array(json.dumps(progress))})


def read_state(path: Path) -> tuple[Weights, dict[str, Any]]:
    arrays = read_arrays(path)
    if "progress" not in arrays:
        raise InputError(f"{path}: is not a checkpoint")
    return arrays, json.loads(arrays.pop("progress").item())


FORMAT = 2  # in which networks may learn tags, and accents are composed
FILES = SETTINGS, LOG = "train.json", "train.log"  # what it takes to repeat a run; copied beside the model


@dataclass
class Record:
    """`run.json`."""

    identity: dict[str, Any]  # by flag, what a resumed run must share with the one that it continues
    finished: bool = False
    folds: list[list[list[str]]] = field(default_factory=list)  # the jackknifed tags so far
    mixings: dict[str, Any] = field(default_factory=dict)  # each system's search for β
    format: int = FORMAT


class RunState:
    def __init__(self, directory: Path, identity: dict[str, Any], resume: bool, overwrite: bool) -> None:
        self.folder = directory / "checkpoint"
        self._path = self.folder / "run.json"
        if resume and self._path.exists():
            self.record = self._read()
            if changed := [flag for flag in identity if self.record.identity.get(flag) != identity[flag]]:
                raise InputError(f"{directory}: cannot resume a run that had another {' and '.join(changed)}")
        elif resume and (directory / MANIFEST).exists():
            raise InputError(f"{directory}: has a model but no checkpoint; without --resume it is replaced")
        elif not overwrite and self._path.exists() and self._checkpoints() and not self._read().finished:
            raise InputError(f"{directory}: holds an unfinished run; give --resume, or --overwrite")
        else:
            self.folder.mkdir(parents=True, exist_ok=True)
            for path in (self._path, *self._checkpoints(), *(self.folder / name for name in FILES)):
                path.unlink(missing_ok=True)
            self.record = Record(identity)
        for pattern in (".*.npz.*partial", ".*.npz.lock", "checkpoint/.*.partial", "checkpoint/.*.lock"):
            for left_by_a_kill in directory.glob(pattern):
                left_by_a_kill.unlink()
        self.record.finished = False
        self.save()

    def _read(self) -> Record:
        try:
            return Record(**read_versioned(self._path, FORMAT))
        except TypeError as error:
            raise InputError(f"{self._path}: is damaged ({error})") from None

    def checkpoint(self, network: str) -> Path:
        return self.folder / f"{network}.state.npz"

    def _checkpoints(self) -> list[Path]:
        return list(self.folder.glob(self.checkpoint("*").name))

    def save(self) -> None:
        with text_output(self._path) as file:
            json.dump(asdict(self.record), file)


def has_finished_model(directory: Path) -> bool:
    """Whatever cannot be read counts as finished, so that it too is replaced only at the end."""
    try:
        return (directory / MANIFEST).exists() and read_versioned(directory / MANIFEST).get("finished", True)
    except InputError:
        return True


def fingerprint(path: str | None) -> dict[str, str] | None:
    """A pipe cannot be read again, so it has a name alone."""
    if path is None or not Path(path).is_file():
        return {"name": path} if path else None
    with open(path, "rb") as file:
        return {"name": Path(path).name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


@contextmanager
def recording(folder: Path, settings: dict[str, Any]) -> Iterator[None]:
    """Adds one start of `train` to the files in `folder`. The log gets every line, shown or not."""
    earlier = json.loads((folder / SETTINGS).read_bytes()) if (folder / SETTINGS).exists() else []
    versions = {"refparse": refparse.__version__, "numpy": version("numpy"), "autograd": version("autograd")}
    with replacing(folder / SETTINGS) as partial:
        partial.write_text(json.dumps([*earlier, versions | settings], indent=1))
    level, shown = log.level, log.getEffectiveLevel()

    def write(record: logging.LogRecord) -> bool:
        with (folder / LOG).open("a", encoding="utf-8", errors="backslashreplace") as file:
            print(record.getMessage().removesuffix("\x1b[K"), file=file)
        return record.levelno >= shown

    log.setLevel(min(shown, logging.INFO))
    log.addFilter(write)
    try:
        yield
    finally:
        log.removeFilter(write)
        log.setLevel(level)


def copy_history(source: Path, target: Path) -> None:
    for name in FILES:
        if (source / name).exists():
            with replacing(target / name) as partial:
                shutil.copyfile(source / name, partial)
