"""Carries the ground truth's states and runs over to the product."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from refparse.corpus.trees import NO_HEAD
from refparse.plain.zhou import State
from refparse.transitions.arc_eager import IDLE, StateBatch
from refparse.transitions.engines import CubicRewards, LiteralRewards

from ..truth import machine
from ..truth.machine import WAIT, Run, StateGraph
from ..truth.trees import arcs_in
from .claim import root_mode
from .drawing import show_run

IDLE_SHARE = 0.05  # of the steps, which a row sits out


def product_state(state: machine.State, length: int) -> State:
    """The ground truth's state, as zhou.py holds it."""
    heads = [NO_HEAD] * (length + 1)
    for head, dependent in arcs_in(state.built):
        heads[dependent] = head
    stack, _, buffer = state.configuration
    return State(stack, length + 1 - len(buffer), tuple(heads))


class Job(NamedTuple):
    """One row of a batch: a sentence of this many words, and the moves to take on it."""

    length: int
    run: Run


def shuffled_batches(jobs: Sequence | np.ndarray, size: int) -> Iterator[list]:
    """So that each batch mixes lengths, and stacks at every stage."""
    order = np.random.default_rng(0).permutation(len(jobs)).tolist()
    for start in range(0, len(order), size):
        yield [jobs[index] for index in order[start : start + size]]


def all_runs(graph: StateGraph, allowed: np.ndarray | bool = True) -> list[Job]:
    """Every run that cannot be extended, at each length of the graph. `allowed` is indexed [state, move]."""
    return [Job(length, run) for length in graph.start for run in graph.maximal_runs(length, allowed)]


class Lockstep:
    """One batch of runs, taken by the product's StateBatch and through the graph at the same time."""

    def __init__(self, graph: StateGraph, jobs: Sequence[Job], single_root: bool) -> None:
        self.graph = graph
        self.jobs = jobs
        self.states = StateBatch([job.length for job in jobs], single_root)
        self.numbers = np.array([graph.start[job.length] for job in jobs])  # each row's state in the graph
        self.taken = np.zeros(len(jobs), int)  # how many of its moves each row has taken

    def steps(self, *engines: CubicRewards | LiteralRewards) -> Iterator[None]:
        """Pauses at the start and after each step. Rows sit some steps out, as they do in a parse."""
        rng = np.random.default_rng(0)
        rows = np.arange(len(self.jobs))
        longest = max(len(job.run) for job in self.jobs)
        # Each row's moves, and then at least one WAIT.
        script = np.array([job.run + (WAIT,) * (longest + 1 - len(job.run)) for job in self.jobs])
        yield
        while True:
            moves = script[rows, self.taken]
            if (moves == WAIT).all():
                return
            moves[rng.random(len(moves)) < IDLE_SHARE] = WAIT
            step = self.states.apply(np.where(moves == WAIT, IDLE, moves))
            for engine in engines:
                engine.advance(step)
            self.numbers = self.graph.after[self.numbers, moves]
            self.taken[moves != WAIT] += 1
            yield

    def describe(self, row: int) -> str:
        length, run = self.jobs[row]
        return (
            f"{length} words, {root_mode(self.states.single_root)}, {show_run(run[: self.taken[row]])} "
            f"(row {row} of a batch of {len(self.jobs)})"
        )
