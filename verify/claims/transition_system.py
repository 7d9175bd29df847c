"""Each transition system builds exactly the projective trees, and its legal moves never strand it."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from refparse.plain import zhou
from refparse.plain.duan import Nivre, Yamada
from refparse.plain.zhou import State
from refparse.transitions.arc_eager import MOVE_NAMES, MOVES, StateBatch

from ..harness.claim import ROOT_MODES, Evidence, Mismatch, claim, expect_equal, root_mode
from ..harness.drawing import show_arcs, show_state
from ..harness.lockstep import Lockstep, all_runs, product_state, shuffled_batches
from ..truth import machine
from ..truth.machine import NOWHERE, StateGraph
from ..truth.trees import ArcSet, Heads, arcs_in, arcs_of_tree, projective_trees

WindowState = Yamada | Nivre
HARD_KINDS = ((0, 1), (1, 1))
EVERY_TAGGING_UP_TO = 4  # words; longer sentences get one tagging that has every kind of pair


@claim("system-trees", "Eq. 1, 2", "states", usual=7, longest=9)
def sound_and_complete(length: int) -> Evidence:
    """Arc-eager builds all projective trees and nothing else, in at most 2n moves."""
    # By induction from the initial state, zhou.py's states are the ground truth's.
    expect_equal("the moves", (MOVE_NAMES, MOVES), (machine.MOVE_NAMES, zhou.MOVES))
    expect_equal("the initial state", State.initial(length), product_state(machine.initial(length), length))
    cases, dead, finished = 0, 0, set()
    for state, run in machine.states(length):
        ours = product_state(state, length)
        found = {move: ours.after(move) for move in MOVES if ours.permits(move)}
        if found != {move: product_state(after, length) for move, after in machine.successors(state).items()}:
            raise Mismatch(f"{show_state(state, run)}: the permitted moves lead to {found}")
        if len(run) > 2 * length:
            raise Mismatch(f"{show_state(state, run)}: the run is longer than 2n")
        if state.configuration == machine.FINAL:
            finished.add(state.built)
        cases += 1
        dead += not machine.reachable(state)
    _expect_all_trees(finished, length, single_root=False)
    return Evidence(cases, {"states with no reachable tree": dead})


@claim("system-legal", "Eq. 2", "states", usual=7, longest=8)
def legal_means_reachable(length: int) -> Evidence:
    """A move is legal exactly when a tree stays reachable; every legal run ends in one."""
    # By the same induction, legal runs visit just the states that have a tree.
    tallies = {}
    for single_root in ROOT_MODES:
        live, finished = 0, set()
        for state, run in machine.states(length):
            if not machine.reachable(state, single_root):
                continue
            ours, successors = product_state(state, length), machine.successors(state)
            legal = [move for move in MOVES if ours.is_legal(move, single_root)]
            if legal != sorted(m for m, after in successors.items() if machine.reachable(after, single_root)):
                names = [MOVE_NAMES[move] for move in legal]
                raise Mismatch(f"{root_mode(single_root)}, {show_state(state, run)}: legal are {names}")
            if not legal:
                if len(run) != 2 * length:
                    raise Mismatch(f"{show_state(state, run)}: the run ends early")
                finished.add(state.built)
            live += 1
        _expect_all_trees(finished, length, single_root)
        tallies[f"states with {root_mode(single_root)}"] = live
    return Evidence(sum(tallies.values()), tallies)


def _expect_all_trees(finished: set[ArcSet], length: int, single_root: bool) -> None:
    if differing := finished ^ set(map(arcs_of_tree, projective_trees(length, single_root))):
        tree = min(differing)
        problem = "is built, but is no projective tree" if tree in finished else "is never built"
        raise Mismatch(f"{root_mode(single_root)}: {show_arcs(arcs_in(tree))} {problem}")


@claim("system-batched", "Eq. 2", "runs", usual=7, longest=7)
def batch_follows_definition(length: int) -> Evidence:
    """Batched states and their permitted and legal moves equal the plain ones, along every run."""
    graph = StateGraph(length)
    definitions = [product_state(state, n) for state, n in zip(graph.states, graph.lengths.tolist())]
    fields = np.array([_as_row(state, length) for state in definitions])
    has_words = np.array([bool(state.configuration.buffer) for state in graph.states])
    permitted, jobs = graph.after[:, MOVES] != NOWHERE, all_runs(graph)
    for single_root in ROOT_MODES:
        legal = np.array([[state.is_legal(move, single_root) for move in MOVES] for state in definitions])
        for batch in shuffled_batches(jobs, 4096):
            walk = Lockstep(graph, batch, single_root)
            for _ in walk.steps():
                states, numbers = walk.states, walk.numbers
                for what, wrong in {
                    "state": (_as_rows(states, length) != fields[numbers]).any(axis=1),
                    "set of permitted moves": (states.permitted() != permitted[numbers]).any(axis=1),
                    "set of legal moves": (states.legal() != legal[numbers]).any(axis=1),
                    "`unfinished`": np.isin(states.rows, states.unfinished) != has_words[numbers],
                }.items():
                    if wrong.any():
                        raise Mismatch(f"{walk.describe(wrong.argmax())}: StateBatch has the wrong {what}")
    return Evidence(len(ROOT_MODES) * sum(job.length == length for job in jobs))


def _as_row(state: State, longest: int) -> list[int]:
    blank = (-1,) * (longest + 1)
    return [state.front, *(state.stack + blank)[: longest + 1], *(state.heads + blank)[: longest + 1]]


def _as_rows(states: StateBatch, longest: int) -> np.ndarray:
    stack = np.where(np.arange(states.stack.shape[1]) <= states.depth[:, None], states.stack, -1)
    missing = (0, 0), (0, longest + 1 - stack.shape[1])
    padded = [np.pad(part, missing, constant_values=-1) for part in (stack, states.heads)]
    return np.column_stack([states.front, *padded])


def _starts(length: int) -> Iterator[WindowState]:
    yield Yamada.initial([0] * length)
    yield from (Nivre.initial(length, root_last) for root_last in (False, True))
    mixed = tuple(word // 2 % 2 for word in range(length))
    for tags in product((0, 1), repeat=length) if length <= EVERY_TAGGING_UP_TO else [mixed]:
        yield Yamada.initial(tags, HARD_KINDS)


def _endings(state: WindowState, known: dict[WindowState, set[Heads] | None]) -> set[Heads]:
    if state.is_final:
        return {tuple(state.tree())}
    if state not in known:
        known[state] = None
        # With these two probabilities, a pass that attaches nothing can return to any of its pairs.
        p_arcs = 0.0, 1 - 1 / (2 + getattr(state, "focus", 0))
        moves = [move for move, is_legal in enumerate(state.legal()) if is_legal]
        successors = {state.after(move, p) for move, p in product(moves, p_arcs)}
        if not successors:
            raise Mismatch(f"no move is legal in {state}")
        known[state] = set().union(*(_endings(each, known) for each in successors))
    if (trees := known[state]) is None:
        raise Mismatch(f"a run can come back to {state}")
    return trees


@claim("yamada-trees", "Duan et al.", "states", usual=7, longest=8)
def trees(length: int) -> Evidence:
    """Every run of Yamada's, n-phase's and Nivre's system ends, and in exactly the projective trees."""
    expected, states = set(projective_trees(length, single_root=True)), 0
    for start in _starts(length):
        known: dict[WindowState, set[Heads] | None] = {}
        for heads in sorted(_endings(start, known) ^ expected):
            cause = "cannot build the tree" if heads in expected else "can end with the heads"
            raise Mismatch(f"{start} {cause} {list(heads)}")
        states += len(known)
    return Evidence(states)


@claim("yamada-oracle", "Duan et al.", "runs", usual=7, longest=8)
def oracles(length: int) -> Evidence:
    """The static oracles of Yamada's and Nivre's systems rebuild every projective tree by legal moves."""
    cases = list(product(_starts(length), projective_trees(length, single_root=True)))
    for state, gold in cases:
        for _ in range(length * length * (len(HARD_KINDS) + 2)):
            if state.is_final or not state.legal()[move := state.oracle(gold)]:
                break
            state = state.after(move)
        if not state.is_final or tuple(state.tree()) != gold:
            raise Mismatch(f"the oracle for the heads {list(gold)} ends in {state}")
    return Evidence(len(cases))
