"""When a word's tag, features and lemma are right, by the rules of the official UD scorer."""

from collections.abc import Callable
from typing import NamedTuple

from refparse.corpus.sentences import EMPTY
from refparse.metrics.alignment import PlacedWord

# The features that the CoNLL 2018 shared task counted. The official scorer ignores all others.
UNIVERSAL_FEATURES = {
    *("PronType", "NumType", "Poss", "Reflex", "Foreign", "Abbr"),  # lexical
    *("Gender", "Animacy", "Number", "Case", "Definite", "Degree"),  # of nouns
    *("VerbForm", "Mood", "Tense", "Aspect", "Voice", "Evident", "Polarity", "Person", "Polite"),  # of verbs
}


def has_right_tag(gold: PlacedWord, predicted: PlacedWord) -> bool:
    return predicted.upos == gold.upos


def has_right_features(gold: PlacedWord, predicted: PlacedWord) -> bool:
    """Whether the universal features are the same, in whatever order."""
    return _universal_features(predicted.feats) == _universal_features(gold.feats)


def _universal_features(feats: str) -> list[str]:
    features = feats.split("|")
    return sorted(feature for feature in features if feature.partition("=")[0] in UNIVERSAL_FEATURES)


def has_right_lemma(gold: PlacedWord, predicted: PlacedWord) -> bool:
    """Where the gold word has no lemma, any is right."""
    return gold.lemma in (EMPTY, predicted.lemma)


class ColumnMeasure(NamedTuple):
    column: str  # by CoNLL-U's name
    is_right: Callable[[PlacedWord, PlacedWord], bool]


COLUMN_MEASURES = {
    "upos": ColumnMeasure("upos", has_right_tag),
    "feats": ColumnMeasure("feats", has_right_features),
    "lemmas": ColumnMeasure("lemma", has_right_lemma),
}
