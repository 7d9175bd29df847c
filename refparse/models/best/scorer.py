"""The `best` preset's scorer: Dozat and Manning's biaffine arcs and labels, trained as a CRF."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import autograd.numpy as anp
import numpy as np

from refparse.charts.scores import Scores
from refparse.corpus.trees import NO_HEAD, ROOT
from refparse.models.best.labels import LabelLayer, label_tables
from refparse.models.best.reader import BlstmReader
from refparse.models.crf import Crf, Scored
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.models.zhou.embedding import WORD_TABLE
from refparse.nn import layers
from refparse.nn.arcs import pair_scores
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, glorot, normal, relu, take_rows
from refparse.transitions.arc_eager import NO_LABEL, Actions, GoldTree


@dataclass(frozen=True)
class BiaffineScorer(BlstmReader, Crf):
    """A committee. Its members share the word table, learn apart, and score by the mean of their logits."""

    single_root: bool = True
    members: int = 2
    arc: int = 200  # the units of the biaffine term of an arc's score
    label: int = 64  # the units of the biaffine score of its label
    pair: int = 100  # the units of the paper's own term
    max_distance: int = 20  # longer arcs count as this long

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        weights: Weights = {}
        for member in range(self.members):
            own = self._initial_member(rng, vocabulary)
            weights[WORD_TABLE] = own.pop(WORD_TABLE)
            weights |= {f"{member}.{name}": array for name, array in own.items()}
        return weights

    def _initial_member(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        width = 2 * self.blstm
        weights = self.reader_weights(rng, vocabulary)
        for kind, size in (("arc", self.arc), ("label", self.label)):
            weights |= affine_weights(rng, f"{kind}_head", width, size)
            weights |= affine_weights(rng, f"{kind}_dependent", width, size)
        weights |= affine_weights(rng, "arc", self.arc, self.arc)
        weights |= affine_weights(rng, "label", self.label, len(vocabulary.labels) * (self.label + 1))
        weights |= affine_weights(rng, "distance", 2, width, 2 * self.max_distance + 1)
        weights["arc.matrix"] *= 0.1  # so that the first scores are near 0
        return weights | {
            "from_lo": glorot(rng, 2, width, self.pair),
            "from_hi": glorot(rng, 2, width, self.pair),
            "from_distance": normal(rng, 2, self.max_distance + 1, self.pair, scale=0.1),
            "output": normal(rng, 2, self.pair, scale=0.05),
        }

    def _weights_of_members(self, weights: Weights) -> list[Weights]:
        """Each member's own weights, without the member's number in their names, and the shared table."""
        members = []
        for member in range(self.members):
            prefix = f"{member}."
            own = {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}
            members.append(own | {WORD_TABLE: weights[WORD_TABLE]})
        return members

    # One member's layers. Each takes that member's weights, and x[token, unit], its BLSTM's output.

    def _roles(self, weights: Weights, kind: str, x: Tensor, dropout: Dropout) -> tuple[Tensor, Tensor]:
        """Each token as a head, and as a dependent. Both are indexed [token, unit]."""
        as_head = dropout(relu(affine(weights, f"{kind}_head", x)))
        as_dependent = dropout(relu(affine(weights, f"{kind}_dependent", x)))
        return as_head, as_dependent

    def _arc_scores(self, weights: Weights, x: Tensor, padded: np.ndarray, dropout: Dropout) -> Tensor:
        """f[head, dependent, sentence]. What lies past a sentence's end means nothing."""
        as_head, as_dependent = self._roles(weights, "arc", x, dropout)
        heads = take_rows(as_head, index=padded.T)  # [sentence, position, unit]
        dependents = take_rows(affine(weights, "arc", as_dependent), index=padded.T)
        biaffine = anp.transpose(heads @ anp.swapaxes(dependents, 1, 2), (1, 2, 0))
        return biaffine + self._distance_scores(weights, x, padded) + self._pair_scores(weights, x, padded)

    def _pair_scores(self, weights: Weights, x: Tensor, padded: np.ndarray) -> Tensor:
        """The paper's score, without its segments."""
        from_lo = take_rows(x @ weights["from_lo"], index=padded)  # [direction, position, sentence, unit]
        from_hi = take_rows(x @ weights["from_hi"], index=padded)
        distances = np.minimum(np.arange(len(padded)), self.max_distance)
        from_distance = take_rows(weights["from_distance"], index=distances)
        return pair_scores(from_lo, from_hi, from_distance, weights["output"])

    def _distance_scores(self, weights: Weights, x: Tensor, padded: np.ndarray) -> Tensor:
        """Each end of an arc scores the signed distance to the other, which a BLSTM is slow to learn."""
        limit = self.max_distance
        table = affine(weights, "distance", x)  # [end, token, distance], where the first end is the head
        positions = np.arange(len(padded))
        distance = limit + np.clip(positions[:, None] - positions, -limit, limit)  # [head, dependent]
        # Each arc picks two cells of the table. They are numbered as if the table were flat.
        head_rows = padded[:, None]
        dependent_rows = len(x) + padded[None]
        rows = np.stack(np.broadcast_arrays(head_rows, dependent_rows))  # [end, head, dependent, sentence]
        cells = rows * (2 * limit + 1) + distance[..., None]
        return anp.sum(take_rows(table.reshape((-1, 1)), index=cells), axis=(0, 4))

    def _label_logits(self, weights: Weights, x: Tensor, head_token: np.ndarray, dropout: Dropout) -> Tensor:
        """For the arc into each token from its `head_token`, indexed [token, label]."""
        as_head, as_dependent = self._roles(weights, "label", x, dropout)
        heads = take_rows(_with_bias_unit(as_head), index=head_token)  # [token, unit]
        dependents = affine(weights, "label", as_dependent).reshape((len(x), -1, self.label + 1))
        return (dependents @ heads[..., None]).reshape((len(x), -1))

    def _label_layer(self, weights: Weights, x: np.ndarray) -> LabelLayer:
        """The layer of `_label_logits`, in the form in which parsing applies it to every arc."""
        as_head, as_dependent = self._roles(weights, "label", x, NO_DROPOUT)
        units = self.label + 1
        matrix = np.concatenate([weights["label.matrix"], weights["label.bias"]])  # the bias is its last row
        matrix = matrix.reshape(units, -1, units)  # [the dependent's unit, label, the head's unit]
        labels_last = matrix.swapaxes(1, 2).copy()  # else each product with it would make a copy
        return LabelLayer(_with_bias_unit(as_head), _with_bias_unit(as_dependent), labels_last)

    # The whole committee.

    def scored(self, weights: Weights, inputs: Inputs, actions: Actions) -> Scored:
        members = [(own, self.encoded(own, inputs)) for own in self._weights_of_members(weights)]
        f = np.mean([self._arc_scores(own, x, inputs.padded, NO_DROPOUT) for own, x in members], axis=0)
        tables = label_tables([self._label_layer(own, x) for own, x in members], inputs, actions)
        scores = [
            Scores(f[: len(labels), : len(labels), row].astype(np.float64), labels, best_label_terms)
            for row, (labels, best_label_terms) in enumerate(tables)
        ]
        votes = [self.logits_from_context(own, x) for own, x in members]
        columns = {name: reduce(np.add, [vote[name] for vote in votes]) for name in votes[0]}
        return Scored(scores, columns)

    def loss(
        self, weights: Weights, inputs: Inputs, gold: Sequence[GoldTree], actions: Actions, dropout: Dropout
    ) -> Tensor:
        """The members' mean of Σ -log P(the gold arcs) - log P(their labels | the arcs)."""
        head_of, label_of = _arc_of_each_token(gold)
        head_token = head_of + np.repeat(inputs.roots, inputs.sizes)
        is_legal = actions.labels_under(head_of == ROOT)  # [token, label]
        is_correct = is_legal & (np.arange(is_legal.shape[1]) == label_of[:, None])
        # Where no label is known, or none that can be built, every label is correct, and there is no loss.
        is_correct |= is_legal & ~is_correct.any(axis=1, keepdims=True)
        loss = 0
        for own in self._weights_of_members(weights):
            x = self.encoded(own, inputs, dropout)
            loss += self.crf_loss(self._arc_scores(own, x, inputs.padded, dropout), gold)
            loss += self.tag_loss(own, inputs, x)
            logits = self._label_logits(own, x, head_token, dropout)
            loss += layers.set_loss(logits, legal=is_legal, correct=is_correct)
        return loss / self.members


def _with_bias_unit(x: Tensor) -> Tensor:
    """`x[token, unit]` with one more unit, which is always 1."""
    return anp.concatenate([x, np.ones((len(x), 1), x.dtype)], axis=1)


def _arc_of_each_token(gold: Sequence[GoldTree]) -> tuple[np.ndarray, np.ndarray]:
    """Each token's head and label. ROOT, and a word with no head, hang from ROOT with no label."""
    heads = [[ROOT, *np.where(tree.heads == NO_HEAD, ROOT, tree.heads)] for tree in gold]
    labels = [[NO_LABEL, *np.where(tree.heads == NO_HEAD, NO_LABEL, tree.labels)] for tree in gold]
    return np.concatenate(heads), np.concatenate(labels)
