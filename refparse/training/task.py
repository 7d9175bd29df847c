"""What a training loop is given: what its network reads and learns, and how dev scores it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from refparse.corpus.sentences import Analysis
from refparse.inference.batches import batches
from refparse.inference.one_network import annotated
from refparse.metrics.attachment import attachment_scores, percentage
from refparse.metrics.punctuation import PunctuationRule
from refparse.models.model import Model
from refparse.models.network import Network, Trained
from refparse.models.systems import LABELLER
from refparse.nn.autodiff import Weights
from refparse.runtime.workers import Workers
from refparse.training.lesson import DevScores, Draws, Example, Lesson
from refparse.training.pretraining import inherited
from refparse.training.treebank import Treebank, nearest_decodable
from refparse.transitions.arc_eager import GoldTree


@dataclass
class Task:
    name: str
    model: Model  # with the networks that are trained so far
    train: Treebank
    dev: Treebank
    punctuation: PunctuationRule
    seed: int = 1
    jobs: int = 1
    source: Model | None = None  # that is being fine-tuned

    def lesson(self, network: Network) -> Lesson:
        """For `train_network`."""
        vocabulary = self.model.vocabulary
        examples = [
            Example(vocabulary.tokens(sentence, network.spelling), tree)
            for sentence, tree in zip(self.train.analyses, self.gold(network, self.train))
        ]

        def score(weights: Weights, workers: Workers) -> DevScores:
            return self.score_on_dev(Trained(network, weights, {}), workers)

        weights = self.initial_weights(network)
        return Lesson(self.name, vocabulary, examples, weights, score, self.seed, self.jobs)

    def initial_weights(self, network: Network) -> Weights:
        vocabulary, source = self.model.vocabulary, self.source
        weights = network.initial_weights(Draws(self.seed, self.name).for_initial_weights(), vocabulary)
        if source and self.name in source.networks:
            return inherited(weights, source.networks[self.name].weights, source.vocabulary, vocabulary)
        return weights

    def gold(self, network: Network, treebank: Treebank) -> list[GoldTree]:
        trees = treebank.gold_trees(self.model.vocabulary)
        if not network.needs_decodable_trees:
            return trees
        return [nearest_decodable(tree, network.single_root, not network.non_projective) for tree in trees]

    def score_on_dev(self, trained: Trained, workers: Workers) -> dict[str, float]:
        groups = batches(self.dev.analyses)
        parts = [list(chain(*groups[job :: workers.jobs])) for job in range(workers.jobs)]
        called_on = {name: each for name, each in self.model.networks.items() if name == LABELLER}
        model = replace(self.model, networks=called_on)  # each worker is sent a copy
        given = self.dev.unparsed(keeps_tags=False) if trained.network.learns_tags else self.dev.analyses
        work = [(model, trained, [given[index] for index in part]) for part in parts]
        gold = self.dev.part(list(chain(*parts)))
        found = Treebank(gold.sentences, list(chain(*workers.map(_annotated, work))))
        has_trees = "uas" in trained.network.measures
        trees = [(each.heads, each.labels) for each in found.analyses]
        scores = attachment_scores(gold.sentences, trees, self.punctuation)._asdict() if has_trees else {}
        measures = ("tags",) * trained.network.learns_tags + trained.network.measures
        return {
            name: scores[name] if name in scores else agreement(found.every(name), gold.every(name))
            for name in measures
            if name != "tags" or gold.has_tags
        }


def _annotated(_: object, work: tuple[Model, Trained, list[Analysis]]) -> list[Analysis]:
    return annotated(*work)


def agreement(these: Iterable[str], those: Sequence[str]) -> float:
    return percentage(sum(a == b for a, b in zip(these, those, strict=True)), len(those))
