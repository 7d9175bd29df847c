"""Eq. 3: a token's vector."""

import autograd.numpy as anp
from numpy.random import Generator

from refparse.models.vocabulary import FIRST_ROW, Inputs, Vocabulary
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import Dropout, affine, affine_weights, normal, relu, take_rows

WORD_TABLE = "words"  # the one large table: training hands a step only the rows that it uses


def em_build_weights(rng: Generator, vocabulary: Vocabulary, word: int, tag: int, size: int) -> Weights:
    return {
        # Words start small, so that a rare one adds little noise to its tag.
        WORD_TABLE: normal(rng, FIRST_ROW + len(vocabulary.words), word, scale=0.05),
        "tags": normal(rng, FIRST_ROW + len(vocabulary.tags), tag, scale=1),
        **affine_weights(rng, "token", word + vocabulary.vectors.shape[1] + tag, size),
    }


def word_embeddings(weights: Weights, inputs: Inputs) -> Tensor:
    """E_w(x) for each token: its row of the table, or the sum of its spelling features' rows."""
    rows = take_rows(weights[WORD_TABLE], index=inputs.words.T)  # NumPy sums fastest over the first axis
    return rows if inputs.words.ndim == 1 else anp.sum(rows, axis=0)


def em_build(weights: Weights, inputs: Inputs, dropout: Dropout) -> Tensor:
    """ReLU(H [E_w(x); pretrained(x); E_p(p)] + b), indexed [token, unit]."""
    words = word_embeddings(weights, inputs)
    tags = take_rows(weights["tags"], index=inputs.tags)
    joined = anp.concatenate([words, inputs.vectors, tags], axis=1)
    return relu(affine(weights, "token", dropout(joined)))
