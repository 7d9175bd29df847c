"""Theorem 1 and Eq. 8, as printed and as corrected, against true reachability."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from refparse.plain.zhou import Constraints, State, corrected_theorem, printed_eq8, printed_theorem

from ..harness.claim import Claim, Evidence, Mismatch, claim, root_mode
from ..harness.drawing import draw_tree, show_arcs, show_state
from ..harness.lockstep import product_state
from ..truth import machine
from ..truth.machine import LEFT_ARC, MOVE_NAMES, REDUCE, RIGHT_ARC, SHIFT, Run
from ..truth.trees import TreeIndex, admits_all, arc_set, arcs_in


class Case(NamedTuple):
    """Sets that are said to admit just the trees that a state can reach."""

    state: machine.State
    run: Run
    constraints: Constraints


def of_states(theorem: Callable[..., Constraints], length: int) -> Iterator[Case]:
    for state, run in machine.states(length):
        yield Case(state, run, theorem(product_state(state, length)))


def of_printed_clauses(moves: tuple[int, ...], length: int) -> Iterator[Case]:
    for state, run in machine.states(length):
        for move, after in machine.successors(state).items():
            if move in moves:
                yield Case(after, (*run, move), printed_eq8(product_state(state, length), move))


def mended_eq8(state: State, move: int, forbidden_so_far: set[tuple[int, int]]) -> Constraints:
    """Eq. 8 with its Shift and Reduce clauses mended, and the forbidden arcs kept from step to step."""
    required, forbidden = printed_eq8(state, move)
    if move == SHIFT:
        forbidden = {arc for t in state.stack for arc in ((t, state.front), (state.front, t))}
    if move == REDUCE:
        forbidden = {(state.stack[-1], t) for t in state.buffer}
    return required, forbidden | forbidden_so_far


def of_mended_runs(case: Case, length: int) -> Iterator[Case]:
    """The forbidden arcs accumulate, so this follows every run, not just one to each state."""
    yield case
    before = product_state(case.state, length)
    for move, after in machine.successors(case.state).items():
        constraints = mended_eq8(before, move, case.constraints[1])
        yield from of_mended_runs(Case(after, (*case.run, move), constraints), length)


def are_exact(cases: Iterator[Case], length: int, may_admit_more: bool = False) -> Evidence:
    """A single root needs no second pass: it takes the same trees from both sides of the equation."""
    index = TreeIndex(length)
    count = 0
    holds = admits_all if may_admit_more else index.admits_exactly
    for case in cases:
        if not holds(machine.reachable(case.state), *map(arc_set, case.constraints)):
            raise Mismatch(_explain(case, index, single_root=False))
        count += 1
    return Evidence(count)


def count_failures(cases: Iterator[Case], length: int, single_root: bool = False) -> Evidence:
    """The counterexample is a state that still has a tree, so that it cannot be put down to a dead end."""
    index = TreeIndex(length, single_root)
    count = 0
    counterexample = None
    tallies = {"failures": 0, "failures in states that have a tree": 0, "states that have a tree": 0}
    for case in cases:
        count += 1
        trees = machine.reachable(case.state, single_root)
        tallies["states that have a tree"] += bool(trees)
        if not index.admits_exactly(trees, *map(arc_set, case.constraints)):
            tallies["failures"] += 1
            tallies["failures in states that have a tree"] += bool(trees)
            if trees and not counterexample:
                counterexample = _explain(case, index, single_root)
    return Evidence(count, tallies, counterexample)


def _explain(case: Case, index: TreeIndex, single_root: bool) -> str:
    required, forbidden = case.constraints
    admitted = set(index.admitted(arc_set(required), arc_set(forbidden)))
    reachable = set(machine.reachable(case.state, single_root))
    tree = min(reachable - admitted or admitted - reachable)
    problem = "reachable, but excluded" if tree in reachable else "admitted, but not reachable"
    return (
        f"{root_mode(single_root)}, {show_state(case.state, case.run)}\n"
        f"RA = {show_arcs(required)}, FA = {show_arcs(forbidden)}\n"
        f"{show_arcs(arcs_in(tree))} is {problem}:\n{draw_tree(tree)}"
    )


@claim("theorem-printed", "Theorem 1", "states", usual=7, longest=8, refuted_at=2)
def printed(length: int) -> Evidence:
    """As printed, RA and FA admit just the reachable trees, in each state that has a tree."""
    return count_failures(of_states(printed_theorem, length), length)


@claim("theorem-printed-single-root", "Theorem 1", "states", usual=7, longest=7, refuted_at=3)
def printed_with_a_single_root(length: int) -> Evidence:
    """As printed, RA and FA admit just the reachable single-rooted trees, in each state that has one."""
    return count_failures(of_states(printed_theorem, length), length, single_root=True)


@claim("theorem-half", "Theorem 1", "states", usual=7, longest=8)
def half_of_printed(length: int) -> Evidence:
    """As printed, RA and FA never exclude a reachable tree."""
    return are_exact(of_states(printed_theorem, length), length, may_admit_more=True)


@claim("theorem-corrected", "Theorem 1", "states", usual=7, longest=9)
def corrected(length: int) -> Evidence:
    """As corrected, RA and FA admit just the reachable trees."""
    return are_exact(of_states(corrected_theorem, length), length)


def _printed_clause(move: int, refuted_at: int) -> Claim:
    def check(length: int) -> Evidence:
        return count_failures(of_printed_clauses((move,), length), length)

    statement = f"As printed, the {MOVE_NAMES[move].title()} clause admits just the reachable trees"
    name = f"eq8-printed-{MOVE_NAMES[move]}"
    return Claim(name, statement, "Eq. 8", check, "moves", usual=7, longest=7, refuted_at=refuted_at)


shift = _printed_clause(SHIFT, refuted_at=2)
reduce = _printed_clause(REDUCE, refuted_at=2)
left_arc = _printed_clause(LEFT_ARC, refuted_at=3)
right_arc = _printed_clause(RIGHT_ARC, refuted_at=4)


@claim("eq8-popped-aside", "Eq. 8", "moves", usual=6, longest=7, refuted_at=2)
def kindest_reading(length: int) -> Evidence:
    """With popped words set aside and the earlier sets right, the clauses admit just the reachable trees."""

    def cases() -> Iterator[Case]:
        for state, run in machine.states(length):
            before = product_state(state, length)
            earlier, s = corrected_theorem(before)[1], before.stack[-1]
            at_the_top = {arc for t in range(length + 1) for arc in ((s, t), (t, s))}
            for move, after in machine.successors(state).items():
                required, forbidden = printed_eq8(before, move)
                popped = at_the_top - required if move in (REDUCE, LEFT_ARC) else set()
                yield Case(after, (*run, move), (required, forbidden | earlier | popped))

    return count_failures(cases(), length)


@claim("eq8-half", "Eq. 8", "moves", usual=7, longest=8)
def half_of_eq8(length: int) -> Evidence:
    """As printed, the clauses other than Shift never exclude a reachable tree."""
    cases = of_printed_clauses((REDUCE, LEFT_ARC, RIGHT_ARC), length)
    return are_exact(cases, length, may_admit_more=True)


@claim("eq8-mended", "Eq. 8", "runs", usual=7, longest=8)
def mended(length: int) -> Evidence:
    """Mended and accumulated, the clauses admit just the reachable trees."""
    return are_exact(of_mended_runs(Case(machine.initial(length), (), (set(), set())), length), length)
