"""The dynamic oracle against exhaustive search, for every gold tree, projective or not."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from refparse.plain import zhou
from refparse.transitions.arc_eager import Actions
from refparse.transitions.future_reward import Oracle

from ..harness.claim import ROOT_MODES, Evidence, Mismatch, claim, expect_equal, root_mode, sampled
from ..harness.drawing import show_state
from ..harness.lockstep import Job, Lockstep, shuffled_batches
from ..truth.machine import LEFT_ARC, MOVE_NAMES, REDUCE, RIGHT_ARC, State, StateGraph
from ..truth.trees import ArcSet, Heads, all_trees, arcs_of_tree, count_all, projective_trees

BATCH, PLAIN_ROWS = 4096, 32  # zhou.py's oracle is asked about the first rows of each shuffled batch
# Label 0 is for arcs from ROOT, 1 for arcs from words, and 2 for either.
UNDER_ROOT, UNDER_WORD = np.array([True, False, True]), np.array([False, True, True])
LABELS: zhou.Network = {"known root_labels": ["0", "2"], "known word_labels": ["1", "2"]}


def most_gold_arcs(graph: StateGraph, golds: list[Heads], single_root: bool) -> np.ndarray:
    """[state, move, gold]: the most gold arcs in a tree that is reachable after the move, or -inf."""
    gold_sets = [arcs_of_tree(gold) for gold in golds]

    @cache
    def shared_arcs(tree: ArcSet) -> np.ndarray:
        return np.array([(tree & gold).bit_count() for gold in gold_sets], np.float32)

    no_tree = np.full(len(golds), -np.inf, np.float32)
    return graph.by_move(lambda trees: np.max([no_tree, *map(shared_arcs, trees)], axis=0), single_root)


class Moment(NamedTuple):
    """A batch of legal runs, each with its gold tree, between two steps."""

    walk: Lockstep
    gold_heads: np.ndarray  # [row, dependent]
    costs: np.ndarray  # the product's, [row, move]
    best: np.ndarray  # `most_gold_arcs`, [row, move]

    def describe(self, row: int) -> str:
        gold = self.gold_heads[row, 1 : self.walk.jobs[row].length + 1].tolist()
        return f"gold heads {gold}, {self.walk.describe(row)}"


def _check_every_moment(check: Callable[[Moment], None], length: int) -> Iterator[int]:
    """Every legal run with every gold tree. Sentences one word shorter share the batches, as padding."""
    graph = StateGraph(length)
    golds = [gold for n in range(max(length - 1, 1), length + 1) for gold in all_trees(n)]
    padded = np.array([(-1, *gold, -1)[: length + 1] for gold in golds])
    for single_root in ROOT_MODES:
        best = most_gold_arcs(graph, golds, single_root)
        legal = best[:, :, 0] > -np.inf
        jobs = {n: [Job(n, run) for run in graph.maximal_runs(n, legal)] for n in graph.start}
        pairs = [(index, job) for index, gold in enumerate(golds) for job in jobs[len(gold)]]
        seen = np.zeros((len(graph.states), len(golds)), bool)
        for batch in shuffled_batches(pairs, BATCH):
            indices = np.array([index for index, _ in batch])
            walk = Lockstep(graph, [job for _, job in batch], single_root)
            oracle = Oracle([golds[index] for index in indices], walk.states)
            for _ in walk.steps(oracle):
                check(Moment(walk, padded[indices], oracle.costs(), best[walk.numbers, :, indices]))
                seen[walk.numbers, indices] = True
        yield int(seen[graph.lengths == length].sum())


def _costs_are_exact(moment: Moment) -> None:
    expected = np.maximum(moment.best.max(axis=1, keepdims=True), 0) - moment.best
    for row in np.flatnonzero((moment.costs != expected).any(axis=1)).tolist():
        raise Mismatch(f"{moment.describe(row)}: the costs are {moment.costs[row]}, not {expected[row]}")


def _labelled_actions_are_exact(moment: Moment) -> None:
    """An action is worth the most words that can still get both their gold head and their gold label."""
    states, gold_heads = moment.walk.states, moment.gold_heads
    actions, rows = Actions(UNDER_ROOT, UNDER_WORD), states.rows
    either = np.random.default_rng(0).random(gold_heads.shape) < 0.5
    gold_labels = np.where(either, 2, np.where(gold_heads == 0, 0, 1))
    s, b = states.top, np.minimum(states.front, states.lengths)
    worth = np.empty((len(rows), len(actions)))
    for action, (move, label) in enumerate(zip(actions.move, actions.label)):
        worth[:, action] = moment.best[:, move]
        if move in (LEFT_ARC, RIGHT_ARC):
            head, dependent = (b, s) if move == LEFT_ARC else (s, b)
            is_gold = gold_heads[rows, dependent] == head
            worth[:, action] -= is_gold & (gold_labels[rows, dependent] != label)
            worth[~np.where(head == 0, UNDER_ROOT[label], UNDER_WORD[label]), action] = -np.inf
    legal = worth > -np.inf
    optimal = legal & (worth == worth.max(axis=1, keepdims=True))
    for what, found, expected in (
        ("legal", actions.legal(states), legal),
        ("optimal", actions.optimal(states, moment.costs, gold_heads, gold_labels), optimal),
    ):
        for row in np.flatnonzero((found != expected).any(axis=1)).tolist():
            raise Mismatch(
                f"{moment.describe(row)}, gold labels {gold_labels[row, 1:]}: "
                f"the {what} actions are {np.flatnonzero(found[row])}, not {np.flatnonzero(expected[row])}"
            )
    for row in rows[:PLAIN_ROWS].tolist():
        parser = object.__new__(zhou.TransitionParser)  # the oracle reads no weights
        parser.state, parser.net = states.state(row), LABELS | {"single_root": states.single_root}
        gold = {(h, d): str(gold_labels[row, d]) for d, h in enumerate(gold_heads[row].tolist()) if h >= 0}
        plain = [parser.actions.index(action) for action in zhou.dynamic_oracle(parser, gold)]
        expect_equal(f"{moment.describe(row)}: in zhou.py", plain, np.flatnonzero(optimal[row]).tolist())


@claim("oracle-costs", "§2.1", "(state, gold) pairs", usual=5, longest=5, size=count_all)
def costs(length: int) -> Iterator[int]:
    """Each move's cost is the gold arcs that it loses, for every gold tree, projective or not."""
    return _check_every_moment(_costs_are_exact, length)


@sampled("oracle-labels", "§2.1", "(state, gold) pairs", usual=4, longest=5, size=count_all)
def labelled_actions(length: int) -> Iterator[int]:
    """The legal and the optimal labelled actions are exact too, fast and plain, with sampled gold labels."""
    return _check_every_moment(_labelled_actions_are_exact, length)


def _table_cost(state: State, move: int, gold: Heads) -> int:
    """Goldberg and Nivre's cost: the gold arcs that the move rules out, taking each arc on its own."""
    stack, has_head, buffer = state.configuration
    s, b, headless = stack[-1], buffer[0], [word for word, has in zip(stack, has_head) if not has]
    if move == LEFT_ARC:
        lost = [(k, s) for k in buffer[1:]] + [(s, k) for k in buffer]
    elif move == RIGHT_ARC:
        lost = [(k, b) for k in stack[:-1] + buffer] + [(b, k) for k in headless]
    elif move == REDUCE:
        lost = [(s, k) for k in buffer]
    else:
        lost = [(k, b) for k in stack] + [(b, k) for k in headless]
    return sum(dependent != 0 and gold[dependent - 1] == head for head, dependent in lost)


@claim("oracle-cost-table", "§2.1", "(state, gold) pairs", usual=4, longest=5, refuted_at=3)
def cost_table_is_exact(length: int) -> Evidence:
    """Goldberg and Nivre's cost table stays exact when every run must end in a tree."""
    # Why the product does not use that table. Only projective gold trees are tried, as it assumes.
    graph, cases, tallies, counterexample = StateGraph(length), 0, Counter[str](), None
    for single_root in ROOT_MODES:
        golds, mode = projective_trees(length, single_root), root_mode(single_root)
        best = most_gold_arcs(graph, golds, single_root)
        for number, (index, gold) in product(np.flatnonzero(graph.lengths == length), enumerate(golds)):
            state, worth = graph.states[number], best[number, :, index]
            legal = np.flatnonzero(worth > -np.inf).tolist()
            if not legal:
                continue
            costs = {move: _table_cost(state, move, gold) if len(legal) > 1 else 0 for move in legal}
            wrong = [m for m in legal if costs[m] == min(costs.values()) and worth[m] < worth.max()]
            cases += 1
            tallies.update({f"pairs with {mode}": 1, f"failures with {mode}": int(bool(wrong))})
            if wrong and not counterexample:
                counterexample = (
                    f"gold heads {list(gold)}, {mode}, {show_state(state, graph.runs[number])}\n"
                    f"the table prefers {MOVE_NAMES[wrong[0]]}; it keeps {worth[wrong[0]]:.0f} gold arcs, "
                    f"and {MOVE_NAMES[worth.argmax()]} keeps {worth.max():.0f}"
                )
    return Evidence(cases, tallies, counterexample)
