"""How a network is trained from its gradients, and how the development data ("dev") chooses what is kept.

Zhou et al. name their losses, which are in zhou.py, and say that dev chooses β. All else here is refparse's
choice. `make verify` holds `refparse.training` to this file, which needs only NumPy.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

Weights = dict[str, np.ndarray]  # by name


class PlainBatch(NamedTuple):
    gradient: Callable[[Weights], Weights]  # of the loss, summed over the batch's sentences
    word_rows: Sequence[int]  # the rows of the table "words" that those sentences use


# ======== One update
def batch_words(treebank_words: int) -> int:
    """The most words in a batch. The aim is 200 steps an epoch, with 200 to 1,000 words in each."""
    return min(max(treebank_words // 200, 200), 1000)


def clipped(gradient: Weights) -> Weights:
    """A gradient longer than 5, with all its arrays taken as one vector, is scaled down to that length."""
    length = math.sqrt(sum(np.sum(part**2) for part in gradient.values()))
    if length <= 5:
        return gradient
    return {name: part * 5 / length for name, part in gradient.items()}


def learning_rate(peak: float, step: int, epoch: int) -> float:
    """It rises over the first 30 steps, and falls with each epoch. Steps and epochs count from 1."""
    warm_up = min(step / 30, 1)
    decay = 1 + (epoch - 1) / 10
    return peak * warm_up / decay


class AdamState(NamedTuple):
    """One array of weights, with what Adam remembers of its gradients."""

    theta: np.ndarray  # the weights
    m: np.ndarray  # the running mean of the gradient
    v: np.ndarray  # the running mean of its square


def adam(before: AdamState, g: np.ndarray, rate: float, step: int) -> AdamState:
    """Kingma and Ba's update, in the form that corrects the rate for the bias of both running means."""
    beta_1 = 0.9
    beta_2 = 0.98
    epsilon = 1e-8
    m = beta_1 * before.m + (1 - beta_1) * g
    v = beta_2 * before.v + (1 - beta_2) * g**2
    corrected_rate = rate * math.sqrt(1 - beta_2**step) / (1 - beta_1**step)
    theta = before.theta - corrected_rate * m / (np.sqrt(v) + epsilon)
    return AdamState(theta, m, v)


def only_in_rows(rows: Sequence[int], before: AdamState, after: AdamState) -> AdamState:
    """A word that the batch does not use keeps its weights and its running means."""
    is_used = np.isin(np.arange(len(before.theta)), rows)[:, None]
    return AdamState(*(np.where(is_used, new, old) for new, old in zip(after, before)))


def weights_of(states: dict[str, AdamState]) -> Weights:
    return {name: state.theta for name, state in states.items()}


def update(
    states: dict[str, AdamState], batch: PlainBatch, words: int, rate: float, step: int
) -> dict[str, AdamState]:
    """One step. The gradient is divided by `words`, the most in a batch, so every word counts the same."""
    summed = batch.gradient(weights_of(states))
    gradient = clipped({name: part / words for name, part in summed.items()})
    after = {name: adam(states[name], gradient[name], rate, step) for name in states}
    after["words"] = only_in_rows(batch.word_rows, states["words"], after["words"])
    return after


# ======== The whole run
def average(snapshots: dict[int, Weights]) -> Weights:
    """The weighted mean of the weights as they were after some steps, which are the keys.

    Step t counts in proportion to t⁹ - (t - 1)⁹, so the last tenth of the steps have most of the say.
    A snapshot stands for all the steps since the snapshot before it.
    """
    steps = sorted(snapshots)
    mean: Weights = {}
    for earlier, step in zip([0, *steps], steps):
        share = (step**9 - earlier**9) / steps[-1] ** 9
        for name, array in snapshots[step].items():
            mean[name] = mean.get(name, 0) + share * array
    return mean


def train(
    initial: Weights, epochs: Iterable[Sequence[PlainBatch]], words: int, peak_rate: float
) -> list[Weights]:
    """The averaged weights after each epoch. They are what dev scores, and what the model keeps."""
    states = {name: AdamState(x, np.zeros_like(x), np.zeros_like(x)) for name, x in initial.items()}
    step = 0
    snapshots = {}
    averages = []
    for epoch, batches in enumerate(epochs, 1):
        for number, batch in enumerate(batches, 1):
            step += 1
            states = update(states, batch, words, learning_rate(peak_rate, step, epoch), step)
            if number % 4 == 0 or number == len(batches):
                snapshots[step] = weights_of(states)
        averages.append(average(snapshots))
    return averages


# ======== What dev chooses
def best_epoch(dev_scores: Sequence[float]) -> int:
    """The epoch, counted from 1, whose averaged weights score highest. A tie goes to the later."""
    return max(epoch for epoch, score in enumerate(dev_scores, 1) if score == max(dev_scores))


class Candidate(NamedTuple):
    """The settings of Eq. 12: see `zhou.predict`."""

    reading: str
    beta: float


def candidates() -> list[Candidate]:
    """Every reading at seven values of β, and then β = 1 and β = 0, at which the readings agree."""
    readings = ["raw", "softmax", "log", "log-sum"]
    betas = [0.2, 0.35, 0.5, 0.6, 0.7, 0.8, 0.9]
    between = [Candidate(reading, beta) for reading in readings for beta in betas]
    return [*between, Candidate("log", 1), Candidate("log", 0)]


def best_candidate(dev_uas: Callable[[Candidate], float], readings: Sequence[str]) -> Candidate:
    """Section 4.2: of the candidates that have one of these readings, that with the highest UAS on dev.

    β = 1 and β = 0 belong to every reading. A tie goes to the earlier candidate.
    """
    allowed = [each for each in candidates() if each.reading in readings or each.beta in (0, 1)]
    return max(allowed, key=dev_uas)
