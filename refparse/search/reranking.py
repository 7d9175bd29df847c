"""Algorithm 3: transition parsing, with each move reranked by its future reward.

A move is Shift, Reduce, Left-Arc or Right-Arc. An action is a move together with its arc's label.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np

from refparse.charts.scores import Scores
from refparse.search.mixing import Mixing
from refparse.search.rewards import LabelledRewards, Rewards
from refparse.transitions.arc_eager import NO_LABEL, Actions, StateBatch, Step


class Policy(Protocol):
    """A classifier that follows a batch of states, one in each row."""

    states: StateBatch
    actions: Actions

    def log_probabilities(self, rows: np.ndarray) -> np.ndarray:
        """Indexed [row, action]; -inf where the action is not legal."""

    def apply(self, rows: np.ndarray, actions: np.ndarray) -> Step:
        """Each of these rows takes its action."""

    def take(self, rows: np.ndarray) -> Self:
        """Copies of these rows, which then go their own ways in a beam."""


class Decision(NamedTuple):
    """One step of the sentences in `rows`, before it is taken. Arrays are indexed like `rows`."""

    states: StateBatch
    rows: np.ndarray
    log_probabilities: np.ndarray  # [row, action]
    rewards: Rewards | None  # None without a scorer
    actions: np.ndarray  # [row]: the one that is chosen


class Decoded(NamedTuple):
    heads: list[int]
    labels: list[int]  # by their numbers in the vocabulary


class Candidates(NamedTuple):
    """For each [row, move]: the action that stands for it, and that action's two terms of Eq. 12."""

    actions: np.ndarray
    log_probabilities: np.ndarray  # -inf where the move is not legal
    rewards: np.ndarray | None

    def best(self, mixing: Mixing) -> np.ndarray:
        """Each row's action."""
        if self.rewards is None:
            moves = self.log_probabilities.argmax(axis=1)
        else:
            moves = mixing.predict(self.log_probabilities, self.rewards)
        return self.actions[np.arange(len(moves)), moves]


def label_preferences(log_p: np.ndarray, rewards: Rewards | None, beta: float) -> np.ndarray:
    """What ranks the actions of one move: β log p + (1 - β) R, or p alone where rewards have no label."""
    if rewards is None or rewards.label_terms is None:
        return log_p
    return Mixing("log", beta).scores(log_p, rewards.label_terms)


def candidates(actions: Actions, log_p: np.ndarray, rewards: Rewards | None, beta: float) -> Candidates:
    """Gives each move its best label, so that the four moves can compete. `log_p` is [row, action]."""
    preferences = label_preferences(log_p, rewards, beta)
    by_move = [of_move.start + preferences[:, of_move].argmax(axis=1) for of_move in actions.slice_of_move]
    best = np.array(by_move).T  # [row, move]

    rows = np.arange(len(log_p))[:, None]
    is_legal = preferences[rows, best] > -np.inf
    best_log_p = np.where(is_legal, log_p[rows, best], -np.inf)
    if rewards is None:
        return Candidates(best, best_log_p, None)
    if rewards.label_terms is None:
        return Candidates(best, best_log_p, rewards.of_moves)
    return Candidates(best, best_log_p, rewards.of_moves + rewards.label_terms[rows, best])


class Parses:
    """A batch of parses under way: a classifier, the labels so far and, with `scores`, future rewards."""

    def __init__(self, policy: Policy, scores: Sequence[Scores], mixing: Mixing, engine: str) -> None:
        self.policy = policy
        self.mixing = mixing
        self.labels = np.full_like(policy.states.heads, NO_LABEL)  # [row, dependent]
        self.future: LabelledRewards | None = None
        if len(scores):
            self.future = LabelledRewards(scores, policy.states, policy.actions, mixing.semiring, engine)

    def terms(self, rows: np.ndarray) -> tuple[np.ndarray, Rewards | None]:
        """Those of Eq. 12: log-probabilities, indexed [row, action], and rewards."""
        rewards = self.future.rewards(rows) if self.future else None
        return self.policy.log_probabilities(rows), rewards

    def apply(self, rows: np.ndarray, actions: np.ndarray) -> Step:
        step = self.policy.apply(rows, actions)
        arc_actions = actions[np.searchsorted(rows, step.attached)]
        labels = self.policy.actions.label[arc_actions]
        self.labels[step.attached, step.dependents] = labels
        if self.future:
            self.future.advance(step, labels)
        return step

    def tree(self, row: int) -> Decoded:
        words = slice(1, self.policy.states.lengths[row] + 1)
        return Decoded(self.policy.states.heads[row, words].tolist(), self.labels[row, words].tolist())

    def greedy(self, observer: Callable[[Decision], None] | None = None) -> list[Decoded]:
        """Algorithm 3, or with no scores Eq. 4 and 5. Once the buffer is empty, only Reduce is left."""
        states = self.policy.states
        while states.unfinished.size:
            rows = states.unfinished
            log_p, rewards = self.terms(rows)
            chosen = candidates(self.policy.actions, log_p, rewards, self.mixing.beta).best(self.mixing)
            if observer:
                observer(Decision(states, rows, log_p, rewards, chosen))
            self.apply(rows, chosen)
        return [self.tree(row) for row in states.rows.tolist()]
