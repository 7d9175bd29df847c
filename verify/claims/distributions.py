"""Entropy, samples and the k best, projective or not, against the probabilities of all the trees."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

import refparse

from ..harness.claim import ROOT_MODES, Evidence, Mismatch, expect_close, sampled
from ..truth.scored import allowed_trees, tree_scores, tree_table
from ..truth.trees import Heads
from .floating_point import sampled_problems

SAMPLES = 3000
SURPRISE = 25  # by Bernstein's inequality, a right sampler misses a tree's bound with a chance of 2 exp(-25)


def _problems(length: int, kinds: Sequence[bool] = (True, False)) -> Iterator[tuple[str, dict, dict]]:
    """A description, a decoder's arguments, and the score of each tree that they allow."""
    for single_root, projective in product(ROOT_MODES, kinds):
        table = tree_table(length, single_root, projective)
        for scores, required, forbidden in sampled_problems(length, 1):
            trees = allowed_trees(table, required, forbidden)
            totals = dict(zip(map(tuple, trees.tolist()), tree_scores(scores, trees)))
            given = {"scores": scores.tolist(), "required": required, "forbidden": forbidden}
            given |= {"single_root": single_root, "projective": projective}
            yield str(given), given, {tree: total for tree, total in totals.items() if total > -np.inf}


def _log_probabilities(score_of: dict[Heads, float]) -> np.ndarray:
    totals = np.array(list(score_of.values())) - max(score_of.values())
    return totals - np.log(np.exp(totals).sum())


@sampled("distribution-entropy", "§4.3", "matrices", usual=4, longest=6)
def entropies(length: int) -> Evidence:
    """The entropy is -Σ p log p over the allowed trees."""
    problems = [problem for problem in _problems(length) if problem[2]]
    for where, given, score_of in problems:
        log_p = _log_probabilities(score_of)
        expect_close(f"{where}\nthe entropy", refparse.entropy(**given), -np.exp(log_p) @ log_p, 1e-9)
    return Evidence(len(problems))


@sampled("distribution-samples", "§4.3", "matrices", usual=4, longest=6)
def samples(length: int) -> Evidence:
    """Each allowed tree is drawn about as often as its probability says, and no other."""
    problems = [problem for problem in _problems(length) if problem[2]]
    for seed, (where, given, score_of) in enumerate(problems):
        drawn = refparse.sample_trees(count=SAMPLES, seed=seed, **given)
        counts = Counter(tuple(tree.heads) for tree in drawn)
        if strays := counts.keys() - score_of.keys():
            raise Mismatch(f"{where}\n{min(strays)} is drawn, but is not allowed")
        for tree, expected in zip(score_of, SAMPLES * np.exp(_log_probabilities(score_of))):
            if abs(counts[tree] - expected) > np.sqrt(2 * SURPRISE * expected) + SURPRISE:
                raise Mismatch(f"{where}\n{tree} is drawn {counts[tree]} times, not about {expected:.0f}")
    return Evidence(len(problems))


def _k_best(length: int, projective: bool, most: int) -> Evidence:
    problems = list(_problems(length, (projective,)))
    for (where, given, score_of), k in product(problems, (1, 2, 7, most)):
        found, expected = refparse.k_best_trees(k=k, **given), sorted(score_of.values(), reverse=True)[:k]
        heads = [tuple(tree.heads) for tree in found]
        if len(set(heads) & score_of.keys()) != len(heads):
            raise Mismatch(f"{where}\n{heads} has a repeat, or a tree that is not allowed")
        expect_close(f"{where}\nthe {k} best scores", [score_of[tree] for tree in heads], expected, 1e-13)
        expect_close(f"{where}\nthe {k} scores given", [tree.score for tree in found], expected, 1e-13)
    return Evidence(len(problems))


@sampled("distribution-k-best", "§4.3", "matrices", usual=4, longest=6)
def nonprojective_k_best(length: int) -> Evidence:
    """The non-projective k best are the head of the sorted list of all trees."""
    return _k_best(length, projective=False, most=30)


@sampled("decoder-k-best", "Algorithm 1", "matrices", usual=6, longest=8)
def projective_k_best(length: int) -> Evidence:
    """The k best are distinct, allowed, and the head of the sorted list of all trees, or all of it."""
    return _k_best(length, projective=True, most=200)
