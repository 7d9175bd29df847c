"""Scores the labels of a finished tree's arcs, for the parsers whose moves carry no label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from refparse.corpus.trees import ROOT
from refparse.models.duan.pair_svm import NOTHING, Examples, Svm, SvmData, class_scores, empty_table, hashed
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.nn.autodiff import Weights

MAX_DISTANCE = 5
# Places among a word's `spelling_features`.
WHOLE_WORD = 0
ENDINGS = [6, 7]  # its last two and three characters
_Trees = Sequence[Sequence[int]]  # each sentence's heads


@dataclass(frozen=True)
class Labeller(Svm):
    bits: int = 22  # the table has 2 ** bits places
    # whether it also sees each word's ending, which is all that it knows of a rare one
    spelling: bool = False

    measures = ("labels",)
    needs_decodable_trees = False

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return {"table": empty_table(self.bits, len(vocabulary.labels))}

    def hashes(self, inputs: Inputs, trees: _Trees) -> np.ndarray:
        """One example for each word, end to end."""
        words = inputs.words[:, WHOLE_WORD] if self.spelling else inputs.words
        features: list[tuple[int, ...]] = []
        for root, heads in zip(inputs.roots, trees):
            tokens = slice(root, root + len(heads) + 1)
            features += _features(words[tokens].tolist(), inputs.tags[tokens].tolist(), heads)
        values = np.array(features)  # [word, slot]
        if self.spelling:
            endings = np.delete(inputs.words[:, ENDINGS], inputs.roots, axis=0)
            values = np.concatenate([values, endings], axis=1)
        return hashed(values, self.bits)[:, None]

    def label_scores(self, weights: Weights, inputs: Inputs, trees: _Trees, known: Vocabulary) -> np.ndarray:
        """Indexed [word, label], with the sentences end to end; -inf where the arc cannot have the label."""
        scores = class_scores(weights["table"], self.hashes(inputs, trees), len(known.labels))
        is_allowed = known.actions.labels_under(np.concatenate(trees) == ROOT)
        return np.where(is_allowed, scores, -np.inf)

    def examples(self, data: SvmData) -> Examples:
        trees = [tree.heads.tolist() for tree in data.gold]
        labels = np.concatenate([tree.labels for tree in data.gold])
        is_allowed = data.vocabulary.actions.labels_under(np.concatenate(trees) == ROOT)
        is_usable = is_allowed[np.arange(len(labels)), labels]
        return Examples(self.hashes(data.inputs, trees)[is_usable], labels[is_usable], is_allowed[is_usable])


def _features(words: list[int], tags: list[int], heads: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Those of each word's arc. Their order is part of the stored format."""
    # NOTHING is -1, so as an index it finds the item that is added to the end of these.
    words = [*words, NOTHING]
    tags = [*tags, NOTHING]
    head_of = [NOTHING, *heads]
    children: list[list[int]] = [[] for _ in head_of]
    for word, head in enumerate(heads, 1):
        children[head].append(word)

    for word, head in enumerate(heads, 1):
        left_children = [child for child in children[word] if child < word]
        first_child, second_child = [*left_children, NOTHING, NOTHING][:2]
        last_child = max((child for child in children[word] if child > word), default=NOTHING)
        siblings = [NOTHING, *children[head], NOTHING]
        place = siblings.index(word)
        distance = max(-MAX_DISTANCE, min(word - head, MAX_DISTANCE))
        seen_whole = word, head, first_child, second_child, siblings[place - 1], siblings[place + 1]
        seen_by_tag = *seen_whole, last_child, head_of[head], word - 1, word + 1
        yield 0, distance, word < head, *(words[i] for i in seen_whole), *(tags[i] for i in seen_by_tag)
