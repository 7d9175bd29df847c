"""A training or dev set: read, checked, and put in the form that the networks learn from."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from refparse.batch import best_trees
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import EMPTY, Analysis, Sentence
from refparse.corpus.spacing import composed
from refparse.corpus.trees import MARK, NO_HEAD, ROOT, is_projective, lifted
from refparse.models.lemma_rules import rules_of
from refparse.models.vocabulary import Vocabulary, normalised
from refparse.runtime.errors import MAX_WORDS
from refparse.transitions.arc_eager import NO_LABEL, GoldTree
from refparse.transitions.future_reward import gold_scores


@dataclass
class Treebank:
    sentences: list[Sentence]  # as they were read
    analyses: list[Analysis]  # as they are learned

    @staticmethod
    def read(
        path: str | Path, tag_column: str, allow_gaps: bool = False, columns: str | None = None
    ) -> "Treebank":
        sentences = read_treebank(path, columns, MAX_WORDS)
        analyses = []
        for sentence in sentences:
            tags = sentence.tags(tag_column)
            heads = sentence.heads(allow_gaps=allow_gaps)
            feats = sentence.column("feats")
            lemmas = sentence.column("lemma")
            analyses.append(Analysis(sentence.words, tags, heads, sentence.labels, feats, lemmas))
        return Treebank(sentences, analyses)

    def __len__(self) -> int:
        return len(self.sentences)

    def part(self, indices: Sequence[int] | np.ndarray) -> "Treebank":
        return Treebank([self.sentences[i] for i in indices], [self.analyses[i] for i in indices])

    def every(self, field: str) -> list[Any]:
        """A field of each word, through all the sentences."""
        return [item for analysis in self.analyses for item in getattr(analysis, field)]

    def has(self, field: str) -> bool:
        """Whether any word has something in its "tags", "feats", "lemmas" or "labels"."""
        return any(cell != EMPTY for analysis in self.analyses for cell in getattr(analysis, field))

    def unparsed(self, keeps_tags: bool = True) -> list[Analysis]:
        """The sentences as a parser would be given them."""
        bare = [each._replace(heads=(), labels=(), lemmas=()) for each in self.analyses]
        return bare if keeps_tags else [each._replace(tags=(), feats=()) for each in bare]

    def set(self, field: str, values: Iterable[Any]) -> None:
        """Replaces a field, with one value for each sentence."""
        pairs = zip(self.analyses, values, strict=True)
        self.analyses = [analysis._replace(**{field: value}) for analysis, value in pairs]

    def lift(self) -> None:
        """Makes each whole tree projective, and marks the label of each arc that is lifted."""
        for index, each in enumerate(self.analyses):
            if NO_HEAD not in each.heads:
                heads, labels = lifted(each.heads, each.labels)
                self.analyses[index] = each._replace(heads=heads, labels=labels)
        counts = Counter(self.every("labels"))

        def unmarked_if_rare(label: str) -> str:
            """A mark that is seen once would only add a label."""
            return label if counts[label] > 1 else label.partition(MARK)[0]

        self.set("labels", [list(map(unmarked_if_rare, each.labels)) for each in self.analyses])

    @property
    def word_count(self) -> int:
        return sum(len(each.words) for each in self.analyses)

    @property
    def crossing(self) -> int:
        """How many sentences have arcs that cross."""
        return sum(not is_projective(each.heads) for each in self.analyses)

    @property
    def gaps(self) -> int:
        """How many words have no annotated head."""
        return self.every("heads").count(NO_HEAD)

    def summary(self) -> str:
        multi_root = sum(each.heads.count(ROOT) > 1 for each in self.analyses)
        summary = (
            f"{len(self):,} sentences, {self.word_count:,} words; all are used, "
            f"{self.crossing:,} non-projective and {multi_root:,} with several roots among them"
        )
        if self.gaps:
            summary += f"; {self.gaps:,} words have no head"
        return summary

    def digest(self, fields: Sequence[str]) -> str:
        """The SHA-256 of these fields, which does not depend on how the file was saved."""
        content = [[getattr(each, field) for each in self.analyses] for field in fields]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def column_of_its_tags(self, asked_for: str) -> str:
        """The column that was asked for, unless that is empty throughout."""
        is_empty = all(tag == EMPTY for sentence in self.sentences for tag in sentence.column(asked_for))
        other = "xpos" if asked_for == "upos" else "upos"
        return other if is_empty else asked_for

    def vocabulary(self) -> Vocabulary:
        labels = chain(*self._known_labels())
        arcs = [(head, label) for head, label in zip(self.every("heads"), labels) if label is not None]
        return Vocabulary.of(map(composed, self.every("words")), self.every("tags"), arcs)

    def words_outside(self, vocabulary: Vocabulary) -> list[str]:
        """Its words that the vocabulary does not know, as a vocabulary would list them."""
        unknown = (word for word in set(self.every("words")) if not vocabulary.knows(word))
        return sorted({normalised(composed(word)) for word in unknown})

    def lemma_rules(self) -> list[str]:
        return rules_of(map(composed, self.every("words")), map(composed, self.every("lemmas")))

    def gold_trees(self, vocabulary: Vocabulary) -> list[GoldTree]:
        """With each label as its number."""
        number_of: dict[str | None, int] = {label: number for number, label in enumerate(vocabulary.labels)}
        trees = []
        for each, labels in zip(self.analyses, self._known_labels()):
            numbers = [number_of.get(label, NO_LABEL) for label in labels]
            trees.append(GoldTree(np.array(each.heads), np.array(numbers)))
        return trees

    def _known_labels(self) -> Iterator[list[str | None]]:
        """Each sentence's labels, with None where a partly annotated treebank leaves one open."""
        empty_is_a_gap = self.gaps > 0 and self.has("labels")  # in any other treebank `_` is a label
        for each in self.analyses:
            yield [
                None if head == NO_HEAD or (empty_is_a_gap and label == EMPTY) else label
                for head, label in zip(each.heads, each.labels)
            ]


def nearest_decodable(tree: GoldTree, single_root: bool, projective: bool = True) -> GoldTree:
    """The tree itself if the decoder can build it, else one that it can with the most gold arcs.

    A word with no head is left so.
    """
    heads = tree.heads.tolist()
    is_partial = NO_HEAD in heads
    has_crossing = projective and not is_projective(heads)
    has_several_roots = single_root and heads.count(ROOT) > 1
    if not (is_partial or has_crossing or has_several_roots):
        return tree

    scores = gold_scores(heads).astype(np.float64)  # [head, dependent]: 1 for each gold arc
    # Among trees with as many gold arcs, a word should hang from a near ancestor. All the nudges together
    # are worth less than one gold arc.
    for dependent, ancestor in enumerate(heads, 1):
        nudge = 0.5 / len(heads)
        while ancestor > ROOT and heads[ancestor - 1] != NO_HEAD:
            ancestor = heads[ancestor - 1]
            nudge /= 2
            scores[ancestor, dependent] = nudge
    nearest = np.array(best_trees([scores], single_root=single_root, projective=projective)[0].heads)
    if is_partial:
        is_a_guess = scores[nearest, np.arange(1, len(scores))] <= 0
        nearest[is_a_guess] = NO_HEAD
    return tree._replace(heads=nearest)
