"""The `best` preset's layers, for one sentence, and one token or pair at a time, on zhou.py's LSTM."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from refparse.plain import zhou
from refparse.plain.zhou import affine

Weights = zhou.Network


def blstm(weights: Weights, name: str, layers: int, xs: Sequence[np.ndarray]) -> Sequence[np.ndarray]:
    for layer in range(layers):
        ys = zhou.blstm_layer(weights, f"{name}.{layer}", xs)
        xs = [x + y for x, y in zip(xs, ys)] if layer and "feats" in weights else ys  # if it learns tags
    return xs


def embedded(weights: Weights, features: np.ndarray, vectors: np.ndarray, tags: np.ndarray) -> list:
    """Each token has several rows of the word table."""
    return list(np.c_[weights["words"][features].sum(axis=1), vectors, weights["tags"][tags]])


def embedded_with_tags(weights: Weights, xs: list, tags: list[int], feats: list[int], read: list) -> list:
    """For networks that learn tags and read an encoder. `xs` have no tag, and row 0 is a hidden one."""
    shown = weights["tags"][tags] + weights["feats"][feats]
    return [np.r_[x, tag, vector @ weights["contextual"]] for x, tag, vector in zip(xs, shown, read)]


class EncodedAbstractor(zhou.StateAbstractor):
    def embedding(self) -> np.ndarray:  # which also sees s and b themselves
        seen = np.r_[self.S.output(), self.B.output(), self.A.output(), self.S.top(), self.B.top()]
        return np.maximum(affine(self.net, "state", seen, self.k), 0)


class EncodedParser(zhou.TransitionParser):
    def __init__(self, net: zhou.Network, xs: Sequence[np.ndarray]) -> None:
        self.net, self.state = net, zhou.State.initial(len(xs) - 1)
        self.abstractors = [EncodedAbstractor(net, 0, token_vectors(net, net["blstm_layers"], xs))]


def token_vectors(weights: Weights, layers: int, xs: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Eq. 3. A BLSTM of this many layers, if any, adds its output to the input."""
    if layers:
        xs = [np.r_[x, context] for x, context in zip(xs, blstm(weights, "blstm", layers, xs))]
    return [layer(weights, "token", x) for x in xs]


def layer(weights: Weights, name: str, x: np.ndarray) -> np.ndarray:
    return np.maximum(affine(weights, name, x), 0)


def biaffine_scores(
    weights: Weights, xs: Sequence[np.ndarray], root_label: int
) -> tuple[np.ndarray, np.ndarray]:
    """One member's score of each arc, and logit of each label. Just ROOT's arcs carry the root label."""
    size, limit = len(weights["label.matrix"]), weights["distance.bias"].shape[-1] // 2
    arc_form = np.vstack([weights["arc.matrix"], weights["arc.bias"]])
    label_forms = np.vstack([weights["label.matrix"], weights["label.bias"]]).reshape(size + 1, -1, size + 1)
    arcs, labels = np.empty((len(xs), len(xs))), np.empty((len(xs), len(xs), label_forms.shape[1]))
    for (h, x_h), (d, x_d) in product(enumerate(xs), repeat=2):
        head, dependent = layer(weights, "arc_head", x_h), layer(weights, "arc_dependent", x_d)
        arcs[h, d] = np.r_[dependent, 1] @ arc_form @ head
        by_offset = affine(weights, "distance", x_h, 0) + affine(weights, "distance", x_d, 1)
        arcs[h, d] += by_offset[limit + max(-limit, min(h - d, limit))]
        lo, hi, way = min(h, d), max(h, d), int(h > d)
        z = xs[lo] @ weights["from_lo"][way] + xs[hi] @ weights["from_hi"][way]
        z += weights["from_distance"][way, min(hi - lo, limit)]
        arcs[h, d] += np.tanh(z**3 + z) @ weights["output"][way] * (h != d)
        head, dependent = layer(weights, "label_head", x_h), layer(weights, "label_dependent", x_d)
        for label in range(labels.shape[2]):
            logit = np.r_[dependent, 1] @ label_forms[:, label] @ np.r_[head, 1]
            labels[h, d, label] = logit if (label == root_label) == (h == 0) else -np.inf
    return arcs, labels
