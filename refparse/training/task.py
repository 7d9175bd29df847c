"""Training one network on a treebank: what it reads and learns there, and how dev scores it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from refparse.corpus.sentences import Analysis
from refparse.inference.batches import batches
from refparse.inference.one_network import annotated
from refparse.metrics.attachment import attachment_scores, percentage
from refparse.metrics.punctuation import PunctuationRule
from refparse.models.model import Model
from refparse.models.network import Network, Trained
from refparse.models.systems import LABELLER
from refparse.models.vocabulary import FIRST_ROW, Vocabulary
from refparse.models.zhou.embedding import WORD_TABLE
from refparse.nn.autodiff import Weights
from refparse.runtime.workers import Workers
from refparse.training.fine_tuning import inherited
from refparse.training.lesson import DevScores, Draws, Example, Lesson
from refparse.training.treebank import Treebank, nearest_decodable
from refparse.transitions.arc_eager import GoldTree


@dataclass
class Task:
    name: str  # the network's
    model: Model  # with the networks that are trained so far
    train: Treebank
    dev: Treebank
    punctuation: PunctuationRule
    seed: int = 1
    jobs: int = 1
    source: Model | None = None  # that is being fine-tuned
    rare_words: Sequence[str] = ()  # training words that the model may not store

    @cached_property
    def training_vocabulary(self) -> Vocabulary:
        """The model's, and after its words the rare ones. Dev, like any later input, is read without those.

        Reading them as unknown in training too scored lower on small treebanks.
        """
        vocabulary = self.model.vocabulary
        if not self.rare_words:
            return vocabulary
        return replace(vocabulary, words=[*vocabulary.words, *self.rare_words])

    def without_rare_words(self, trained: Trained) -> Trained:
        """As the model keeps it. Only a neural network that reads words whole has rows for them."""
        if trained.network.spelling or WORD_TABLE not in trained.weights:
            return trained
        table = trained.weights[WORD_TABLE][: FIRST_ROW + len(self.model.vocabulary.words)]
        return trained._replace(weights=trained.weights | {WORD_TABLE: table})

    def lesson(self, network: Network) -> Lesson:
        """For `train_network`."""
        vocabulary = self.training_vocabulary
        examples = [
            Example(vocabulary.tokens(sentence, network.spelling), tree)
            for sentence, tree in zip(self.train.analyses, self.gold(network, self.train))
        ]

        def score(weights: Weights, workers: Workers) -> DevScores:
            return self.score_on_dev(Trained(network, weights, {}), workers)

        weights = self.initial_weights(network)
        return Lesson(self.name, vocabulary, examples, weights, score, self.seed, self.jobs)

    def initial_weights(self, network: Network) -> Weights:
        """Random ones, or as far as it has them the source's."""
        vocabulary = self.training_vocabulary
        weights = network.initial_weights(Draws(self.seed, self.name).for_initial_weights(), vocabulary)
        if self.source and self.name in self.source.networks:
            start = self.source.networks[self.name].weights
            return inherited(weights, start, self.source.vocabulary, vocabulary)
        return weights

    def gold(self, network: Network, treebank: Treebank) -> list[GoldTree]:
        """The trees that this network learns from."""
        trees = treebank.gold_trees(self.model.vocabulary)
        if not network.needs_decodable_trees:
            return trees
        return [nearest_decodable(tree, network.single_root, not network.non_projective) for tree in trees]

    def score_on_dev(self, trained: Trained, workers: Workers) -> DevScores:
        network = trained.network
        gold, found = self._annotated_dev(trained, workers)
        scores = {}
        if (network.learns_tags or "tags" in network.measures) and gold.has("tags"):
            scores["tags"] = agreement(found.every("tags"), gold.every("tags"))
        if "labels" in network.measures:  # the labeller, which is given the gold heads
            scores["labels"] = agreement(found.every("labels"), gold.every("labels"))
        if "uas" in network.measures:
            trees = [(each.heads, each.labels) for each in found.analyses]
            attachment = attachment_scores(gold.sentences, trees, self.punctuation)
            scores["uas"] = attachment.uas
            if "las" in network.measures:
                scores["las"] = attachment.las
        return scores

    def _annotated_dev(self, trained: Trained, workers: Workers) -> tuple[Treebank, Treebank]:
        """Dev as it is, and as the network has it. Both are in the order in which the workers took it."""
        given = self.dev.unparsed(keeps_tags=False) if trained.network.learns_tags else self.dev.analyses
        # Each worker is sent a copy of the model, so it keeps only the network that a parser may call on.
        labeller = {name: each for name, each in self.model.networks.items() if name == LABELLER}
        model = replace(self.model, networks=labeller)

        groups = batches(self.dev.analyses)
        parts = [list(chain(*groups[job :: workers.jobs])) for job in range(workers.jobs)]
        work = [(model, trained, [given[index] for index in part]) for part in parts]
        found = list(chain(*workers.map(_annotated, work)))
        gold = self.dev.part(list(chain(*parts)))
        return gold, Treebank(gold.sentences, found)


def _annotated(_: object, work: tuple[Model, Trained, list[Analysis]]) -> list[Analysis]:
    return annotated(*work)


def agreement(these: Iterable[str], those: Sequence[str]) -> float:
    """The percentage of places where the two are equal."""
    equal = sum(this == that for this, that in zip(these, those, strict=True))
    return percentage(equal, len(those))
