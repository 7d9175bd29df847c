"""What both presets' scorers are: a conditional random field (CRF) over trees.

A tree's score is the sum of its arcs' scores, and its probability is proportional to exp(score).
"""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import autograd.numpy as anp
import numpy as np

from refparse.charts.scores import Scores
from refparse.models.network import ColumnLogits, NeuralNetwork
from refparse.models.vocabulary import Inputs
from refparse.nn.arcs import total_log_partition
from refparse.nn.autodiff import Tensor, Weights
from refparse.transitions.arc_eager import Actions, GoldTrees


class Scored(NamedTuple):
    scores: list[Scores]  # for each sentence
    columns: ColumnLogits  # from the same pass over the words, if the scorer learns tags


@dataclass(frozen=True)
class Crf(NeuralNetwork):
    non_projective: bool = field(default=False, kw_only=True)

    @abstractmethod
    def scored(self, weights: Weights, inputs: Inputs, actions: Actions) -> Scored:
        """Line 1 of Algorithm 3: the score of every possible arc."""

    def crf_loss(self, f: Tensor, gold: GoldTrees) -> Tensor:
        return crf_loss(f, gold, self.single_root, projective=not self.non_projective)


def crf_loss(f: Tensor, gold: GoldTrees, single_root: bool, projective: bool = True) -> Tensor:
    """Σ -log P(a tree that has all the gold arcs), for `f[head, dependent, sentence]`. There must be one."""
    lengths = np.array([len(tree.heads) for tree in gold])
    log_z = partial(total_log_partition, lengths=lengths, single_root=single_root, projective=projective)
    in_gold = np.zeros(f.shape, f.dtype)
    for sentence, tree in enumerate(gold):
        in_gold[tree.heads[tree.annotated - 1], tree.annotated, sentence] = 1

    is_whole = in_gold.sum() == lengths.sum()
    if is_whole:  # just one tree has all the gold arcs, so there is nothing to sum over
        return log_z(f) - anp.sum(f * in_gold)
    contradicts_gold = in_gold.any(axis=0) & (in_gold == 0)
    penalty = np.where(contradicts_gold, -np.inf, 0).astype(f.dtype)
    return log_z(f) - log_z(f + penalty)
