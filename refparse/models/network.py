"""The contract that every network keeps, and the records that pass between them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from refparse.charts.scores import Scores
from refparse.corpus.sentences import Analysis
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import Dropout
from refparse.search.mixing import GREEDY, Mixing
from refparse.search.reranking import Decision
from refparse.transitions.arc_eager import Actions, GoldTrees


class Search(NamedTuple):
    """How a transition parser chooses its actions."""

    mixing: Mixing = GREEDY
    engine: str = "cubic"
    method: str = "greedy"
    beam: int = 1
    checks_arcs: bool = True
    observer: Callable[[Decision], None] | None = None


GREEDY_SEARCH = Search()


class Batch(NamedTuple):
    sentences: Sequence[Analysis]
    inputs: Inputs
    vocabulary: Vocabulary
    networks: Mapping[str, Any]  # all the model's, since an SVM parser calls on others
    scores: Sequence[Scores] = ()  # the scorer's, if the system has one
    search: Search = GREEDY_SEARCH


class Exploration(NamedTuple):
    share: float  # of the steps, on which a parser in training follows itself and not the oracle
    rng: "np.random.Generator"


@dataclass(frozen=True)
class Network(ABC):
    """A subclass's fields are its sizes, which a model stores as `settings`. Its weights are passed in."""

    spelling = False  # whether it reads a word's spelling features, or the word whole
    single_root, non_projective = True, False  # of the trees that it builds
    learns_tags = False  # whether it predicts missing tags and FEATS itself, with no need of the tagger
    measures: ClassVar[tuple[str, ...]] = ("uas", "las")  # on dev; the last picks the best epoch
    needs_decodable_trees = True  # else it can learn from any gold tree

    @abstractmethod
    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights: ...

    @abstractmethod
    def annotate(self, weights: Weights, batch: Batch) -> list[Analysis]:
        """The batch's sentences, with what this network predicts."""

    def scored(self, weights: Weights, batch: Batch) -> Batch:
        """Line 1 of Algorithm 3: a scorer adds its scores."""
        return batch


class NeuralNetwork(Network):
    """Learns by gradient descent, from its targets."""

    def targets(
        self, weights: Weights, inputs: Inputs, gold: GoldTrees, actions: Actions, explore: Exploration
    ) -> Sequence[Any]:
        """One for each sentence."""
        return gold

    @abstractmethod
    def loss(
        self, weights: Weights, inputs: Inputs, targets: Sequence[Any], actions: Actions, dropout: Dropout
    ) -> Tensor: ...


class Trained(NamedTuple):
    network: Network
    weights: Weights
    dev: dict[str, float]  # the epoch that was kept, and its scores
