"""What both of the `best` preset's networks start with: a BLSTM over each word's spelling and tag.

Where a network learns tags, the same BLSTM predicts the missing ones, so a wrong tag misleads nothing.
"""

from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np

from refparse.models.network import ColumnLogits
from refparse.models.tagger import tagging_loss
from refparse.models.vocabulary import FIRST_ROW, UNKNOWN_ROW, Inputs, Vocabulary
from refparse.models.zhou.embedding import WORD_TABLE, word_embeddings
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, glorot, normal, take_rows
from refparse.nn.lstm import blstm, blstm_weights

COLUMNS = "tags", "feats", "lemmas"  # each names a field of `Inputs` and of `Vocabulary`
# With no tag to lean on, words must be learned fast. This gain does that, with a residual BLSTM.
WORD_GAIN = 12


@dataclass(frozen=True)
class BlstmReader:
    spelling: bool = True  # else a word is one row of the table, as in Eq. 3
    word: int = 64  # the units of a word's embedding
    tag: int = 50  # the units of a tag's embedding
    blstm: int = 128  # the units of each direction
    blstm_layers: int = 2
    word_dropout: float = 0.25  # in training, the share of tokens whose whole word vector is zeroed
    tag_dropout: float = 0.1
    learns_tags: bool = False
    contextual: int = 0  # the units that a pretrained encoder's vectors are mapped to

    def reader_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        word_rows = FIRST_ROW + len(vocabulary.features if self.spelling else vocabulary.words)
        weights = {
            WORD_TABLE: normal(rng, word_rows, self.word, scale=0.008 if self.learns_tags else 0.03),
            "tags": normal(rng, FIRST_ROW + len(vocabulary.tags), self.tag, scale=1),
            **blstm_weights(rng, "blstm", self.blstm_layers, self.embedded_width(vocabulary), self.blstm),
        }
        if self.learns_tags:
            weights["tags"][UNKNOWN_ROW] = 0
            weights["feats"] = normal(rng, FIRST_ROW + len(vocabulary.feats), self.tag, scale=0.1)
            for column in COLUMNS:
                values = getattr(vocabulary, column)
                if values:  # a treebank may have no lemmas
                    weights |= affine_weights(rng, f"to_{column}", 2 * self.blstm, len(values))
        if self.contextual:
            weights["contextual"] = glorot(rng, len(vocabulary.encoder["mean"]), self.contextual) / 4
        return weights

    def embedded_width(self, vocabulary: Vocabulary) -> int:
        return self.word + vocabulary.vectors.shape[1] + self.tag + self.contextual

    def embedded(self, weights: Weights, inputs: Inputs, dropout: Dropout) -> Tensor:
        """[token, unit], whose units are: the word's, its pretrained vector, tag + FEATS, the encoder's."""
        words = dropout.of_rows(word_embeddings(weights, inputs), self.word_dropout)
        tags = take_rows(weights["tags"], index=inputs.shown("tags"))
        if self.learns_tags:
            words *= WORD_GAIN
            tags += take_rows(weights["feats"], index=inputs.shown("feats"))
        parts = [words, inputs.vectors, dropout.of_rows(tags, self.tag_dropout)]
        if self.contextual:
            parts.append(dropout(inputs.contextual) @ weights["contextual"])
        return anp.concatenate(parts, axis=1)

    def in_context(self, weights: Weights, embedded: Tensor, sizes: np.ndarray, dropout: Dropout) -> Tensor:
        """The BLSTM's output, indexed [token, unit]."""
        is_residual = self.learns_tags
        return dropout(blstm(weights, "blstm", self.blstm_layers, embedded, sizes, dropout, is_residual))

    def encoded(self, weights: Weights, inputs: Inputs, dropout: Dropout = NO_DROPOUT) -> Tensor:
        return self.in_context(weights, self.embedded(weights, inputs, dropout), inputs.sizes, dropout)

    def logits_from_context(self, weights: Weights, context: np.ndarray) -> ColumnLogits:
        return {column: affine(weights, f"to_{column}", context) for column in learned_columns(weights)}

    def tag_loss(self, weights: Weights, inputs: Inputs, context: Tensor) -> Tensor:
        """Σ -log P(each hidden tag and FEATS, and each lemma whose rule is known)."""
        loss = 0
        for column in learned_columns(weights):
            rows = getattr(inputs, column)
            is_asked = rows >= FIRST_ROW if column == "lemmas" else inputs.is_hidden(column)
            asked = np.flatnonzero(is_asked)
            if asked.size:
                logits = affine(weights, f"to_{column}", take_rows(context, index=asked))
                loss += tagging_loss(logits, rows[asked])
        return loss


def learned_columns(weights: Weights) -> list[str]:
    """Those for which a reader has a layer."""
    return [column for column in COLUMNS if f"to_{column}.matrix" in weights]
