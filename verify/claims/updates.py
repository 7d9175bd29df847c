"""Training's loop against plain/training.py: its updates, and the epoch and the β that dev chooses."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import autograd.numpy as anp
import numpy as np
from autograd import grad

from refparse.corpus.sentences import Analysis
from refparse.metrics.punctuation import KEEP
from refparse.models.model import Model
from refparse.models.presets import Recipe
from refparse.models.systems import READINGS
from refparse.models.vocabulary import Inputs
from refparse.nn.autodiff import Tensor, Weights
from refparse.plain import training as plain
from refparse.plain import zhou
from refparse.runtime.errors import log
from refparse.training.beta_search import choose_mixing
from refparse.training.lesson import Example, Lesson
from refparse.training.loop import train_network
from refparse.training.run_state import RunRecord
from refparse.training.task import Task
from refparse.training.treebank import Treebank

from ..harness import tiny_networks as tiny
from ..harness.claim import Evidence, Mismatch, case, expect_close, expect_equal, sampled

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


def _plain_batch(examples: list[Example], batch: list[int]) -> plain.PlainBatch:
    words = np.concatenate([examples[number].tokens.words for number in batch])
    gradient = grad(partial(_toy_loss, words=words, steepness=_steepness(batch)))
    return plain.PlainBatch(gradient, words.tolist())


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


def _plain_heads(model: Model, sentences: list[Analysis]) -> dict[plain.Candidate, list[list[int]]]:
    """Each sentence's heads under each candidate, by zhou.py's `base-global`."""
    nets = {name: tiny.plain_network(each.network, each.weights) for name, each in model.networks.items()}
    heads: dict[plain.Candidate, list[list[int]]] = {candidate: [] for candidate in plain.candidates()}
    for sentence in sentences:
        f = zhou.arc_scores(nets["scorer"], sentence.words, sentence.tags)
        for candidate, found in heads.items():
            parser = zhou.TransitionParser(nets["base"], sentence.words, sentence.tags)
            tree, _ = zhou.rerank(parser, f, candidate.beta, candidate.reading)
            found.append(tree)
    return heads


def _write_dev(path: Path, sentences: list[Analysis], trees: list[list[int]]) -> Treebank:
    with path.open("w", encoding="utf-8") as file:
        for sentence, heads in zip(sentences, trees):
            for number, (word, tag, head) in enumerate(zip(sentence.words, sentence.tags, heads), 1):
                print(number, word, "_", tag, "_", "_", head, "one", "_", "_", sep="\t", file=file)
            print(file=file)
    return Treebank.read(path, "upos")


def _expect_plain_choice(model: Model, dev: Treebank, heads: dict[plain.Candidate, list[list[int]]]) -> None:
    gold = np.concatenate([each.heads for each in dev.analyses])

    def uas(candidate: plain.Candidate) -> float:
        return 100 * np.mean(np.concatenate(heads[candidate]) == gold)

    state: Any = SimpleNamespace(record=RunRecord({}), save=lambda: None)
    with _without_log():
        choose_mixing(Task("base-global", model, dev, dev, KEEP), state)

    tried = state.record.mixings["base-global"]["dev"]
    expect_equal("the candidates", [trial.choice for trial in tried], plain.candidates())
    expect_close("their UAS", [trial.uas for trial in tried], [uas(each) for each in plain.candidates()])
    expect_equal("the choice", model.mixings["base-global"], plain.best_candidate(uas, READINGS))
    for_beams = plain.best_candidate(uas, ["log", "log-sum"])  # a beam sums logarithms
    expect_equal("the choice for beams", model.beam_mixings["base-global"], for_beams)
    for reading in READINGS:
        beta = plain.best_candidate(uas, [reading]).beta
        expect_equal(f"the β of --reading {reading}", model.betas["base-global"][reading], beta)


@sampled("training-beta", "§4.2", "dev sets", usual=4, longest=6, skipped=frozenset({1, 2}))
def choice_of_beta(length: int) -> Evidence:
    """Dev chooses the β and the reading that plain/training.py chooses from zhou.py's parses."""
    rng = np.random.default_rng(length)
    model = tiny.random_model(rng, "paper", single_root=False)
    for trained in model.networks.values():
        trained.dev["epoch"] = 1
    sentences = tiny.random_sentences(rng, [length, length - 1, length])
    heads = _plain_heads(model, sentences)
    # Each different outcome is the gold one in turn, so that each has a candidate to win.
    outcomes = {str(trees): trees for trees in heads.values()}
    with tempfile.TemporaryDirectory() as folder:
        for trees in outcomes.values():
            with case(f"with the gold heads {trees}"):
                _expect_plain_choice(model, _write_dev(Path(folder, "dev.conllu"), sentences, trees), heads)
    return Evidence(len(outcomes))
