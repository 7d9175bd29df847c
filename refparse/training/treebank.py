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
from refparse.corpus.trees import MARK, NO_HEAD, ROOT, is_projective, lifted
from refparse.models.vocabulary import Vocabulary, composed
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
        analyses = [
            Analysis(s.words, s.tags(tag_column), s.heads(allow_gaps=allow_gaps), s.labels, s.column("feats"))
            for s in sentences
        ]
        return Treebank(sentences, analyses)

    def __len__(self) -> int:
        return len(self.sentences)

    def part(self, indices: Sequence[int] | np.ndarray) -> "Treebank":
        return Treebank([self.sentences[i] for i in indices], [self.analyses[i] for i in indices])

    def every(self, field: str) -> list[Any]:
        """A field of each word, through all the sentences."""
        return [item for analysis in self.analyses for item in getattr(analysis, field)]

    def unparsed(self, keeps_tags: bool = True) -> list[Analysis]:
        bare = [each._replace(heads=(), labels=()) for each in self.analyses]
        return bare if keeps_tags else [each._replace(tags=(), feats=()) for each in bare]

    def set(self, field: str, values: Iterable[Any]) -> None:
        """One for each sentence."""
        self.analyses = [each._replace(**{field: v}) for each, v in zip(self.analyses, values, strict=True)]

    def lift(self) -> None:
        """Makes each whole tree projective. A mark that is seen once would only add a label."""
        pairs = [(each.heads, each.labels) for each in self.analyses]
        heads, labels = zip(*(pair if NO_HEAD in pair[0] else lifted(*pair) for pair in pairs))
        counts = Counter(chain(*labels))
        self.set("heads", heads)
        self.set("labels", ([x if counts[x] > 1 else x.partition(MARK)[0] for x in each] for each in labels))

    @property
    def has_tags(self) -> bool:
        return set(self.every("tags")) != {EMPTY}

    @property
    def crossing(self) -> int:
        return sum(not is_projective(each.heads) for each in self.analyses)

    @property
    def gaps(self) -> int:
        """The words whose head is not annotated."""
        return self.every("heads").count(NO_HEAD)

    def summary(self) -> str:
        multi_root = sum(each.heads.count(ROOT) > 1 for each in self.analyses)
        return (
            f"{len(self):,} sentences, {len(self.every('words')):,} words; all are used, "
            f"{self.crossing:,} non-projective and {multi_root:,} with several roots among them"
        ) + f"; {self.gaps:,} words have no head" * (self.gaps > 0)

    def digest(self) -> str:
        content = list(zip(*self.analyses))[:4]  # words, tags, heads and labels
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def column_of_its_tags(self, asked_for: str) -> str:
        """The column that was asked for, unless that is empty throughout."""
        is_empty = all(tag == EMPTY for s in self.sentences for tag in s.column(asked_for))
        return {"upos": "xpos", "xpos": "upos"}[asked_for] if is_empty else asked_for

    def vocabulary(self, composes: bool = True) -> Vocabulary:
        arcs = (arc for arcs in self._arcs() for arc in arcs if arc[1] is not None)
        words = map(composed if composes else str, self.every("words"))
        return Vocabulary.of(words, self.every("tags"), arcs)

    def _arcs(self) -> Iterator[list[tuple[int, Any]]]:
        """Each word's head and label. A partly annotated treebank's labels may have gaps, which are None."""
        has_gaps = self.gaps and set(self.every("labels")) != {EMPTY}
        for each in self.analyses:
            yield [
                (head, None if head == NO_HEAD or (has_gaps and label == EMPTY) else label)
                for head, label in zip(each.heads, each.labels)
            ]

    def gold_trees(self, vocabulary: Vocabulary) -> list[GoldTree]:
        number_of = {label: number for number, label in enumerate(vocabulary.labels)}
        return [
            GoldTree(np.array(each.heads), np.array([number_of.get(label, NO_LABEL) for _, label in arcs]))
            for each, arcs in zip(self.analyses, self._arcs())
        ]


def nearest_decodable(tree: GoldTree, single_root: bool, projective: bool = True) -> GoldTree:
    """The tree itself if the decoder can build it, else one that it can with the most gold arcs.

    A word with no head is left so.
    """
    heads = tree.heads.tolist()
    has_crossing, has_roots = projective and not is_projective(heads), single_root and heads.count(ROOT) > 1
    if not (NO_HEAD in heads or has_crossing or has_roots):
        return tree
    scores = gold_scores(heads).astype(np.float64)
    for dependent, head in enumerate(heads, 1):  # on a tie, hang a word from a near ancestor
        nudge = 0.5 / len(heads)
        while head > ROOT and heads[head - 1] != NO_HEAD:
            head, nudge = heads[head - 1], nudge / 2
            scores[head, dependent] = nudge
    nearest = best_trees([scores], single_root=single_root, projective=projective)[0].heads
    is_informed = scores[nearest, np.arange(1, len(scores))] > 0
    return tree._replace(heads=np.where(is_informed | (NO_HEAD not in heads), nearest, NO_HEAD))
