"""A batch's gradient. The batch is cut into shards, and each worker differentiates the loss of one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from refparse.models.presets import Recipe
from refparse.models.vocabulary import Inputs
from refparse.models.zhou.embedding import WORD_TABLE
from refparse.nn.autodiff import Tensor, Weights, loss_and_gradient
from refparse.nn.layers import Dropout, add_rows
from refparse.runtime.workers import SharedArrays, Workers
from refparse.transitions.arc_eager import Actions


class Learner(NamedTuple):
    """What every worker holds. Its arrays are in shared memory, so a step copies none between processes."""

    recipe: Recipe
    actions: Actions
    weights: SharedArrays
    gradients: list[SharedArrays]  # one for each shard, without the word table

    @staticmethod
    def of(recipe: Recipe, actions: Actions, weights: Weights, jobs: int) -> "Learner":
        dense = {name: array for name, array in weights.items() if name != WORD_TABLE}
        gradients = [SharedArrays(dense) for _ in range(jobs)]
        return Learner(recipe, actions, SharedArrays(weights), gradients)


class Shard(NamedTuple):
    """One worker's share of a batch."""

    number: int
    inputs: Inputs
    targets: Sequence[Any]  # for each sentence: its gold tree, or the run that a transition parser made
    rng: np.random.Generator  # for dropout


class Gradient(NamedTuple):
    loss: float  # summed over the sentences
    arrays: Weights  # by name; the word table's is [row in use, unit]
    word_rows: np.ndarray  # the rows of the word table that are in use


class _TableGradient(NamedTuple):
    """What a worker sends back. The gradient of every other array stays in shared memory."""

    loss: float
    word_rows: np.ndarray  # the rows of the word table that its shard uses
    by_row: np.ndarray  # [row in use, unit]


def batch_gradient(workers: Workers[Learner], shards: Sequence[Shard]) -> Gradient:
    """The sum of the shards' gradients."""
    results = list(workers.map(_shard_gradient, shards))

    total, *others = (workers.context.gradients[shard.number].views() for shard in shards)
    for other in others:
        for name, part in other.items():
            total[name] += part

    all_rows = np.concatenate([each.word_rows for each in results])
    by_row = np.concatenate([each.by_row for each in results])
    word_rows, index = np.unique(all_rows, return_inverse=True)
    total[WORD_TABLE] = add_rows(by_row, index, len(word_rows))
    return Gradient(sum(each.loss for each in results), total, word_rows)


def _shard_gradient(learner: Learner, shard: Shard) -> _TableGradient:
    """Runs in a worker."""
    # Autograd's gradient of a table is dense, so it is shown a small table of only the rows in use.
    word_rows, renumbered = np.unique(shard.inputs.words, return_inverse=True)
    weights = learner.weights.views()
    weights[WORD_TABLE] = weights[WORD_TABLE][word_rows]
    inputs = shard.inputs._replace(words=renumbered.reshape(shard.inputs.words.shape))
    dropout = Dropout(learner.recipe.dropout, shard.rng)

    def loss_of(traced: Weights) -> Tensor:
        return learner.recipe.network.loss(traced, inputs, shard.targets, learner.actions, dropout)

    loss, arrays = loss_and_gradient(loss_of, weights)
    learner.gradients[shard.number].assign(arrays)
    return _TableGradient(loss, word_rows, arrays[WORD_TABLE])
