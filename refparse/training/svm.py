"""Crammer and Singer's multiclass SVM, solved in the dual one example at a time, and its calibration.

Each example spreads a mass of `cost` over the classes, at first all on its gold class. The weights are
the sum, over examples and classes, of that mass times (gold features - that class's features).
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np

from refparse.metrics.attachment import percentage
from refparse.models import upgrade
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
from refparse.models.vocabulary import Vocabulary
from refparse.nn.autodiff import Weights
from refparse.nn.layers import log_softmax
from refparse.runtime.workers import Workers
from refparse.training.checkpoint import grouped, read_state, write_state
from refparse.training.lesson import DevScores, Draws, improves
from refparse.training.progress import Progress
from refparse.training.task import Task
from refparse.training.treebank import Treebank

TOLERANCE = 0.01  # of the margin
AVERAGED = 10  # the solver's weights wander, so an epoch's result is their mean at this many points


def dual_pass(table: np.ndarray, mass: np.ndarray, examples: Examples, order: np.ndarray) -> float:
    """Visits the examples in `order`, updating `table` and `mass` in place. Returns their hinge loss."""
    classes = mass.shape[1]  # mass is [example, class]
    loss = 0.0
    for start in range(0, len(order), CHUNK):
        chunk = order[start : start + CHUNK]
        features = pair_features(examples.hashes[chunk])  # [example, feature]
        is_gold = examples.gold[chunk, None] == range(classes)  # [example, class]
        margins = np.where(examples.allowed[chunk], 1.0 - is_gold, -np.inf)
        values = scores_of_features(table, features, classes) + margins
        # An example is at its optimum when all its mass lies on classes of the highest value. Most are,
        # and one look at the whole chunk finds the others.
        highest = values.max(axis=1)
        lowest_with_mass = np.where(mass[chunk] > 0, values, np.inf).min(axis=1)
        for row in np.flatnonzero(highest - lowest_with_mass > TOLERANCE).tolist():
            _move_mass(table, mass[chunk[row]], features[row], margins[row])
        loss += float((highest - values[is_gold]).sum())
    return loss


def _move_mass(table: np.ndarray, mass: np.ndarray, features: np.ndarray, margins: np.ndarray) -> None:
    """The best step between one example's two classes that are furthest from balance."""
    values = scores_of_features(table, features[None], len(mass))[0] + margins  # [class]
    receiver = values.argmax()
    giver = np.where(mass > 0, values, np.inf).argmin()
    balancing_step = (values[receiver] - values[giver]) / (2 * len(features))
    step = np.float32(min(mass[giver], balancing_step))
    mass[receiver] += step
    mass[giver] -= step
    # A feature's weight for class c is table[feature + c].
    np.add.at(table[receiver:], features, -step)
    np.add.at(table[giver:], features, step)


def calibrated_sharpness(scores: np.ndarray, held_out: Examples) -> float:
    """The factor on the scores whose softmax gives held-out gold classes the greatest likelihood."""
    candidates = np.geomspace(0.25, 16, 37, dtype=np.float32)
    gold_cells = (np.arange(len(scores)), held_out.gold)
    likelihoods = [log_softmax(factor * scores, held_out.allowed)[gold_cells].sum() for factor in candidates]
    return float(candidates[np.argmax(likelihoods)])


@dataclass
class _SvmCheckpoint:
    network: Svm  # with the settings that were chosen on dev
    table: np.ndarray  # the solver's latest weights
    best: Weights  # the best epoch's, which the model keeps
    mass: np.ndarray | None = None  # [example, class]
    epochs: int = 0
    best_dev: DevScores = field(default_factory=dict)

    @staticmethod
    def fresh(network: Svm, vocabulary: Vocabulary) -> "_SvmCheckpoint":
        zeros = network.initial_weights(np.random.default_rng(0), vocabulary)  # an SVM draws nothing
        return _SvmCheckpoint(network, zeros["table"].copy(), zeros)

    @staticmethod
    def read(path: Path, network: Svm, vocabulary: Vocabulary) -> "_SvmCheckpoint":
        arrays, progress = read_state(path)
        settings = upgrade.svm_settings(progress.get("settings", {}), asdict(network))
        if settings.keys() == asdict(network).keys():  # else it is another network's, and will not fit
            network = replace(network, **settings)
        fresh = _SvmCheckpoint.fresh(network, vocabulary)
        mass = arrays.pop("mass", None)
        check_fit(path, arrays, {"table": fresh.table, **grouped(best=fresh.best)})
        best = {name: arrays[f"best/{name}"] for name in fresh.best}
        return _SvmCheckpoint(network, arrays["table"], best, mass, progress["epochs"], progress["best_dev"])

    def save(self, path: Path) -> None:
        progress = {"epochs": self.epochs, "best_dev": self.best_dev, "settings": asdict(self.network)}
        write_state(path, {"table": self.table, "mass": self.mass, **grouped(best=self.best)}, progress)


def train_svm(task: Task, recipe: SvmRecipe, path: Path) -> Iterator[Trained]:
    """As `train_network`, on one core. The probabilities are calibrated on dev."""
    vocabulary = task.model.vocabulary
    dev = _data(task, recipe.network, task.dev, vocabulary)
    if path.exists():
        checkpoint = _SvmCheckpoint.read(path, recipe.network, vocabulary)
        yield Trained(checkpoint.network, checkpoint.best, checkpoint.best_dev)
    else:
        checkpoint = _SvmCheckpoint.fresh(recipe.network.fitted(dev), vocabulary)
    if checkpoint.epochs >= recipe.epochs:
        return

    network = checkpoint.network
    examples = network.examples(_data(task, network, task.train, task.training_vocabulary))
    held_out = network.examples(dev) if "sharpness" in checkpoint.best else None
    if checkpoint.mass is None:
        checkpoint.mass = examples.initial_mass(recipe.cost)
    words = task.train.word_count
    progress = Progress(task.name, recipe.epochs, words, checkpoint.epochs)
    while checkpoint.epochs < recipe.epochs:
        checkpoint.epochs += 1
        order = Draws(task.seed, task.name).for_epoch(checkpoint.epochs).permutation(len(examples.gold))
        mean_table = np.zeros_like(checkpoint.table)
        loss = 0.0
        for part in np.array_split(order, AVERAGED):
            loss += dual_pass(checkpoint.table, checkpoint.mass, examples, part)
            mean_table += checkpoint.table / AVERAGED
            progress.advance(checkpoint.epochs, words / AVERAGED)

        weights, scores = _calibrated_and_scored(task, network, mean_table, held_out)
        is_best = improves(scores, checkpoint.best_dev)
        if is_best:
            checkpoint.best = weights
            checkpoint.best_dev = {"epoch": checkpoint.epochs, **scores}
        checkpoint.save(path)
        if is_best:
            yield Trained(network, checkpoint.best, checkpoint.best_dev)
        progress.end_epoch(checkpoint.epochs, loss / words, scores, is_best)


def _data(task: Task, network: Svm, treebank: Treebank, vocabulary: Vocabulary) -> SvmData:
    inputs = vocabulary.inputs([vocabulary.tokens(each, network.spelling) for each in treebank.analyses])
    return SvmData(inputs, task.gold(network, treebank), vocabulary, task.model.networks)


def _calibrated_and_scored(
    task: Task, network: Svm, table: np.ndarray, held_out: Examples | None
) -> tuple[Weights, DevScores]:
    """`held_out` are dev's examples, for an SVM that gives probabilities."""
    weights = {"table": table}
    if held_out:
        scores = class_scores(table, held_out.hashes, held_out.allowed.shape[1])
        weights["sharpness"] = np.array([calibrated_sharpness(scores, held_out)], np.float32)
        if not network.measures:  # the arc check builds nothing, so dev scores its verdicts
            right = int((scores.argmax(axis=1) == held_out.gold).sum())
            return weights, {"verdicts": percentage(right, len(scores))}
    return weights, task.score_on_dev(Trained(network, weights, {}), Workers(1, None))
