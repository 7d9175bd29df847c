"""What a run of actions does to a state abstractor's three stacks, worked out before any arithmetic.

Training knows a run's actions before it takes their gradient. Every push onto a stack then has a known
parent, the item below it, so the pushes form a forest whose LSTM steps can be taken a level at a time.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refparse.nn.lstm import NO_PARENT
from refparse.nn.stack_lstm import GUARD
from refparse.transitions.arc_eager import LEFT_ARC, REDUCE, RIGHT_ARC, SHIFT


class RolledOut(NamedTuple):
    """The actions that a batch took, and the choices at each step: sentence by sentence, end to end."""

    steps: np.ndarray  # [sentence]: how many it took
    actions: np.ndarray  # [step]
    legal: np.ndarray  # [step, action]
    optimal: np.ndarray  # [step, action]

    def by_sentence(self) -> list["RolledOut"]:
        runs = []
        for count, end in zip(self.steps, np.cumsum(self.steps)):
            own = slice(end - count, end)
            runs.append(RolledOut(np.array([count]), self.actions[own], self.legal[own], self.optimal[own]))
        return runs

    @staticmethod
    def joined(runs: Sequence["RolledOut"]) -> "RolledOut":
        return RolledOut(*(np.concatenate(field) for field in zip(*runs)))


class Pushes:
    """Every push onto one kind of stack, as a node of the forest. Node 0 is the guard under each stack."""

    def __init__(self) -> None:
        self.parents = [NO_PARENT]  # [node]
        self.values = [GUARD]  # [node]
        self.tops: list[int] = []  # [step]: the node that was on top
        self.top = 0

    def clear(self) -> None:
        """Starts the next sentence's stack."""
        self.top = 0

    def push(self, value: int) -> None:
        self.parents.append(self.top)
        self.values.append(value)
        self.top = len(self.values) - 1

    def peek(self) -> int:
        return self.values[self.top]

    def pop(self) -> int:
        value = self.values[self.top]
        self.top = self.parents[self.top]
        return value


class Replay:
    """Follows `zhou.StateAbstractor.apply`, with numbers in place of vectors.

    A value on the stack or in the buffer is a token's number or, after those, a composition's.
    """

    def __init__(self, sizes: np.ndarray, run: RolledOut, move_of: np.ndarray) -> None:
        self.stack = Pushes()
        self.buffer = Pushes()
        self.history = Pushes()
        # For each composition: the two values that it joins, and the action that built their arc.
        self.heads: list[int] = []
        self.dependents: list[int] = []
        self.relations: list[int] = []
        self._tokens = int(sizes.sum())
        each_run = np.split(run.actions, np.cumsum(run.steps)[:-1])
        for end, size, actions in zip(np.cumsum(sizes).tolist(), sizes.tolist(), each_run):
            self._follow(range(end - size, end), actions.tolist(), move_of[actions].tolist())

    def _follow(self, tokens: range, actions: Sequence[int], moves: Sequence[int]) -> None:
        stacks = self.stack, self.buffer, self.history
        for each in stacks:
            each.clear()
        self.stack.push(tokens[0])
        for token in reversed(tokens[1:]):
            self.buffer.push(token)
        for action, move in zip(actions, moves):
            for each in stacks:
                each.tops.append(each.top)
            self._apply(action, move)

    def _apply(self, action: int, move: int) -> None:
        self.history.push(action)
        if move == LEFT_ARC:
            self.buffer.push(self._compose(self.buffer.pop(), self.stack.pop(), action))
        if move == RIGHT_ARC:
            self.stack.push(self._compose(self.stack.pop(), self.buffer.peek(), action))
        if move in (RIGHT_ARC, SHIFT):
            self.stack.push(self.buffer.pop())
        if move == REDUCE:
            self.stack.pop()

    def _compose(self, head: int, dependent: int, action: int) -> int:
        self.heads.append(head)
        self.dependents.append(dependent)
        self.relations.append(action)
        return self._tokens + len(self.heads) - 1
