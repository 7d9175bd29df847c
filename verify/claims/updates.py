"""Training's loop against plain/training.py: its updates, and the epoch and the β that dev chooses."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad

from refparse.models.presets import Recipe
from refparse.models.vocabulary import Inputs
from refparse.nn.autodiff import Tensor, Weights
from refparse.plain import training as plain
from refparse.runtime.errors import log
from refparse.training.lesson import Example, Lesson
from refparse.training.loop import train_network

from ..harness import tiny_networks as tiny
from ..harness.claim import Evidence, Mismatch, expect_close, expect_equal, sampled

PEAK_RATE = 0.02
DEV_SCORES = [20.0, 60.0, 60.0, 40.0]  # after each epoch: a rise, a tie and a fall


def _toy_loss(weights: Weights, words: np.ndarray, steepness: float) -> Tensor:
    """The gradient by `faint` is about as large as Adam's ε."""
    outputs = weights["words"][words] @ weights["dense"]
    return steepness * anp.sum((outputs - 1) ** 2) + 1e-6 * anp.sum(weights["faint"] ** 2)


def _steepness(batch: list[int]) -> float:
    """Some batches have a gradient that must be clipped, and some have not."""
    return 20.0 if batch[0] % 2 else 0.2


class _ToyNetwork:
    """Its loss is cheap, so that a run can outlast the warm-up. It notes the sentences of each batch."""

    learns_tags = False

    def __init__(self) -> None:
        self.batches: list[list[int]] = []

    def loss(self, weights: Weights, inputs: Inputs, sentence_numbers: list[int], *_: object) -> Tensor:
        self.batches.append(sentence_numbers)
        return _toy_loss(weights, inputs.words, _steepness(sentence_numbers))


@contextmanager
def _without_log() -> Iterator[None]:
    """Training's progress is no part of the report."""
    log.disabled = True
    try:
        yield
    finally:
        log.disabled = False


def _examples(rng: np.random.Generator, count: int, length: int, rows: int) -> list[Example]:
    """In place of a tree, each has its own number."""
    (sentence,) = tiny.random_sentences(rng, [length])
    tokens = tiny.VOCABULARY.tokens(sentence)
    numbers: Any = range(count)
    return [Example(tokens._replace(words=rng.integers(rows, size=length + 1)), n) for n in numbers]


def _plain_batch(examples: list[Example], batch: list[int]) -> plain.Batch:
    words = np.concatenate([examples[number].tokens.words for number in batch])
    gradient = grad(partial(_toy_loss, words=words, steepness=_steepness(batch)))
    return plain.Batch(gradient, words.tolist())


def expect_plain_training(count: int, length: int, dev_scores: list[float]) -> int:
    """Trains on `count` sentences of this length, an epoch for each dev score. Returns the steps taken."""
    rng = np.random.default_rng(length)
    shapes = {"words": (500, 2), "dense": (2, 3), "faint": (2,)}
    initial = {name: rng.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    examples = _examples(rng, count, length, rows=len(initial["words"]))
    network: Any = _ToyNetwork()
    epochs: list[list[list[int]]] = []  # each one's batches
    scored: list[Weights] = []

    def score_on_dev(weights: Weights, _: object) -> dict[str, float]:
        epochs.append(network.batches)
        network.batches = []
        scored.append({name: array.copy() for name, array in weights.items()})
        score = dev_scores[len(scored) - 1]
        return {"uas": 100 - score, "las": score}  # of which only the last may choose

    lesson = Lesson("toy", tiny.VOCABULARY, examples, initial, score_on_dev)
    recipe = Recipe(network, len(dev_scores), dropout=0, rate=PEAK_RATE, rarity=0)
    with tempfile.TemporaryDirectory() as folder, _without_log():
        *_, kept = train_network(lesson, recipe, Path(folder, "checkpoint.npz"))

    words = plain.batch_words(count * length)
    expect_equal("the number of epochs", len(epochs), len(dev_scores))
    for batches in epochs:
        if sorted(number for batch in batches for number in batch) != list(range(count)):
            raise Mismatch("an epoch does not have each sentence once")
        expect_equal("the sentences in the largest batch", max(map(len, batches)), words // length)

    exact = {name: array.astype(float) for name, array in initial.items()}
    plain_epochs = [[_plain_batch(examples, batch) for batch in batches] for batches in epochs]
    averages = plain.train(exact, plain_epochs, words, PEAK_RATE)
    best = plain.best_epoch(dev_scores)
    expect_equal("the epoch that is kept", kept.dev["epoch"], best)
    for name in initial:
        for epoch, (found, expected) in enumerate(zip(scored, averages), 1):
            expect_close(f"{name}, as dev scores it after epoch {epoch},", found[name], expected[name], 1e-5)
        expect_close(f"{name}, as it is kept,", kept.weights[name], averages[best - 1][name], 1e-5)
    return sum(map(len, epochs))


@sampled("training-updates", "§2.1", "steps", usual=2, longest=4)
def updates(length: int) -> Evidence:
    """Clipping, Adam, the schedule, the average and the epoch that is kept are those of plain/training.py."""
    return Evidence(expect_plain_training(2100 // length, length, DEV_SCORES))
