"""Algorithm 3: transition parsing, with each move reranked by its future reward."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from refparse.batch import FutureRewards
from refparse.charts.scores import Scores
from refparse.charts.semirings import Semiring
from refparse.search.mixing import Mixing
from refparse.transitions.arc_eager import LEFT_ARC, NO_LABEL, RIGHT_ARC, Actions, StateBatch, Step
from refparse.transitions.engines import ENGINES, PRINTED_ENGINES


class Rewards(NamedTuple):
    of_moves: np.ndarray  # [row, move], over all the labels that the move could carry
    label_terms: np.ndarray | None  # [row, action]; None if the scorer has no labels

    def of_actions(self, actions: Actions) -> np.ndarray:
        return self.of_moves[:, actions.move] + (0 if self.label_terms is None else self.label_terms)


class LabelledRewards(FutureRewards):
    """Labels do not interact, so the engine is given each arc's sum over its labels. Choosing one label
    swaps that sum for the label's own score, and the difference is the label term.
    """

    def __init__(
        self, scores: Sequence[Scores], single_root: bool, actions: Actions, semiring: Semiring, engine: str
    ) -> None:
        matrices = [each.matrix(semiring) for each in scores]
        self._start(matrices, single_root, semiring, (ENGINES | PRINTED_ENGINES)[engine])
        self.actions = actions
        self.spent = np.zeros(len(scores))  # the label terms of the arcs that are built
        self.terms = None
        if tables := [s.labels.reshape(s.arcs.size, -1) for s in scores if s.labels is not None]:
            sums = np.concatenate([each.over_labels(semiring).ravel() for each in scores])
            self.terms = np.concatenate(tables), sums  # each by arc, the sentences end to end
        cells = (self._states.lengths + 1) ** 2
        self.first_arc = np.cumsum(cells) - cells

    def _terms(self, rows: np.ndarray, heads: np.ndarray, dependents: np.ndarray) -> np.ndarray:
        """Of one arc in each row, indexed [row, label]."""
        assert self.terms is not None
        labels, sums = self.terms
        arcs = self.first_arc[rows] + heads * (self._states.lengths[rows] + 1) + dependents
        return labels[arcs] - sums[arcs, None]

    def rewards(self, rows: np.ndarray) -> Rewards:
        of_moves = self.values()[rows] + self.spent[rows, None]
        if self.terms is None:
            return Rewards(of_moves, None)
        s, b = self._states.top[rows], self._states.front[rows]
        terms = np.zeros((len(rows), len(self.actions)))
        terms[:, self.actions.of_move[LEFT_ARC]] = self._terms(rows, b, s)
        terms[:, self.actions.of_move[RIGHT_ARC]] = self._terms(rows, s, b)
        return Rewards(of_moves, terms)

    def follow(self, moves: np.ndarray, labels: np.ndarray) -> None:
        """`labels` are those of the arcs that the moves build."""
        step = self._move(moves)
        if self.terms is not None:
            terms = self._terms(step.attached, step.heads, step.dependents)
            self.spent[step.attached] += terms[np.arange(len(labels)), labels]

    def take(self, rows: np.ndarray) -> "LabelledRewards":
        """Copies of these rows, for a beam."""
        taken = self._take(rows)
        taken.spent, taken.first_arc = self.spent[rows], self.first_arc[rows]
        return taken


class Policy(Protocol):
    """A classifier that follows a batch of states, as `LiveParser` does."""

    states: StateBatch
    actions: Actions

    def log_probabilities(self, rows: np.ndarray) -> np.ndarray: ...

    def apply(self, rows: np.ndarray, actions: np.ndarray) -> Step: ...

    def take(self, rows: np.ndarray) -> Self:
        """Copies of these rows, which then go their own ways in a beam."""


class Decision(NamedTuple):
    """One step of the sentences in `rows`, before it is taken. Arrays are indexed like `rows`."""

    states: StateBatch
    rows: np.ndarray
    log_probabilities: np.ndarray  # [row, action]
    rewards: Rewards | None  # None without a scorer
    actions: np.ndarray


class Decoded(NamedTuple):
    heads: list[int]
    labels: list[int]


class Options(NamedTuple):
    """For each [row, move]: the action that stands for it, and that action's two terms of Eq. 12."""

    actions: np.ndarray
    log_probabilities: np.ndarray
    rewards: np.ndarray | None

    def best(self, mixing: Mixing) -> np.ndarray:
        """Each row's action."""
        _, log_p, rewards = self
        moves = log_p.argmax(axis=1) if rewards is None else mixing.predict(log_p, rewards)
        return self.actions[np.arange(len(moves)), moves]


def label_preferences(log_p: np.ndarray, rewards: Rewards | None, beta: float) -> np.ndarray:
    """What ranks the actions of one move: β log p + (1 - β) R, or p alone where rewards have no label."""
    if rewards is None or rewards.label_terms is None:
        return log_p
    return Mixing("log", beta).scores(log_p, rewards.label_terms)


def options(actions: Actions, log_p: np.ndarray, rewards: Rewards | None, beta: float) -> Options:
    """`log_p` is indexed [row, action]."""
    by_move = np.where(actions.of_move, label_preferences(log_p, rewards, beta)[:, None], -np.inf)
    rows, best = np.arange(len(log_p))[:, None], by_move.argmax(axis=2)
    is_open = by_move.max(axis=2) > -np.inf
    if rewards is not None and rewards.label_terms is not None:
        rewards = Rewards(rewards.of_moves + rewards.label_terms[rows, best], None)
    return Options(best, np.where(is_open, log_p[rows, best], -np.inf), rewards.of_moves if rewards else None)


class Parses:
    """A batch of parses under way: a classifier, the labels so far and, with `scores`, future rewards."""

    def __init__(self, policy: Policy, scores: Sequence[Scores], mixing: Mixing, engine: str) -> None:
        self.policy, self.mixing, self.future, states = policy, mixing, None, policy.states
        if len(scores):
            self.future = LabelledRewards(scores, states.single_root, policy.actions, mixing.semiring, engine)
        self.labels = np.full_like(states.heads, NO_LABEL)  # [row, dependent]

    def terms(self, rows: np.ndarray) -> tuple[np.ndarray, Rewards | None]:
        """Those of Eq. 12: log-probabilities, indexed [row, action], and rewards."""
        return self.policy.log_probabilities(rows), self.future.rewards(rows) if self.future else None

    def apply(self, rows: np.ndarray, actions: np.ndarray) -> None:
        step = self.policy.apply(rows, actions)
        labels = self.policy.actions.label[actions[np.searchsorted(rows, step.attached)]]
        self.labels[step.attached, step.dependents] = labels
        if self.future:
            self.future.follow(step.moves, labels)

    def parse(self, row: int) -> Decoded:
        words = slice(1, self.policy.states.lengths[row] + 1)
        return Decoded(self.policy.states.heads[row, words].tolist(), self.labels[row, words].tolist())

    def greedy(self, observer: Callable[[Decision], None] | None = None) -> list[Decoded]:
        """Algorithm 3, or with no scores Eq. 4 and 5. Once the buffer is empty, only Reduce is left."""
        states = self.policy.states
        while (rows := states.unfinished).size:
            log_p, rewards = self.terms(rows)
            chosen = options(self.policy.actions, log_p, rewards, self.mixing.beta).best(self.mixing)
            if observer:
                observer(Decision(states, rows, log_p, rewards, chosen))
            self.apply(rows, chosen)
        return list(map(self.parse, states.rows.tolist()))
