"""A stack-LSTM parser as `beam_search` sees it, with or without future reward."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, Self

import numpy as np

from refparse.charts.semirings import Semiring
from refparse.search.reranking import Decoded, Policy, likeliest_actions
from refparse.transitions.arc_eager import LEFT_ARC, MOVES, RIGHT_ARC
from refparse.transitions.future_reward import ENGINES, CubicRewards, LiteralRewards
from refparse.transitions.labelled import NO_LABEL
from refparse.transitions.state_batch import IDLE


class BranchingPolicy(Policy, Protocol):
    def take(self, rows: np.ndarray) -> Self:
        """Copies of these rows, which then go their own ways."""


@dataclass
class PolicyHypotheses:
    policy: BranchingPolicy
    future: CubicRewards | LiteralRewards | None
    labels: np.ndarray  # [row, dependent]
    _action_of: np.ndarray = field(init=False)  # [row, move], as of the latest `choices`

    builds_arc = np.isin(MOVES, (LEFT_ARC, RIGHT_ARC))

    def __post_init__(self) -> None:
        self._action_of = np.zeros((len(self.labels), len(MOVES)), int)

    @staticmethod
    def start(
        policy: BranchingPolicy, scores: Sequence[np.ndarray], semiring: Semiring, engine: str
    ) -> "PolicyHypotheses":
        future = ENGINES[engine](scores, policy.states, semiring) if len(scores) else None
        return PolicyHypotheses(policy, future, np.full_like(policy.states.heads, NO_LABEL))

    @property
    def is_final(self) -> np.ndarray:
        return self.policy.states.front > self.policy.states.lengths

    def choices(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        log_probabilities = self.policy.log_probabilities(rows)
        self._action_of[rows], of_moves = likeliest_actions(self.policy.actions, log_probabilities)
        return of_moves, self.future.rewards()[rows] if self.future else None

    def branch(self, parents: np.ndarray, moves: np.ndarray) -> "PolicyHypotheses":
        policy, labels, rows = self.policy.take(parents), self.labels[parents], np.flatnonzero(moves != IDLE)
        future = self.future.take(parents, policy.states) if self.future else None
        actions = self._action_of[parents, moves]
        step = policy.apply(rows, actions[rows])
        labels[step.attached, step.dependents] = policy.actions.label[actions[step.attached]]
        if future:
            future.advance(step)
        return PolicyHypotheses(policy, future, labels)

    def parse(self, row: int) -> Decoded:
        words = slice(1, self.policy.states.lengths[row] + 1)
        return Decoded(self.policy.states.heads[row, words].tolist(), self.labels[row, words].tolist())
