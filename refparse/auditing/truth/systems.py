"""Arc-eager, arc-hybrid and arc-standard, with ROOT first or last. ROOT is node 0 in either place.

A run is a list of actions, from the start of a parse.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from refparse.corpus.trees import NO_HEAD, ROOT

ACTIONS = SHIFT, REDUCE, LEFT_ARC, RIGHT_ARC = "shift", "reduce", "left-arc", "right-arc"
Run = list[str]
# The rules for which actions are legal.
USUAL = "the usual preconditions"
ONE_ROOT = "the actions that keep a single-rooted tree reachable"
ANY_ROOTS = "the actions that keep a tree reachable"


class SystemState(NamedTuple):
    stack: tuple[int, ...]
    buffer: tuple[int, ...]
    heads: tuple[int, ...]  # heads[d] for d in 0..n

    def pushed(self) -> "SystemState":
        return SystemState((*self.stack, self.buffer[0]), self.buffer[1:], self.heads)

    def popped(self) -> "SystemState":
        return SystemState(self.stack[:-1], self.buffer, self.heads)

    def with_arc(self, head: int, word: int) -> "SystemState | None":
        """None if the word cannot take a head."""
        if word == ROOT or self.heads[word] != NO_HEAD:
            return None
        return SystemState(self.stack, self.buffer, (*self.heads[:word], head, *self.heads[word + 1 :]))

    def wrong_heads(self, gold: Iterable[int]) -> int:
        return sum(head != wanted for head, wanted in zip(self.heads[1:], gold))


def _arc_eager(state: SystemState, action: str) -> SystemState | None:
    stack, buffer, heads = state
    if action == SHIFT and buffer and buffer[0] != ROOT:
        return state.pushed()
    if action == REDUCE and stack and heads[stack[-1]] != NO_HEAD:
        return state.popped()
    if action == LEFT_ARC and stack and buffer:
        return state.popped().with_arc(buffer[0], stack[-1])
    if action == RIGHT_ARC and stack and buffer:
        return state.pushed().with_arc(stack[-1], buffer[0])
    return None


def _arc_hybrid(state: SystemState, action: str) -> SystemState | None:
    stack, buffer, _ = state
    if action == SHIFT and buffer and buffer[0] != ROOT:
        return state.pushed()
    if action == LEFT_ARC and stack and buffer:
        return state.popped().with_arc(buffer[0], stack[-1])
    if action == RIGHT_ARC and len(stack) > 1:
        return state.popped().with_arc(stack[-2], stack[-1])
    return None


def _arc_standard(state: SystemState, action: str) -> SystemState | None:
    stack, buffer, _ = state
    if action == SHIFT and buffer:
        return state.pushed()
    if action == LEFT_ARC and len(stack) > 1:
        return state._replace(stack=(*stack[:-2], stack[-1])).with_arc(stack[-1], stack[-2])
    if action == RIGHT_ARC and len(stack) > 1:
        return state.popped().with_arc(stack[-2], stack[-1])
    return None


# Each gives the state after an action, or None if the usual preconditions rule the action out.
_TRANSITIONS = {"arc-eager": _arc_eager, "arc-hybrid": _arc_hybrid, "arc-standard": _arc_standard}


class TransitionSystem(NamedTuple):
    moves: str = "arc-eager"
    root: str = "first"
    rule: str = USUAL

    def start(self, words: int) -> SystemState:
        buffer = tuple(range(1, words + 1))
        heads = (NO_HEAD,) * (words + 1)
        if self.root == "first":
            return SystemState((ROOT,), buffer, heads)
        return SystemState((), (*buffer, ROOT), heads)

    def state_after(self, actions: Iterable[str], words: int) -> SystemState | None:
        """None if one of the actions is not legal."""
        state = self.start(words)
        for action in actions:
            after = self.after(state, action)
            if after is None:
                return None
            state = after
        return state

    def after(self, state: SystemState, action: str) -> SystemState | None:
        """None if the action is not legal."""
        after = _TRANSITIONS[self.moves](state, action)
        if after is None or self.rule == USUAL:
            return after
        if self._is_stuck(after) or (self.rule == ONE_ROOT and self._needs_two_roots(after)):
            return None
        return after

    def _is_stuck(self, state: SystemState) -> bool:
        """Arc-eager can give no word a head once its buffer is empty."""
        return self.moves == "arc-eager" and not state.buffer and NO_HEAD in state.heads[1:]

    def _needs_two_roots(self, state: SystemState) -> bool:
        stack, buffer, heads = state
        if self.root == "first":
            return len(stack) == 1 and bool(buffer) and ROOT in heads
        is_at_root = ROOT in stack or ROOT in heads or (self.moves == "arc-eager" and len(buffer) == 1)
        return is_at_root and heads.count(ROOT) + heads[1:].count(NO_HEAD) > 1

    def successors(self, state: SystemState) -> dict[str, SystemState]:
        """The state after each legal action."""
        afters = {action: self.after(state, action) for action in ACTIONS}
        return {action: after for action, after in afters.items() if after}

    def is_final(self, state: SystemState) -> bool:
        if self.moves == "arc-eager" and self.root == "first":
            return not state.buffer
        return len(state.stack) + len(state.buffer) == 1

    def all_runs(self, words: int) -> Iterator[tuple[Run, SystemState]]:
        """Every sequence of legal actions and where it leads, shortest first."""
        waiting: deque[tuple[Run, SystemState]] = deque([([], self.start(words))])
        while waiting:
            actions, state = waiting.popleft()
            yield actions, state
            for action, after in self.successors(state).items():
                waiting.append(([*actions, action], after))

    def random_run(
        self, rng: np.random.Generator, words: int, start: Iterable[str] = ()
    ) -> tuple[Run, list[int]]:
        """A whole run that begins with `start`, and its heads."""
        weights = rng.random(len(ACTIONS)) + 0.05  # afresh for each run, so that some build deep stacks
        actions = list(start)
        state = self.state_after(actions, words)
        assert state
        while not self.is_final(state):
            priorities = weights * rng.random(len(ACTIONS))
            for index in (-priorities).argsort():
                after = self.after(state, ACTIONS[index])
                if after:
                    actions.append(ACTIONS[index])
                    state = after
                    break
        return actions, list(state.heads[1:])


def tree_building(single_root: bool) -> TransitionSystem:
    """The system whose runs build just the projective trees."""
    return TransitionSystem(rule=ONE_ROOT if single_root else ANY_ROOTS)
