"""The global scorer: Wang and Chang's first-order network. `zhou.arc_scores` is its definition."""

from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np

from refparse.charts.scores import Scores
from refparse.models.crf import Crf, Scored
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.models.zhou.embedding import em_build, em_build_weights
from refparse.nn.arcs import pair_scores
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, glorot, normal, take_rows
from refparse.nn.lstm import Forest, blstm, blstm_weights, lstm, lstm_weights
from refparse.transitions.arc_eager import Actions, GoldTrees


@dataclass(frozen=True)
class Scorer(Crf):
    single_root: bool = True
    word: int = 100  # the units of a word's embedding
    tag: int = 25  # the units of a tag's embedding
    lstm: int = 100  # the units of a token's vector, and of every LSTM
    layers: int = 2  # of the BLSTM
    distance: int = 100  # the units of the embedding of an arc's length
    max_distance: int = 40  # longer arcs share its embedding
    hidden: int = 200  # the units of the layer that sees a whole arc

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

    def _in_context(self, weights: Weights, inputs: Inputs, dropout: Dropout) -> Tensor:
        """v[token, unit]: the sum of the BLSTM's two directions."""
        tokens = em_build(weights, inputs, dropout)
        both = blstm(weights, "blstm", self.layers, tokens, inputs.sizes, dropout)
        return dropout(both[:, : self.lstm] + both[:, self.lstm :])

    def _segment_ends(self, weights: Weights, v: Tensor, sizes: np.ndarray, dropout: Dropout) -> Tensor:
        """g[token, unit], from one more LSTM. The segment from lo + 1 to hi is g[hi] - g[lo]."""
        chains = Forest.of_chains(sizes)
        in_step_order = lstm(weights, "segment", take_rows(v, index=chains.order[None]), chains)
        return dropout(take_rows(in_step_order.reshape(v.shape), index=chains.position))

    def _outer_segments(self, weights: Weights, g: Tensor, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """For each token, the segment before it and the segment after it, each [token, unit]."""
        token = np.arange(inputs.sizes.sum())
        last = np.repeat(inputs.roots + inputs.lengths, inputs.sizes)  # the last token of its sentence
        is_first = np.isin(token, inputs.roots)[:, None]
        is_last = (token == last)[:, None]
        previous = take_rows(g, index=np.maximum(token - 1, 0))
        prefix = previous * ~is_first + weights["empty_prefix"] * is_first
        suffix = take_rows(g, index=last) - g + weights["empty_suffix"] * is_last
        return prefix, suffix

    def arc_scores(self, weights: Weights, inputs: Inputs, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """f[head, dependent, sentence]. What lies past a sentence's end means nothing.

        An arc's left end is lo, and its right end is hi. It cuts the sentence into three segments.
        """
        v = self._in_context(weights, inputs, dropout)
        g = self._segment_ends(weights, v, inputs.sizes, dropout)
        prefix, suffix = self._outer_segments(weights, g, inputs)

        # The hidden layer is linear in its inputs. So each token is mapped once as lo and once as hi,
        # and a pair of tokens costs only additions.
        middle = g @ weights["from_middle"]  # [direction, token, unit]
        from_lo = anp.concatenate([v, prefix], axis=1) @ weights["from_lo"] - middle
        from_hi = anp.concatenate([v, suffix], axis=1) @ weights["from_hi"] + middle
        lengths = np.minimum(np.arange(inputs.sizes.max()), self.max_distance)
        distances = take_rows(weights["distances"], index=lengths)
        return pair_scores(
            take_rows(from_lo, index=inputs.padded),  # [direction, position, sentence, unit]
            take_rows(from_hi, index=inputs.padded),
            affine(weights, "from_distance", distances),
            weights["output"],
        )

    def scored(self, weights: Weights, inputs: Inputs, actions: Actions) -> Scored:
        f = self.arc_scores(weights, inputs).astype(np.float64)
        scores = [Scores(f[:size, :size, row]) for row, size in enumerate(inputs.sizes)]
        return Scored(scores, columns={})

    def loss(
        self, weights: Weights, inputs: Inputs, gold: GoldTrees, actions: Actions, dropout: Dropout
    ) -> Tensor:
        return self.crf_loss(self.arc_scores(weights, inputs, dropout), gold)
