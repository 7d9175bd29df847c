"""What `parse` and `train` do with heads that a user has filled in, and the confidences that they report.

The networks are tiny and random. The given heads are every part of every tree, projective or not.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
from autograd import value_and_grad

from refparse.charts.scores import Scores
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.inference.pipeline import Pipeline, k_best_parses
from refparse.models.network import Search
from refparse.models.zhou.scorer import crf_loss
from refparse.search.mixing import Mixing
from refparse.transitions.arc_eager import GoldTree

from ..harness.claim import ROOT_MODES, Mismatch, expect_close, root_mode, sampled
from ..harness.tiny_networks import random_model, random_sentences
from ..truth.scored import allowed_trees, enumerate_sums, tree_scores, tree_table
from ..truth.trees import Heads, all_trees, arcs_cross, projective_trees

FREE = -1


def parts_of(trees: list[Heads]) -> list[Heads]:
    return sorted({part for tree in trees for part in product(*((FREE, h) for h in tree))})


def _arcs(given: Heads) -> list[tuple[int, int]]:
    return [(head, word) for word, head in enumerate(given, 1) if head != FREE]


@cache
def trees_keeping(given: Heads, single_root: bool) -> np.ndarray:
    """The projective ones, if there are any. A single-root model adds no root to several that are given."""
    for projective in (True, False):
        trees = allowed_trees(tree_table(len(given), False, projective), _arcs(given), [])
        if single_root:
            trees = trees[(trees == 0).sum(axis=1) == max(given.count(0), 1)]
        if len(trees):
            break
    return trees


def _settings(length: int) -> Iterator[tuple[str, Pipeline, list[Analysis], Scores, bool]]:
    """Each with one sentence's scores, and that sentence with each set of given heads."""
    rng = np.random.default_rng(length)
    for preset, single_root in product(("paper", "best"), ROOT_MODES):
        model, (sentence,) = random_model(rng, preset, single_root), random_sentences(rng, [length])
        pipeline = Pipeline(model, "ch-global", Search(Mixing("log-sum", 0.5)))
        requests = [sentence._replace(heads=given) for given in parts_of(all_trees(length))]
        (scores,) = pipeline.scored([sentence]).scores
        yield f"{preset} networks, {root_mode(single_root)}", pipeline, requests, scores, single_root


@sampled("annotation-keep-heads", "Algorithm 2, 3", "sets of given heads", usual=4, longest=5)
def keeps_heads(length: int) -> Iterator[int]:
    """Each system keeps any given heads in a tree; the scorer and β = 0 find the best such tree."""
    for name, mixed, requests, scores, single_root in _settings(length):
        exact = [mixed.searching(mixing=Mixing("log", 0.0)), Pipeline(mixed.model, "scorer")]
        beam, matrix = mixed.searching(method="papm", beam=2), scores.matrix(MAX)
        for pipeline in (mixed, beam, Pipeline(mixed.model, "ch"), *exact):
            for (_, _, given, *_), parse in zip(requests, pipeline.parse(requests), strict=True):
                where = f"{name}, {pipeline.system}, {pipeline.search}, given {given}"
                trees = trees_keeping(given, single_root)
                if not (trees == parse.heads).all(axis=1).any():
                    raise Mismatch(f"{where}: {parse.heads} is not among the trees that keep them")
                if [label == "root" for label in parse.labels] != [head == 0 for head in parse.heads]:
                    raise Mismatch(f"{where}: the root label is out of place in {parse}")
                if any(pipeline is each for each in exact):
                    best = tree_scores(matrix, trees).max()
                    expect_close(f"{where}: the score", tree_scores(matrix, np.array(parse.heads)), best)
            yield len(requests)


@sampled("annotation-confidence", "§2.1", "sets of given heads", usual=4, longest=5)
def confidences(length: int) -> Iterator[int]:
    """An arc's confidence, or a tree's probability, is its share of the trees with the given heads."""
    words = np.arange(1, length + 1)
    for name, pipeline, requests, scores, single_root in _settings(length):
        pipeline, matrix = replace(pipeline, confidence=True), scores.matrix(MAX)
        projective = [r for r in requests if not any(map(arcs_cross, trees_keeping(r.heads, single_root)))]
        few_given = [each for each in projective if each.heads.count(FREE) >= length - 2]
        answers = [[parse] for parse in pipeline.parse(requests)] + k_best_parses(pipeline, few_given, 3)
        for row, (request, parses) in enumerate(zip(requests + few_given, answers, strict=True)):
            trees, where = trees_keeping(request.heads, single_root), f"{name}, given {request.heads}"
            sums = enumerate_sums(scores.arcs, trees)
            for parse in parses:
                expected = sums.marginals[parse.heads, words]
                expect_close(f"{where}: a confidence in {parse.heads}", parse.confidences or [], expected)
            if row >= len(requests):
                found = tree_scores(matrix, np.array([parse.heads for parse in parses]))
                best = np.sort(tree_scores(matrix, trees))[::-1][:3]
                expect_close(f"{where}: the 3 best scores", found, best)
                probabilities = [parse.probability or 0 for parse in parses]
                expect_close(f"{where}: their probabilities", probabilities, np.exp(best - sums.log_z))
        yield len(answers)


@sampled("annotation-loss", "§2.1", "sets of given heads", usual=5, longest=6)
def partial_loss(length: int) -> Iterator[int]:
    """The loss of a partly annotated tree, and its gradient, sum over the trees that agree with it."""
    rng = np.random.default_rng(length)
    for single_root in ROOT_MODES:
        # One batch holds every part of every projective tree, and a sentence of one word.
        givens = [*parts_of(projective_trees(length, single_root)), (FREE,)]
        f = rng.normal(0, 2, (length + 1, length + 1, len(givens)))
        loss, gradient = 0.0, np.zeros_like(f)
        for row, given in enumerate(givens):
            cells, trees = np.s_[: len(given) + 1, : len(given) + 1, row], tree_table(len(given), single_root)
            whole = enumerate_sums(f[cells], trees)
            part = enumerate_sums(f[cells], allowed_trees(trees, _arcs(given), []))
            loss, gradient[cells] = loss + whole.log_z - part.log_z, whole.marginals - part.marginals
        found = value_and_grad(crf_loss)(f, [GoldTree(*np.array([g, g])) for g in givens], single_root)
        expect_close(f"{root_mode(single_root)}: the loss", found[0], loss)
        expect_close(f"{root_mode(single_root)}: its gradient", found[1], gradient)
        yield len(givens) - 1
