"""Small layers, and the weights that they start from. Each runs traced or on plain arrays."""

import math

import numpy as np
from autograd.tracer import getval, isbox

from refparse.nn.autodiff import Backward, Tensor, Weights, with_backward


def glorot(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Uniform weights for maps whose last two axes are (inputs, outputs)."""
    limit = math.sqrt(6 / (shape[-2] + shape[-1]))
    return rng.uniform(-limit, limit, shape).astype(np.float32, copy=False)


def normal(rng: np.random.Generator, *shape: int, scale: float) -> np.ndarray:
    return rng.normal(0, scale, shape).astype(np.float32, copy=False)


def affine_weights(rng: np.random.Generator, name: str, *shape: int) -> Weights:
    """A matrix of this shape, (..., inputs, outputs), and a bias of zeros, (..., 1, outputs)."""
    *copies, _, outputs = shape
    bias = np.zeros((*copies, 1, outputs), np.float32)
    return {f"{name}.matrix": glorot(rng, *shape), f"{name}.bias": bias}


def affine(weights: Weights, name: str, x: Tensor) -> Tensor:
    y = x @ weights[f"{name}.matrix"]
    bias = weights[f"{name}.bias"]
    if isbox(bias):  # autograd is tracing it, and cannot add in place
        return y + bias
    y += bias  # a second array of y's size would often not fit in the processor's cache
    return y


def relu(x: Tensor) -> Tensor:
    """max(x, 0), by a mask: autograd's `maximum` would make the gradient float64."""
    return x * (getval(x) > 0)


class Dropout:
    """Sets a share of the units to 0, and scales up the rest to keep their mean.

    With no generator it does nothing, as in parsing.
    """

    def __init__(self, rate: float = 0, rng: np.random.Generator | None = None) -> None:
        self.rate = rate
        self.rng = rng

    def __call__(self, x: Tensor) -> Tensor:
        if self.rng is None or not self.rate:
            return x
        # One random byte a unit is several times cheaper than a float; the rate is rounded to 256ths.
        dropped = round(256 * self.rate)
        draws = np.frombuffer(self.rng.bytes(x.size), np.uint8).reshape(x.shape)
        is_kept = draws >= dropped
        scale = x.dtype.type(256 / (256 - dropped))
        return x * (is_kept * scale)

    def of_rows(self, x: Tensor, rate: float) -> Tensor:
        """Drops whole rows, at a rate of their own."""
        if self.rng is None:
            return x
        one_for_each_row = np.ones((len(x), 1), x.dtype)
        return x * Dropout(rate, self.rng)(one_for_each_row)


NO_DROPOUT = Dropout()


def add_rows(rows: np.ndarray, index: np.ndarray, count: int) -> np.ndarray:
    """`count` rows, of which row k is the sum of `rows[..., i, :]` wherever `index[i]` is k."""
    *outer, _, width = rows.shape
    # `np.add.at` is fast only in one dimension, so each matrix is laid flat.
    totals = np.zeros((math.prod(outer), count * width), rows.dtype)
    cells = (index[:, None] * width + np.arange(width)).ravel()  # where each number of a matrix goes
    for total, values in zip(totals, rows.reshape(len(totals), -1)):
        np.add.at(total, cells, values)
    return totals.reshape(*outer, count, width)


@with_backward
def take_rows(x: np.ndarray, *, index: np.ndarray) -> tuple[np.ndarray, Backward]:
    """`x[..., index, :]`, with a far faster gradient than autograd's own."""

    def backward(upstream: np.ndarray) -> list[np.ndarray]:
        *outer, count, width = x.shape
        d_taken = upstream.reshape(*outer, -1, width)
        return [add_rows(d_taken, index.ravel(), count)]

    return x.take(index, axis=-2), backward


def distinct_rows(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`distinct` and `index` such that `distinct[index]` is x, with most repeats left out of `distinct`.

    Sorting the rows by their sums brings equal ones together, and is far quicker than `np.unique`.
    """
    order = np.argsort(x.sum(axis=1))
    in_order = x[order]
    is_new = np.ones(len(x), bool)
    is_new[1:] = (in_order[1:] != in_order[:-1]).any(axis=1)
    index = np.empty_like(order)
    index[order] = np.cumsum(is_new) - 1
    return in_order[is_new], index


def log_softmax(logits: np.ndarray, allowed: np.ndarray | bool = True) -> np.ndarray:
    """Over the last axis; -inf outside `allowed`."""
    shifted = np.where(allowed, logits, -np.inf)
    shifted -= shifted.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


@with_backward
def set_loss(logits: np.ndarray, *, legal: np.ndarray, correct: np.ndarray) -> tuple[np.ndarray, Backward]:
    """Σ -log P(a correct choice) over the rows, under a softmax over the legal choices.

    All three arguments are indexed [row, choice].
    """
    among_legal = log_softmax(logits, legal)
    among_correct = log_softmax(logits, correct)
    # P(choice) = P(correct) P(choice | correct), for any one correct choice.
    rows = np.arange(len(logits))
    choice = among_correct.argmax(axis=1)
    loss = (among_correct[rows, choice] - among_legal[rows, choice]).sum()
    return loss, lambda upstream: [upstream * (np.exp(among_legal) - np.exp(among_correct))]
