"""Arc-eager under its usual preconditions, and the trees that each state reaches, by trying every move
and, for labelled trees, every label on every arc.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .trees import ArcSet, arc_set, arcs_in, has_one_root

MOVE_NAMES = ("shift", "reduce", "left-arc", "right-arc")
SHIFT, REDUCE, LEFT_ARC, RIGHT_ARC = range(4)
Run = tuple[int, ...]  # moves, from the initial state


class Configuration(NamedTuple):
    """All that the moves look at."""

    stack: tuple[int, ...]
    has_head: tuple[bool, ...]  # for each item of the stack
    buffer: tuple[int, ...]


class State(NamedTuple):
    configuration: Configuration
    built: ArcSet


FINAL = Configuration((0,), (False,), ())


def initial(length: int) -> State:
    return State(Configuration((0,), (False,), tuple(range(1, length + 1))), 0)


@cache
def _moves(configuration: Configuration) -> dict[int, tuple[Configuration, ArcSet]]:
    """Each permitted move: where it leads, and the arc that it builds."""
    stack, has_head, buffer = configuration
    s, popped = stack[-1], Configuration(stack[:-1], has_head[:-1], buffer)
    moves = {}
    if has_head[-1]:
        moves[REDUCE] = popped, 0
    if buffer:
        b = buffer[0]
        moves[SHIFT] = Configuration((*stack, b), (*has_head, False), buffer[1:]), 0
        moves[RIGHT_ARC] = Configuration((*stack, b), (*has_head, True), buffer[1:]), arc_set([(s, b)])
        if s != 0 and not has_head[-1]:
            moves[LEFT_ARC] = popped, arc_set([(b, s)])
    return moves


@cache
def _endings(configuration: Configuration) -> set[ArcSet]:
    """The arcs that are added by each run from here to the final configuration."""
    if configuration == FINAL:
        return {0}
    return {arc | rest for after, arc in _moves(configuration).values() for rest in _endings(after)}


def successors(state: State) -> dict[int, State]:
    configuration, built = state
    return {move: State(after, built | arc) for move, (after, arc) in _moves(configuration).items()}


def reachable(state: State, single_root: bool = False) -> list[ArcSet]:
    """The arcs with which a run from this state can end."""
    trees = [state.built | rest for rest in _endings(state.configuration)]
    return [tree for tree in trees if has_one_root(tree)] if single_root else trees


def states(length: int) -> Iterator[tuple[State, Run]]:
    """Every state once, with a run that leads to it, shortest runs first.

    A run's length is the words pushed plus the words popped, so a state is in just one level.
    """
    level: dict[State, Run] = {initial(length): ()}
    while level:
        yield from level.items()
        level = {after: (*run, m) for state, run in level.items() for m, after in successors(state).items()}


LabelledArcs = frozenset[tuple[int, int, int]]  # (head, dependent, label)
Node = tuple[State, LabelledArcs]


def completions(node: Node, labels: int, single_root: bool) -> Iterator[LabelledArcs]:
    """Every labelled tree with which a run from here can end."""
    state, built = node
    for tree in reachable(state, single_root):
        choices = [[(*arc, label) for label in range(labels)] for arc in arcs_in(tree ^ state.built)]
        yield from map(built.union, product(*choices))


def after(node: Node, move: int, label: int) -> Node | None:
    state, built = node
    if (following := successors(state).get(move)) is None:
        return None
    return following, built | {(*arc, label) for arc in arcs_in(following.built ^ state.built)}


WAIT = -1  # no move; as an index it is the last column of `after`
NOWHERE = -1


class StateGraph:
    """The states of all sentences up to a length, numbered, so that batches of runs can be followed."""

    def __init__(self, longest: int) -> None:
        found = [(n, state, run) for n in range(1, longest + 1) for state, run in states(n)]
        self.lengths = np.array([length for length, _, _ in found])
        self.states = [state for _, state, _ in found]
        self.runs = [run for _, _, run in found]
        number = {state: index for index, state in enumerate(self.states)}
        self.start = {n: number[initial(n)] for n in range(1, longest + 1)}
        self.after = np.full((len(found), 5), NOWHERE)  # [state, move]
        self.after[:, WAIT] = np.arange(len(found))
        for index, state in enumerate(self.states):
            for move, successor in successors(state).items():
                self.after[index, move] = number[successor]

    def by_move(self, value: Callable[[list[ArcSet]], object], single_root: bool) -> np.ndarray:
        """The value of the trees that are reachable after each move, indexed [state, move]."""
        values = [value(reachable(state, single_root)) for state in self.states]
        return np.array([*values, value([])])[self.after[:, :WAIT]]  # NOWHERE is the last row

    def maximal_runs(self, length: int, allowed: np.ndarray | bool = True) -> list[Run]:
        """Every run that cannot be extended, of the moves that are permitted and `allowed[state, move]`."""
        choices = np.where(allowed, self.after[:, :WAIT], NOWHERE).tolist()

        def extend(state: int, run: Run) -> Iterator[Run]:
            if max(choices[state]) == NOWHERE:
                yield run
            for move, after in enumerate(choices[state]):
                if after != NOWHERE:
                    yield from extend(after, (*run, move))

        return list(extend(self.start[length], ()))


def best_ending(options: Callable[[Any], list[Any]], start: Any, beta: float = 1.0) -> Any:
    """Where the best of all chains ends. An option is (state, log-probability, _, reward)."""

    def endings(state: Any, log_prob: float, reward: float) -> Iterator[tuple[float, Any]]:
        if not (following := options(state)):
            yield beta * log_prob + (1 - beta) * reward, state
        for after, its_log_prob, _, its_reward in following:
            yield from endings(after, log_prob + its_log_prob, its_reward)

    return max(endings(start, 0, 0), key=lambda ending: ending[0])[1]
