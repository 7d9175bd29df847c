"""A multiclass SVM with a polynomial kernel of degree 2, made linear by hashing every pair of features."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from refparse.models.network import Network, Trained
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.transitions.arc_eager import GoldTree

# The hash is part of the stored format. These are the multipliers of splitmix64.
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIXER = np.uint64(0xBF58476D1CE4E5B9)
NOTHING = -1  # the feature of a place that lies outside the sentence
CHUNK = 128  # examples that are scored together; their features stay in the cache
_pairs = cache(np.triu_indices)


class SvmData(NamedTuple):
    """A training or dev set, as an SVM takes it."""

    inputs: Inputs
    gold: Sequence[GoldTree]
    vocabulary: Vocabulary
    earlier: Mapping[str, Trained]  # the networks trained so far: two SVMs learn from `yamada`'s errors


class Examples(NamedTuple):
    hashes: np.ndarray  # [example, copy, slot]; a slot holds one feature, and copies have separate weights
    gold: np.ndarray  # [example]: its class
    allowed: np.ndarray  # [example, class]

    def initial_mass(self, cost: float) -> np.ndarray:
        """The dual variables, indexed [example, class], with all of each example's on its gold class."""
        return cost * np.eye(self.allowed.shape[1], dtype=np.float32)[self.gold]


class Svm(Network):
    """Learns in the dual, from its examples."""

    @abstractmethod
    def examples(self, data: SvmData) -> Examples: ...

    def fitted(self, dev: SvmData) -> Self:
        """With any settings that are chosen on dev before training."""
        return self


def empty_table(bits: int, classes: int) -> np.ndarray:
    """A feature's weights for all the classes lie side by side, starting at the feature's hash."""
    return np.zeros((1 << bits) + classes, np.float32)


def hashed(values: np.ndarray, bits: int, salt: np.ndarray | int = 0) -> np.ndarray:
    """A hash of each of `values[example, slot]` together with its slot, and with its example's salt."""
    slots = np.arange(1, values.shape[1] + 1) + (np.asarray(salt).reshape(-1, 1) << 8)
    x = ((values.astype(np.int64) << 16) + slots).astype(np.uint64) * _GOLDEN
    x = (x ^ (x >> np.uint64(32))) * _MIXER
    return (x >> np.uint64(64 - bits)).astype(np.int32)


def pair_features(hashes: np.ndarray) -> np.ndarray:
    """From `hashes[example, copy, slot]`, the features [example, feature]: each pair within each copy.

    One slot is constant, so its pairs are the single features.
    """
    first, second = _pairs(hashes.shape[2], 1)
    pairs = hashes.take(first, axis=2) ^ hashes.take(second, axis=2)  # [example, copy, pair]
    return pairs.reshape(len(hashes), -1).astype(np.intp)


def scores_of_features(table: np.ndarray, features: np.ndarray, classes: int) -> np.ndarray:
    """Σ table[feature + class] over each example's features, indexed [example, class]."""
    # Seen as overlapping records, the table gives a feature's weights for every class in one read.
    records = np.ndarray(len(table) - classes, f"V{4 * classes}", table, strides=4)
    weights = records[features].view(np.float32).reshape(*features.shape, classes)
    return np.ones(features.shape[1], np.float32) @ weights  # a product sums faster than `sum` does


def class_scores(table: np.ndarray, hashes: np.ndarray, classes: int) -> np.ndarray:
    """Indexed [example, class]."""
    scores = np.zeros((len(hashes), classes), np.float32)
    for start in range(0, len(hashes), CHUNK):
        chunk = slice(start, start + CHUNK)
        scores[chunk] = scores_of_features(table, pair_features(hashes[chunk]), classes)
    return scores
