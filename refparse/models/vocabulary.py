"""Turns words, tags and labels into the numbers that the networks read."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.corpus.spacing import composed
from refparse.corpus.trees import ROOT
from refparse.runtime.errors import log
from refparse.transitions.arc_eager import Actions

UNKNOWN_ROW, ROOT_ROW, FIRST_ROW = 0, 1, 2  # of every embedding table
PLAIN_LABEL, ROOT_LABEL = "dep", "root"
_DIGIT, _REPEAT = re.compile(r"\d"), re.compile(r"(.)\1+")
FEWEST_WORDS = 5  # fewer could be a name and a rare word, unless even their letters are new


class Tokens(NamedTuple):
    """Table rows for ROOT and then each word of one sentence."""

    words: np.ndarray  # for a network that reads spelling, [token, feature]
    tags: np.ndarray
    pretrained: np.ndarray
    feats: np.ndarray
    contextual: np.ndarray  # [word, unit], with no ROOT: the encoder's vectors


class Inputs(NamedTuple):
    """The tokens of a batch, end to end."""

    sizes: np.ndarray  # tokens in each sentence
    words: np.ndarray
    tags: np.ndarray  # in training, a row is negated where the network must predict it and may not read it
    vectors: np.ndarray  # [token, unit]; no units without pretrained vectors
    feats: np.ndarray = np.zeros(0)  # as `tags`
    contextual: np.ndarray = np.zeros(0)  # as `vectors`, from the encoder

    @property
    def lengths(self) -> np.ndarray:
        return self.sizes - 1

    @property
    def roots(self) -> np.ndarray:
        """Where each sentence starts."""
        return np.cumsum(self.sizes) - self.sizes

    @property
    def padded(self) -> np.ndarray:
        """The token at each [position, sentence]. A sentence's last token repeats past its end."""
        return self.roots + np.minimum(np.arange(self.sizes.max())[:, None], self.lengths)

    def by_sentence(self, of_tokens: np.ndarray) -> list[list[Any]]:
        """Each sentence's words' share of a value for each token."""
        return [each[1:].tolist() for each in np.split(of_tokens, self.roots[1:])]


def normalised(word: str) -> str:
    return _DIGIT.sub("0", word.lower())


def spelling_features(word: str) -> list[str]:
    """A word as itself, its shape, and its ends."""
    plain = normalised(word)
    shape = "".join("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word)
    shape = _REPEAT.sub(r"\1\1", shape)
    prefixes = [f"p{size} {plain[:size]}" for size in (1, 2, 3)]
    suffixes = [f"s{size} {plain[-size:]}" for size in (1, 2, 3, 4)]
    return [f"w {plain}", f"c {shape}", *prefixes, *suffixes]


@dataclass
class Vocabulary:
    words: list[str]
    features: list[str]
    tags: list[str]
    root_labels: list[str]  # those that an arc from ROOT may carry, the commonest first
    word_labels: list[str]  # those that an arc from a word may carry
    pretrained: list[str] = field(default_factory=list)
    # One row for each of `pretrained`, after FIRST_ROW rows of zeros.
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((FIRST_ROW, 0), np.float32))
    feats: list[str] = field(default_factory=list)  # whole FEATS cells
    lifts: bool = False  # whether labels mark the arcs that were lifted
    # A pretrained encoder's `name` and `revision`, and each unit's `mean` and `deviation` in training.
    encoder: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def of(words: Iterable[str], tags: Iterable[str], arcs: Iterable[tuple[int, str]]) -> "Vocabulary":
        """From a training set's words, tags, and (head, label) pairs."""
        word_counts = Counter(words)
        arc_counts = Counter((head == ROOT, label) for head, label in arcs)
        feature_counts: Counter[str] = Counter()
        for word, count in word_counts.items():
            feature_counts.update(dict.fromkeys(spelling_features(word), count))
        root_labels = [label for (under_root, label), _ in arc_counts.most_common() if under_root]
        root_labels = root_labels or [ROOT_LABEL]  # partly annotated trees may show none
        # A root label on another arc is a slip in the treebank, unless it is commoner there, as `_` can be.
        word_labels = {label for under_root, label in arc_counts if not under_root}
        if arc_counts[False, root_labels[0]] <= arc_counts[True, root_labels[0]]:
            word_labels.discard(root_labels[0])
        return Vocabulary(
            words=sorted(set(map(normalised, word_counts))),
            features=sorted(feature for feature, count in feature_counts.items() if count > 1),
            tags=sorted(set(tags)),
            root_labels=root_labels,
            word_labels=sorted(word_labels) or [PLAIN_LABEL],
        )

    @cached_property
    def labels(self) -> list[str]:
        return sorted({*self.root_labels, *self.word_labels})

    @cached_property
    def actions(self) -> Actions:
        return Actions(np.isin(self.labels, self.root_labels), np.isin(self.labels, self.word_labels))

    @cached_property
    def _rows(self) -> list[dict[str, int]]:
        tables = self.words, self.features, self.tags, self.pretrained, self.feats
        return [dict(zip(map(composed, keys), itertools.count(FIRST_ROW))) for keys in tables]

    def knows(self, word: str) -> bool:
        return normalised(composed(word)) in self._rows[0]

    @cached_property
    def _standard(self) -> np.ndarray:
        return np.array([self.encoder.get("mean", []), self.encoder.get("deviation", [])], np.float32)

    def spelling(self, words: Sequence[str]) -> list[list[str]]:
        return list(map(spelling_features, words))

    def tokens(self, sentence: Analysis, spelling: bool = False) -> Tokens:
        """Tags and FEATS that the sentence lacks are unknown."""
        words = list(map(composed, sentence.words))
        word_rows, feature_rows, tag_rows, pretrained_rows, feats_rows = self._rows
        if spelling:
            features = [[feature_rows.get(f, UNKNOWN_ROW) for f in each] for each in self.spelling(words)]
            first = np.array([[ROOT_ROW] * len(features[0]), *features], np.int32)
        else:
            first = _after_root(word_rows.get(normalised(word), UNKNOWN_ROW) for word in words)
        tags, feats = (
            _after_root(rows.get(composed(cell), UNKNOWN_ROW) for cell in cells or [""] * len(words))
            for rows, cells in ((tag_rows, sentence.tags), (feats_rows, sentence.feats))
        )
        pretrained = (pretrained_rows.get(w) or pretrained_rows.get(w.lower(), UNKNOWN_ROW) for w in words)
        read = np.zeros((len(words), 0), np.float32) if sentence.contextual is None else sentence.contextual
        return Tokens(first, tags, _after_root(pretrained), feats, read)

    def inputs(self, sentences: Sequence[Tokens]) -> Inputs:
        words, tags, pretrained, feats, contextual = map(np.concatenate, zip(*sentences))
        sizes, (mean, deviation) = np.array([len(each.words) for each in sentences]), self._standard
        contextual = np.insert((contextual - mean) / deviation, np.cumsum(sizes - 1) - (sizes - 1), 0, axis=0)
        return Inputs(sizes, words, tags, self.vectors[pretrained], feats, contextual)

    def plain_labels(self, heads: Sequence[int]) -> list[str]:
        """The labels of an unlabelled parse."""
        return [self.root_labels[0] if head == ROOT else PLAIN_LABEL for head in heads]


def _after_root(rows: Iterable[int]) -> np.ndarray:
    return np.array([ROOT_ROW, *rows], np.int32)


def warn_of_unknowns(vocabulary: Vocabulary, sentences: Sequence[Analysis]) -> bool:
    """Warns when the input is not what the model was trained for. Returns whether it did."""
    # Punctuation and numbers are common to all languages, so they say nothing.
    words = [word for each in sentences for word in each.words if any(map(str.isalpha, word))]
    if len(words) < FEWEST_WORDS and any(f"p1 {normalised(w)[0]}" in vocabulary.features for w in words):
        words = []
    tags, warned = [tag for each in sentences for tag in each.tags], False
    known_tags = set(vocabulary.tags)
    for kind, items, is_known, advice in (
        ("words", words, vocabulary.knows, "it may be for another language"),
        ("tags", tags, known_tags.__contains__, "leave them to its tagger (parse --tags predicted)"),
    ):
        if 2 * len(unknown := [item for item in items if not is_known(item)]) > len(items):
            message = "warning: the model knows few of these %s, such as %.40r; %s"
            log.warning(message, kind, unknown[0], advice)
            warned = True
    return warned
