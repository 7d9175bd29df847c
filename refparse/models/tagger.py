"""A part-of-speech tagger: a BLSTM over the summed embeddings of each word's spelling features."""

from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np

from refparse.models.network import ColumnLogits, NeuralNetwork
from refparse.models.vocabulary import FIRST_ROW, ROOT_ROW, Inputs, Vocabulary
from refparse.models.zhou.embedding import WORD_TABLE, word_embeddings
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, normal, set_loss, take_rows
from refparse.nn.lstm import blstm, blstm_weights
from refparse.transitions.arc_eager import Actions, GoldTrees


@dataclass(frozen=True)
class Tagger(NeuralNetwork):
    feature: int = 64  # the units of a spelling feature's embedding
    lstm: int = 100  # the units of each direction of the BLSTM
    layers: int = 1

    spelling = True
    needs_decodable_trees = False
    measures = ("tags",)

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        token_width = self.feature + vocabulary.vectors.shape[1]
        return {
            WORD_TABLE: normal(rng, FIRST_ROW + len(vocabulary.features), self.feature, scale=0.05),
            **blstm_weights(rng, "blstm", self.layers, token_width, self.lstm),
            **affine_weights(rng, "output", 2 * self.lstm, len(vocabulary.tags)),
        }

    def logits(self, weights: Weights, inputs: Inputs, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """Indexed [token, tag]."""
        tokens = anp.concatenate([word_embeddings(weights, inputs), inputs.vectors], axis=1)
        context = dropout(blstm(weights, "blstm", self.layers, tokens, inputs.sizes, dropout))
        return affine(weights, "output", context)

    def column_logits(self, weights: Weights, inputs: Inputs) -> ColumnLogits:
        return {"tags": self.logits(weights, inputs)}

    def loss(
        self, weights: Weights, inputs: Inputs, gold: GoldTrees, actions: Actions, dropout: Dropout
    ) -> Tensor:
        """Σ -log P(the tag in `inputs`), which the network itself never reads."""
        words = np.flatnonzero(inputs.tags != ROOT_ROW)
        logits = take_rows(self.logits(weights, inputs, dropout), index=words)
        return tagging_loss(logits, inputs.tags[words])


def tagging_loss(logits: Tensor, rows: np.ndarray) -> Tensor:
    """Σ -log P(each word's tag), which is given by its row in the table."""
    is_correct = np.arange(logits.shape[1]) == rows[:, None] - FIRST_ROW  # [word, tag]
    return set_loss(logits, legal=np.ones_like(is_correct), correct=is_correct)
