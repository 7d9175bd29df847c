"""LSTMs for a whole batch at once. `zhou.lstm_step` is the definition.

The first axis of every array holds independent copies, each with its own weights: the two directions of a
BLSTM, or the K state abstractors of Eq. 6.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from autograd.tracer import isbox

from refparse.nn.autodiff import Backward, Tensor, Weights, with_backward
from refparse.nn.layers import Dropout, affine, affine_weights, distinct_rows, glorot, take_rows

NO_PARENT = -1


def by_level(levels: Sequence[int] | np.ndarray) -> tuple[np.ndarray, np.ndarray, list[slice]]:
    """Sorts by level. Returns the item at each position, each item's position, and each level's slice."""
    order = np.argsort(levels, kind="stable")
    position = np.argsort(order)
    ends = np.cumsum(np.bincount(np.asarray(levels, int))).tolist()
    slices = [slice(start, end) for start, end in pairwise([0, *ends])]
    return order, position, slices


def _depths(parents: Sequence[int] | np.ndarray) -> np.ndarray:
    depths: list[int] = []
    for parent in parents:
        depths.append(0 if parent == NO_PARENT else depths[parent] + 1)
    return np.array(depths, int)


class Forest:
    """The steps of an LSTM, as nodes. Each step goes on from the state that its parent left.

    A sentence is a chain, and the pushes of a stack LSTM are a tree. All the nodes at one depth can run at
    once, so they are sorted by depth, and a node's place in that order is its position.
    """

    def __init__(self, parents: Sequence[int] | np.ndarray, depths: np.ndarray | None = None) -> None:
        """`parents[node]` is an earlier node, or NO_PARENT. The nodes' depths may be known already."""
        if depths is None:
            depths = _depths(parents)
        # The node at each position, the position of each node, and the positions at each depth.
        self.order, self.position, self.levels = by_level(depths)
        parent_nodes = np.asarray(parents)[self.order]
        # For each position, its parent's position.
        self.parents = np.where(parent_nodes == NO_PARENT, NO_PARENT, self.position[parent_nodes])

    @staticmethod
    def of_chains(sizes: np.ndarray) -> "Forest":
        """For sequences of these sizes, laid end to end."""
        nodes = np.arange(sizes.sum())
        starts = np.cumsum(sizes) - sizes
        depths = nodes - np.repeat(starts, sizes)
        return Forest(np.where(depths == 0, NO_PARENT, nodes - 1), depths)

    def sum_by_parent(self, depth: int, values: np.ndarray) -> np.ndarray:
        """From `values[copy, node at depth, unit]`, each node's total over its children, one level up."""
        copies, _, units = values.shape
        above = self.levels[depth - 1]
        totals = np.zeros((copies, above.stop - above.start, units), values.dtype)
        (parents, first_children), *later_ranks = self._children_by_rank[depth]
        totals[:, parents] = values.take(first_children, axis=1)
        for parents, children in later_ranks:
            totals[:, parents] += values.take(children, axis=1)
        return totals

    @cached_property
    def _children_by_rank(self) -> list[list[tuple[np.ndarray, np.ndarray]]]:
        """At each depth, the first children, then the second and so on, as (parents, children).

        No parent is twice in one such pair, which NumPy's `+=` needs. Both are numbered within their levels.
        """
        by_parent = np.argsort(self.parents, kind="stable")  # in this order, siblings stand together
        place = np.argsort(by_parent)
        first_siblings_place = np.searchsorted(self.parents[by_parent], self.parents)
        rank = place - first_siblings_place
        by_depth: list[list[tuple[np.ndarray, np.ndarray]]] = [[]]  # the roots are nobody's children
        for above, level in pairwise(self.levels):
            children, _, of_each_rank = by_level(rank[level])
            parents = self.parents[level][children] - above.start
            by_depth.append([(parents[part], children[part]) for part in of_each_rank])
        return by_depth


def lstm_weights(rng: np.random.Generator, name: str, copies: int, inputs: int, size: int) -> Weights:
    """The last axis holds the input gate, the forget gate, the output gate and the candidate, in turn."""
    weights = affine_weights(rng, name, copies, inputs, 4 * size)
    weights[f"{name}.bias"][..., size : 2 * size] = 1  # the forget gate starts open
    return weights | {f"{name}.recurrent": glorot(rng, copies, size, 4 * size)}


def by_gate(array: np.ndarray) -> np.ndarray:
    """A view of `array[copy, row, 4 × unit]` as [gate, copy, row, unit].

    A product with weights in this form has each gate in one block, on which NumPy is twice as fast.
    """
    return array.reshape(*array.shape[:2], 4, -1).transpose(2, 0, 1, 3)


def cell(z: np.ndarray, c: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One step, from z = x W + b + h U and the memory cell c. Returns the new h, c and tanh c.

    z is indexed [gate, copy, row, unit], and is overwritten with the gates' values.
    """
    # A gate is sigmoid z = (tanh(z / 2) + 1) / 2, and the candidate is tanh z. One call of tanh serves all.
    gates = z[:3]
    gates *= 0.5
    np.tanh(z, out=z)
    gates += 1
    gates *= 0.5
    input_gate, forget_gate, output_gate, candidate = z
    c = forget_gate * c + input_gate * candidate
    tanh_c = np.tanh(c)
    return output_gate * tanh_c, c, tanh_c


@with_backward
def recur(
    inputs: np.ndarray, recurrent: np.ndarray, *, forest: Forest, needs_gradient: bool = True
) -> tuple[np.ndarray, Backward]:
    """h[copy, position, unit] at each node of a forest. A root goes on from the zero state.

    inputs       [copy, position, 4 × unit], which is x W + b
    recurrent    [copy, unit, 4 × unit], which is U
    """
    copies, positions, _ = inputs.shape
    units = recurrent.shape[1]
    # One extra position, which stays zero, is what NO_PARENT indexes.
    h = np.empty((copies, positions + 1, units), inputs.dtype)
    c = np.empty_like(h)
    h[:, NO_PARENT] = 0
    c[:, NO_PARENT] = 0
    saved = []  # for the backward pass, at each depth
    for depth, level in enumerate(forest.levels):
        parents = forest.parents[level]
        if depth == 0:  # h is still 0, and so is h U
            z = by_gate(inputs[:, level]).copy()
        else:
            z = np.matmul(h.take(parents, axis=1), by_gate(recurrent), order="C")
            z += by_gate(inputs[:, level])
        old_c = c.take(parents, axis=1)
        h[:, level], c[:, level], tanh_c = cell(z, old_c)
        if needs_gradient:  # these take three times the memory of h and c
            saved.append((z, old_c, tanh_c))

    def backward(upstream: np.ndarray) -> list[np.ndarray]:
        d_inputs = np.empty_like(inputs)
        transposed = np.ascontiguousarray(recurrent.swapaxes(1, 2))
        d_h_from_children = np.zeros((), inputs.dtype)  # the deepest nodes have none
        d_c_from_children = np.zeros((), inputs.dtype)
        for depth in reversed(range(len(forest.levels))):
            level = forest.levels[depth]
            gates, old_c, tanh_c = saved[depth]
            input_gate, forget_gate, output_gate, candidate = gates
            d_h = upstream[:, level] + d_h_from_children
            d_c = d_h * output_gate * (1 - tanh_c * tanh_c) + d_c_from_children

            d_z = gates * (1 - gates)  # the sigmoid's slope; its four parts are finished in place
            d_input_gate, d_forget_gate, d_output_gate, d_candidate = d_z
            d_input_gate *= d_c * candidate
            d_forget_gate *= d_c * old_c
            d_output_gate *= d_h * tanh_c
            np.multiply(d_c * input_gate, 1 - candidate * candidate, out=d_candidate)  # with tanh's slope
            by_gate(d_inputs)[:, :, level] = d_z

            if depth > 0:
                d_h_from_children = forest.sum_by_parent(depth, d_inputs[:, level] @ transposed)
                d_c_from_children = forest.sum_by_parent(depth, d_c * forget_gate)
        d_recurrent = h.take(forest.parents, axis=1).swapaxes(1, 2) @ d_inputs
        return [d_inputs, d_recurrent]

    return h[:, :-1], backward


def lstm(weights: Weights, name: str, x: Tensor, forest: Forest) -> Tensor:
    """One layer over `x[copy, position in the forest]`."""
    return _layer_from_inputs(weights, name, affine(weights, name, x), forest)


def _layer_from_inputs(weights: Weights, name: str, inputs: Tensor, forest: Forest) -> Tensor:
    recurrent = weights[f"{name}.recurrent"]
    return recur(inputs, recurrent, forest=forest, needs_gradient=isbox(inputs) or isbox(recurrent))


def blstm_weights(rng: np.random.Generator, name: str, layers: int, inputs: int, size: int) -> Weights:
    weights: Weights = {}
    for layer in range(layers):
        layer_inputs = inputs if layer == 0 else 2 * size
        weights |= lstm_weights(rng, f"{name}.{layer}", 2, layer_inputs, size)
    return weights


def blstm(
    weights: Weights,
    name: str,
    layers: int,
    x: Tensor,
    sizes: np.ndarray,
    dropout: Dropout,
    residual: bool = False,
) -> Tensor:
    """[forward; backward] for each row of `x`, which holds sequences of these sizes end to end.

    With `residual`, each layer after the first adds its input to its output.
    """
    tokens = len(x)
    forest = Forest.of_chains(sizes)
    ends = np.cumsum(sizes)
    starts = ends - sizes
    # For each token, the one that is as far from its sequence's end as it is from the start.
    mirrored = np.repeat(starts + ends - 1, sizes) - np.arange(tokens)
    reading_order = np.stack([forest.order, mirrored[forest.order]])  # [direction, position]
    # [token, direction]: where the token's outputs are, once the directions' are laid end to end.
    back_in_order = np.stack([forest.position, tokens + forest.position[mirrored]], axis=1)
    is_parsing = not isbox(x)  # in training, autograd holds x in a box
    for layer in range(layers):
        layer_name = f"{name}.{layer}"
        dropped = dropout(x)
        if layer == 0 and is_parsing:
            inputs = _affine_of_distinct_rows(weights, layer_name, dropped, reading_order)
        else:
            inputs = affine(weights, layer_name, take_rows(dropped, index=reading_order))
        h = _layer_from_inputs(weights, layer_name, inputs, forest)  # [direction, position, unit]
        end_to_end = h.reshape((2 * tokens, -1))
        y = take_rows(end_to_end, index=back_in_order).reshape((tokens, -1))
        x = x + y if residual and layer > 0 else y
    return x


def _affine_of_distinct_rows(weights: Weights, name: str, x: np.ndarray, reading_order: np.ndarray) -> Tensor:
    """x W + b, in each direction's reading order. It has no gradient by x, so it is for parsing.

    Before the first layer, most tokens of a batch have the same vector as another, unless an encoder made it.
    """
    distinct, index = distinct_rows(x)
    end_to_end = affine(weights, name, distinct).reshape((2 * len(distinct), -1))
    left_to_right, right_to_left = index[reading_order]
    return take_rows(end_to_end, index=np.stack([left_to_right, len(distinct) + right_to_left]))
