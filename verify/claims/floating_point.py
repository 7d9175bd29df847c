"""The public decoders, projective or not, in floating point, against enumeration."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice, product
from typing import Any, NamedTuple

import numpy as np

import refparse
from refparse import batch
from refparse.plain.zhou import corrected_theorem

from ..harness.claim import ROOT_MODES, Evidence, Mismatch, root_mode, sampled
from ..harness.drawing import show_arcs
from ..harness.lockstep import product_state
from ..truth import machine
from ..truth.scored import FAMILIES, allowed_trees, enumerate_sums, sample_scores, tree_scores, tree_table
from ..truth.trees import Arc, count_all

Sets = tuple[list[Arc], list[Arc]]  # required, forbidden
BATCH = 128
ROUNDINGS = 8  # the error allowed, in roundings of the input's precision at the size of `_spread`


class Problem(NamedTuple):
    scores: np.ndarray
    required: list[Arc]
    forbidden: list[Arc]


class Answer(NamedTuple):
    tree: batch.Tree | None  # None for NoTreeError
    log_z: float
    marginals: np.ndarray


def _spread(scores: np.ndarray) -> tuple[float, float]:
    """How far apart two trees' scores can be, and how large one can be. An offset adds only to the second."""
    columns = enumerate(scores.T[1:].tolist(), 1)
    arcs = [[x for h, x in enumerate(column) if h != d and x > -np.inf] for d, column in columns]
    apart = sum(max(each) - min(each) for each in arcs if each)
    return len(scores) + apart, sum(max(map(abs, each)) for each in arcs if each)


def fault_in(problem: Problem, answer: Answer, trees: np.ndarray) -> str | None:
    scores, expected = problem.scores, enumerate_sums(problem.scores, trees)
    apart, size = _spread(scores)
    tolerance = ROUNDINGS * (float(np.finfo(scores.dtype).eps) * apart + np.finfo(float).eps * size)
    if (answer.tree is None) != (expected.best == -np.inf):
        return f"best_tree gives {answer.tree or 'NoTreeError'}, where the best score is {expected.best}"
    if answer.tree:
        heads, score = answer.tree
        if len(heads) != trees.shape[1] or not (trees == heads).all(axis=1).any():
            return f"the heads {heads} are not an allowed tree"
        true_score = tree_scores(scores, np.array(heads))
        if not (abs(true_score - score) <= tolerance and expected.best - true_score <= tolerance):
            return f"the heads {heads} score {true_score}, given as {score}; the best is {expected.best}"
    if not (answer.log_z == expected.log_z or abs(answer.log_z - expected.log_z) <= tolerance):
        return f"log Z is {answer.log_z}, not {expected.log_z}"
    found = answer.marginals
    if found.shape != scores.shape or not (abs(found - expected.marginals) <= tolerance).all():
        return f"the marginals are {found.tolist()}, not {expected.marginals.tolist()}"
    return None


def _best_alone(problem: Problem, options: dict[str, Any]) -> batch.Tree | None:
    try:
        return refparse.best_tree(**problem._asdict(), **options)
    except refparse.NoTreeError:
        return None


def _one_by_one(problems: Sequence[Problem], options: dict[str, Any]) -> Iterator[Answer]:
    for each in problems:
        arguments = each._asdict() | options
        sums = refparse.log_partition(**arguments), refparse.marginals(**arguments)
        yield Answer(_best_alone(each, options), *sums)


def _in_a_batch(problems: Sequence[Problem], options: dict[str, Any]) -> Iterator[Answer]:
    def ask(decoder: Callable, some: Sequence[Problem]) -> list:
        scores, required, forbidden = ([each[field] for each in some] for field in range(3))
        return decoder(scores, required=required, forbidden=forbidden, **options)

    log_zs = ask(batch.log_partitions, problems)
    try:  # One matrix without a tree fails a whole batch, so those go alone.
        trees = iter(ask(batch.best_trees, [each for each, z in zip(problems, log_zs) if z > -np.inf]))
    except refparse.NoTreeError as error:
        raise Mismatch(f"best_trees says '{error}' of a batch whose every log Z is finite") from None
    for each, log_z, marginals in zip(problems, log_zs, ask(batch.marginals, problems)):
        yield Answer(next(trees) if log_z > -np.inf else _best_alone(each, options), log_z, marginals)


def _check(problems: Sequence[Problem], answers: Callable = _in_a_batch, projective: bool = True) -> Evidence:
    before = [each.scores.tobytes() for each in problems]
    for single_root in ROOT_MODES:
        found = answers(problems, {"single_root": single_root, "projective": projective})
        for problem, answer, original in zip(problems, found, before, strict=True):
            scores, required, forbidden = problem
            trees = allowed_trees(tree_table(len(scores) - 1, single_root, projective), required, forbidden)
            changed = scores.tobytes() != original
            if fault := "the input was changed" if changed else fault_in(problem, answer, trees):
                raise Mismatch(
                    f"{root_mode(single_root)}, required {show_arcs(required)}, "
                    f"forbidden {show_arcs(forbidden)}\n{scores.dtype} scores {scores.tolist()}\n{fault}"
                )
    return Evidence(len(ROOT_MODES) * len(problems))


def _check_sets(length: int, all_sets: Iterable[Sets], precisions: Sequence[type]) -> Evidence:
    """Each pair of sets gets a new matrix in each precision. Each batch has shorter sentences too."""
    rng, cases, remaining = np.random.default_rng(length), 0, iter(all_sets)
    while chunk := list(islice(remaining, BATCH)):
        for precision in precisions:
            lengths_and_sets = [(length, sets) for sets in chunk] + [(n, ([], [])) for n in range(1, length)]
            first = int(rng.integers(len(FAMILIES)))
            problems = [
                Problem(sample_scores(rng, n, index).astype(precision), *sets)
                for index, (n, sets) in enumerate(lengths_and_sets, first)
            ]
            _check(problems)
            cases += len(ROOT_MODES) * len(chunk)
    return Evidence(cases)


def _pairs(length: int) -> list[Arc]:
    """Loops and arcs into ROOT included."""
    return list(product(range(length + 1), range(length + 1)))


def _subsets_of_arcs(length: int) -> list[list[Arc]]:
    arcs = [(head, dependent) for head, dependent in _pairs(length) if dependent not in (0, head)]
    return [list(subset) for size in range(len(arcs) + 1) for subset in combinations(arcs, size)]


def sampled_problems(length: int, count: int) -> list[Problem]:
    """This many of each family without constraints, and as many with."""
    rng, pairs, count = np.random.default_rng(length), _pairs(length), count * len(FAMILIES)

    def some_arcs(most: int) -> list[Arc]:
        return [pairs[index] for index in rng.choice(len(pairs), rng.integers(most + 1))]

    all_sets: list[Sets] = [([], [])] * count + [(some_arcs(2), some_arcs(length)) for _ in range(count)]
    return [Problem(sample_scores(rng, length, index), *sets) for index, sets in enumerate(all_sets)]


@sampled("decoder-scores", "Algorithms 1, 2", "matrices", usual=7, longest=8)
def hard_scores(length: int) -> Evidence:
    """Heads, score, log Z and marginals are right under ties, -inf, ±1000, float32 and padding."""
    problems = sampled_problems(length, 4)
    batched = _check_sets(length, [each[1:] for each in problems], (np.float64, np.float32))
    return Evidence(batched.cases + _check(problems[::2], _one_by_one).cases)


@sampled("decoder-states", "Algorithm 2, Eq. 11", "matrices", usual=5, longest=6)
def every_state(length: int) -> Evidence:
    """The decoders are right under every state's constraints, with sampled scores."""
    constraints = (corrected_theorem(product_state(state, length)) for state, _ in machine.states(length))
    all_sets = ((sorted(required), sorted(forbidden)) for required, forbidden in constraints)
    return _check_sets(length, all_sets, (np.float64, np.float32))


@sampled("decoder-all-sets", "Algorithm 2, Eq. 11", "matrices", usual=2, longest=3, size=lambda n: 4**n**2)
def every_set(length: int) -> Evidence:
    """The decoders are right under all sets of required and forbidden arcs, with sampled scores."""
    subsets = _subsets_of_arcs(length)
    return _check_sets(length, product(subsets, subsets), (np.float64,))


@sampled("decoder-two-constraints", "Algorithm 2, Eq. 11", "matrices", usual=5, longest=6)
def every_two_constraints(length: int) -> Evidence:
    """The decoders are right under any one or two constraints, even impossible ones, with sampled scores."""
    constraints = list(product(_pairs(length), (True, False)))
    all_sets = (
        ([arc for arc, required in chosen if required], [arc for arc, required in chosen if not required])
        for size in (1, 2)
        for chosen in combinations(constraints, size)
    )
    return _check_sets(length, all_sets, (np.float64,))


@sampled("nonprojective-scores", "§4.3", "matrices", usual=6, longest=7, size=count_all)
def nonprojective_scores(length: int) -> Evidence:
    """Non-projective heads, log Z and marginals are right under ties, -inf, ±1000 and constraints."""
    problems = sampled_problems(length, 6)
    batched = _check(problems[::8] + sampled_problems(1 + length // 2, 1), projective=False)
    return Evidence(batched.cases + _check(problems, _one_by_one, projective=False).cases)


@sampled("nonprojective-graphs", "§4.3", "matrices", usual=3, longest=4, size=lambda n: 2**n**2)
def every_graph(length: int) -> Evidence:
    """The non-projective decoders are right for every set of allowed arcs, with sampled scores."""
    rng, shape = np.random.default_rng(length), (length + 1, length + 1)
    problems = [Problem(rng.normal(0, 3, shape), [], arcs) for arcs in _subsets_of_arcs(length)]
    for scores, _, arcs in problems[::4]:  # or those arcs score so low that their weights all but underflow
        is_low = np.array([pair in arcs for pair in _pairs(length)]).reshape(shape)
        problems.append(Problem(scores - 735 * is_low, [], []))
    return _check(problems, _one_by_one, projective=False)
