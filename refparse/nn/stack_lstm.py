"""Dyer et al.'s stack LSTM: a push steps from the state of the top, and a pop moves the pointer back.

`LiveStackLSTM` runs while the actions are being chosen. Once they are known, the pushes of a whole
batch are a forest, which `replay_stack_lstm` runs level by level for the gradient. Their composition, a
head's vector after it takes a dependent, has the same two forms: `compose` and `compose_all`.
"""

import copy
from collections.abc import Sequence

import autograd.numpy as anp
import numpy as np

from refparse.nn.autodiff import Backward, Tensor, Weights, with_backward
from refparse.nn.layers import Dropout, normal, take_rows
from refparse.nn.lstm import Forest, by_gate, by_level, cell, lstm, lstm_weights

GUARD = -1  # stands for the learned input at the bottom of every stack


def stack_lstm_weights(
    rng: np.random.Generator, name: str, copies: int, layers: int, inputs: int, size: int
) -> Weights:
    weights = {f"{name}.guard": normal(rng, copies, 1, inputs, scale=0.1)}
    for layer in range(layers):
        layer_inputs = inputs if layer == 0 else size
        weights |= lstm_weights(rng, f"{name}.{layer}", copies, layer_inputs, size)
        # At Glorot's scale the top's own input all but fades in two layers, and learning starts slowly.
        weights[f"{name}.{layer}.matrix"] *= 3
    return weights


def replay_stack_lstm(
    weights: Weights, name: str, layers: int, x: Tensor, pushed: np.ndarray, forest: Forest, dropout: Dropout
) -> Tensor:
    """The output at each position of the forest, whose node k pushes `x[:, pushed[k]]`, or GUARD."""
    values = anp.concatenate([weights[f"{name}.guard"], x], axis=1)
    x = take_rows(values, index=pushed[forest.order] + 1)  # GUARD becomes row 0
    for layer in range(layers):
        x = lstm(weights, f"{name}.{layer}", dropout(x), forest)
    return x


class LiveStackLSTM:
    """One stack for each row of a batch. Slot 0 holds the guard; the caller says which slot is the top.

    A slot points at a state that is never overwritten, so the rows of a beam share their common past.
    """

    def __init__(self, weights: Weights, name: str, layers: int, rows: int, slots: int) -> None:
        self.layers = [
            [by_gate(weights[f"{name}.{layer}.{part}"]) for part in ("matrix", "bias", "recurrent")]
            for layer in range(layers)
        ]
        recurrent = weights[f"{name}.0.recurrent"]
        copies, size, _ = recurrent.shape
        room = 2 * rows * slots
        # h and c, each indexed [layer, copy, state, unit]. State 0 is the zero state.
        self.states = np.zeros((2, layers, copies, room, size), recurrent.dtype)
        self.count = 1  # of the states in use
        self.pointers = np.zeros((rows, slots), int)  # the state in each slot
        # The guard is pushed once, in the first row, and the other rows share its state.
        self.write(np.array([0]), 0, 0, weights[f"{name}.guard"])
        self.pointers[:, 0] = self.pointers[0, 0]

    def write(
        self, rows: np.ndarray, below: np.ndarray | int, slots: np.ndarray | int, x: np.ndarray
    ) -> None:
        """Steps from the state in slot `below` with the input `x[copy, row]`, into `slots`."""
        if not len(rows):
            return
        if self.count + len(rows) > self.states.shape[3]:
            self._make_room(len(rows))
        source = self.pointers[rows, below]
        target = slice(self.count, self.count + len(rows))
        self.pointers[rows, slots] = np.arange(target.start, target.stop)
        self.count = target.stop
        h_by_layer, c_by_layer = self.states
        for (matrix, bias, recurrent), h, c in zip(self.layers, h_by_layer, c_by_layer):
            z = np.matmul(x, matrix, order="C")
            z += bias
            z += np.matmul(h.take(source, axis=1), recurrent, order="C")
            new_h, new_c, _ = cell(z, c.take(source, axis=1))
            h[:, target] = new_h
            c[:, target] = new_c
            x = new_h  # the next layer's input

    def _make_room(self, needed: int) -> None:
        """Keeps only the states that some slot points at."""
        kept, places = np.unique(self.pointers, return_inverse=True)
        *outer, _, size = self.states.shape
        states = np.empty((*outer, 2 * len(kept) + 8 * needed, size), self.states.dtype)
        states[..., : len(kept), :] = self.states.take(kept, axis=3)
        self.states = states
        self.count = len(kept)
        self.pointers = places.reshape(self.pointers.shape)

    def read(self, rows: np.ndarray, slots: np.ndarray | int) -> np.ndarray:
        """The last layer's h in these slots, indexed [copy, row, unit]."""
        h_by_layer = self.states[0]
        return h_by_layer[-1].take(self.pointers[rows, slots], axis=1)

    def take(self, rows: np.ndarray) -> "LiveStackLSTM":
        """Copies of these rows' stacks. This object must not be written to afterwards."""
        taken = copy.copy(self)
        taken.pointers = self.pointers[rows]
        return taken


def compose(head: Tensor, dependent: Tensor, relation: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
    """tanh(U [head; dependent; relation] + e)."""
    return anp.tanh(anp.concatenate([head, dependent, relation], axis=-1) @ matrix + bias)


@with_backward
def compose_all(
    words: np.ndarray,
    relations: np.ndarray,
    matrix: np.ndarray,
    bias: np.ndarray,
    *,
    heads: Sequence[int],
    dependents: Sequence[int],
) -> tuple[np.ndarray, Backward]:
    """The words' vectors, followed by one vector for each arc.

    Arc k composes the earlier vectors `heads[k]` and `dependents[k]` with `relations[:, k]`. As in any
    parse, a vector is a head at most once, and a dependent at most once.
    The vectors and the relations are indexed [copy, which, unit].
    """
    copies, count, size = words.shape
    # A vector's height is the longest chain of arcs that it waits for. Arcs of one height run together.
    heights = [0] * count
    for head, dependent in zip(heads, dependents):
        heights.append(max(heights[head], heights[dependent]) + 1)
    order, _, levels = by_level(np.array(heights[count:], int) - 1)
    head_of = np.array(heads, int)
    dependent_of = np.array(dependents, int)
    values = np.concatenate([words, np.empty((copies, len(heads), size), words.dtype)], axis=1)
    for level in levels:
        arcs = order[level]
        head_values = values[:, head_of[arcs]]
        dependent_values = values[:, dependent_of[arcs]]
        values[:, count + arcs] = compose(head_values, dependent_values, relations[:, arcs], matrix, bias)

    def backward(upstream: np.ndarray) -> list[np.ndarray]:
        d_values = upstream.copy()
        d_relations = np.empty_like(relations)
        d_z = 1 - values[:, count:] ** 2  # tanh's slope at each arc, which the loop turns into the gradient
        for level in reversed(levels):
            arcs = order[level]
            d_z[:, arcs] *= d_values[:, count + arcs]
            d_joined = d_z[:, arcs] @ matrix.swapaxes(1, 2)
            d_values[:, head_of[arcs]] += d_joined[..., :size]
            d_values[:, dependent_of[arcs]] += d_joined[..., size : 2 * size]
            d_relations[:, arcs] = d_joined[..., 2 * size :]
        joined = np.concatenate([values[:, head_of], values[:, dependent_of], relations], axis=-1)
        d_matrix = joined.swapaxes(1, 2) @ d_z
        d_bias = d_z.sum(axis=1, keepdims=True)
        return [d_values[:, :count], d_relations, d_matrix, d_bias]

    return values, backward
