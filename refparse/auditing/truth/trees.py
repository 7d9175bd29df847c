"""Every tree of a short sentence. Longer ones are left to the decoders that `make verify` checks."""

import itertools
import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from refparse.api import decoders
from refparse.batch import Tree
from refparse.corpus.trees import ROOT, is_projective, word_on_cycle
from refparse.runtime.errors import NoTreeError

LONGEST = 6  # words, for enumeration


def why_not_a_tree(heads: list[int], single_root: bool, projective: bool) -> str | None:
    for word, head in enumerate(heads, 1):
        if not 0 <= head <= len(heads):
            return f"word {word} has the head {head}; ROOT is 0 and the first word is 1"
    looping_word = word_on_cycle(heads)
    if looping_word is not None:
        return f"word {looping_word} is on a cycle"
    if single_root and heads.count(ROOT) > 1:
        return f"ROOT has {heads.count(ROOT)} children"
    if projective and not is_projective(heads):
        return "two arcs cross"
    return None


@cache
def all_trees(words: int, single_root: bool, projective: bool) -> np.ndarray:
    """Their heads, indexed [tree, word - 1]."""
    choices = [[head for head in range(words + 1) if head != word] for word in range(1, words + 1)]
    candidates = map(list, itertools.product(*choices))
    return np.array([heads for heads in candidates if not why_not_a_tree(heads, single_root, projective)])


def tree_score(scores: np.ndarray, heads: Sequence[int]) -> float:
    return math.fsum(scores[list(heads), np.arange(1, len(scores))].tolist())


def is_short(scores: np.ndarray) -> bool:
    return len(scores) - 1 <= LONGEST


def distribution(scores: np.ndarray, single_root: bool, projective: bool) -> tuple[np.ndarray, np.ndarray]:
    """The trees of a short sentence that have no forbidden arc, best first, and their log-probabilities."""
    trees = all_trees(len(scores) - 1, single_root, projective)
    arcs = scores[trees, np.arange(1, len(scores))]  # [tree, word - 1]
    best_arcs = np.nan_to_num(arcs.max(axis=0), neginf=0)  # taken off, so that an offset costs no precision
    totals = (arcs - best_arcs).sum(axis=1)
    order = np.argsort(-totals, kind="stable")[: np.isfinite(totals).sum()]
    totals = totals[order] - totals.max()
    return trees[order], totals - np.log(np.exp(totals).sum() or 1)


def best_trees(scores: np.ndarray, k: int, single_root: bool, projective: bool) -> list[Tree]:
    if not is_short(scores):
        return decoders.k_best_trees(scores, k, single_root=single_root, projective=projective)
    trees, _ = distribution(scores, single_root, projective)
    return [Tree(heads, tree_score(scores, heads)) for heads in trees[:k].tolist()]


def log_partition(scores: np.ndarray, single_root: bool, projective: bool) -> float:
    if not is_short(scores):
        return decoders.log_partition(scores, single_root=single_root, projective=projective)
    trees, log_p = distribution(scores, single_root, projective)
    return float(tree_score(scores, trees[0]) - log_p[0]) if len(trees) else -math.inf


def marginals(scores: np.ndarray, single_root: bool, projective: bool) -> np.ndarray:
    if not is_short(scores):
        return decoders.marginals(scores, single_root=single_root, projective=projective)
    trees, log_p = distribution(scores, single_root, projective)
    result = np.zeros_like(scores)
    for word, heads in enumerate(trees.T, 1):
        result[:, word] = np.bincount(heads, np.exp(log_p), len(scores))
    return result


def entropy(scores: np.ndarray, single_root: bool, projective: bool) -> float:
    """0 where there is no tree."""
    if is_short(scores):
        _, log_p = distribution(scores, single_root, projective)
        return float(-np.exp(log_p) @ log_p)
    try:
        return decoders.entropy(scores, single_root=single_root, projective=projective)
    except NoTreeError:
        return 0.0
