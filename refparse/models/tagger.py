"""A part-of-speech tagger: a BLSTM over the summed embeddings of each word's spelling features."""

from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.models.network import Batch, NeuralNetwork
from refparse.models.vocabulary import FIRST_ROW, ROOT_ROW, Inputs, Vocabulary
from refparse.models.zhou.embedding import WORD_TABLE, word_embeddings
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, normal, set_loss, take_rows
from refparse.nn.lstm import blstm, blstm_weights
from refparse.transitions.arc_eager import Actions, GoldTrees


@dataclass(frozen=True)
class Tagger(NeuralNetwork):
    feature: int = 64
    lstm: int = 100
    layers: int = 1

    spelling, measures, needs_decodable_trees = True, ("tags",), False

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return {
            WORD_TABLE: normal(rng, FIRST_ROW + len(vocabulary.features), self.feature, scale=0.05),
            **blstm_weights(rng, "blstm", self.layers, self.feature + vocabulary.vectors.shape[1], self.lstm),
            **affine_weights(rng, "output", 2 * self.lstm, len(vocabulary.tags)),
        }

    def logits(self, weights: Weights, inputs: Inputs, dropout: Dropout = NO_DROPOUT) -> Tensor:
        """Indexed [token, tag]."""
        x = anp.concatenate([word_embeddings(weights, inputs), inputs.vectors], axis=1)
        context = dropout(blstm(weights, "blstm", self.layers, x, inputs.sizes, dropout))
        return affine(weights, "output", context)

    def annotate(self, weights: Weights, batch: Batch) -> list[Analysis]:
        best = np.array(batch.vocabulary.tags, object)[self.logits(weights, batch.inputs).argmax(axis=1)]
        return [s._replace(tags=tags) for s, tags in zip(batch.sentences, batch.inputs.by_sentence(best))]

    def loss(
        self, weights: Weights, inputs: Inputs, gold: GoldTrees, actions: Actions, dropout: Dropout
    ) -> Tensor:
        """Σ -log P(the tag in `inputs`), which the network itself never reads."""
        words = np.flatnonzero(inputs.tags != ROOT_ROW)
        logits = take_rows(self.logits(weights, inputs, dropout), index=words)
        return tagging_loss(logits, inputs.tags[words])


def tagging_loss(logits: Tensor, rows: np.ndarray) -> Tensor:
    """Σ -log P(each word's tag), which is given by its row in the table."""
    correct = np.arange(logits.shape[1]) == rows[:, None] - FIRST_ROW
    return set_loss(logits, legal=np.ones_like(correct), correct=correct)
