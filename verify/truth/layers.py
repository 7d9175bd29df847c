"""The networks' layers, one vector at a time, in operations that autograd traces by itself."""

from collections.abc import Sequence
from typing import Any

import autograd.numpy as anp
import numpy as np

Tensor = Any
Weights = dict[str, Tensor]


def _sigmoid(x: Tensor) -> Tensor:
    return 1 / (1 + anp.exp(-x))


def lstm_step(x_times_w: Tensor, recurrent: Tensor, h: Tensor, c: Tensor) -> tuple[Tensor, Tensor]:
    input_gate, forget_gate, output_gate, candidate = anp.split(x_times_w + h @ recurrent, 4)
    c = _sigmoid(forget_gate) * c + _sigmoid(input_gate) * anp.tanh(candidate)
    return _sigmoid(output_gate) * anp.tanh(c), c


def affine(weights: Weights, name: str, copy: int, x: Tensor) -> Tensor:
    return x @ weights[f"{name}.matrix"][copy] + weights[f"{name}.bias"][copy, 0]


def lstm(weights: Weights, name: str, copy: int, xs: Sequence[Tensor]) -> list[Tensor]:
    recurrent, outputs = weights[f"{name}.recurrent"][copy], []
    h = c = np.zeros(len(recurrent))
    for x in xs:
        h, c = lstm_step(affine(weights, name, copy, x), recurrent, h, c)
        outputs.append(h)
    return outputs


def blstm(weights: Weights, name: str, layers: int, xs: Sequence[Tensor]) -> Sequence[Tensor]:
    for layer in range(layers):
        forward, backward = (
            lstm(weights, f"{name}.{layer}", 0, xs),
            lstm(weights, f"{name}.{layer}", 1, xs[::-1]),
        )
        xs = [anp.concatenate(pair) for pair in zip(forward, backward[::-1])]
    return xs


def forest_lstm(inputs: Tensor, recurrent: Tensor, parents: Sequence[int]) -> Tensor:
    """Each node continues from its parent, or from zeros if that is -1."""
    states = {-1: (np.zeros(len(recurrent)), np.zeros(len(recurrent)))}
    for node, parent in enumerate(parents):
        states[node] = lstm_step(inputs[node], recurrent, *states[parent])
    return anp.stack([states[node][0] for node in range(len(parents))])


def compose(head: Tensor, dependent: Tensor, relation: Tensor, matrix: Tensor, bias: Tensor) -> Tensor:
    return anp.tanh(anp.concatenate([head, dependent, relation]) @ matrix + bias[0])


def pair_scores(from_lo: Tensor, from_hi: Tensor, from_distance: Tensor, output: Tensor) -> Tensor:
    def score(head: int, dependent: int) -> Tensor:
        lo, hi, way = min(head, dependent), max(head, dependent), int(head > dependent)
        z = from_lo[way, lo] + from_hi[way, hi] + from_distance[way, hi - lo]
        return anp.tanh(z**3 + z) @ output[way] * (head != dependent)

    nodes = range(from_lo.shape[1])
    return anp.stack([anp.stack([score(head, dependent) for dependent in nodes]) for head in nodes])


def set_loss(logits: Tensor, legal: np.ndarray, correct: np.ndarray) -> Tensor:
    mass = anp.exp(logits)
    return -anp.sum(anp.log(anp.sum(mass * correct, axis=1) / anp.sum(mass * legal, axis=1)))
