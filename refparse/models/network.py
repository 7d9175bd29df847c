"""The contract that every network keeps.

A network gives scores or probabilities. It chooses nothing: `search/` and `inference/` do that.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import Dropout
from refparse.transitions.arc_eager import Actions, GoldTrees

# For each column that a network predicts, "tags", "feats" or "lemmas": its logits, indexed [token, value].
ColumnLogits = dict[str, np.ndarray]


class Exploration(NamedTuple):
    share: float  # of the steps, on which a parser in training follows itself and not the oracle
    rng: "np.random.Generator"


@dataclass(frozen=True)
class Network(ABC):
    """A subclass's fields are its sizes, which a model stores as `settings`. Its weights are passed in."""

    spelling = False  # whether it reads a word's spelling features, or the word whole
    single_root = True  # whether ROOT has exactly one child in the trees that it scores
    non_projective = False  # whether their arcs may cross
    learns_tags = False  # whether it predicts missing tags and FEATS itself, with no need of the tagger
    needs_decodable_trees = True  # else it can learn from any gold tree
    measures: ClassVar[tuple[str, ...]] = ("uas", "las")  # on dev; the last picks the best epoch

    @abstractmethod
    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights: ...

    def column_logits(self, weights: Weights, inputs: Inputs) -> ColumnLogits:
        """Its predictions of tags and FEATS, if it makes any."""
        return {}


class NeuralNetwork(Network):
    """Learns by gradient descent."""

    def targets(
        self, weights: Weights, inputs: Inputs, gold: GoldTrees, actions: Actions, explore: Exploration
    ) -> Sequence[Any]:
        """What `loss` needs to know of each sentence. For most networks that is just its gold tree."""
        return gold

    @abstractmethod
    def loss(
        self, weights: Weights, inputs: Inputs, targets: Sequence[Any], actions: Actions, dropout: Dropout
    ) -> Tensor:
        """Summed over the batch. Autograd takes its gradient."""


class Trained(NamedTuple):
    network: Network
    weights: Weights
    dev: dict[str, float]  # the epoch that was kept, and its scores
