"""A multiclass SVM with a polynomial kernel of degree 2, made linear by hashing every pair of features."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from refparse.models.network import Batch, Network
from refparse.transitions.arc_eager import GoldTree

_GOLDEN, _MIXER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
NOTHING = -1  # the feature of a place that lies outside the sentence
CHUNK = 128  # examples that are scored together; their features stay in the cache
_pairs = cache(np.triu_indices)


class Examples(NamedTuple):
    hashes: np.ndarray  # [example, copy, slot]
    gold: np.ndarray
    allowed: np.ndarray  # [example, class]

    def initial_mass(self, cost: float) -> np.ndarray:
        return cost * np.eye(self.allowed.shape[1], dtype=np.float32)[self.gold]


class Svm(Network):
    """Learns in the dual, from its examples."""

    @abstractmethod
    def examples(self, batch: Batch, gold: Sequence[GoldTree]) -> Examples: ...

    def fitted(self, dev: Batch, gold: Sequence[GoldTree]) -> Self:
        """With any settings that are chosen on dev before training."""
        return self


def empty_table(bits: int, classes: int) -> np.ndarray:
    """A feature's weights for all the classes lie side by side, starting at the feature's hash."""
    return np.zeros((1 << bits) + classes, np.float32)


def hashed(values: np.ndarray, bits: int, salt: np.ndarray | int = 0) -> np.ndarray:
    """A hash of each of `values[example, slot]` together with its slot."""
    slots = np.arange(1, values.shape[1] + 1) + (np.asarray(salt).reshape(-1, 1) << 8)
    x = ((values.astype(np.int64) << 16) + slots).astype(np.uint64) * _GOLDEN
    x = (x ^ (x >> np.uint64(32))) * _MIXER
    return (x >> np.uint64(64 - bits)).astype(np.int32)


def pair_features(hashes: np.ndarray) -> np.ndarray:
    """From `hashes[example, copy, slot]`, the features [example, feature]: each pair within each copy.

    One slot is constant, so its pairs are the single features.
    """
    first, second = _pairs(hashes.shape[2], 1)
    return (hashes.take(first, axis=2) ^ hashes.take(second, axis=2)).reshape(len(hashes), -1).astype(np.intp)


def scores_of_features(table: np.ndarray, features: np.ndarray, classes: int) -> np.ndarray:
    """Σ table[feature + class] over each example's features, indexed [example, class]."""
    # Seen as overlapping records, the table gives a feature's weights for every class in one read.
    weights = np.ndarray(len(table) - classes, f"V{4 * classes}", table, strides=4)[features]
    return np.ones(features.shape[1], np.float32) @ weights.view(np.float32).reshape(*features.shape, classes)


def class_scores(table: np.ndarray, hashes: np.ndarray, classes: int) -> np.ndarray:
    chunks = (pair_features(hashes[start : start + CHUNK]) for start in range(0, len(hashes), CHUNK))
    scores = [scores_of_features(table, features, classes) for features in chunks]
    return np.concatenate([np.zeros((0, classes), np.float32), *scores])
