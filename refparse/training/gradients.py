"""A batch's gradient, with its sentences shared among the workers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from refparse.models.embedding import WORD_TABLE
from refparse.models.live_parser import LiveParser
from refparse.models.scorer import Scorer
from refparse.models.tagger import Tagger
from refparse.models.vocabulary import UNKNOWN_ROW, Inputs
from refparse.nn.autodiff import Tensor, Weights, loss_and_gradient
from refparse.nn.layers import Dropout, add_rows
from refparse.training.exploration import GoldTree, roll_out
from refparse.training.presets import Recipe
from refparse.transitions.labelled import Actions
from refparse.workers import SharedArrays, Workers


class Learner(NamedTuple):
    """What every worker holds."""

    recipe: Recipe
    actions: Actions
    unknown_odds: np.ndarray  # for each row of the word table, how often it is read as unknown
    weights: SharedArrays
    gradients: list[SharedArrays]  # one for each shard, without the word table

    @staticmethod
    def of(recipe: Recipe, actions: Actions, counts: np.ndarray, weights: Weights, jobs: int) -> "Learner":
        dense = {name: array for name, array in weights.items() if name != WORD_TABLE}
        odds = recipe.rarity / (recipe.rarity + counts)
        return Learner(
            recipe, actions, odds, SharedArrays(weights), [SharedArrays(dense) for _ in range(jobs)]
        )


class Shard(NamedTuple):
    number: int
    inputs: Inputs
    gold: Sequence[GoldTree]
    explore: float
    seed: Sequence[int]


def batch_gradient(workers: Workers[Learner], shards: Sequence[Shard]) -> tuple[float, Weights, np.ndarray]:
    """The summed loss, its gradient, and the rows of the word table that the gradient is for."""
    losses, rows, by_row = zip(*workers.map(_shard_gradient, shards))
    gradient, *others = (workers.context.gradients[shard.number].views() for shard in shards)
    for other in others:
        for name, part in other.items():
            gradient[name] += part
    used, index = np.unique(np.concatenate(rows), return_inverse=True)
    gradient[WORD_TABLE] = add_rows(np.concatenate(by_row), index, len(used))
    return sum(losses), gradient, used


def _shard_gradient(learner: Learner, shard: Shard) -> tuple[float, np.ndarray, np.ndarray]:
    rng, words = np.random.default_rng(shard.seed), shard.inputs.words
    words = np.where(rng.random(words.shape) < learner.unknown_odds[words], UNKNOWN_ROW, words)
    # Autograd's gradient of a table is dense, so it is shown only the rows in use.
    rows, index = np.unique(words, return_inverse=True)
    weights = learner.weights.views()
    weights[WORD_TABLE] = weights[WORD_TABLE][rows]
    shard = shard._replace(inputs=shard.inputs._replace(words=index.reshape(words.shape)))
    loss, gradient = loss_and_gradient(_objective(learner, weights, shard, rng), weights)
    learner.gradients[shard.number].assign(gradient)
    return loss, rows, gradient[WORD_TABLE]


def _objective(
    learner: Learner, weights: Weights, shard: Shard, rng: np.random.Generator
) -> Callable[[Weights], Tensor]:
    network, inputs, dropout = learner.recipe.network, shard.inputs, Dropout(learner.recipe.dropout, rng)
    if isinstance(network, Tagger):
        return lambda traced: network.loss(traced, inputs, dropout)
    if isinstance(network, Scorer):
        return lambda traced: network.loss(traced, inputs, [tree.heads for tree in shard.gold], dropout)
    run = roll_out(LiveParser(network, weights, inputs, learner.actions), shard.gold, shard.explore, rng)
    return lambda traced: network.loss(traced, inputs, run, learner.actions, dropout)
