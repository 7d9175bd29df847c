"""One pass over the examples: their batches, what is hidden from the network, and what it must predict."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from refparse.models.network import Exploration
from refparse.models.vocabulary import UNKNOWN_ROW, Inputs, Tokens, Vocabulary
from refparse.models.zhou.stack_parser import StackParser
from refparse.runtime.batching import batches_by_length
from refparse.runtime.workers import Workers
from refparse.training.gradients import Learner, Shard
from refparse.training.lesson import Draws, Example

# Batches that are parsed together, which is twice as fast as one by one. Their gradients are still
# taken at the latest weights: only the choice of states to learn from is this many steps old at most.
EXPLORED_TOGETHER = 20
MOST_WORDS_IN_A_PART = 2500  # each part of them has its own random draws, so this changes what a seed learns


class Epoch:
    """A batch, here, is a list of indices into the examples."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        examples: Sequence[Example],
        workers: Workers[Learner],
        batch_words: int,
        draws: Draws,
        number: int,  # from 1
    ) -> None:
        self.vocabulary = vocabulary
        self.workers = workers
        self.recipe = workers.context.recipe
        self.draws = draws
        self.number = number
        self.trees = [each.tree for each in examples]
        self.lengths = [each.length for each in examples]

        rng = draws.for_epoch(number)
        self.batches = _shuffled_batches(self.lengths, batch_words, rng)
        self.tokens = _with_unknown_words([each.tokens for each in examples], self.recipe.rarity, rng)
        if self.recipe.network.learns_tags:
            self.tokens = [_with_hidden_tags(each, self.recipe.hides_tags, rng) for each in self.tokens]

    def sharded_batches(self) -> Iterator[list[Shard]]:
        """Each step's shards. They are made lazily, since a parser's runs follow the weights as they are."""
        for first in range(0, len(self.batches), EXPLORED_TOGETHER):
            batches = self.batches[first : first + EXPLORED_TOGETHER]
            targets = self._targets(list(chain(*batches)), steps_done=first)
            for step, batch in enumerate(batches, first + 1):
                yield self._shards(batch, targets, step)

    def _shards(self, batch: list[int], targets: dict[int, Any], step: int) -> list[Shard]:
        shards = []
        for number in range(min(self.workers.jobs, len(batch))):
            sentences = batch[number :: self.workers.jobs]
            its_targets = [targets[index] for index in sentences]
            rng = self.draws.for_dropout(self.number, step, number)
            shards.append(Shard(number, self._inputs(sentences), its_targets, rng))
        return shards

    def _inputs(self, sentences: list[int]) -> Inputs:
        return self.vocabulary.inputs([self.tokens[index] for index in sentences])

    def _targets(self, sentences: list[int], steps_done: int) -> dict[int, Any]:
        """By sentence, what the loss is given: the gold tree or, for a transition parser, a run.

        A run is a way through the sentence, with the actions that the oracle allows at each of its states.
        """
        if not isinstance(self.recipe.network, StackParser):
            return {index: self.trees[index] for index in sentences}
        explored_share = self.recipe.explore if self.number > 1 else 0
        parts = self._parts_to_parse(sentences)
        work = []
        for number, part in enumerate(parts, 1):
            rng = self.draws.for_exploration(self.number, steps_done, number)
            trees = [self.trees[index] for index in part]
            work.append((self._inputs(part), trees, Exploration(explored_share, rng)))
        runs = self.workers.map(_runs, work)
        return dict(zip(chain(*parts), chain(*runs)))

    def _parts_to_parse(self, sentences: list[int]) -> list[list[int]]:
        """At least two for each worker. The longest sentences come first, since they take longest."""
        words = sum(self.lengths[index] for index in sentences)
        part_words = min(MOST_WORDS_IN_A_PART, words / (2 * self.workers.jobs))
        by_length = sorted(sentences, key=lambda index: self.lengths[index])
        return batches_by_length(self.lengths, part_words, by_length)[::-1]


def _runs(learner: Learner, work: tuple[Inputs, Any, Exploration]) -> Sequence[Any]:
    inputs, trees, exploration = work
    weights = learner.weights.views()
    return learner.recipe.network.targets(weights, inputs, trees, learner.actions, exploration)


def _shuffled_batches(lengths: list[int], batch_words: int, rng: np.random.Generator) -> list[list[int]]:
    """Sentences of about one length, in other company each epoch."""
    blurred_lengths = lengths * rng.uniform(0.85, 1.15, len(lengths))
    order = np.argsort(blurred_lengths, kind="stable")
    batches = batches_by_length(lengths, batch_words, order.tolist())
    return [batches[index] for index in rng.permutation(len(batches))]


def _with_unknown_words(sentences: Sequence[Tokens], rarity: float, rng: np.random.Generator) -> list[Tokens]:
    """A word or spelling feature seen c times is read as unknown with probability rarity / (rarity + c)."""
    rows = np.concatenate([tokens.words for tokens in sentences])  # [token] or [token, feature]
    counts = np.bincount(rows.ravel())[rows]
    is_unknown = rng.random(rows.shape) < rarity / (rarity + counts)
    ends = np.cumsum([len(tokens.words) for tokens in sentences])
    shown = np.split(np.where(is_unknown, UNKNOWN_ROW, rows), ends[:-1])
    return [tokens._replace(words=words) for tokens, words in zip(sentences, shown)]


def _with_hidden_tags(tokens: Tokens, share: float, rng: np.random.Generator) -> Tokens:
    """A parser's input may have no tags, tags alone, or FEATS too. `share` of the sentences have neither."""
    draw = rng.random()
    if draw < share:
        return tokens._replace(hidden_columns=("tags", "feats"))
    if draw < (1 + share) / 2:  # half of the others
        return tokens._replace(hidden_columns=("feats",))
    return tokens
