"""Crammer and Singer's multiclass SVM, solved in the dual one example at a time, and its calibration.

Each example spreads a mass of `cost` over the classes, at first all on its gold class. The weights are
the sum, over examples and classes, of that mass times (gold features - that class's features).
"""

from collections.abc import Iterator
from dataclasses import MISSING, asdict, fields, replace
from pathlib import Path

import numpy as np

from refparse.metrics.attachment import percentage
from refparse.models.array_files import check_fit
from refparse.models.duan.pair_svm import (
    CHUNK,
    Examples,
    Svm,
    SvmData,
    class_scores,
    pair_features,
    scores_of_features,
)
from refparse.models.network import Trained
from refparse.models.presets import SvmRecipe
from refparse.nn.layers import log_softmax
from refparse.runtime.workers import Workers
from refparse.training.checkpoint import grouped, read_state, write_state
from refparse.training.lesson import Draws, improves
from refparse.training.progress import Progress
from refparse.training.task import Task
from refparse.training.treebank import Treebank

TOLERANCE = 0.01  # of the margin
AVERAGED = 10  # the solver's weights wander, so an epoch's result is their mean at this many points


def dual_pass(table: np.ndarray, mass: np.ndarray, examples: Examples, order: np.ndarray) -> float:
    """Visits the examples in `order`, updating `table` and `mass` in place. Returns their hinge loss."""
    classes, loss = mass.shape[1], 0.0
    for start in range(0, len(order), CHUNK):
        chunk = order[start : start + CHUNK]
        features = pair_features(examples.hashes[chunk])
        is_gold = examples.gold[chunk, None] == range(classes)
        margins = np.where(examples.allowed[chunk], 1.0 - is_gold, -np.inf)
        # Most examples are at their optimum, and one look at the whole chunk finds the others.
        values = scores_of_features(table, features, classes) + margins
        gaps = values.max(axis=1) - np.where(mass[chunk] > 0, values, np.inf).min(axis=1)
        for row in np.flatnonzero(gaps > TOLERANCE).tolist():
            _move_mass(table, mass[chunk[row]], features[row], margins[row])
        loss += float((values.max(axis=1) - values[is_gold]).sum())
    return loss


def _move_mass(table: np.ndarray, mass: np.ndarray, features: np.ndarray, margins: np.ndarray) -> None:
    """The best step between one example's two classes that are furthest from balance."""
    values = scores_of_features(table, features[None], len(mass))[0] + margins
    to, source = values.argmax(), np.where(mass > 0, values, np.inf).argmin()
    step = np.float32(min(mass[source], (values[to] - values[source]) / (2 * len(features))))
    mass[to] += step
    mass[source] -= step
    np.add.at(table[to:], features, -step)
    np.add.at(table[source:], features, step)


def calibrated_sharpness(scores: np.ndarray, held_out: Examples) -> float:
    """The factor on the scores whose softmax gives held-out gold classes the greatest likelihood."""
    candidates = np.geomspace(0.25, 16, 37, dtype=np.float32)
    gold = np.arange(len(scores)), held_out.gold
    likelihoods = [log_softmax(factor * scores, held_out.allowed)[gold].sum() for factor in candidates]
    return float(candidates[np.argmax(likelihoods)])


def _data(task: Task, network: Svm, treebank: Treebank) -> SvmData:
    vocabulary = task.model.vocabulary
    inputs = vocabulary.inputs([vocabulary.tokens(sentence) for sentence in treebank.analyses])
    return SvmData(inputs, task.gold(network, treebank), vocabulary, task.model.networks)


def train_svm(task: Task, recipe: SvmRecipe, path: Path) -> Iterator[Trained]:
    """As `train_network`, on one core. The probabilities are calibrated on dev."""
    network, epochs, cost = recipe
    held_out = _data(task, network, task.dev)
    stored, record = read_state(path) if path.exists() else ({}, {"epochs": 0, "best_dev": {}})
    defaults = {each.name: each.default for each in fields(network) if each.default is not MISSING}
    settings = defaults | record.get("settings", {})  # one that is newer than the checkpoint stays unset
    if record["epochs"] and settings.keys() == asdict(network).keys():  # else it will not fit, below
        network = replace(network, **settings)
    else:
        network = network.fitted(held_out)
    weights = network.initial_weights(np.random.default_rng(task.seed), task.model.vocabulary)
    table, best, mass = weights["table"], {}, stored.pop("mass", None)
    if record["epochs"]:
        check_fit(path, stored, {"table": table, **grouped(best=weights)})
        table, best = stored["table"], {name: stored[f"best/{name}"] for name in weights}
        yield Trained(network, best, record["best_dev"])
    if record["epochs"] >= epochs:
        return

    examples = network.examples(_data(task, network, task.train))
    calibration = network.examples(held_out) if "sharpness" in weights else None
    if mass is None:
        mass = examples.initial_mass(cost)
    words = len(task.train.every("words"))
    progress = Progress(task.name, epochs, words, record["epochs"])
    for epoch in range(record["epochs"] + 1, epochs + 1):
        rng, total_loss = Draws(task.seed, task.name).for_epoch(epoch), 0.0
        weights["table"] = np.zeros_like(table)
        for part in np.array_split(rng.permutation(len(mass)), AVERAGED):
            total_loss += dual_pass(table, mass, examples, part)
            weights["table"] += table / AVERAGED
            progress.advance(epoch, words / AVERAGED)
        if calibration:
            scores = class_scores(weights["table"], calibration.hashes, mass.shape[1])
            weights["sharpness"][0] = calibrated_sharpness(scores, calibration)
        if network.measures or not calibration:
            dev = task.score_on_dev(Trained(network, weights, {}), Workers(1, None))
        else:
            right = int((scores.argmax(axis=1) == calibration.gold).sum())
            dev = {"verdicts": percentage(right, len(scores))}
        if is_best := improves(dev, record["best_dev"]):
            best = {name: array.copy() for name, array in weights.items()}
            record["best_dev"] = {"epoch": epoch, **dev}
        record |= {"epochs": epoch, "settings": asdict(network)}
        write_state(path, {"table": table, "mass": mass, **grouped(best=best)}, record)
        if is_best:
            yield Trained(network, best, record["best_dev"])
        progress.end_epoch(epoch, total_loss / words, dev, is_best)
