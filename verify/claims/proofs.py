"""The proofs in `verify/proofs/`, and that the functions they are about are those of the Python.

Each comparison has Coq compute a row of integers for each case, with a function of Tables.v.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import permutations, product
from typing import Any

import numpy as np

import refparse
from refparse.charts.semirings import Semiring
from refparse.corpus.trees import NO_HEAD
from refparse.models.systems import READINGS
from refparse.plain import duan, zhou
from refparse.transitions.arc_eager import StateBatch
from refparse.transitions.future_reward import CubicRewards, Oracle

from ..harness import coq
from ..harness.claim import ROOT_MODES, Evidence, Mismatch, case, claim, expect_equal, root_mode, sampled
from ..harness.drawing import show_arcs, show_run
from ..truth import machine
from ..truth.machine import MOVE_NAMES, Run
from ..truth.polynomials import Polynomials, Score
from ..truth.trees import Arc, ArcSet, arc_set, arcs_in, arcs_of_tree, projective_trees

COQ_MOVES = ("Shift", "Reduce", "LeftArc", "RightArc")
COQ_YAMADA_ACTIONS = ("Yamada.Shift", "Yamada.Left", "Yamada.Right")
HARD_KINDS = [(0, 1), (1, 1)]  # pairs of tags, for the n-phase model
BACK_TRACES = 100  # for each length and root mode
RERANKED_MATRICES = 4  # likewise


@claim("proofs-theorems", "Both papers", "statements", usual=1, longest=1, proved=True)
def theorems(_: int) -> Evidence:
    """Coq accepts a proof of each statement in verify/proofs/Statements.v, with no assumption."""
    return Evidence(len(coq.proved_statements()))


@claim("proofs-states", "Eq. 2, Theorem 1", "states", usual=5, longest=5)
def states(length: int) -> Evidence:
    """The moves and the sets of the proofs, as Coq computes them, are those of zhou.py."""
    runs = [run for _, run in machine.states(length)]
    rows = coq.computed(f"map (state_row {length})", [_coq_moves(run) for run in runs])
    for run, row in zip(runs, rows, strict=True):
        state = _state_after(run, length)
        _, printed_forbidden = zhou.printed_theorem(state)
        required, forbidden = zhou.corrected_theorem(state)
        found = {
            "the stack": _bits(state.stack),
            "the front": state.front,
            "the required arcs": _arc_bits(required, length),
            "the permitted moves": _bits(m for m in zhou.MOVES if state.permits(m)),
            "the legal moves for a single root": _bits(m for m in zhou.MOVES if state.is_legal(m, True)),
            "the legal moves": _bits(m for m in zhou.MOVES if state.is_legal(m, False)),
            "the printed forbidden arcs": _arc_bits(printed_forbidden, length),
            "the forbidden arcs": _arc_bits(forbidden, length),
        }
        with case(f"{show_run(run)}, zhou.py against Coq, with sets as the bits of Tables.v"):
            for (what, value), expected in zip(found.items(), row, strict=True):
                expect_equal(what, value, expected)
    return Evidence(len(runs))


@claim("proofs-sums", "Algorithms 1-3", "states", usual=4, longest=5)
def sums(length: int) -> Evidence:
    """For all scores, the charts and rewards of the proofs are those of zhou.py and of the fast code."""
    # The Python runs on an unknown for each arc, and Coq on weights that make each tree one bit of a sum.
    # So each side shows which trees it sums, and that settles the value for every matrix.
    cases = [(single, run) for single in ROOT_MODES for run in _runs_with_a_tree(length, single)]
    arguments = [(single_root, _coq_moves(run)) for single_root, run in cases]
    rows = iter(coq.computed(f"flat_map (sums_rows {length})", arguments))
    for single_root, run in cases:
        found = _plain_sums(run, length, single_root) | _fast_rewards(run, length, single_root)
        with case(f"{root_mode(single_root)}, {show_run(run)}, the Python against Coq"):
            for what, terms in found.items():
                expected = [_tree_of_bit(place, length) for place in next(rows)]
                expect_equal(f"the terms of {what}", _shown(terms), _shown(expected))
    return Evidence(len(cases))


def _plain_sums(run: Run, length: int, single_root: bool) -> dict[str, Sequence[ArcSet]]:
    nodes = range(length + 1)
    f = [[Score([arc_set([(h, d)])]) for d in nodes] for h in nodes]
    state = _state_after(run, length)
    complete, _ = zhou.eisner(f, single_root, Score.total)
    found = {
        "Algorithm 1": complete[zhou.ROOT, length],
        "Algorithm 2": zhou.constraint_prob(*zhou.printed_theorem(state), f, single_root, Score.total),
    }
    rewards = zhou.future_rewards(state, f, single_root, Score.total)
    for move, name in enumerate(MOVE_NAMES):
        found[f"the plain reward of {name}"] = rewards.get(move, Score([]))
    return {what: score.monomials for what, score in found.items()}


def _fast_rewards(run: Run, length: int, single_root: bool) -> dict[str, Sequence[ArcSet]]:
    ring: Any = Polynomials()
    semiring = Semiring(ring.zero, ring.one, ring.times, ring.plus, ring.plus.reduce)
    engine = CubicRewards([ring.unknowns(length, 0)], StateBatch([length], single_root), semiring)
    _follow(engine, run)
    (rewards,) = engine.rewards()
    return {f"the O(n³) reward of {name}": each.monomials for name, each in zip(MOVE_NAMES, rewards)}


def _tree_of_bit(place: int, length: int) -> ArcSet:
    """The place's digits, in base n + 1, are the heads of the words."""
    base = length + 1
    return arcs_of_tree(tuple(place // base**word % base for word in range(length)))


def _shown(terms: Iterable[ArcSet]) -> str:
    return " + ".join(show_arcs(arcs_in(term)) for term in sorted(terms)) or "none"


@sampled("proofs-back-trace", "Algorithms 1, 2", "matrices", usual=5, longest=6)
def back_trace(length: int) -> Evidence:
    """The back-trace of the proofs gives the tree that zhou.py and the fast code give, ties included."""
    rng = np.random.default_rng(length)
    cases = [_constrained_matrix(rng, length, single) for single in ROOT_MODES for _ in range(BACK_TRACES)]
    arguments = [(single_root, _coq_matrix(f), RA, FA) for single_root, f, RA, FA in cases]
    rows = coq.computed(f"map (back_trace_row {length})", arguments)
    nodes = range(length + 1)
    for (single_root, f, RA, FA), (expected,) in zip(cases, rows, strict=True):
        penalised = [[f[h, d] + zhou.f_pen(set(RA), set(FA), h, d) for d in nodes] for h in nodes]
        found = {
            "zhou.py": zhou.best_tree(penalised, single_root),
            "the fast code": refparse.best_tree(f, required=RA, forbidden=FA, single_root=single_root).heads,
        }
        with case(f"{root_mode(single_root)}, scores {f.tolist()}, required {RA}, forbidden {FA}"):
            for who, heads in found.items():
                arcs = _arc_bits(_arcs(heads), length)
                expect_equal(f"{who} gives the heads {heads}. Against Coq, their bits", arcs, expected)
    return Evidence(len(cases))


def _constrained_matrix(
    rng: np.random.Generator, length: int, single_root: bool
) -> tuple[bool, np.ndarray, list[Arc], list[Arc]]:
    """Scores with many ties and some -inf, and constraints. They spare one tree, so that an answer exists."""
    trees = projective_trees(length, single_root)
    spared = _arcs(trees[rng.integers(len(trees))])
    others = [arc for arc in permutations(range(length + 1), 2) if arc not in spared]
    f = _tied_scores(rng, length)
    for arc in others:
        if rng.random() < 0.1:
            f[arc] = -np.inf
    required = [arc for arc in spared if rng.random() < 0.15]
    forbidden = [arc for arc in others if rng.random() < 0.15]
    return single_root, f, required, forbidden


@sampled("proofs-beta-zero", "Eq. 12", "(state, matrix) pairs", usual=4, longest=5)
def beta_zero(length: int) -> Iterator[int]:
    """At β = 0, zhou.py may choose just the moves that the proofs allow, under each reading of Eq. 12."""
    rng = np.random.default_rng(length)
    runs = {single_root: _runs_with_a_tree(length, single_root) for single_root in ROOT_MODES}
    cases = [(single, _tied_scores(rng, length)) for single in ROOT_MODES for _ in range(RERANKED_MATRICES)]
    arguments = [(single, _coq_matrix(f), list(map(_coq_moves, runs[single]))) for single, f in cases]
    rows = coq.computed(f"map (beta_zero_row {length})", arguments)
    for (single_root, f), row in zip(cases, rows, strict=True):
        for run, expected in zip(runs[single_root], row, strict=True):
            state = _state_after(run, length)
            with case(f"{root_mode(single_root)}, scores {f.tolist()}, {show_run(run)}, zhou.py against Coq"):
                for reading in READINGS:
                    chosen = _moves_at_beta_zero(state, f, single_root, reading)
                    expect_equal(f"the bits of the moves chosen under {reading}", _bits(chosen), expected)
            yield 1


def _moves_at_beta_zero(state: zhou.State, f: np.ndarray, single_root: bool, reading: str) -> set[int]:
    """A tie goes to the likelier move, so the classifier favours each legal move in turn."""
    rewards = zhou.future_rewards(state, f.tolist(), single_root, zhou.reward_total(0, reading))
    chosen = set()
    for favourite in rewards:
        log_prob: dict[zhou.Action, float] = {(m, None): -0.1 if m == favourite else -9 for m in rewards}
        move, _ = zhou.predict(log_prob, rewards, 0, reading)
        chosen.add(move)
    return chosen


@claim("proofs-oracle", "§2.1", "(state, gold) pairs", usual=3, longest=3)
def oracle(length: int) -> Iterator[int]:
    """The oracle of the proofs gives the costs that training uses, for any gold heads, or none."""
    words = range(1, length + 1)
    choices = [[head for head in (NO_HEAD, zhou.ROOT, *words) if head != word] for word in words]
    golds = list(product(*choices))
    cases = [(single, run) for single in ROOT_MODES for run in _runs_with_a_tree(length, single)]
    function = f"map (oracle_row {length} {coq.term([_arcs(gold) for gold in golds])})"
    rows = coq.computed(function, [(single_root, _coq_moves(run)) for single_root, run in cases])
    for (single_root, run), row in zip(cases, rows, strict=True):
        engine = Oracle(golds, StateBatch([length] * len(golds), single_root))
        _follow(engine, run)
        in_coq = np.reshape(row, (len(golds), len(MOVE_NAMES)))
        in_coq = np.where(in_coq == -1, np.inf, in_coq)
        for gold, found, expected in zip(golds, engine.costs(), in_coq, strict=True):
            where = f"{root_mode(single_root)}, gold heads {list(gold)}, {show_run(run)}"
            expect_equal(f"{where}: against Coq, the costs", found.tolist(), expected.tolist())
        yield len(golds)


@claim("proofs-yamada", "Duan et al.", "steps", usual=4, longest=5)
def yamada(length: int) -> Evidence:
    """Yamada's system and the n-phase model in the proofs take the steps that duan.py takes."""
    starts = [duan.Yamada.initial([0] * length)]
    starts += [duan.Yamada.initial(tags, HARD_KINDS) for tags in product((0, 1), repeat=length)]
    steps = [step for start in starts for step in _yamada_steps(start)]
    arguments = [(list(state.tags), list(state.hard_kinds), actions) for actions, state in steps]
    rows = coq.computed("map (fun '(tags, kinds, actions) => yamada_row tags kinds actions)", arguments)
    for (actions, state), row in zip(steps, rows, strict=True):
        with case(f"tags {state.tags}, hard kinds {state.hard_kinds}, after {actions}, duan.py against Coq"):
            if not row:
                raise Mismatch("in Coq, one of these actions is not legal")
            expect_equal("the row of Tables.v", _yamada_row(state), row)
    return Evidence(len(steps))


def _yamada_steps(start: duan.Yamada) -> Iterator[tuple[list[str], duan.Yamada]]:
    """The start, and each legal step from each state: the actions so far in Coq, and where they lead."""
    yield [], start
    actions_to: dict[duan.Yamada, list[str]] = {start: []}
    waiting = [start]
    while waiting:
        state = waiting.pop()
        for action in _legal_actions(state):
            # The second probability beats all earlier ones in the pass, so any pair can be the likeliest.
            for after in dict.fromkeys(state.after(action, p_arc) for p_arc in (0, state.focus / 10)):
                actions = [*actions_to[state], COQ_YAMADA_ACTIONS[action]]
                if after.must_attach:
                    actions.append(f"Yamada.ReturnTo {after.focus}")
                yield actions, after
                if after not in actions_to:
                    actions_to[after] = actions
                    waiting.append(after)


def _legal_actions(state: duan.Yamada) -> list[int]:
    if state.is_final:
        return []
    return [action for action, is_legal in enumerate(state.legal()) if is_legal]


def _yamada_row(state: duan.Yamada) -> list[int]:
    return [
        _arc_bits(_arcs(state.heads[1:]), len(state.tags)),
        state.phase,
        state.focus,
        2 if state.must_attach else int(state.has_attached),
        _bits(_legal_actions(state)),
        *state.nodes,
    ]


def _runs_with_a_tree(length: int, single_root: bool) -> list[Run]:
    """A run to each state from which a tree can be reached."""
    return [run for state, run in machine.states(length) if machine.reachable(state, single_root)]


def _state_after(run: Run, length: int) -> zhou.State:
    return reduce(zhou.State.after, run, zhou.State.initial(length))


def _follow(engine: CubicRewards, run: Run) -> None:
    """Every sentence of the engine's batch takes these moves."""
    for move in run:
        moves = np.full(len(engine.states.lengths), move)
        engine.advance(engine.states.apply(moves))


def _tied_scores(rng: np.random.Generator, length: int) -> np.ndarray:
    return rng.integers(0, 3, (length + 1, length + 1)).astype(float)


def _arcs(heads: Sequence[int]) -> list[Arc]:
    return [(head, word) for word, head in enumerate(heads, 1) if head != NO_HEAD]


def _bits(numbers: Iterable[int]) -> int:
    return sum(1 << each for each in numbers)


def _arc_bits(arcs: Iterable[Arc], length: int) -> int:
    return _bits(h * (length + 1) + d for h, d in arcs)


def _coq_moves(run: Run) -> list[str]:
    return [COQ_MOVES[move] for move in run]


def _coq_matrix(f: np.ndarray) -> list[list[str]]:
    return [["None" if score == -np.inf else f"Some {score:.0f}" for score in row] for row in f]
