"""The families of score matrices. Each is there for bugs that Gaussian scores miss."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from refparse.auditing.truth.rounding import ignored_cells
from refparse.auditing.truth.systems import tree_building
from refparse.corpus.trees import NO_HEAD, ROOT


def random_tree(rng: np.random.Generator, words: int, single_root: bool, projective: bool) -> list[int]:
    if projective:
        _, heads = tree_building(single_root).random_run(rng, words)
        return heads
    # The words join the tree in a random order, each under one that came before it.
    order = [ROOT, *(rng.permutation(words) + 1).tolist()]
    first_possible_head = 1 if single_root else 0
    heads = [ROOT] * words
    for place in range(2, words + 1):
        heads[order[place] - 1] = order[rng.integers(first_possible_head, place)]
    return heads


def extreme_trees(n: int) -> list[list[int]]:
    """Single-rooted projective trees with the longest chains and the longest arcs."""
    rightward_chain = list(range(n))
    leftward_chain = [*range(2, n + 1), ROOT]
    star_of_first_word = [ROOT] + [1] * (n - 1)
    star_of_last_word = [n] * (n - 1) + [ROOT]
    # The spiral's arcs are 0 → 1 → n → 2 → n - 1 and so on.
    from_both_ends = [word for pair in zip(range(1, n + 1), range(n, 0, -1)) for word in pair][:n]
    head_of = dict(zip(from_both_ends, [ROOT, *from_both_ends]))
    spiral = [head_of[word] for word in range(1, n + 1)]
    return [rightward_chain, leftward_chain, star_of_first_word, star_of_last_word, spiral]


def arcs_of(heads: Sequence[int]) -> np.ndarray:
    """A matrix [head, dependent] that is true at the tree's arcs."""
    return np.arange(len(heads) + 1)[:, None] == [NO_HEAD, *heads]


class MatrixMaker(NamedTuple):
    """Makes one score matrix, in any of several ways."""

    rng: np.random.Generator
    tree: list[int]  # a tree of the declared set, which masks must spare
    noise: np.ndarray  # (n + 1, n + 1) standard Gaussian scores

    def gaussian(self) -> np.ndarray:
        return self.noise

    def planted(self) -> np.ndarray:
        """`tree` wins clearly."""
        return self.noise / 2 + 5 * arcs_of(self.tree)

    def extreme(self, which: int) -> np.ndarray:
        """One of `extreme_trees` wins clearly."""
        return self._replace(tree=extreme_trees(len(self.tree))[which]).planted()

    def peaked(self) -> np.ndarray:
        """Like a trained model's log-probabilities: sure of all heads but two. Its sums stay small."""
        nodes = len(self.noise)
        is_unsure = self.rng.permutation(nodes) < 2
        margins = np.where(is_unsure, 1, 4 + 1.4 * np.log(nodes))
        return np.where(arcs_of(self.tree), 0, self.noise / 2 - margins)

    def _any_tree(self, single_root: bool) -> np.ndarray:
        """The arcs of a tree that is often outside the declared set."""
        return arcs_of(random_tree(self.rng, len(self.tree), single_root, projective=False))

    def decoy(self, single_root: bool) -> np.ndarray:
        """The words' favourite arcs form a tree that may cross, or have several roots."""
        return self.noise + 3 * self._any_tree(single_root)

    def root_shifted(self, by: float) -> np.ndarray:
        return np.vstack([self.noise[ROOT] + by, self.noise[1:]])

    def nested_cycles(self) -> np.ndarray:
        """Words prefer their pair, then their pair of pairs, and so on."""
        far_away = 2 * len(self.noise)  # ROOT's place
        place = np.array([far_away, *self.rng.permutation(len(self.tree))])
        return self.noise / 4 - np.log2(1 + (place[:, None] ^ place))

    def one_cycle(self) -> np.ndarray:
        """Each word prefers the one before it, and the first prefers the last."""
        n = len(self.tree)
        return self.noise / 2 + 3 * arcs_of([n, *range(1, n)])

    def symmetric(self) -> np.ndarray:
        return (self.noise + self.noise.T) / 2

    def integers(self, low: int, high: int) -> np.ndarray:
        return self.rng.integers(low, high + 1, self.noise.shape).astype(float)

    def constant(self, value: int) -> np.ndarray:
        return np.full(self.noise.shape, float(value))

    def near_ties(self, gap: float) -> np.ndarray:
        """All the arcs into a word are equal but for the gap, so the gap alone picks the tree."""
        of_each_word = self.integers(1, 2)[0]
        return of_each_word + gap * self.integers(0, 1)

    def one_sign(self, sign: int) -> np.ndarray:
        return sign * (0.5 + np.abs(self.noise))

    def uniform(self) -> np.ndarray:
        return self.rng.random(self.noise.shape)

    def offset(self, by: float) -> np.ndarray:
        return self.noise + by

    def offset_for_each_word(self, by: float) -> np.ndarray:
        return self.noise + by * self.integers(-1, 1)[0]

    def scaled(self, by: float) -> np.ndarray:
        return self.noise * by

    def masked(self, share: float, by: float = -np.inf) -> np.ndarray:
        """This share of the arcs outside `tree` gets the score `by`."""
        is_masked = self.rng.random(self.noise.shape) < share
        return np.where(is_masked & ~arcs_of(self.tree), by, self.noise)

    def masked_finitely(self, by: float) -> np.ndarray:
        return self.masked(0.5, by)

    def masked_among_low_scores(self, scale: float) -> np.ndarray:
        """The allowed arcs score less than a usual stand-in for -inf."""
        return self._replace(noise=-np.abs(self.noise) * scale).masked(0.5)

    def some_heads_given(self) -> np.ndarray:
        """Some words have only their head in `tree`, as under partial annotation."""
        is_given = self.rng.random(len(self.noise)) < 0.4
        return np.where(is_given & ~arcs_of(self.tree), -np.inf, self.noise - 3)

    def in_ignored_cells(self, value: float) -> np.ndarray:
        return np.where(ignored_cells(len(self.noise)), value, self.noise)

    def a_word_without_heads(self) -> np.ndarray:
        scores = self.noise.copy()
        scores[:, self.rng.integers(1, len(scores))] = -np.inf
        return scores

    def only_a_decoy(self) -> np.ndarray:
        return np.where(self._any_tree(single_root=False), self.noise, -np.inf)


Draw = Callable[[MatrixMaker], np.ndarray]


def _call_with(
    method: Callable[..., np.ndarray], arguments: tuple[Any, ...], maker: MatrixMaker
) -> np.ndarray:
    return method(maker, *arguments)


def _each(method: Callable[..., np.ndarray], *values: Any) -> list[Draw]:
    """One draw for each value of the method's argument. A tuple stands for several arguments."""
    return [partial(_call_with, method, value if isinstance(value, tuple) else (value,)) for value in values]


# A family's draws take turns. Those named in `settings.BEHAVIOURS` can be declared unsupported.
FAMILIES: dict[str, list[Draw]] = {
    "gaussian": [MatrixMaker.gaussian, MatrixMaker.planted],
    "peaked": [MatrixMaker.peaked],
    "chains-and-long-arcs": _each(MatrixMaker.extreme, 0, 1, 2, 3, 4),
    "decoys": [*_each(MatrixMaker.decoy, True, False), *_each(MatrixMaker.root_shifted, 3, -3)],
    "cycles": [MatrixMaker.nested_cycles, MatrixMaker.one_cycle, MatrixMaker.symmetric],
    "ties": _each(MatrixMaker.integers, (0, 1), (-2, 2)),
    "constant": _each(MatrixMaker.constant, 0, 1, -1),
    "near-ties": _each(MatrixMaker.near_ties, 2**-7, 2**-14, 2**-21),
    "positive": [*_each(MatrixMaker.one_sign, 1), MatrixMaker.uniform],
    "negative": [*_each(MatrixMaker.one_sign, -1), *_each(MatrixMaker.offset, -8)],
    "offsets": [
        *_each(MatrixMaker.offset, 100, -100, 1e3, -1e3, 1e6, -1e6, 1e10, -1e10, -2e12),
        *_each(MatrixMaker.offset_for_each_word, 100, 1e3),
    ],
    "scales": [
        *_each(MatrixMaker.scaled, 10, 100, 1e4, 1e6, 1e12),
        *_each(MatrixMaker.root_shifted, 100, -100, 1e5, -1e5, 1e10),
        *_each(MatrixMaker.masked_finitely, -200, -1e9),
        *_each(MatrixMaker.masked_among_low_scores, 1e3, 1e7, 1e13),
    ],
    "masks": [
        *_each(MatrixMaker.masked, 0.2, 0.6, 0.9, 1),
        MatrixMaker.some_heads_given,
        *_each(MatrixMaker.in_ignored_cells, -np.inf),
    ],
    "no-tree": [
        MatrixMaker.a_word_without_heads,
        MatrixMaker.only_a_decoy,
        *_each(MatrixMaker.root_shifted, -np.inf),
        *_each(MatrixMaker.offset, -np.inf),
    ],
    "ignored-cells": _each(MatrixMaker.in_ignored_cells, 8, 1000),
}
