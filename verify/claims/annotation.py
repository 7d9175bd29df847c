"""What `parse` and `train` do with heads that a user has filled in, and the confidences that they report.

The networks are tiny and random. The given heads are every part of every tree, projective or not.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from autograd import value_and_grad

from refparse.charts.scores import Scores
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.inference.building import build
from refparse.inference.crossing_arcs import COST_OF_A_MOVE
from refparse.inference.request import Request
from refparse.models.crf import crf_loss
from refparse.models.model import Model
from refparse.transitions.arc_eager import GoldTree

from ..harness.claim import ROOT_MODES, Mismatch, expect_close, root_mode, sampled
from ..harness.tiny_networks import random_model, random_sentences
from ..truth.scored import allowed_trees, enumerate_sums, tree_scores, tree_table
from ..truth.trees import Heads, all_trees, projective_trees

FREE = -1


def parts_of(trees: list[Heads]) -> list[Heads]:
    return sorted({part for tree in trees for part in product(*((FREE, h) for h in tree))})


def _arcs(given: Heads) -> list[tuple[int, int]]:
    return [(head, word) for word, head in enumerate(given, 1) if head != FREE]


@cache
def trees_keeping(given: Heads, single_root: bool, may_cross: bool = False) -> np.ndarray:
    """Unless arcs may cross, the projective ones if there are any.

    A single-root model adds no root to several that are given.
    """
    for projective in (not may_cross, False):
        trees = allowed_trees(tree_table(len(given), False, projective), _arcs(given), [])
        if single_root:
            trees = trees[(trees == 0).sum(axis=1) == max(given.count(0), 1)]
        if len(trees):
            break
    return trees


def _settings(length: int) -> Iterator[tuple[str, Model, list[Analysis], Scores, bool]]:
    """Each with one sentence's scores, and that sentence with each set of given heads."""
    rng = np.random.default_rng(length)
    for preset, single_root in product(("paper", "best"), ROOT_MODES):
        model, (sentence,) = random_model(rng, preset, single_root), random_sentences(rng, [length])
        sentences = [sentence._replace(heads=given) for given in parts_of(all_trees(length))]
        (scores,) = build(model, Request()).scored([sentence]).scores
        yield f"{preset} networks, {root_mode(single_root)}", model, sentences, scores, single_root


@sampled("annotation-keep-heads", "Algorithm 2, 3", "sets of given heads", usual=4, longest=5)
def keeps_heads(length: int) -> Iterator[int]:
    """Each system keeps any given heads in a tree; the scorer and β = 0 find the best such tree."""
    exact = [Request(reading="log", beta=0.0), Request(system="scorer")]
    others = [Request(), Request(search="papm", beam=2), Request(system="ch")]
    for name, model, sentences, scores, single_root in _settings(length):
        matrix = scores.matrix(MAX)
        for request in others + exact:
            pipeline = build(model, replace(request, keep_heads=True))
            for (_, _, given, *_), parse in zip(sentences, pipeline.parse(sentences), strict=True):
                where = f"{name}, {request}, given {given}"
                trees = trees_keeping(given, single_root)
                if not (trees == parse.heads).all(axis=1).any():
                    raise Mismatch(f"{where}: {parse.heads} is not among the trees that keep them")
                if [label == "root" for label in parse.labels] != [head == 0 for head in parse.heads]:
                    raise Mismatch(f"{where}: the root label is out of place in {parse}")
                if request in exact:
                    best = tree_scores(matrix, trees).max()
                    expect_close(f"{where}: the score", tree_scores(matrix, np.array(parse.heads)), best)
            yield len(sentences)


@sampled("annotation-confidence", "§2.1", "sets of given heads", usual=4, longest=5)
def confidences(length: int) -> Iterator[int]:
    """An arc's confidence, or a tree's probability, is its share of the trees with the given heads."""
    words = np.arange(1, length + 1)
    for name, model, sentences, scores, single_root in _settings(length):
        matrix = scores.matrix(MAX)
        few_given = [each for each in sentences if each.heads.count(FREE) >= length - 2]
        single = build(model, Request(keep_heads=True, confidence=True)).parse(sentences)
        ranked = build(model, Request(keep_heads=True, confidence=True, k_best=3)).parse(few_given)
        answers = [[parse, *parse.runners_up] for parse in single + ranked]
        for row, (sentence, parses) in enumerate(zip(sentences + few_given, answers, strict=True)):
            trees, where = trees_keeping(sentence.heads, single_root), f"{name}, given {sentence.heads}"
            sums = enumerate_sums(scores.arcs, trees)
            for parse in parses:
                expected = sums.marginals[parse.heads, words]
                expect_close(f"{where}: a confidence in {parse.heads}", parse.confidences or [], expected)
            if row >= len(sentences):
                found = tree_scores(matrix, np.array([parse.heads for parse in parses]))
                best = np.sort(tree_scores(matrix, trees))[::-1][:3]
                expect_close(f"{where}: the 3 best scores", found, best)
                probabilities = [parse.probability or 0 for parse in parses]
                expect_close(f"{where}: their probabilities", probabilities, np.exp(best - sums.log_z))
        yield len(answers)


@sampled("annotation-crossing", "§4.3", "sets of given heads", usual=4, longest=5)
def crossing_arcs(length: int) -> Iterator[int]:
    """With a non-projective scorer, a parse is the best tree of any shape once each moved head has a cost."""
    request = Request(keep_heads=True, confidence=True)
    words = np.arange(1, length + 1)
    rng = np.random.default_rng(length)
    for name, model, sentences, own_scores, single_root in _settings(length):
        projective = build(model, request)
        non_projective = build(_with_non_projective_scorer(model), request)
        # A random network's scores are so alike that no move would be worth its cost.
        scores_of_each = [
            own_scores._replace(arcs=rng.normal(0, 4, own_scores.arcs.shape)) for _ in sentences
        ]
        batch = projective.scored(sentences)._replace(scores=scores_of_each)
        built = projective.decoder(batch)
        moved = non_projective.decoder(batch)
        for sentence, scores, before, after in zip(sentences, scores_of_each, built, moved, strict=True):
            where = f"{name}, given {sentence.heads}"
            trees = trees_keeping(sentence.heads, single_root, may_cross=True)
            moves = (trees != before.heads).sum(axis=1)
            merits = tree_scores(scores.matrix(MAX), trees) - COST_OF_A_MOVE * moves
            is_found = (trees == after.heads).all(axis=1)
            expect_close(f"{where}: the merit of {after.heads}", merits[is_found], [merits.max()])
            expected = enumerate_sums(scores.arcs, trees).marginals[after.heads, words]
            expect_close(f"{where}: a confidence in {after.heads}", after.confidences or [], expected)
        yield len(sentences)


def _with_non_projective_scorer(model: Model) -> Model:
    scorer: Any = model.networks["scorer"]
    changed = scorer._replace(network=replace(scorer.network, non_projective=True))
    return replace(model, networks=model.networks | {"scorer": changed})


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
