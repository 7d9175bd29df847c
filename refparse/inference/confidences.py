"""`--confidence`: adds to any decoder's trees the scorer's probability of each word's head."""

from dataclasses import dataclass

import numpy as np

from refparse.batch import marginals
from refparse.corpus.sentences import Analysis
from refparse.inference.batches import Batch
from refparse.inference.decoders import Decoder
from refparse.inference.tree_sets import TreeKind, rows_of_each_kind, tree_sets


@dataclass(frozen=True)
class WithConfidences:
    """An arc's probability is its marginal, among the trees that keep any heads that were given."""

    inner: Decoder
    usual: TreeKind
    precision: np.dtype  # the scorer's own: more digits would mean nothing, and can take longer

    def __call__(self, batch: Batch) -> list[Analysis]:
        parses = self.inner(batch)
        sets = tree_sets(batch.sentences, self.usual)
        for kind, rows in rows_of_each_kind(sets).items():
            masked = [np.add(batch.scores[row].arcs, sets[row].mask, dtype=self.precision) for row in rows]
            of_rows = marginals(masked, single_root=kind.single_root, projective=kind.projective)
            for row, of_arcs in zip(rows, of_rows):
                parses[row] = _with_confidences(parses[row], of_arcs)
        return parses


def _with_confidences(parse: Analysis, of_arcs: np.ndarray) -> Analysis:
    of_heads = of_arcs[parse.heads, np.arange(1, len(of_arcs))]
    return parse._replace(
        confidences=of_heads.clip(0, 1).tolist(),  # rounding can take one just past 1
        runners_up=[_with_confidences(other, of_arcs) for other in parse.runners_up],
    )
