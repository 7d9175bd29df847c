"""The global scorer: Wang and Chang's first-order network, trained as a CRF."""

from dataclasses import dataclass, field
from functools import partial

import autograd.numpy as anp
import numpy as np

from refparse.batch import best_trees
from refparse.charts.scores import Scores
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.models.network import Batch, NeuralNetwork
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.models.zhou.embedding import em_build, em_build_weights
from refparse.nn.arcs import pair_scores, total_log_partition
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, glorot, normal, take_rows
from refparse.nn.lstm import Forest, blstm, blstm_weights, lstm, lstm_weights
from refparse.transitions.arc_eager import Actions, GoldTrees


@dataclass(frozen=True)
class Crf(NeuralNetwork):
    """What both presets' scorers are: a conditional random field over trees. It parses by its best tree."""

    non_projective: bool = field(default=False, kw_only=True)

    def crf_loss(self, f: Tensor, gold: GoldTrees) -> Tensor:
        return crf_loss(f, gold, self.single_root, not self.non_projective)

    def annotate(self, weights: Weights, batch: Batch) -> list[Analysis]:
        batch = batch if batch.scores else self.scored(weights, batch)
        matrices = [each.matrix(MAX) for each in batch.scores]
        trees = best_trees(matrices, single_root=self.single_root, projective=not self.non_projective)
        rows = zip(batch.sentences, trees, batch.scores)
        return [with_tree(sentence, tree.heads, scores, batch.vocabulary) for sentence, tree, scores in rows]


def with_tree(sentence: Analysis, heads: list[int], scores: Scores, vocabulary: Vocabulary) -> Analysis:
    """With these heads, and the scorer's labels for them."""
    best = scores.best_labels(heads)
    labels = vocabulary.plain_labels(heads) if best is None else [vocabulary.labels[label] for label in best]
    return sentence._replace(heads=heads, labels=labels)


def crf_loss(f: Tensor, gold: GoldTrees, single_root: bool, projective: bool = True) -> Tensor:
    """Σ -log P(a tree that has all the gold arcs), for `f[head, dependent, sentence]`. There must be one."""
    lengths = np.array([len(tree.heads) for tree in gold])
    log_z = partial(total_log_partition, lengths=lengths, single_root=single_root, projective=projective)
    in_gold = np.zeros(f.shape, f.dtype)
    for sentence, tree in enumerate(gold):
        in_gold[tree.heads[tree.annotated - 1], tree.annotated, sentence] = 1
    if in_gold.sum() == lengths.sum():  # just one tree has them all
        return log_z(f) - anp.sum(f * in_gold)
    has_another_head = in_gold.any(axis=0) & (in_gold == 0)
    return log_z(f) - log_z(f + np.where(has_another_head, -np.inf, 0).astype(f.dtype))


@dataclass(frozen=True)
class Scorer(Crf):
    single_root: bool = True
    word: int = 100
    tag: int = 25
    lstm: int = 100
    layers: int = 2
    distance: int = 100
    max_distance: int = 40  # longer arcs share its embedding
    hidden: int = 200

    measures = ("uas",)

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return {
            **em_build_weights(rng, vocabulary, self.word, self.tag, self.lstm),
            **blstm_weights(rng, "blstm", self.layers, self.lstm, self.lstm),
            **lstm_weights(rng, "segment", 1, self.lstm, self.lstm),
            "empty_prefix": normal(rng, 1, self.lstm, scale=0.1),
            "empty_suffix": normal(rng, 1, self.lstm, scale=0.1),
            "distances": normal(rng, self.max_distance + 1, self.distance, scale=0.1),
            # The first axis of each map is the arc's direction.
            "from_lo": glorot(rng, 2, 2 * self.lstm, self.hidden),
            "from_hi": glorot(rng, 2, 2 * self.lstm, self.hidden),
            "from_middle": glorot(rng, 2, self.lstm, self.hidden),
            **affine_weights(rng, "from_distance", 2, self.distance, self.hidden),
            "output": normal(rng, 2, self.hidden, scale=0.05),
        }

    def arc_scores(self, weights: Weights, inputs: Inputs, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """f[head, dependent, sentence]. What lies past a sentence's end means nothing."""
        sizes, roots = inputs.sizes, inputs.roots
        both = blstm(weights, "blstm", self.layers, em_build(weights, inputs, dropout), sizes, dropout)
        v = dropout(both[:, : self.lstm] + both[:, self.lstm :])
        chains = Forest.of_chains(sizes)
        g = lstm(weights, "segment", take_rows(v, index=chains.order[None]), chains)
        g = dropout(take_rows(g.reshape(v.shape), index=chains.position))

        # An arc between lo and hi cuts the sentence in three: g[lo - 1], g[hi] - g[lo], g[last] - g[hi].
        token, last = np.arange(sizes.sum()), np.repeat(roots + sizes - 1, sizes)
        is_first, is_last = np.isin(token, roots)[:, None], (token == last)[:, None]
        prefix = take_rows(g, index=np.maximum(token - 1, 0)) * ~is_first + weights["empty_prefix"] * is_first
        suffix = take_rows(g, index=last) - g + weights["empty_suffix"] * is_last
        # z is linear in the features, so each token is projected once, and a pair costs only additions.
        middle = g @ weights["from_middle"]
        from_lo = anp.concatenate([v, prefix], axis=1) @ weights["from_lo"] - middle
        from_hi = anp.concatenate([v, suffix], axis=1) @ weights["from_hi"] + middle
        positions = np.arange(sizes.max())
        distances = take_rows(weights["distances"], index=np.minimum(positions, self.max_distance))
        from_lo, from_hi = (take_rows(each, index=inputs.padded) for each in (from_lo, from_hi))
        return pair_scores(from_lo, from_hi, affine(weights, "from_distance", distances), weights["output"])

    def scored(self, weights: Weights, batch: Batch) -> Batch:
        f, sizes = self.arc_scores(weights, batch.inputs).astype(np.float64), batch.inputs.sizes
        return batch._replace(scores=[Scores(f[:size, :size, row]) for row, size in enumerate(sizes)])

    def loss(
        self, weights: Weights, inputs: Inputs, gold: GoldTrees, actions: Actions, dropout: Dropout
    ) -> Tensor:
        return self.crf_loss(self.arc_scores(weights, inputs, dropout), gold)
