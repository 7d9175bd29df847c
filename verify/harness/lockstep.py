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


def product_state(state: machine.State, length: int) -> State:
    heads = [NO_HEAD] * (length + 1)
    for head, dependent in arcs_in(state.built):
        heads[dependent] = head
    stack, _, buffer = state.configuration
    return State(stack, length + 1 - len(buffer), tuple(heads))


class Job(NamedTuple):
    length: int
    run: Run


def shuffled_batches(jobs: Sequence | np.ndarray, size: int) -> Iterator[list]:
    """So that each batch mixes lengths, and stacks at every stage."""
    order = np.random.default_rng(0).permutation(len(jobs)).tolist()
    for start in range(0, len(order), size):
        yield [jobs[index] for index in order[start : start + size]]


def all_runs(graph: StateGraph, allowed: np.ndarray | bool = True) -> list[Job]:
    return [Job(length, run) for length in graph.start for run in graph.maximal_runs(length, allowed)]


class Lockstep:
    """One batch of runs, taken by the product's StateBatch and through the graph at the same time."""

    def __init__(self, graph: StateGraph, jobs: Sequence[Job], single_root: bool) -> None:
        self.graph, self.jobs = graph, jobs
        self.states = StateBatch([job.length for job in jobs], single_root)
        self.numbers = np.array([graph.start[job.length] for job in jobs])  # each row's state in the graph
        self.taken = np.zeros(len(jobs), int)

    def steps(self, *engines: CubicRewards | LiteralRewards) -> Iterator[None]:
        """Pauses at the start and after each step. Rows sit some steps out, as they do in a parse."""
        rng = np.random.default_rng(0)
        longest = max(len(job.run) for job in self.jobs)
        script = np.array([job.run + (WAIT,) * (longest + 1 - len(job.run)) for job in self.jobs])
        yield
        while ((moves := script[np.arange(len(script)), self.taken]) != WAIT).any():
            moves[rng.random(len(moves)) < 0.05] = WAIT
            step = self.states.apply(np.where(moves == WAIT, IDLE, moves))
            for engine in engines:
                engine.advance(step)
            self.numbers = self.graph.after[self.numbers, moves]
            self.taken += moves != WAIT
            yield

    def describe(self, row: int) -> str:
        length, run = self.jobs[row]
        return (
            f"{length} words, {root_mode(self.states.single_root)}, {show_run(run[: self.taken[row]])} "
            f"(row {row} of a batch of {len(self.jobs)})"
        )
