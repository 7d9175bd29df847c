"""The `best` preset's transition parser."""

from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np

from refparse.models.best.reader import BlstmReader
from refparse.models.network import ColumnLogits
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.models.zhou.stack_parser import StackParser
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import Dropout, affine, affine_weights, relu


@dataclass(frozen=True)
class EncodedParser(BlstmReader, StackParser):
    """The paper's parser with one state abstractor, whose context comes from a BLSTM and not from Eq. 7."""

    abstractors: int = 1
    lstm: int = 128
    layers: int = 1
    hidden: int = 200
    word_dropout: float = 0.1
    tag_dropout: float = 0.03
    sees_tops: bool = True

    def token_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        context_width = 2 * self.blstm if self.blstm_layers else 0
        width = self.embedded_width(vocabulary) + context_width
        return self.reader_weights(rng, vocabulary) | affine_weights(rng, "token", width, self.lstm)

    def read(self, weights: Weights, inputs: Inputs, dropout: Dropout) -> tuple[Tensor, Tensor]:
        """Eq. 3, with the BLSTM's output joined to the embeddings."""
        embedded = self.embedded(weights, inputs, dropout)
        if self.blstm_layers:
            context = self.in_context(weights, embedded, inputs.sizes, dropout)
        else:
            context = embedded[:, :0]  # `base` has no BLSTM, so its context has no units
        joined = anp.concatenate([dropout(embedded), context], axis=1)
        return relu(affine(weights, "token", joined)), self.tag_loss(weights, inputs, context)

    def column_logits(self, weights: Weights, inputs: Inputs) -> ColumnLogits:
        return self.logits_from_context(weights, self.encoded(weights, inputs))
