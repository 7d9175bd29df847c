"""One epoch: its batches, the words read as unknown, the runs explored, and each batch's gradient."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from refparse.inference.pipeline import BATCH_WORDS
from refparse.models.network import Exploration
from refparse.models.presets import Recipe
from refparse.models.vocabulary import UNKNOWN_ROW, Inputs, Tokens, Vocabulary
from refparse.models.zhou.embedding import WORD_TABLE
from refparse.nn.autodiff import Weights, loss_and_gradient
from refparse.nn.layers import Dropout, add_rows
from refparse.runtime.batching import batches_by_length
from refparse.runtime.workers import SharedArrays, Workers
from refparse.transitions.arc_eager import Actions, GoldTree

# Batches that are parsed together, which is twice as fast as one by one. Their gradients are still
# taken at the latest weights: only the choice of states to learn from is this many steps old at most.
EXPLORED_TOGETHER = 20


class Learner(NamedTuple):
    """What every worker holds."""

    recipe: Recipe
    actions: Actions
    weights: SharedArrays
    gradients: list[SharedArrays]  # one for each shard, without the word table

    @staticmethod
    def of(recipe: Recipe, actions: Actions, weights: Weights, jobs: int) -> "Learner":
        dense = {name: array for name, array in weights.items() if name != WORD_TABLE}
        return Learner(recipe, actions, SharedArrays(weights), [SharedArrays(dense) for _ in range(jobs)])


class Shard(NamedTuple):
    number: int
    inputs: Inputs
    targets: Sequence[Any]  # the network's, for each sentence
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
    words = shard.inputs.words
    # Autograd's gradient of a table is dense, so it is shown only the rows in use.
    rows, index = np.unique(words, return_inverse=True)
    weights = learner.weights.views()
    weights[WORD_TABLE] = weights[WORD_TABLE][rows]
    inputs, recipe = shard.inputs._replace(words=index.reshape(words.shape)), learner.recipe
    dropout = Dropout(recipe.dropout, np.random.default_rng(shard.seed))
    loss, gradient = loss_and_gradient(
        lambda traced: recipe.network.loss(traced, inputs, shard.targets, learner.actions, dropout), weights
    )
    learner.gradients[shard.number].assign(gradient)
    return loss, rows, gradient[WORD_TABLE]


class Epoch:
    def __init__(
        self,
        vocabulary: Vocabulary,
        tokens: Sequence[Tokens],
        gold: Sequence[GoldTree],
        workers: Workers[Learner],
        batch_words: int,
        key: list[int],  # which ends with the epoch's number
    ) -> None:
        self.vocabulary, self.gold, self.workers, self.key = vocabulary, gold, workers, key
        self.recipe, self.lengths = workers.context.recipe, [len(tree.heads) for tree in gold]
        rng = np.random.default_rng(key)
        self.batches = _shuffled_batches(self.lengths, batch_words, rng)
        self.tokens = _with_unknown_words(tokens, self.recipe.rarity, rng)
        if self.recipe.network.learns_tags:
            self.tokens = [_with_hidden_tags(each, self.recipe.hides_tags, rng) for each in self.tokens]

    def sharded_batches(self) -> Iterator[list[Shard]]:
        """Lazily, since runs follow the weights as they are by then."""
        for first in range(0, len(self.batches), EXPLORED_TOGETHER):
            batches = self.batches[first : first + EXPLORED_TOGETHER]
            targets: Any = self._runs(list(chain(*batches)), first) if self.recipe.explore else self.gold
            for step, batch in enumerate(batches, first + 1):
                parts = [batch[number :: self.workers.jobs] for number in range(self.workers.jobs)]
                yield [
                    Shard(number, self._inputs(part), [targets[i] for i in part], [*self.key, step, number])
                    for number, part in enumerate(filter(None, parts))
                ]

    def _inputs(self, sentences: list[int]) -> Inputs:
        return self.vocabulary.inputs([self.tokens[index] for index in sentences])

    def _runs(self, sentences: list[int], step: int) -> dict[int, Any]:
        words = min(BATCH_WORDS, sum(self.lengths[index] for index in sentences) / (2 * self.workers.jobs))
        by_length = sorted(sentences, key=self.lengths.__getitem__)
        parts = batches_by_length(self.lengths, words, by_length)[::-1]  # the slowest start first
        share = self.recipe.explore if self.key[-1] > 1 else 0
        work = (
            (self._inputs(part), [self.gold[i] for i in part], Exploration(share, rng))
            for number, part in enumerate(parts, 1)
            for rng in [np.random.default_rng([*self.key, 0, step, number])]
        )
        return dict(zip(chain(*parts), chain(*self.workers.map(_targets, work))))


def _targets(learner: Learner, work: tuple[Inputs, list[GoldTree], Exploration]) -> Sequence[Any]:
    inputs, gold, exploration = work
    return learner.recipe.network.targets(learner.weights.views(), inputs, gold, learner.actions, exploration)


def _shuffled_batches(lengths: list[int], batch_words: int, rng: np.random.Generator) -> list[list[int]]:
    """Sentences of about one length, in other company each epoch."""
    order = np.argsort(lengths * rng.uniform(0.85, 1.15, len(lengths)), kind="stable")
    batches = batches_by_length(lengths, batch_words, order.tolist())
    return [batches[index] for index in rng.permutation(len(batches))]


def _with_unknown_words(sentences: Sequence[Tokens], rarity: float, rng: np.random.Generator) -> list[Tokens]:
    words = np.concatenate([tokens.words for tokens in sentences])
    is_unknown = rng.random(words.shape) < rarity / (rarity + np.bincount(words.ravel())[words])
    ends = np.cumsum([len(tokens.words) for tokens in sentences])
    hidden = np.split(np.where(is_unknown, UNKNOWN_ROW, words), ends[:-1])
    return [tokens._replace(words=its_words) for tokens, its_words in zip(sentences, hidden)]


def _with_hidden_tags(tokens: Tokens, share: float, rng: np.random.Generator) -> Tokens:
    """Input may have no tags, tags alone, or FEATS too. ROOT's are never hidden."""
    sign, draw = np.r_[1, np.full(len(tokens.tags) - 1, -1)], rng.random()
    tags = tokens.tags * sign if draw < share else tokens.tags
    return tokens._replace(tags=tags, feats=tokens.feats * sign if draw < (1 + share) / 2 else tokens.feats)
