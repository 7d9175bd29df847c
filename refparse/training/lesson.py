"""What the training loop is given: examples to learn from, and a way to score the result on dev."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from refparse.models.vocabulary import Tokens, Vocabulary
from refparse.nn.autodiff import Weights
from refparse.runtime.workers import Workers
from refparse.transitions.arc_eager import GoldTree

DevScores = dict[str, float]  # percentages by name, of which the last picks the best epoch


class Example(NamedTuple):
    """A sequence of tokens. A tagger learns their tags, so only a parser's examples have trees."""

    tokens: Tokens
    tree: GoldTree | None = None

    @property
    def length(self) -> int:
        """Its words, without ROOT."""
        return len(self.tokens.words) - 1


class Draws(NamedTuple):
    """One network's source of randomness.

    No generator lives on from one use to the next. Each is made afresh from the seed, the network's name and
    the place in the run, so a resumed run draws just what an unbroken one would have.
    """

    seed: int
    name: str

    def for_initial_weights(self) -> np.random.Generator:
        return self._at()

    def for_epoch(self, epoch: int) -> np.random.Generator:
        """It orders the examples, and chooses what is hidden from the network."""
        return self._at(epoch)

    def for_dropout(self, epoch: int, step: int, shard: int) -> np.random.Generator:
        return self._at(epoch, step, shard)

    def for_exploration(self, epoch: int, steps_done: int, part: int) -> np.random.Generator:
        return self._at(epoch, 0, steps_done, part)  # steps count from 1, so this is no step's dropout

    def _at(self, *place: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *self.name.encode(), *place])


class Lesson(NamedTuple):
    name: str  # the network's
    vocabulary: Vocabulary  # that numbered the examples' tokens
    examples: Sequence[Example]
    initial_weights: Weights
    score_on_dev: Callable[[Weights, Workers], DevScores]  # it may share its work among the workers
    seed: int = 1
    jobs: int = 1


def improves(dev: DevScores, best: DevScores) -> bool:
    """Whether an epoch is the best so far. A tie, or no score at all, goes to the later epoch."""
    if not dev:
        return True
    measure = list(dev)[-1]
    return dev[measure] >= best.get(measure, 0)
