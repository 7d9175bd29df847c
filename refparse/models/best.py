"""The `best` preset's networks. Each reads a sentence by a BLSTM over its spelling, and its tags if they
are given. The same BLSTM predicts them where they are not, so a wrong tag misleads nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np

from refparse.charts.scores import Scores
from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import ROOT
from refparse.models.network import Batch
from refparse.models.tagger import tagging_loss
from refparse.models.vocabulary import FIRST_ROW, UNKNOWN_ROW, Inputs, Vocabulary
from refparse.models.zhou.embedding import WORD_TABLE, word_embeddings
from refparse.models.zhou.scorer import Crf
from refparse.models.zhou.stack_parser import StackParser
from refparse.nn import layers
from refparse.nn.arcs import pair_scores
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, glorot, normal, relu, take_rows
from refparse.nn.lstm import blstm, blstm_weights
from refparse.transitions.arc_eager import NO_LABEL, Actions, GoldTree

COLUMNS = "tags", "feats"  # each names a field of `Analysis`, `Inputs` and `Vocabulary`, and a table
# With no tag to lean on, words must be learned fast. This gain does that, with a residual BLSTM.
WORD_GAIN = 12


@dataclass(frozen=True)
class Encoder:
    spelling: bool = True  # else a word is one row of the table, as in Eq. 3
    word: int = 64
    tag: int = 50
    blstm: int = 128
    blstm_layers: int = 2
    word_dropout: float = 0.25  # in training, the share of tokens whose whole word vector is zeroed
    tag_dropout: float = 0.1
    learns_tags: bool = False
    contextual: int = 0  # the units that a pretrained encoder's vectors are mapped to

    def encoder_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        rows = FIRST_ROW + len(vocabulary.features if self.spelling else vocabulary.words)
        weights = {
            WORD_TABLE: normal(rng, rows, self.word, scale=0.008 if self.learns_tags else 0.03),
            "tags": normal(rng, FIRST_ROW + len(vocabulary.tags), self.tag, scale=1),
            **blstm_weights(rng, "blstm", self.blstm_layers, self.embedded_width(vocabulary), self.blstm),
        }
        if self.learns_tags:
            weights["tags"][UNKNOWN_ROW] = 0
            weights["feats"] = normal(rng, FIRST_ROW + len(vocabulary.feats), self.tag, scale=0.1)
            for name in COLUMNS:
                weights |= affine_weights(rng, f"to_{name}", 2 * self.blstm, len(getattr(vocabulary, name)))
        if self.contextual:
            weights["contextual"] = glorot(rng, len(vocabulary.encoder["mean"]), self.contextual) / 4
        return weights

    def embedded_width(self, vocabulary: Vocabulary) -> int:
        return self.word + vocabulary.vectors.shape[1] + self.tag + self.contextual

    def embedded(self, weights: Weights, inputs: Inputs, dropout: Dropout) -> Tensor:
        """[word; pretrained; tag + FEATS; contextual] for each token."""
        words = dropout.of_rows(word_embeddings(weights, inputs), self.word_dropout)
        tags = take_rows(weights["tags"], index=inputs.tags.clip(UNKNOWN_ROW))
        if self.learns_tags:
            words *= WORD_GAIN
            tags += take_rows(weights["feats"], index=inputs.feats.clip(UNKNOWN_ROW))
        parts = [words, inputs.vectors, dropout.of_rows(tags, self.tag_dropout)]
        if self.contextual:
            parts.append(dropout(inputs.contextual) @ weights["contextual"])
        return anp.concatenate(parts, axis=1)

    def in_context(self, weights: Weights, embedded: Tensor, sizes: np.ndarray, dropout: Dropout) -> Tensor:
        return dropout(blstm(weights, "blstm", self.blstm_layers, embedded, sizes, dropout, self.learns_tags))

    def encoded(self, weights: Weights, inputs: Inputs, dropout: Dropout = NO_DROPOUT) -> Tensor:
        return self.in_context(weights, self.embedded(weights, inputs, dropout), inputs.sizes, dropout)

    def tag_loss(self, weights: Weights, inputs: Inputs, context: Tensor) -> Tensor:
        """Σ -log P(each hidden tag and FEATS)."""
        loss = 0
        for name in COLUMNS * self.learns_tags:
            if (hidden := np.flatnonzero((rows := getattr(inputs, name)) < 0)).size:
                logits = affine(weights, f"to_{name}", take_rows(context, index=hidden))
                loss += tagging_loss(logits, -rows[hidden])
        return loss

    def tagged(self, batch: Batch, members: Sequence[tuple[Weights, np.ndarray]]) -> list[Analysis]:
        """Tags and FEATS for the sentences with no tags, from each member's weights and BLSTM output."""
        if not self.learns_tags or all(sentence.tags for sentence in batch.sentences):
            return list(batch.sentences)
        columns = []
        for name in COLUMNS:
            best = np.sum([affine(weights, f"to_{name}", y) for weights, y in members], axis=0).argmax(axis=1)
            columns.append(batch.inputs.by_sentence(np.array(getattr(batch.vocabulary, name), object)[best]))
        return [
            s if s.tags else s._replace(tags=tags, feats=s.feats or feats)
            for s, tags, feats in zip(batch.sentences, *columns)
        ]


@dataclass(frozen=True)
class EncodedParser(Encoder, StackParser):
    """The transition parser over it, with one state abstractor."""

    abstractors: int = 1
    lstm: int = 128
    layers: int = 1
    hidden: int = 200
    word_dropout: float = 0.1
    tag_dropout: float = 0.03
    sees_tops: bool = True

    def token_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        width = self.embedded_width(vocabulary) + 2 * self.blstm * (self.blstm_layers > 0)
        return self.encoder_weights(rng, vocabulary) | affine_weights(rng, "token", width, self.lstm)

    def read(self, weights: Weights, inputs: Inputs, dropout: Dropout) -> tuple[Tensor, Tensor]:
        """Eq. 3, with the BLSTM's output joined to the embeddings."""
        own = self.embedded(weights, inputs, dropout)
        context = self.in_context(weights, own, inputs.sizes, dropout) if self.blstm_layers else own[:, :0]
        joined = anp.concatenate([dropout(own), context], axis=1)
        return relu(affine(weights, "token", joined)), self.tag_loss(weights, inputs, context)

    def annotate(self, weights: Weights, batch: Batch) -> list[Analysis]:
        if self.learns_tags and not all(sentence.tags for sentence in batch.sentences):  # with no scorer
            members = [(weights, self.encoded(weights, batch.inputs))]
            batch = batch._replace(sentences=self.tagged(batch, members))
        return super().annotate(weights, batch)


@dataclass(frozen=True)
class BiaffineScorer(Encoder, Crf):
    """Dozat and Manning's biaffine arcs and labels, trained as a CRF. It is a committee: the members share
    the word table, learn apart, and score by the mean of their logits."""

    single_root: bool = True
    members: int = 2
    arc: int = 200
    label: int = 64
    pair: int = 100
    max_distance: int = 20  # longer arcs count as this long

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        weights: Weights = {}
        for member in range(self.members):
            own = self._member_weights(rng, vocabulary)
            weights[WORD_TABLE] = own.pop(WORD_TABLE)
            weights |= {f"{member}.{name}": array for name, array in own.items()}
        return weights

    def _member_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        weights, width = self.encoder_weights(rng, vocabulary), 2 * self.blstm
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

    def _members(self, weights: Weights) -> Iterator[Weights]:
        for prefix in (f"{member}." for member in range(self.members)):
            own = {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}
            yield own | {WORD_TABLE: weights[WORD_TABLE]}

    def _roles(self, weights: Weights, kind: str, x: Tensor, dropout: Dropout) -> tuple[Tensor, Tensor]:
        """Each token as a head, and as a dependent already through the biaffine map: a score is their dot."""
        head, dependent = (dropout(relu(affine(weights, f"{kind}_{r}", x))) for r in ("head", "dependent"))
        return head, affine(weights, kind, dependent)

    def _arc_scores(self, weights: Weights, x: Tensor, padded: np.ndarray, dropout: Dropout) -> Tensor:
        """f[head, dependent, sentence]. What lies past a sentence's end means nothing."""
        heads, dependents = (take_rows(r, index=padded.T) for r in self._roles(weights, "arc", x, dropout))
        f = anp.transpose(heads @ anp.swapaxes(dependents, 1, 2), (1, 2, 0))
        return f + self._distance_scores(weights, x, padded) + self._pair_scores(weights, x, padded)

    def _pair_scores(self, weights: Weights, x: Tensor, padded: np.ndarray) -> Tensor:
        """The paper's score, without its segments."""
        from_lo, from_hi = (take_rows(x @ weights[end], index=padded) for end in ("from_lo", "from_hi"))
        distances = np.minimum(np.arange(len(padded)), self.max_distance)
        from_distance = take_rows(weights["from_distance"], index=distances)
        return pair_scores(from_lo, from_hi, from_distance, weights["output"])

    def _distance_scores(self, weights: Weights, x: Tensor, padded: np.ndarray) -> Tensor:
        """Each end of an arc scores the signed distance to the other, which a BLSTM is slow to learn."""
        limit, positions = self.max_distance, np.arange(len(padded))
        column = limit + np.clip(positions[:, None] - positions, -limit, limit)[..., None]
        tokens = np.stack(np.broadcast_arrays(padded[:, None], len(x) + padded[None]))  # head, dependent
        cells = tokens * (2 * limit + 1) + column
        return anp.sum(take_rows(affine(weights, "distance", x).reshape((-1, 1)), index=cells), axis=(0, 4))

    def _label_roles(self, weights: Weights, x: Tensor, dropout: Dropout) -> tuple[Tensor, Tensor]:
        """Indexed [token, unit] and [token, label, unit]. A head's last unit is 1."""
        heads, dependents = self._roles(weights, "label", x, dropout)
        heads = anp.concatenate([heads, np.ones((len(x), 1), x.dtype)], axis=1)
        return heads, dependents.reshape((len(x), -1, self.label + 1))

    def scored(self, weights: Weights, batch: Batch) -> Batch:
        inputs, actions = batch.inputs, batch.vocabulary.actions
        read = [(own, self.encoded(own, inputs)) for own in self._members(weights)]
        f = np.mean([self._arc_scores(own, x, inputs.padded, NO_DROPOUT) for own, x in read], axis=0)
        # With the members' units side by side, one dot product sums their logits.
        roles = zip(*(self._label_roles(own, x, NO_DROPOUT) for own, x in read))
        all_heads, all_dependents = (np.split(np.concatenate(r, axis=-1), inputs.roots[1:]) for r in roles)
        scores = []
        for row, (size, heads, dependents) in enumerate(zip(inputs.sizes, all_heads, all_dependents)):
            logits = (heads / self.members) @ dependents.reshape(-1, heads.shape[1]).T
            legal = actions.labels_under(np.arange(size) == ROOT)[:, None]
            labels = layers.log_softmax(logits.reshape(size, size, -1), legal)
            scores.append(Scores(f[:size, :size, row].astype(np.float64), labels))
        return batch._replace(sentences=self.tagged(batch, read), scores=scores)

    def loss(
        self, weights: Weights, inputs: Inputs, gold: Sequence[GoldTree], actions: Actions, dropout: Dropout
    ) -> Tensor:
        """The members' mean of Σ -log P(the gold arcs) - log P(their labels | the arcs)."""
        # ROOT, and a word with no head, hang from ROOT here with no label, so that every token has one arc.
        head_of = np.concatenate([[ROOT, *np.maximum(tree.heads, ROOT)] for tree in gold])
        label_of = np.concatenate([[NO_LABEL, *np.where(t.heads < ROOT, NO_LABEL, t.labels)] for t in gold])
        legal = actions.labels_under(head_of == ROOT)
        correct = legal & (np.arange(legal.shape[1]) == label_of[:, None])
        correct |= legal & ~correct.any(axis=1, keepdims=True)  # no label, or none that can be built: no loss
        head_token, loss = head_of + np.repeat(inputs.roots, inputs.sizes), 0
        for own in self._members(weights):
            x = self.encoded(own, inputs, dropout)
            loss += self.crf_loss(self._arc_scores(own, x, inputs.padded, dropout), gold)
            loss += self.tag_loss(own, inputs, x)
            heads, dependents = self._label_roles(own, x, dropout)
            logits = dependents @ take_rows(heads, index=head_token)[..., None]
            loss += layers.set_loss(logits.reshape(legal.shape), legal=legal, correct=correct)
        return loss / self.members
