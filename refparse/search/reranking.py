"""Algorithm 3: transition parsing, with each move reranked by its future reward."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from refparse.search.mixing import GREEDY, Mixing
from refparse.transitions.future_reward import ENGINES
from refparse.transitions.labelled import NO_LABEL, Actions
from refparse.transitions.printed_rewards import PRINTED_ENGINES
from refparse.transitions.state_batch import StateBatch, Step


class Policy(Protocol):
    """A classifier that follows a batch of states, as `LiveParser` does."""

    states: StateBatch
    actions: Actions

    def log_probabilities(self, rows: np.ndarray) -> np.ndarray: ...

    def apply(self, rows: np.ndarray, actions: np.ndarray) -> Step: ...


class Decision(NamedTuple):
    """One step of the sentences in `rows`, before it is taken. Arrays are indexed like `rows`."""

    states: StateBatch
    rows: np.ndarray
    log_probabilities: np.ndarray  # [row, action]
    rewards: np.ndarray | None  # [row, move]; None without a scorer
    actions: np.ndarray


class Decoded(NamedTuple):
    heads: list[int]
    labels: list[int]


def likeliest_actions(actions: Actions, log_probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rewards have no label, so a move stands for its likeliest action: which, and its log-probability."""
    by_move = np.where(actions.of_move, log_probabilities[:, None], -np.inf)
    return by_move.argmax(axis=2), by_move.max(axis=2)


def decode(
    policy: Policy,
    scores: Sequence[np.ndarray] = (),
    mixing: Mixing = GREEDY,
    engine: str = "cubic",
    observer: Callable[[Decision], None] | None = None,
) -> list[Decoded]:
    """A tree for each sentence. With no `scores` this is the greedy parser, Eq. 4 and 5.

    It stops when the buffer is empty: every arc is built by then, and only Reduce is left.
    """
    states, actions = policy.states, policy.actions
    future = (ENGINES | PRINTED_ENGINES)[engine](scores, states, mixing.semiring) if len(scores) else None
    labels = np.full_like(states.heads, NO_LABEL)
    while (rows := states.unfinished).size:
        log_probabilities = policy.log_probabilities(rows)
        likeliest, of_moves = likeliest_actions(actions, log_probabilities)
        rewards = future.rewards()[rows] if future else None
        moves = of_moves.argmax(axis=1) if rewards is None else mixing.predict(of_moves, rewards)
        chosen = likeliest[np.arange(len(rows)), moves]
        if observer:
            observer(Decision(states, rows, log_probabilities, rewards, chosen))
        step = policy.apply(rows, chosen)
        labels[step.attached, step.dependents] = actions.label[chosen[np.searchsorted(rows, step.attached)]]
        if future:
            future.advance(step)
    return [
        Decoded(states.heads[row, 1 : n + 1].tolist(), labels[row, 1 : n + 1].tolist())
        for row, n in enumerate(states.lengths)
    ]
