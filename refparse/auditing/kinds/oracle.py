"""`oracle`: the cheapest actions must be just those that lose the fewest gold arcs.

Which those are depends on the actions that are legal later. `running.oracle_walk` learns that from the target
on short sentences. Long ones cannot be walked, and are judged here if the target follows a known rule.
An action's loss is the fewest words that can end with a wrong head after it.
"""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import AuditCase, ReplyProblem
from refparse.auditing.cases.families import Draw, MatrixMaker, arcs_of, extreme_trees, random_tree
from refparse.auditing.kinds import malformed
from refparse.auditing.kinds._actions import EVERY_STEP, ActionsKind, at_every_step
from refparse.auditing.settings import Settings
from refparse.auditing.targets.protocol import numbers
from refparse.auditing.truth import trees
from refparse.auditing.truth.systems import ACTIONS, ONE_ROOT, USUAL, SystemState, TransitionSystem
from refparse.corpus.trees import NO_HEAD, ROOT, is_projective

LONGEST_WALKED = 4  # words, up to which the walk tries every gold tree
MOST_SEARCHED = 8  # nodes on the stack and in the buffer, for arc-standard
WHOLE_RUNS = {20: 3, 33: 1, 40: 2, 65: 1, 80: 1}  # how many runs are checked at every step, by length

# Pieces of a saved test.
_LEGAL = "legal = {action for action, cost in answer.items() if float(cost) < inf}\n"
_CHEAPEST = """\
least = min(map(float, answer.values()))
cheapest = {action for action, cost in answer.items() if float(cost) <= least + 1e-6}
"""


def costs_of(answer: Any) -> dict[str, float] | ReplyProblem:
    """The legal actions' costs, in the order of ACTIONS. An infinite cost also marks an action as illegal."""
    costs = None
    if isinstance(answer, dict) and answer.keys() <= set(ACTIONS):
        costs = numbers([answer.get(action, math.inf) for action in ACTIONS], (len(ACTIONS),))
    if costs is None or not (costs > -np.inf).all():
        return malformed(answer, f"a cost for each legal one of {', '.join(ACTIONS)}")
    return {action: cost for action, cost in zip(ACTIONS, costs.tolist()) if cost < math.inf}


def true_costs(losses: Mapping[str, int]) -> dict[str, int]:
    return {action: loss - min(losses.values()) for action, loss in losses.items()}


def compare_costs(costs: dict[str, float], losses: Mapping[str, int]) -> ReplyProblem | None:
    claimed = [action for action, cost in costs.items() if cost <= min(costs.values()) + 1e-6]
    optimal = [action for action, cost in true_costs(losses).items() if cost == 0]
    if claimed == optimal:
        return None
    falsely_claimed = [action for action in claimed if action not in optimal]
    if falsely_claimed:
        name = "false-optimal"
        message = f"{falsely_claimed[0]} is called optimal, but loses more arcs than {optimal[0]}"
    else:
        name = "missed-optimal"
        missed = [action for action in optimal if action not in claimed]
        message = f"{missed[0]} is optimal, but is not among the cheapest"
    evidence = {"costs": costs, "true_costs": true_costs(losses)}
    return ReplyProblem(name, message, evidence, assertion=f"{_CHEAPEST}assert cheapest == set({optimal})\n")


def illegal(message: str, costs: dict[str, float], check: str) -> ReplyProblem:
    """A fault in which actions are legal. `check` is pytest source about the set `legal`."""
    evidence = {"costs": costs} if costs else {}
    return ReplyProblem("legality", message, evidence, assertion=f"{_LEGAL}assert {check}\n")


class OracleKind(ActionsKind):
    flags = ("non_projective", "moves", "root")
    share_of_calls = 0.25

    def __init__(self, settings: Settings, rule: str = USUAL) -> None:
        super().__init__(settings)
        self.system = TransitionSystem(settings.moves, settings.root, rule)
        # Only the usual arc-eager with ROOT first can end a run while a word has no head.
        self.may_end_headless = self.system == TransitionSystem()
        # Arc-standard can reach each of two arcs, and yet not both, so its losses have to be searched for.
        self.is_searched = settings.moves == "arc-standard"
        self.enumerated_loss = cache(self._enumerated_loss)

    def behaviours(self) -> list[str]:
        return ["unchanged-input"]

    def drawn(self, rng: np.random.Generator, draw: Draw, words: int) -> AuditCase:
        run, _ = self.system.random_run(rng, words)
        fewest_steps = max(0, len(run) - 12) if self.is_searched else 0
        actions = run[: rng.integers(fewest_steps, len(run))]
        return AuditCase(self._gold_tree(rng, words, actions), {"actions": actions})

    def _gold_tree(self, rng: np.random.Generator, words: int, actions: list[str]) -> np.ndarray:
        """A random tree, an extreme one, or one that these actions were building until a few steps ago."""
        projective = self.may_end_headless or not self.settings.non_projective
        right_steps = max(0, len(actions) - int(rng.integers(6)))
        _, nearly_built = self.system.random_run(rng, words, actions[:right_steps])
        candidates = [
            random_tree(rng, words, not self.settings.multi_root, projective),
            extreme_trees(words)[rng.integers(5)],
            nearly_built,
        ]
        fair = [gold for gold in candidates if not trees.why_not_a_tree(gold, **self.tree_set)]
        return np.array(fair[rng.integers(len(fair))])

    def systematic(self, rng: np.random.Generator, words: int) -> dict[str, list[AuditCase]]:
        """More random states, and some whole runs. The walk has tried every state of a short sentence."""
        if words <= LONGEST_WALKED:
            return {}
        if self.may_end_headless:  # whose losses are the quickest to find
            total_words = 3000
        else:
            total_words = 1500 if words > 200 else 500
        states = [self.drawn(rng, MatrixMaker.gaussian, words) for _ in range(total_words // words)]
        steps = []
        for _ in range(WHOLE_RUNS.get(words, 0)):
            run, _ = self.system.random_run(rng, words)
            steps += at_every_step(self._gold_tree(rng, words, run[: len(run) // 2]), run)
        return {"random-states": states, EVERY_STEP: steps}

    def limits_of_a_pass(self, cases: list[AuditCase]) -> list[str]:
        if self.is_searched:
            return [f"In long sentences, only states with at most {MOST_SEARCHED} nodes left were checked."]
        return []

    def has_tree(self, case: AuditCase) -> bool:
        return True

    def is_fair(self, case: AuditCase) -> bool:
        gold = case.values.tolist()
        state = self.state(case)
        if state is None or self.system.is_final(state) or trees.why_not_a_tree(gold, **self.tree_set):
            return False
        if self.may_end_headless and not is_projective(gold):
            return False
        return not self.is_searched or len(state.stack + state.buffer) <= MOST_SEARCHED

    def reference(self, case: AuditCase) -> dict[str, int]:
        """Each legal action's loss."""
        state = self.state(case)
        assert state
        gold = case.values.tolist()
        loss = self._searched_loss if self.is_searched else self._decoded_loss
        return {action: loss(after, gold) for action, after in self.system.successors(state).items()}

    def exported(self, case: AuditCase) -> tuple[Any, float]:
        """Only short sentences are exported, so every run can be tried, even for a gold tree that crosses."""
        state = self.state(case)
        assert state
        gold = tuple(case.values.tolist())
        afters = self.system.successors(state)
        return true_costs({action: self.enumerated_loss(afters[action], gold) for action in afters}), 0

    def _enumerated_loss(self, state: SystemState, gold: tuple[int, ...]) -> int:
        afters = self.system.successors(state).values()
        if self.system.is_final(state) or not afters:
            return state.wrong_heads(gold)
        return min(self.enumerated_loss(after, gold) for after in afters)

    def _searched_loss(self, state: SystemState, gold: list[int]) -> int:
        """Of the states with one stack and buffer, only the one with the most right heads need go on."""
        live_words = [word for word in state.stack + state.buffer if word != ROOT]

        def right_heads(state: SystemState) -> int:
            return sum(state.heads[word] == gold[word - 1] for word in live_words)

        states = [state]
        while not self.system.is_final(states[0]):  # all the runs of arc-standard are equally long
            afters = [after for each in states for after in self.system.successors(each).values()]
            best = {(after.stack, after.buffer): after for after in sorted(afters, key=right_heads)}
            states = list(best.values())
        return states[0].wrong_heads(gold)

    def _decoded_loss(self, state: SystemState, gold: list[int]) -> int:
        """In arc-eager and arc-hybrid, a projective tree is reachable if each of its arcs is."""
        is_reachable = self._reachable_arcs(state)
        if self.may_end_headless:
            return int((arcs_of(gold) & ~is_reachable).sum())
        scores = np.where(is_reachable, arcs_of(gold), -np.inf)
        (best,) = trees.best_trees(scores, 1, single_root=self.system.rule == ONE_ROOT, projective=True)
        return len(gold) - int(best.score)

    def _reachable_arcs(self, state: SystemState) -> np.ndarray:
        """A matrix [head, dependent] of the arcs that are built, or can still be."""
        stack = state.stack
        live = state.stack + state.buffer
        heads = np.array(state.heads)
        is_reachable = np.zeros((len(heads), len(heads)), bool)
        is_reachable[np.ix_(live, live)] = heads[list(live)] == NO_HEAD
        is_reachable[np.ix_(stack, stack)] = False
        if self.settings.moves == "arc-hybrid":  # whose right-arc joins two neighbours on the stack
            is_reachable[stack[:-1], stack[1:]] = True
        is_reachable[:, ROOT] = False
        return is_reachable | arcs_of(state.heads[1:])

    def compare(self, case: AuditCase, answer: Any) -> ReplyProblem | None:
        costs = costs_of(answer)
        if isinstance(costs, ReplyProblem):
            return costs
        losses = self.expected(case)
        if costs.keys() == losses.keys():
            return compare_costs(costs, losses)
        message = f"on short sentences it allows {self.system.rule}, which here are {', '.join(losses)}"
        return illegal(message, costs, f"legal == set({list(losses)})")

    def assertion(self, case: AuditCase) -> str:
        """What holds under any rule. A problem with the costs brings its own assertion."""
        return f"{_LEGAL}assert legal and legal <= set({list(ACTIONS)})\n"
