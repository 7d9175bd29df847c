"""Lets a reranked parser's arcs cross, by moving heads once it has built its projective tree.

The idea is McDonald and Pereira's (2006). They move one head at a time, and here the best set of moves is
found exactly.
"""

from dataclasses import dataclass

import numpy as np

from refparse.batch import best_trees
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.inference.batches import Batch
from refparse.inference.decoders import Decoder, with_moved_heads
from refparse.inference.tree_sets import TreeKind, rows_of_each_kind, tree_sets
from refparse.transitions.future_reward import gold_scores

# What a tree's score must gain for each head that is moved. Chosen on Hungarian's and Latin's dev sets.
COST_OF_A_MOVE = 2.0


@dataclass(frozen=True)
class WithCrossingArcs:
    """The scorer's best tree of any shape, where each arc that the inner decoder did not build has a cost."""

    inner: Decoder
    usual: TreeKind

    def __call__(self, batch: Batch) -> list[Analysis]:
        parses = self.inner(batch)
        sets = tree_sets(batch.sentences, self.usual)
        for kind, rows in rows_of_each_kind(sets).items():
            matrices = [
                _with_costs(batch.scores[row].matrix(MAX), parses[row]) + sets[row].mask for row in rows
            ]
            trees = best_trees(matrices, single_root=kind.single_root, projective=False)
            for row, tree in zip(rows, trees):
                parses[row] = with_moved_heads(parses[row], tree.heads, batch.scores[row], batch.vocabulary)
        return parses


def _with_costs(matrix: np.ndarray, parse: Analysis) -> np.ndarray:
    is_built = gold_scores(parse.heads)
    return np.where(is_built, matrix, matrix - COST_OF_A_MOVE)
