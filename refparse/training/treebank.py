"""A training or dev set: read, checked, and put in the form that the networks learn from."""

import hashlib
import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from refparse.batch import best_trees
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import EMPTY, Sentence
from refparse.corpus.word_vectors import read_word_vectors
from refparse.errors import InputError
from refparse.models.vocabulary import FIRST_ROW, Vocabulary
from refparse.systems import check_length
from refparse.training.exploration import GoldTree
from refparse.transitions.oracle import gold_scores
from refparse.trees import ROOT, is_projective

log = logging.getLogger("refparse")
VECTORS_KEPT = 100_000  # the first of the file, besides those of the training and dev words


@dataclass
class Treebank:
    sentences: list[Sentence]
    words: list[list[str]]
    tags: list[list[str]]
    heads: list[list[int]]

    @staticmethod
    def read(path: str | Path, tag_column: str) -> "Treebank":
        sentences = read_treebank(path)
        for sentence in sentences:
            check_length(len(sentence), sentence.place())
        words, tags = [s.words for s in sentences], [s.tags(tag_column) for s in sentences]
        return Treebank(sentences, words, tags, [sentence.heads() for sentence in sentences])

    def part(self, indices: Sequence[int] | np.ndarray) -> "Treebank":
        return Treebank(*([column[index] for index in indices] for column in vars(self).values()))

    def summary(self) -> str:
        crossing = sum(not is_projective(heads) for heads in self.heads)
        multi_root = sum(heads.count(ROOT) > 1 for heads in self.heads)
        return (
            f"{len(self.words):,} sentences, {sum(map(len, self.words)):,} words; all are used, "
            f"{crossing:,} non-projective and {multi_root:,} with several roots among them"
        )

    def digest(self) -> str:
        content = [self.words, self.tags, self.heads, [sentence.labels for sentence in self.sentences]]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def column_of_its_tags(self, asked_for: str) -> str:
        """The column that was asked for, unless that is empty throughout."""
        is_empty = all(row[getattr(s.layout, asked_for)] == EMPTY for s in self.sentences for row in s.rows)
        return {"upos": "xpos", "xpos": "upos"}[asked_for] if is_empty else asked_for

    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(
            (word for words in self.words for word in words),
            (tag for tags in self.tags for tag in tags),
            (arc for heads, each in zip(self.heads, self.sentences) for arc in zip(heads, each.labels)),
        )

    def gold_trees(self, vocabulary: Vocabulary) -> list[GoldTree]:
        number_of = {label: number for number, label in enumerate(vocabulary.labels)}
        return [
            GoldTree(np.array(heads), np.array([number_of[label] for label in sentence.labels]))
            for heads, sentence in zip(self.heads, self.sentences)
        ]


def nearest_decodable(tree: GoldTree, single_root: bool) -> GoldTree:
    """The tree itself if the decoder can build it, else one that it can with the most gold arcs."""
    heads = tree.heads.tolist()
    if is_projective(heads) and not (single_root and heads.count(ROOT) > 1):
        return tree
    scores = gold_scores(heads).astype(np.float64)
    for dependent, head in enumerate(heads, 1):  # on a tie, hang a word from a near ancestor
        nudge = 0.5 / len(heads)
        while head != ROOT:
            head, nudge = heads[head - 1], nudge / 2
            scores[head, dependent] = nudge
    return tree._replace(heads=np.array(best_trees([scores], single_root=single_root)[0].heads))


def add_word_vectors(vocabulary: Vocabulary, path: str, train: Treebank, dev: Treebank) -> None:
    forms = {word for treebank in (train, dev) for words in treebank.words for word in words}
    keys, vectors = read_word_vectors(path, forms | {form.lower() for form in forms}, VECTORS_KEPT)
    known = set(keys)
    for name, treebank in (("training", train), ("dev", dev)):
        covered = [word in known or word.lower() in known for words in treebank.words for word in words]
        if treebank is train and not any(covered):
            raise InputError(f"{path}: has a vector for none of the training words")
        log.info("%s: covers %.1f%% of the %s words", path, 100 * np.mean(covered), name)
    # Files differ widely in scale. This gives a vector about the length of a tag's embedding.
    vectors *= 5 / max(float(np.linalg.norm(vectors, axis=1).mean()), 1e-12)
    vocabulary.pretrained, vocabulary.vectors = keys, np.pad(vectors, ((FIRST_ROW, 0), (0, 0)))
