"""`--keep-heads`: makes a decoder keep the heads that a user has filled in."""

from dataclasses import dataclass

import numpy as np

from refparse.batch import best_trees
from refparse.charts.scores import Scores
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.inference.batches import Batch
from refparse.inference.decoders import Decoder, with_moved_heads
from refparse.inference.tree_sets import TreeKind, TreeSet, tree_sets
from refparse.transitions.future_reward import gold_scores


@dataclass(frozen=True)
class KeepHeads:
    """Arcs that contradict a given head score -inf, so future reward steers the parser round them.

    So the inner decoder must never take an action whose reward is -inf.
    """

    inner: Decoder
    usual: TreeKind

    def __call__(self, batch: Batch) -> list[Analysis]:
        sets = tree_sets(batch.sentences, self.usual)
        buildable = TreeKind(self.usual.single_root, projective=True)  # by a transition parser
        # A system with no scorer gets scores of 0, whose rewards say only which trees are left.
        scores = batch.scores or [Scores(np.zeros((size, size))) for size in batch.inputs.sizes]
        masked = [
            own._replace(arcs=own.arcs + tree_set.mask) if tree_set.kind == buildable else own
            for own, tree_set in zip(scores, sets)
        ]
        parses = self.inner(batch._replace(scores=masked))
        for row, tree_set in enumerate(sets):
            if tree_set.kind != buildable:
                parses[row] = _mended(parses[row], tree_set, scores[row], batch)
        return parses


def _mended(free: Analysis, tree_set: TreeSet, scores: Scores, batch: Batch) -> Analysis:
    """Where no run of the parser keeps the heads, this is the scorer's best tree that does.

    With no scorer, it is the tree nearest to `free`, which the parser built with no heads to keep.
    """
    matrix = scores.matrix(MAX) if batch.scores else gold_scores(free.heads)
    kind = tree_set.kind
    (tree,) = best_trees([matrix + tree_set.mask], single_root=kind.single_root, projective=kind.projective)
    return with_moved_heads(free, tree.heads, scores, batch.vocabulary)
