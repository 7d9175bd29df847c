"""Labels the arcs of a finished tree, for the parsers whose moves carry no label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import ROOT
from refparse.models.duan.pair_svm import NOTHING, Examples, Svm, class_scores, empty_table, hashed
from refparse.models.network import Batch
from refparse.models.systems import LABELLER
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.nn.autodiff import Weights
from refparse.transitions.arc_eager import GoldTree

MAX_DISTANCE = 5


@dataclass(frozen=True)
class Labeller(Svm):
    bits: int = 22

    measures, needs_decodable_trees = ("labels",), False

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return {"table": empty_table(self.bits, len(vocabulary.labels))}

    def hashes(self, inputs: Inputs, trees: Sequence[Sequence[int]]) -> np.ndarray:
        """One example for each word, end to end."""
        features: list[tuple[int, ...]] = []
        for root, heads in zip(inputs.roots, trees):
            tokens = slice(root, root + len(heads) + 1)
            features += _features(inputs.words[tokens].tolist(), inputs.tags[tokens].tolist(), heads)
        return hashed(np.array(features), self.bits)[:, None]

    def examples(self, batch: Batch, gold: Sequence[GoldTree]) -> Examples:
        trees, labels = [tree.heads.tolist() for tree in gold], np.concatenate([tree.labels for tree in gold])
        allowed = batch.vocabulary.actions.labels_under(np.concatenate(trees) == ROOT)
        usable = allowed[np.arange(len(labels)), labels]
        return Examples(self.hashes(batch.inputs, trees)[usable], labels[usable], allowed[usable])

    def annotate(self, weights: Weights, batch: Batch) -> list[Analysis]:
        vocabulary, trees = batch.vocabulary, [sentence.heads for sentence in batch.sentences]
        scores = class_scores(weights["table"], self.hashes(batch.inputs, trees), len(vocabulary.labels))
        allowed = vocabulary.actions.labels_under(np.concatenate(trees) == ROOT)
        best = np.where(allowed, scores, -np.inf).argmax(axis=1)
        labels = iter(vocabulary.labels[label] for label in best.tolist())
        return [each._replace(labels=list(islice(labels, len(each.words)))) for each in batch.sentences]


def labelled(batch: Batch, trees: Sequence[Sequence[int]]) -> list[Analysis]:
    labeller, weights, _ = batch.networks[LABELLER]
    sentences = [sentence._replace(heads=heads) for sentence, heads in zip(batch.sentences, trees)]
    return labeller.annotate(weights, batch._replace(sentences=sentences))


def _features(words: list[int], tags: list[int], heads: Sequence[int]) -> Iterator[tuple[int, ...]]:
    words, tags, head_of = [*words, NOTHING], [*tags, NOTHING], [NOTHING, *heads]
    children: list[list[int]] = [[] for _ in head_of]
    for word, head in enumerate(heads, 1):
        children[head].append(word)
    for word, head in enumerate(heads, 1):
        first, second, *_ = [child for child in children[word] if child < word] + [NOTHING] * 2
        last = max((child for child in children[word] if child > word), default=NOTHING)
        siblings = [NOTHING, *children[head], NOTHING]
        earlier, later = siblings[siblings.index(word) - 1], siblings[siblings.index(word) + 1]
        distance = max(-MAX_DISTANCE, min(word - head, MAX_DISTANCE))
        named = word, head, first, second, earlier, later
        tagged = *named, last, head_of[head], word - 1, word + 1
        yield 0, distance, word < head, *(words[i] for i in named), *(tags[i] for i in tagged)
