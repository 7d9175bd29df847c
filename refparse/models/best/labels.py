"""The `best` scorer's probability of each label on every possible arc, which parsing needs.

Training scores only the labels of the gold arcs. That plainer form is `BiaffineScorer._label_logits`.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from refparse.corpus.trees import ROOT
from refparse.models.vocabulary import Inputs
from refparse.transitions.arc_eager import Actions

# Every token gets a vector for every label. Those of about this many tokens fit in the processor's cache.
LABELLED_TOGETHER = 128


class LabelLayer(NamedTuple):
    """One member's label layer. A logit is as_dependent[d] · matrix[:, :, label] · as_head[h]."""

    as_head: np.ndarray  # [token, unit], whose last unit is 1
    as_dependent: np.ndarray  # likewise
    matrix: np.ndarray  # [the dependent's unit, the head's unit, label]

    def logits(self, tokens: np.ndarray) -> np.ndarray:
        """From `tokens[sentence, position]` to [sentence, head, dependent, label]."""
        sentences, size = tokens.shape
        units, _, labels = self.matrix.shape
        dependents = self.as_dependent[tokens.ravel()] @ self.matrix.reshape(units, -1)
        dependents = dependents.reshape(sentences, size, units, labels)
        heads = self.as_head[tokens[:, None]]  # [sentence, 1, head, unit]
        logits = np.empty((sentences, size, size, labels), dependents.dtype)
        np.matmul(heads, dependents, out=logits.swapaxes(1, 2))  # the product has the dependent first
        return logits


def label_tables(
    members: Sequence[LabelLayer], inputs: Inputs, actions: Actions
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each sentence, log P(label | arc) as [head, dependent, label], and each arc's largest.

    They are the log-softmax of the members' mean logits.
    """
    # Dividing the heads makes the sum of the members' logits their mean.
    shares = [member._replace(as_head=member.as_head / len(members)) for member in members]
    under_root, under_word = actions.labels_under(np.array([True, False]))
    for tokens in _groups_of_sentences(inputs):
        logits = reduce(np.add, (share.logits(tokens) for share in shares))
        logits[:, ROOT, :, ~under_root] = -np.inf
        logits[:, ROOT + 1 :, :, ~under_word] = -np.inf
        yield from zip(*_log_softmax_and_largest(logits))


def _groups_of_sentences(inputs: Inputs) -> Iterator[np.ndarray]:
    """A few neighbouring sentences of one length at a time, as their tokens: [sentence, position]."""
    roots = inputs.roots
    sizes = inputs.sizes
    is_in_next_block = np.diff(roots // LABELLED_TOGETHER) != 0
    has_another_size = np.diff(sizes) != 0
    starts_of_groups = np.flatnonzero(is_in_next_block | has_another_size) + 1
    for group in np.split(np.arange(len(sizes)), starts_of_groups):
        yield roots[group, None] + np.arange(sizes[group[0]])


def _log_softmax_and_largest(logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Over the last axis. It overwrites `logits`.

    NumPy's `max` and `sum` are slow over a short last axis, so `reduceat` and a product stand in for them.
    """
    *arcs, labels = logits.shape
    largest = np.maximum.reduceat(logits.ravel(), np.arange(0, logits.size, labels))
    logits -= largest.reshape(*arcs, 1)
    sums = np.exp(logits).reshape(-1, labels) @ np.ones(labels, logits.dtype)
    log_z = np.log(sums).reshape(arcs)
    logits -= log_z[..., None]
    return logits, -log_z  # the largest logit was 0 before that last step
