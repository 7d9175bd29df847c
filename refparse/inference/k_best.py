"""`--k-best`: the scorer's k likeliest trees of each sentence, with their probabilities."""

import math
from dataclasses import dataclass

from refparse.batch import Tree, k_best, log_partitions
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.inference.batches import Batch, in_batches
from refparse.inference.decoders import Decoder, with_scorers_labels
from refparse.inference.lowering import lowered
from refparse.inference.tree_sets import TreeKind, TreeSet, tree_sets


@dataclass(frozen=True)
class KBestDecoder:
    """Each sentence's parse is its likeliest tree, and holds the others as its `runners_up`."""

    k: int
    usual: TreeKind
    labeller: Decoder | None  # a transition parser that keeps heads, for a scorer that knows no labels

    def __call__(self, batch: Batch) -> list[Analysis]:
        parses = []
        for row, tree_set in enumerate(tree_sets(batch.sentences, self.usual)):
            best, *others = self._distinct(batch, row, tree_set)
            parses.append(best._replace(runners_up=others))
        return parses

    def _distinct(self, batch: Batch, row: int, tree_set: TreeSet) -> list[Analysis]:
        """Two trees with lifted arcs may be one tree once those are lowered. Then more are needed."""
        kept_heads = batch.sentences[row].heads
        wanted = self.k
        while True:
            ranked = self._ranked(batch, row, tree_set, wanted)
            by_final_heads: dict[tuple[int, ...], Analysis] = {}
            for parse in ranked:
                by_final_heads.setdefault(tuple(lowered(parse, batch.vocabulary, kept_heads).heads), parse)
            are_there_more = len(ranked) == wanted
            if len(by_final_heads) >= self.k or not are_there_more:
                return list(by_final_heads.values())[: self.k]
            wanted *= 2

    def _ranked(self, batch: Batch, row: int, tree_set: TreeSet, count: int) -> list[Analysis]:
        scores = batch.scores[row]
        single_root, projective = tree_set.kind
        trees = k_best(scores.matrix(MAX) + tree_set.mask, count, single_root, projective)
        (log_z,) = log_partitions(
            [scores.arcs + tree_set.mask], single_root=single_root, projective=projective
        )
        return [
            parse._replace(probability=math.exp(min(tree.score - log_z, 0)))
            for tree, parse in zip(trees, self._labelled(batch, row, trees))
        ]

    def _labelled(self, batch: Batch, row: int, trees: list[Tree]) -> list[Analysis]:
        sentence = batch.sentences[row]
        scores = batch.scores[row]
        labeller = self.labeller
        if labeller is None or scores.labels is not None:
            return [with_scorers_labels(sentence, tree.heads, scores, batch.vocabulary) for tree in trees]
        unlabelled = [sentence._replace(heads=tree.heads) for tree in trees]
        return in_batches(lambda some: labeller(batch.copies(row, some)), unlabelled)
