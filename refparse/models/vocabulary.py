"""Turns words, tags and labels into the numbers that the networks read."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from refparse.corpus.sentences import EMPTY, Analysis
from refparse.corpus.spacing import composed
from refparse.corpus.trees import ROOT
from refparse.models.lemma_rules import LemmaRule, rule_name
from refparse.models.privacy import storable
from refparse.runtime.errors import log
from refparse.transitions.arc_eager import Actions

# The rows of every embedding table.
UNKNOWN_ROW = 0
ROOT_ROW = 1
FIRST_ROW = 2  # of the items that the vocabulary lists

PLAIN_LABEL = "dep"
ROOT_LABEL = "root"
FEWEST_WORDS = 5  # fewer could be a name and a rare word, unless even their letters are new
WORDS_REMEMBERED = 20_000  # whose spelling features are not worked out afresh for each occurrence
_DIGIT = re.compile(r"\d")
_REPEAT = re.compile(r"(.)\1+")

Spelling = tuple[str, ...]  # the features of one word


class Tokens(NamedTuple):
    """One sentence, as rows of the networks' tables. ROOT is token 0."""

    words: np.ndarray  # [token], or [token, feature] for a network that reads spelling
    tags: np.ndarray  # [token]
    pretrained: np.ndarray  # [token]
    feats: np.ndarray  # [token]
    lemmas: np.ndarray  # [token]: the row of each lemma's rule, which only training has
    contextual: np.ndarray  # [word, unit], with no ROOT: an encoder's vectors
    # In training, the columns ("tags", "feats") that the network must predict here and may not read.
    hidden_columns: tuple[str, ...] = ()


class Inputs(NamedTuple):
    """The tokens of a batch, end to end."""

    sizes: np.ndarray  # [sentence]: how many tokens it has
    words: np.ndarray  # [token] or [token, feature]
    tags: np.ndarray  # [token]
    vectors: np.ndarray  # [token, unit]; no units without pretrained vectors
    feats: np.ndarray  # [token]
    lemmas: np.ndarray  # [token]
    contextual: np.ndarray  # [token, unit]; no units without an encoder
    hidden_columns: Sequence[tuple[str, ...]]  # for each sentence

    def is_hidden(self, column: str) -> np.ndarray:
        """[token]: whether its "tags" or "feats" are to be predicted. ROOT's never are."""
        hidden = np.repeat([column in columns for columns in self.hidden_columns], self.sizes)
        hidden[self.roots] = False
        return hidden

    def shown(self, column: str) -> np.ndarray:
        """[token]: the rows of "tags" or "feats" that a network may read."""
        return np.where(self.is_hidden(column), UNKNOWN_ROW, getattr(self, column))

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
        values = of_tokens.tolist()
        places = zip(self.roots.tolist(), self.sizes.tolist())
        return [values[root + 1 : root + size] for root, size in places]


def normalised(word: str) -> str:
    return _DIGIT.sub("0", word.lower())


@lru_cache(WORDS_REMEMBERED)
def spelling_features(word: str) -> Spelling:
    """A word as itself, its shape, and its ends."""
    plain = normalised(word)
    shape = _REPEAT.sub(r"\1\1", "".join(map(_shape_of, word)))
    prefixes = [f"p{size} {plain[:size]}" for size in (1, 2, 3)]
    suffixes = [f"s{size} {plain[-size:]}" for size in (1, 2, 3, 4)]
    return f"w {plain}", f"c {shape}", *prefixes, *suffixes


def _shape_of(character: str) -> str:
    if character.isupper():
        return "A"
    if character.isalpha():
        return "a"
    return "0" if character.isdigit() else character


def feature_counts(words: Iterable[str]) -> Counter[str]:
    """How many of these words have each spelling feature."""
    counts: Counter[str] = Counter()
    for word, count in Counter(words).items():
        counts.update(dict.fromkeys(spelling_features(word), count))
    return counts


def _labels_by_head(arcs: Iterable[tuple[int, str]]) -> tuple[list[str], list[str]]:
    """The labels that an arc from ROOT may carry, the commonest first, and those of an arc from a word."""
    under_root: Counter[str] = Counter()
    under_word: Counter[str] = Counter()
    for head, label in arcs:
        counts = under_root if head == ROOT else under_word
        counts[label] += 1
    root_labels = [label for label, _ in under_root.most_common()]
    root_labels = root_labels or [ROOT_LABEL]  # partly annotated trees may show none
    word_labels = set(under_word)
    # The root's label on another arc is a slip in the treebank, unless it is commoner there, as `_` can be.
    if under_word[root_labels[0]] <= under_root[root_labels[0]]:
        word_labels.discard(root_labels[0])
    return root_labels, sorted(word_labels) or [PLAIN_LABEL]


class _RowsOfSpelling(dict[Spelling, np.ndarray]):
    """The rows of a word's features. It remembers them, since most words of a text have come before."""

    def __init__(self, row_of_feature: dict[str, int]) -> None:
        self.row_of_feature = row_of_feature

    def __missing__(self, spelling: Spelling) -> np.ndarray:
        if len(self) >= WORDS_REMEMBERED:
            self.clear()
        rows = np.array([self.row_of_feature.get(feature, UNKNOWN_ROW) for feature in spelling], np.int32)
        self[spelling] = rows
        return rows

    def __reduce__(self) -> tuple[type, tuple[dict[str, int]]]:
        """A pickle of a parser must not hold the words that it has parsed, so a copy starts empty."""
        return type(self), (self.row_of_feature,)


@dataclass
class Vocabulary:
    """The lists that index the networks' tables. Item k of a list has row FIRST_ROW + k."""

    words: list[str]  # normalised
    features: list[str]  # of spelling
    tags: list[str]
    root_labels: list[str]  # those that an arc from ROOT may carry, the commonest first
    word_labels: list[str]  # those that an arc from a word may carry
    pretrained: list[str] = field(default_factory=list)  # the keys of the pretrained vectors
    # [row, unit]: FIRST_ROW rows of zeros, and then one for each of `pretrained`.
    vectors: np.ndarray = field(default_factory=lambda: np.zeros((FIRST_ROW, 0), np.float32))
    feats: list[str] = field(default_factory=list)  # whole FEATS cells
    lemmas: list[str] = field(default_factory=list)  # the names of the rules that make them
    lifts: bool = False  # whether labels mark the arcs that were lifted
    encoder: dict[str, Any] = field(default_factory=dict)  # its record, as `pretrained.py` describes it
    lacks: list[str] = field(default_factory=list)  # the predicted columns that its latest treebank lacked
    unknown_share: float = 0.0  # of the words in new text that is like the training set

    @staticmethod
    def of(words: Iterable[str], tags: Iterable[str], arcs: Iterable[tuple[int, str]]) -> "Vocabulary":
        """From a training set's words, tags, and (head, label) pairs. It keeps nothing private."""
        words = list(words)
        counts = Counter(map(normalised, words))
        root_labels, word_labels = _labels_by_head(arcs)
        # Had any one word been left out of training, it would be unknown unless it occurs twice more.
        counts_of_spelled = [count for word, count in counts.items() if _has_letters(word)]
        unknown = sum(count for count in counts_of_spelled if count <= 2)
        return Vocabulary(
            words=sorted(storable(counts)),
            features=sorted(storable(feature_counts(words))),
            tags=sorted(set(tags)),
            root_labels=root_labels,
            word_labels=word_labels,
            unknown_share=round(unknown / max(sum(counts_of_spelled), 1), 3),
        )

    @cached_property
    def labels(self) -> list[str]:
        return sorted({*self.root_labels, *self.word_labels})

    @cached_property
    def actions(self) -> Actions:
        return Actions(np.isin(self.labels, self.root_labels), np.isin(self.labels, self.word_labels))

    @cached_property
    def lemma_rules(self) -> list[LemmaRule]:
        return [LemmaRule.named(name) for name in self.lemmas]

    @cached_property
    def _rows(self) -> dict[str, dict[str, int]]:
        """By the name of a list, each item's row."""
        return {
            name: {composed(item): row for row, item in enumerate(getattr(self, name), FIRST_ROW)}
            for name in ("words", "features", "tags", "feats", "lemmas", "pretrained")
        }

    @cached_property
    def _rows_of_spelling(self) -> _RowsOfSpelling:
        return _RowsOfSpelling(self._rows["features"])

    def can_predict(self, column: str) -> bool:
        """Whether a network that learned the "tags", "feats" or "lemmas" had any to learn from."""
        return column not in self.lacks and any(cell != EMPTY for cell in getattr(self, column))

    def knows(self, word: str) -> bool:
        return normalised(composed(word)) in self._rows["words"]

    def spelling(self, words: Sequence[str]) -> list[Spelling]:
        return list(map(spelling_features, words))

    def tokens(self, sentence: Analysis, spelling: bool = False) -> Tokens:
        """With `spelling`, a word is read as its spelling features, and otherwise whole."""
        words = list(map(composed, sentence.words))
        no_vectors = np.zeros((len(words), 0), np.float32)
        return Tokens(
            words=self._feature_rows(words) if spelling else self._word_rows(words),
            tags=self._cell_rows("tags", sentence),
            pretrained=self._pretrained_rows(words),
            feats=self._cell_rows("feats", sentence),
            lemmas=self._lemma_rows(words, sentence.lemmas),
            contextual=no_vectors if sentence.contextual is None else sentence.contextual,
        )

    def _word_rows(self, words: list[str]) -> np.ndarray:
        rows = self._rows["words"]
        return _after_root(rows.get(normalised(word), UNKNOWN_ROW) for word in words)

    def _feature_rows(self, words: list[str]) -> np.ndarray:
        of_words = [self._rows_of_spelling[spelling] for spelling in self.spelling(words)]
        of_root = [ROOT_ROW] * len(of_words[0])
        return np.array([of_root, *of_words], np.int32)

    def _cell_rows(self, column: str, sentence: Analysis) -> np.ndarray:
        """Of the "tags" or the "feats". If the sentence lacks that column, all are unknown."""
        cells = getattr(sentence, column)
        if not cells:
            return _all_unknown(len(sentence.words))
        rows = self._rows[column]
        return _after_root(rows.get(composed(cell), UNKNOWN_ROW) for cell in cells)

    def _lemma_rows(self, words: list[str], lemmas: Sequence[str]) -> np.ndarray:
        if not (lemmas and self.lemmas):
            return _all_unknown(len(words))
        rows = self._rows["lemmas"]
        names = map(rule_name, words, map(composed, lemmas))
        return _after_root(rows.get(name, UNKNOWN_ROW) for name in names)

    def _pretrained_rows(self, words: list[str]) -> np.ndarray:
        if not self.pretrained:
            return _all_unknown(len(words))
        rows = self._rows["pretrained"]
        return _after_root(rows.get(word) or rows.get(word.lower(), UNKNOWN_ROW) for word in words)

    def inputs(self, sentences: Sequence[Tokens]) -> Inputs:
        def joined(name: str) -> np.ndarray:
            return np.concatenate([getattr(tokens, name) for tokens in sentences])

        sizes = np.array([len(tokens.words) for tokens in sentences])
        return Inputs(
            sizes=sizes,
            words=joined("words"),
            tags=joined("tags"),
            vectors=self.vectors[joined("pretrained")],
            feats=joined("feats"),
            lemmas=joined("lemmas"),
            contextual=self._standardised(joined("contextual"), lengths=sizes - 1),
            hidden_columns=[tokens.hidden_columns for tokens in sentences],
        )

    def _standardised(self, of_words: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """From an encoder's [word, unit] to [token, unit], with zeros for each ROOT."""
        mean, deviation = self._mean_and_deviation
        first_words = np.cumsum(lengths) - lengths
        return np.insert((of_words - mean) / deviation, first_words, 0, axis=0)

    @cached_property
    def _mean_and_deviation(self) -> np.ndarray:
        return np.array([self.encoder.get("mean", []), self.encoder.get("deviation", [])], np.float32)

    def plain_labels(self, heads: Sequence[int]) -> list[str]:
        """The labels of an unlabelled parse."""
        return [self.root_labels[0] if head == ROOT else PLAIN_LABEL for head in heads]


def _after_root(rows: Iterable[int]) -> np.ndarray:
    return np.array([ROOT_ROW, *rows], np.int32)


@cache
def _all_unknown(words: int) -> np.ndarray:
    rows = _after_root([UNKNOWN_ROW] * words)
    rows.flags.writeable = False  # every sentence of this length shares it
    return rows


def _has_letters(word: str) -> bool:
    return any(map(str.isalpha, word))


def warn_of_unknowns(vocabulary: Vocabulary, sentences: Sequence[Analysis]) -> bool:
    """Warns when the input is not what the model was trained for. Returns whether it did."""
    counts = Counter(word for each in sentences for word in each.words)
    # Punctuation and numbers are common to all languages, so they say nothing.
    words = [word for word in counts if _has_letters(word)]
    unknown_words = [word for word in words if not vocabulary.knows(word)]
    total = sum(counts[word] for word in words)
    unknown = sum(counts[word] for word in unknown_words)
    # A small treebank leaves many words of its own language unknown. The limit is halfway from there to all.
    words_are_strange = unknown > total * (1 + vocabulary.unknown_share) / 2
    if total < FEWEST_WORDS and any(f"p1 {normalised(w)[0]}" in vocabulary.features for w in words):
        words_are_strange = False

    tags = [tag for each in sentences for tag in each.tags]
    known_tags = set(vocabulary.tags)
    unknown_tags = [tag for tag in tags if tag not in known_tags]
    tags_are_strange = len(unknown_tags) > len(tags) / 2

    message = "warning: the model knows few of these %s, such as %.40r; %s"
    if words_are_strange:
        log.warning(message, "words", unknown_words[0], "it may be for another language")
    if tags_are_strange:
        log.warning(message, "tags", unknown_tags[0], "leave them to its tagger (parse --tags predicted)")
    return words_are_strange or tags_are_strange
