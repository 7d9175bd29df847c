"""A decoder turns a batch into trees. These are the decoders of Zhou et al.'s systems.

Each joins a network, which gives scores or probabilities, to a search, which chooses by them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from refparse.batch import best_trees
from refparse.charts.scores import Scores
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import ROOT
from refparse.inference.batches import Batch
from refparse.models.vocabulary import Vocabulary
from refparse.models.zhou.stack_parser import StackParser
from refparse.nn.autodiff import Weights
from refparse.search.beam import PolicyHypotheses, beam_search
from refparse.search.mixing import Mixing
from refparse.search.reranking import Decoded, Parses

# It returns the batch's sentences, each with its heads and labels. One decoder may wrap another.
Decoder = Callable[[Batch], list[Analysis]]


@dataclass(frozen=True)
class BestTreeDecoder:
    """The scorer alone: the tree whose arcs have the highest sum of scores."""

    single_root: bool
    projective: bool

    def __call__(self, batch: Batch) -> list[Analysis]:
        matrices = [scores.matrix(MAX) for scores in batch.scores]
        trees = best_trees(matrices, single_root=self.single_root, projective=self.projective)
        return [
            with_scorers_labels(sentence, tree.heads, scores, batch.vocabulary)
            for sentence, tree, scores in zip(batch.sentences, trees, batch.scores)
        ]


def with_scorers_labels(sentence: Analysis, heads: list[int], scores: Scores, known: Vocabulary) -> Analysis:
    """The sentence with these heads, and the scorer's best label for each."""
    best = scores.best_labels(heads)
    labels = known.plain_labels(heads) if best is None else [known.labels[label] for label in best]
    return sentence._replace(heads=heads, labels=labels)


def with_moved_heads(parse: Analysis, heads: list[int], scores: Scores, known: Vocabulary) -> Analysis:
    """The parse with these heads. A word whose head has moved gets the scorer's label.

    A scorer that has no labels still knows the root's, so then only a word that joins or leaves ROOT changes.
    """
    moved = with_scorers_labels(parse, heads, scores, known)
    labels = list(parse.labels)
    for index, (old, new) in enumerate(zip(parse.heads, heads)):
        if old != new and (scores.labels is not None or ROOT in (old, new)):
            labels[index] = moved.labels[index]
    return moved._replace(labels=labels)


@dataclass(frozen=True)
class TransitionDecoder(ABC):
    """A search over the actions of a transition parser. Where the batch has scores, they give rewards."""

    parser: StackParser
    weights: Weights
    mixing: Mixing  # of the parser's probabilities with the rewards
    engine: str = "cubic"  # which computes the rewards
    width: int = 1  # of a beam

    @abstractmethod
    def search(self, start: PolicyHypotheses) -> list[Decoded]:
        """From the first state of each sentence to its tree, by no action whose reward is -inf."""

    def start(self, batch: Batch) -> PolicyHypotheses:
        policy = self.parser.live(self.weights, batch.inputs, batch.vocabulary.actions)
        return PolicyHypotheses(policy, batch.scores, self.mixing, self.engine)

    def __call__(self, batch: Batch) -> list[Analysis]:
        return with_trees(batch, self.search(self.start(batch)))


def with_trees(batch: Batch, trees: Sequence[Decoded]) -> list[Analysis]:
    names = batch.vocabulary.labels
    return [
        sentence._replace(heads=tree.heads, labels=[names[label] for label in tree.labels])
        for sentence, tree in zip(batch.sentences, trees)
    ]


class Greedy(TransitionDecoder):
    """Algorithm 3, whose loop is `Parses.greedy` in search/reranking.py."""

    def search(self, start: Parses) -> list[Decoded]:
        return start.greedy()


class Pacm(TransitionDecoder):
    """Duan et al.'s beam of actions."""

    def search(self, start: PolicyHypotheses) -> list[Decoded]:
        return beam_search(start, self.width, by_phrase=False, beta=self.mixing.beta)


class Papm(TransitionDecoder):
    """Duan et al.'s beam of phrases."""

    def search(self, start: PolicyHypotheses) -> list[Decoded]:
        return beam_search(start, self.width, by_phrase=True, beta=self.mixing.beta)


# By the names that `request.SEARCHES` lists.
DECODER_OF_SEARCH: dict[str, type[TransitionDecoder]] = {"greedy": Greedy, "pacm": Pacm, "papm": Papm}
