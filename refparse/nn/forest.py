"""The order in which an LSTM's steps can run, when each continues from some earlier step."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

NO_PARENT = -1


def by_level(levels: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray, list[slice]]:
    """Items sorted by level: which item is at each position, each item's position, and each level's slice."""
    order = np.argsort(levels, kind="stable")
    ends = np.cumsum(np.bincount(np.asarray(levels, int))).tolist()
    return order, np.argsort(order), [slice(start, end) for start, end in pairwise([0, *ends])]


class Forest:
    """Nodes sorted by depth. A sentence is a chain; the pushes of a stack LSTM are a tree."""

    def __init__(self, parents: Sequence[int]) -> None:
        """`parents[node]` is an earlier node, or NO_PARENT."""
        depths: list[int] = []
        for parent in parents:
            depths.append(0 if parent == NO_PARENT else depths[parent] + 1)
        self.order, self.position, self.levels = by_level(depths)
        given = np.asarray(parents)[self.order]
        self.parents = np.where(given == NO_PARENT, NO_PARENT, self.position[given])  # by position

    @staticmethod
    def of_chains(sizes: np.ndarray) -> "Forest":
        parents = np.arange(sizes.sum()) - 1
        parents[np.cumsum(sizes) - sizes] = NO_PARENT
        return Forest(parents.tolist())

    @cached_property
    def children(self) -> list[np.ndarray]:
        """For each level but the last, the 0/1 matrix [its node, the next level's node] of parenthood."""
        return [
            (np.arange(upper.start, upper.stop)[:, None] == self.parents[lower]).astype(np.float32)
            for upper, lower in pairwise(self.levels)
        ]
