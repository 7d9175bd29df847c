"""Run on unknowns in place of scores, each chart sums every allowed tree exactly once.

The polynomials map onto any commutative semiring, so this settles the best score and log Z for every score
matrix of the length, in exact arithmetic. See docs/verification.md. The back-trace and the outside pass use
more than the semiring, so they are run on scores that single out a tree, or a set of trees.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from refparse.batch import best_trees, marginals
from refparse.charts.eisner import constraint_prob, eisner, pad
from refparse.charts.semirings import Semiring
from refparse.plain import zhou
from refparse.transitions.arc_eager import StateBatch
from refparse.transitions.engines import ENGINES

from ..harness.claim import ROOT_MODES, Evidence, Mismatch, claim, expect_close, expect_equal, root_mode
from ..harness.drawing import show_arcs, show_run, show_state
from ..harness.lockstep import Lockstep, all_runs, product_state, shuffled_batches
from ..truth import machine
from ..truth.machine import NOWHERE, WAIT, StateGraph
from ..truth.polynomials import Polynomials, Score
from ..truth.scored import scores_of_gold, tree_table
from ..truth.trees import NODES, arc_set, arcs_in, arcs_of_tree, projective_trees

BATCH = 2048
COPIES = 2  # neighbours in a batch have different unknowns
ALONE_UP_TO = 4  # words: a batch of one run takes the tightest slices, but is slow
LOCKSTEP_UP_TO = 6  # words: a row for each run mixes lengths and stages, but repeats the shared moves


def as_semiring(ring: Any) -> Semiring:
    return Semiring(ring.zero, ring.one, ring.times, ring.plus, ring.plus.reduce)


@claim("charts-eisner", "Algorithm 1", "trees", usual=7, longest=10)
def algorithm_1(length: int) -> Iterator[int]:
    """For all scores, the fast form of Eisner's chart sums each tree exactly once."""
    # One padded batch holds a sentence of each length up to this one.
    for single_root in ROOT_MODES:
        ring, lengths = Polynomials(), range(length, 0, -1)
        semiring = as_semiring(ring)
        f, sizes = pad([ring.unknowns(n, copy) for copy, n in enumerate(lengths)], semiring.zero)
        sums = eisner(f, semiring, single_root).goal(sizes)
        for copy, n in enumerate(lengths):
            expected = ring.of(map(arcs_of_tree, projective_trees(n, single_root)), copy)
            _expect_sum(f"{n} words, {root_mode(single_root)}", sums[copy].monomials, expected.monomials)
        yield len(sums[0].monomials)


@claim("charts-constrained", "Algorithm 2, Eq. 11", "states", usual=7, longest=8)
def algorithm_2(length: int) -> Iterator[int]:
    """For all scores, the fast form of a state's constrained chart sums each reachable tree exactly once."""
    states = machine.states(length)
    while batch := list(islice(states, BATCH)):
        ring = Polynomials()
        matrices = [ring.unknowns(length, row % COPIES) for row in range(len(batch))]
        constraints = [zhou.corrected_theorem(product_state(state, length)) for state, _ in batch]
        for single_root in ROOT_MODES:
            sums = constraint_prob(matrices, constraints, as_semiring(ring), single_root)
            for row, (state, run) in enumerate(batch):
                expected = ring.of(machine.reachable(state, single_root), row % COPIES)
                if sums[row] is not expected:
                    where = f"{root_mode(single_root)}, {show_state(state, run)}"
                    _expect_sum(where, sums[row].monomials, expected.monomials)
            yield len(batch)


def future_rewards(engine: str, length: int) -> Evidence:
    """An engine carries vectors from step to step, so it is led along every run, dead ends included."""
    graph, cases = StateGraph(length), 0
    for single_root in ROOT_MODES:
        ring, seen = Polynomials(), np.zeros(len(graph.states), bool)
        expected = np.stack([graph.by_move(partial(ring.of, copy=c), single_root) for c in range(COPIES)])
        walks = [_in_lockstep, _by_branching] if length <= LOCKSTEP_UP_TO else [_by_branching]
        steps = (step for walk in walks for step in walk(ENGINES[engine], ring, graph, single_root))
        for found, copies, numbers, describe in steps:
            wanted, seen[numbers] = expected[copies, numbers], True
            for row, move in np.argwhere(found != wanted):
                where = f"{describe(row)}, in the reward of {machine.MOVE_NAMES[move]}"
                _expect_sum(where, found[row, move].monomials, wanted[row, move].monomials)
        expect_equal("the states that no run visits", (~seen[graph.lengths == length]).sum(), 0)
        cases += expected[0, graph.lengths == length].size
    return Evidence(cases, {"maximal runs": len(graph.maximal_runs(length))})


def _in_lockstep(engine: Any, ring: Polynomials, graph: StateGraph, single_root: bool) -> Iterator[tuple]:
    """At each step: the rewards, the rows' copies and states, and how to describe a row."""
    jobs = all_runs(graph)
    alone = [[job] for job in jobs if job.length == max(graph.start) <= ALONE_UP_TO]
    for batch in (*alone, *shuffled_batches(jobs, BATCH)):
        walk = Lockstep(graph, batch, single_root)
        copies = [row % COPIES for row in range(len(batch))]
        matrices = [ring.unknowns(job.length, copy) for job, copy in zip(batch, copies)]
        follower = engine(matrices, walk.states, as_semiring(ring))
        yield from ((follower.rewards(), copies, walk.numbers, walk.describe) for _ in walk.steps(follower))


def _by_branching(engine: Any, ring: Polynomials, graph: StateGraph, single_root: bool) -> Iterator[tuple]:
    """The same, but runs share their first moves, as in a beam."""

    def onwards(follower: Any, numbers: np.ndarray) -> Iterator[tuple]:
        yield follower.rewards(), 0, numbers, lambda r: f"{single_root=} {show_run(graph.runs[numbers[r]])}"
        for some in shuffled_batches(np.argwhere(graph.after[numbers, :WAIT] != NOWHERE), BATCH):
            rows, moves = np.transpose(some)
            branch = follower.take(rows, follower.states.take(rows))
            branch.advance(branch.states.apply(moves))
            yield from onwards(branch, graph.after[numbers[rows], moves])

    n = max(graph.start)
    start = engine([ring.unknowns(n, 0)], StateBatch([n], single_root), as_semiring(ring))
    return onwards(start, np.array([graph.start[n]]))


def _expect_sum(where: str, found: Iterable[int], expected: Iterable[int]) -> None:
    counts, wanted = Counter(found), Counter(expected)
    for monomial in sorted((counts - wanted) + (wanted - counts)):
        arcs = show_arcs((head % NODES, dependent) for head, dependent in arcs_in(monomial))
        raise Mismatch(f"{where}: the term {arcs} is summed {counts[monomial]} times, not {wanted[monomial]}")


@claim("charts-cubic-rewards", "Algorithm 3, lines 4-7", "(state, move) pairs", usual=7, longest=8)
def cubic_rewards(length: int) -> Evidence:
    """For all scores, the O(n³) reward sums each tree reachable after a move exactly once."""
    return future_rewards("cubic", length)


@claim("charts-literal-rewards", "Algorithm 3, lines 4-7", "(state, move) pairs", usual=5, longest=6)
def literal_rewards(length: int) -> Evidence:
    """For all scores, the O(n⁴) reward, by Algorithm 2 for each move, sums each reachable tree once."""
    return future_rewards("literal", length)


@claim("charts-plain-rewards", "Algorithms 1 to 3, Eq. 11", "(state, move) pairs", usual=5, longest=7)
def plain_rewards(length: int) -> Iterator[int]:
    """For all scores, zhou.py's reward sums each reachable tree once, in each state that has a tree."""
    nodes = range(length + 1)
    f = [[Score([arc_set([(h, d)])]) for d in nodes] for h in nodes]
    for single_root, (state, run) in product(ROOT_MODES, machine.states(length)):
        if machine.reachable(state, single_root):
            found = zhou.future_rewards(product_state(state, length), f, single_root, Score.total)
            for move, after in machine.successors(state).items():
                where = f"{root_mode(single_root)}, {show_state(state, run)}, {machine.MOVE_NAMES[move]}"
                reward = found.get(move, Score([]))
                _expect_sum(where, reward.monomials, machine.reachable(after, single_root))
                yield 1


@claim("decoder-back-trace", "Algorithm 1", "trees", usual=6, longest=8)
def each_tree_wins_once(length: int) -> Iterator[int]:
    """Each tree is found, by the fast and the plain back-trace, when just its arcs score 1."""
    for single_root in ROOT_MODES:
        trees = tree_table(length, single_root).tolist()
        matrices = [scores_of_gold(heads) for heads in trees]
        for heads, f, fast in zip(trees, matrices, best_trees(matrices, single_root=single_root)):
            found = fast.heads, zhou.best_tree(f.tolist(), single_root)
            expect_equal(f"{root_mode(single_root)}, the fast and the plain heads", found, (heads, heads))
        yield len(trees)


@claim("decoder-outside", "§2.1", "sets of trees", usual=6, longest=7)
def marginals_count_trees(length: int) -> Iterator[int]:
    """Where a state's reachable trees all score 0, each arc's marginal counts those that hold it."""
    for single_root in ROOT_MODES:
        sets = {frozenset(machine.reachable(each[0], single_root)): each for each in machine.states(length)}
        counts = np.zeros((len(sets), length + 1, length + 1), int)
        for row, trees in enumerate(sets):
            for arc, count in Counter(arc for tree in trees for arc in arcs_in(tree)).items():
                counts[row][arc] = count
        shares = marginals(list(np.where(counts, 0, -np.inf)), single_root=single_root)
        for (trees, state), found, expected in zip(sets.items(), shares, counts):
            where = f"{root_mode(single_root)}, {show_state(*state)}"
            expect_close(f"{where}: an arc's count", found * len(trees), expected)
        yield len(sets)
