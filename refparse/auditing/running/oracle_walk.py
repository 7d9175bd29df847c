"""Walks every run that an oracle calls legal, and so finds each action's true cost under its own rule."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NoReturn

import numpy as np

from refparse.auditing.cases.calls import AuditCase, Call, ReplyProblem
from refparse.auditing.kinds._actions import EACH_STATE
from refparse.auditing.kinds.oracle import LONGEST_WALKED, compare_costs, costs_of, illegal
from refparse.auditing.running.session import Session
from refparse.auditing.settings import Settings
from refparse.auditing.truth.systems import ANY_ROOTS, ONE_ROOT, USUAL, Run, SystemState, TransitionSystem
from refparse.auditing.truth.trees import all_trees
from refparse.corpus.trees import ROOT, is_projective

SAMPLED_GOLD_TREES = {5: 8, 6: 1}  # beyond LONGEST_WALKED, where there are too many to walk them all
SHORTEST_TELLING = 3  # words, that tell one rule of legality from another


class _WalkEnded(Exception):
    pass


def _call(gold: list[int], actions: Run) -> Call:
    return Call(EACH_STATE, (AuditCase(np.array(gold), {"actions": actions}),))


def every_call(settings: Settings) -> Iterator[Call]:
    """All that a walk may ask, up to LONGEST_WALKED, whatever the target's rule."""
    system = TransitionSystem(settings.moves, settings.root)
    for words in range(1, min(LONGEST_WALKED, settings.max_length) + 1):
        runs = [actions for actions, state in system.all_runs(words) if not system.is_final(state)]
        for gold in all_trees(words, **settings.tree_set).tolist():
            for run in runs:
                yield _call(gold, run)


class OracleWalk:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.settings = session.settings
        self.system = TransitionSystem(self.settings.moves, self.settings.root)
        # The legal actions that the target first gave for each state, and its arguments then, as source.
        self.legal: dict[SystemState, list[str]] = {}
        self.first_asked: dict[SystemState, str] = {}
        self.walked = 0  # words

    def run(self, longest: int = max(SAMPLED_GOLD_TREES)) -> str | None:
        """Returns the known rule that the target follows, if it passes and there is one."""
        session = self.session
        with suppress(_WalkEnded):
            self._walk_each_length(min(longest, self.settings.max_length))
        if self.walked < SHORTEST_TELLING or session.ended:
            return None
        for rule in (USUAL, ONE_ROOT, ANY_ROOTS):
            system = self.system._replace(rule=rule)
            if all(legal == list(system.successors(state)) for state, legal in self.legal.items()):
                session.notes.append(f"It allows {rule}.")
                return None if session.failures else rule
        session.notes.append("Its legality rule is its own, so sentences too long to walk were not checked.")
        return None

    def _walk_each_length(self, longest: int) -> None:
        rng = np.random.default_rng(self.settings.seed)
        for words in range(1, longest + 1):
            golds = rng.permutation(all_trees(words, **self.settings.tree_set)).tolist()
            for gold in golds[: SAMPLED_GOLD_TREES.get(words, len(golds))]:
                self._walk(gold)
            self.walked = words
            if words <= LONGEST_WALKED:  # a longer one has planned calls still to come
                self.session.finish_length(words)
            if words >= LONGEST_WALKED and self.session.failures:
                return

    def _walk(self, gold: list[int]) -> None:
        loss = self._loss(gold, self.system.start(len(gold)), [])
        if loss > 0 and is_projective(gold):
            self._stop_at_unbuildable(gold)

    def _stop_at_unbuildable(self, gold: list[int]) -> NoReturn:
        """Blames the longest run that leads towards the gold tree, in the state where it is refused."""
        words = len(gold)
        right_runs = [run for run, state in self.system.all_runs(words) if state.wrong_heads(gold) == 0]
        beginnings = [run[:steps] for run in right_runs for steps in range(len(run))]
        reached = [run for run in beginnings if self.system.state_after(run, words) in self.legal]
        actions = max(reached, key=len)
        step = len(actions)
        needed = sorted({run[step] for run in right_runs if len(run) > step and run[:step] == actions})
        message = f"no legal run builds the gold tree: it needs {' or '.join(needed)} here"
        if gold.count(ROOT) > 1:
            message += "; if ROOT may have only one child, drop --multi-root"
        self._stop_at(_call(gold, actions), illegal(message, {}, f"legal & set({needed})"))

    def _stop_at(self, call: Call, problem: ReplyProblem) -> NoReturn:
        """Reports this in place of any wrong cost, since costs mean little under a broken rule."""
        self.session.judged.clear()
        self.session.add(call, None, problem)
        raise _WalkEnded

    def _loss(self, gold: list[int], state: SystemState, actions: Run) -> int:
        """The fewest words that can end without their gold head. Judges the costs on the way."""
        if self.system.is_final(state):
            return state.wrong_heads(gold)
        call = _call(gold, actions)
        costs = self._costs(call)
        self.legal.setdefault(state, list(costs))
        self.first_asked.setdefault(state, f"{gold}, {actions}")
        successors = self.system.successors(state)
        self._check_legality(call, state, costs, possible=list(successors))
        losses = {action: self._loss(gold, successors[action], [*actions, action]) for action in costs}
        problem = compare_costs(costs, losses)
        if problem:
            self.session.add(call, None, problem)
        return min(losses.values())

    def _costs(self, call: Call) -> dict[str, float]:
        reply = self.session.ask(call)
        if reply is None:
            raise _WalkEnded
        costs = self.session.kind.misconduct(call, reply) or costs_of(reply.answer)
        if isinstance(costs, ReplyProblem):
            self._stop_at(call, costs)
        return costs

    def _check_legality(
        self, call: Call, state: SystemState, costs: dict[str, float], possible: list[str]
    ) -> None:
        if not costs or not set(costs) <= set(possible):
            message = f"the legal actions must be one or more of {', '.join(possible)}"
            self._stop_at(call, illegal(message, costs, f"legal and legal <= set({possible})"))
        if list(costs) != self.legal[state]:
            earlier = self.first_asked[state]
            message = (
                f"legality must depend on the state alone, but for ({earlier}) it allows {self.legal[state]}"
            )
            check = f"legal == {{action for action, cost in target({earlier}).items() if float(cost) < inf}}"
            self._stop_at(call, illegal(message, costs, check))
