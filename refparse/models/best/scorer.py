"""The `best` preset's scorer: Dozat and Manning's biaffine arcs and labels, trained as a CRF."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import autograd.numpy as anp
import numpy as np

from refparse.charts.scores import Scores
from refparse.corpus.trees import NO_HEAD, ROOT
from refparse.models.best.reader import BlstmReader
from refparse.models.crf import Crf, Scored
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.models.zhou.embedding import WORD_TABLE
from refparse.nn import layers
from refparse.nn.arcs import pair_scores
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, glorot, normal, relu, take_rows
from refparse.transitions.arc_eager import NO_LABEL, Actions, GoldTree

LABELLED_TOGETHER = 128  # tokens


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
        """Each token as a head, and as a dependent already through the biaffine map: a score is their dot."""
        as_head = dropout(relu(affine(weights, f"{kind}_head", x)))
        as_dependent = dropout(relu(affine(weights, f"{kind}_dependent", x)))
        return as_head, affine(weights, kind, as_dependent)

    def _arc_scores(self, weights: Weights, x: Tensor, padded: np.ndarray, dropout: Dropout) -> Tensor:
        """f[head, dependent, sentence]. What lies past a sentence's end means nothing."""
        as_head, as_dependent = self._roles(weights, "arc", x, dropout)
        heads = take_rows(as_head, index=padded.T)  # [sentence, position, unit]
        dependents = take_rows(as_dependent, index=padded.T)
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

    def _label_roles(self, weights: Weights, x: Tensor, dropout: Dropout) -> tuple[Tensor, Tensor]:
        """Indexed [token, unit] and [token, label, unit]. A head's last unit is 1, which gives a bias."""
        as_head, as_dependent = self._roles(weights, "label", x, dropout)
        as_head = anp.concatenate([as_head, np.ones((len(x), 1), x.dtype)], axis=1)
        return as_head, as_dependent.reshape((len(x), -1, self.label + 1))

    # The whole committee.

    def scored(self, weights: Weights, inputs: Inputs, actions: Actions) -> Scored:
        members = [(own, self.encoded(own, inputs)) for own in self._weights_of_members(weights)]
        f = np.mean([self._arc_scores(own, x, inputs.padded, NO_DROPOUT) for own, x in members], axis=0)
        scores = [
            Scores(f[: len(labels), : len(labels), row].astype(np.float64), labels, best_label_terms)
            for row, (labels, best_label_terms) in enumerate(self._label_scores(members, inputs, actions))
        ]
        votes = [self.logits_from_context(own, x) for own, x in members]
        columns = {name: np.sum([vote[name] for vote in votes], axis=0) for name in votes[0]}
        return Scored(scores, columns)

    def _label_scores(
        self, members: Sequence[tuple[Weights, np.ndarray]], inputs: Inputs, actions: Actions
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each sentence, log P(label | arc) as [head, dependent, label], and each arc's largest."""
        # Every token has a vector for every label. A few sentences' fit in the processor's cache.
        for group in _groups_of_sentences(inputs):
            start = inputs.roots[group[0]]
            tokens = slice(start, start + inputs.sizes[group].sum())
            roles = [self._label_roles(own, x[tokens], NO_DROPOUT) for own, x in members]
            for first, size in zip(inputs.roots[group] - start, inputs.sizes[group]):
                own_roles = [(head[first : first + size], of[first : first + size]) for head, of in roles]
                yield _label_log_probabilities(own_roles, actions)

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
            as_head, as_dependent = self._label_roles(own, x, dropout)
            logits = as_dependent @ take_rows(as_head, index=head_token)[..., None]
            loss += layers.set_loss(logits.reshape(is_legal.shape), legal=is_legal, correct=is_correct)
        return loss / self.members


def _groups_of_sentences(inputs: Inputs) -> list[np.ndarray]:
    """The numbers of neighbouring sentences, with about LABELLED_TOGETHER tokens in each group."""
    group_of = inputs.roots // LABELLED_TOGETHER
    return np.split(np.arange(len(group_of)), np.flatnonzero(np.diff(group_of)) + 1)


def _label_log_probabilities(
    roles: Sequence[tuple[np.ndarray, np.ndarray]], actions: Actions
) -> tuple[np.ndarray, np.ndarray]:
    """The log-softmax of the members' mean logits, from their `_label_roles` in one sentence.

    It is written out because its normaliser also gives the term of each arc's likeliest label.
    """
    size, units = roles[0][0].shape
    votes = ((head / len(roles)) @ dependent.reshape(-1, units).T for head, dependent in roles)
    logits = reduce(np.add, votes).reshape(size, size, -1)  # [head, dependent, label]
    under_root, under_word = actions.labels_under(np.array([True, False]))
    logits[ROOT][:, ~under_root] = -np.inf
    logits[ROOT + 1 :, :, ~under_word] = -np.inf
    logits -= logits.max(axis=2, keepdims=True)
    log_z = np.log(np.exp(logits) @ np.ones(logits.shape[2], logits.dtype))  # a product sums fastest
    logits -= log_z[..., None]
    return logits, -log_z


def _arc_of_each_token(gold: Sequence[GoldTree]) -> tuple[np.ndarray, np.ndarray]:
    """Each token's head and label. ROOT, and a word with no head, hang from ROOT with no label."""
    heads = [[ROOT, *np.where(tree.heads == NO_HEAD, ROOT, tree.heads)] for tree in gold]
    labels = [[NO_LABEL, *np.where(tree.heads == NO_HEAD, NO_LABEL, tree.labels)] for tree in gold]
    return np.concatenate(heads), np.concatenate(labels)
