"""`future-rewards`: for each arc-eager action, the best score of the whole trees that it leaves reachable.

Under `--reward log-sum`, it is log Σ exp(score) over those trees.
"""

import math
from functools import cache
from typing import Any

import numpy as np

from refparse import batch
from refparse.auditing.cases.calls import WRONG_ANSWER, AuditCase, ReplyProblem
from refparse.auditing.cases.families import Draw, MatrixMaker
from refparse.auditing.kinds import malformed
from refparse.auditing.kinds._actions import EACH_STATE, EVERY_STEP, ActionsKind, at_every_step
from refparse.auditing.settings import Settings
from refparse.auditing.targets.protocol import numbers
from refparse.auditing.truth import rounding, trees
from refparse.auditing.truth.systems import (
    ACTIONS,
    REDUCE,
    RIGHT_ARC,
    SHIFT,
    Run,
    SystemState,
    TransitionSystem,
    tree_building,
)
from refparse.corpus.trees import NO_HEAD, ROOT

# How many runs are checked at every step, by the sentence's length. Those past 32 and 64 words outgrow a
# machine word's bits, both in the words' numbers and in the depth of the stack.
WHOLE_RUNS = {10: 3, 20: 3, 33: 3, 40: 3, 65: 1, 80: 2}


@cache
def _reachable_trees(state: SystemState, single_root: bool) -> frozenset[tuple[int, ...]]:
    """The heads of the trees in which any run from this state ends."""
    if state.buffer:
        afters = TransitionSystem().successors(state).values()
        return frozenset().union(*(_reachable_trees(after, single_root) for after in afters))
    heads = state.heads[1:]
    if NO_HEAD in heads or (single_root and heads.count(ROOT) > 1):
        return frozenset()
    return frozenset([heads])


class FutureRewardsKind(ActionsKind):
    flags = ("precision", "strict_no_tree", "transposed", "reward")

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.single_root = not settings.multi_root
        self.sums_over_trees = settings.reward == "log-sum"
        self.followed: tuple[AuditCase, batch.FutureRewards] | None = None  # the last long case

    def drawn(self, rng: np.random.Generator, draw: Draw, words: int) -> AuditCase:
        values, run = self._scores_and_run(rng, draw, words, start=[])
        return AuditCase(values, {"actions": run[: rng.integers(len(run))]})

    def _scores_and_run(
        self, rng: np.random.Generator, draw: Draw, words: int, start: Run
    ) -> tuple[np.ndarray, Run]:
        run, tree = tree_building(self.single_root).random_run(rng, words, start)
        scores = draw(MatrixMaker(rng, tree, rng.normal(size=(words + 1, words + 1))))
        return rounding.as_sent(scores, self.settings), run

    def systematic(self, rng: np.random.Generator, words: int) -> dict[str, list[AuditCase]]:
        if words <= 5:
            return {EACH_STATE: self._each_state(rng, words)}
        return {EVERY_STEP: self._whole_runs(rng, words)}

    def _each_state(self, rng: np.random.Generator, words: int) -> list[AuditCase]:
        """Every run of actions, on a few matrices. On the shortest sentences, runs into dead ends too."""
        system = self.system if words <= 3 else tree_building(self.single_root)
        matrices_a_run = 3 if words < 5 else 1
        cases = []
        for run, _ in system.all_runs(words):
            for scores in rng.normal(size=(matrices_a_run, words + 1, words + 1)):
                cases.append(AuditCase(rounding.as_sent(scores, self.settings), {"actions": run}))
        return cases

    def _whole_runs(self, rng: np.random.Generator, words: int) -> list[AuditCase]:
        """A random run; one that fills the stack with headless words; and one that fills it with a chain."""
        ways: list[tuple[Run, Draw]] = [
            ([], MatrixMaker.gaussian),
            ([SHIFT] * (words - 3), MatrixMaker.gaussian),
            ([RIGHT_ARC] * (words - 3) + [REDUCE] * (words // 2), MatrixMaker.peaked),
        ]
        cases = []
        for start, draw in ways[: WHOLE_RUNS.get(words, 0)]:
            cases += at_every_step(*self._scores_and_run(rng, draw, words, start))
        return cases

    def reference(self, case: AuditCase) -> dict[str, float]:
        if case.words > trees.LONGEST:
            return dict(zip(ACTIONS, self._following(case).values()[0].tolist()))
        state = self.state(case)
        assert state
        total = np.logaddexp.reduce if self.sums_over_trees else np.maximum.reduce
        rewards = dict.fromkeys(ACTIONS, -math.inf)
        for action, after in self.system.successors(state).items():
            reachable = list(_reachable_trees(after, self.single_root))
            if reachable:
                tree_scores = self.scores(case)[reachable, range(1, case.words + 1)].sum(axis=1)
                rewards[action] = float(total(tree_scores))
        return rewards

    def _following(self, case: AuditCase) -> batch.FutureRewards:
        """refparse's rewards in the case's state. Along one run, each case carries on from the last."""
        actions = case.extras["actions"]
        if self.followed and _continues(case, self.followed[0]):
            _, rewards = self.followed
            actions = actions[-1:]
        else:
            scores = self.scores(case)
            rewards = batch.FutureRewards([scores], single_root=self.single_root, reward=self.settings.reward)
        for action in actions:
            rewards.advance([action])
        self.followed = (case, rewards)
        return rewards

    def has_tree(self, case: AuditCase) -> bool:
        return max(self.expected(case).values()) > -math.inf

    def is_fair(self, case: AuditCase) -> bool:
        return self.state(case) is not None and super().is_fair(case)

    def spread(self, case: AuditCase) -> float:
        lowest_reward = min(filter(math.isfinite, self.expected(case).values()))
        return super().spread(case) + max(0, self.best_tree(case).score - lowest_reward)

    def compare(self, case: AuditCase, answer: Any) -> ReplyProblem | None:
        given = None
        if isinstance(answer, dict) and answer.keys() == set(ACTIONS):
            given = numbers([answer[action] for action in ACTIONS], (len(ACTIONS),))
        if given is None:
            return malformed(answer, f"a number for each of {', '.join(ACTIONS)}")
        rewards = dict(zip(ACTIONS, given.tolist()))
        expected = self.expected(case)
        errors = {action: float(rounding.distance(rewards[action], expected[action])) for action in ACTIONS}
        worst = max(ACTIONS, key=errors.__getitem__)
        if self.is_close(case, errors[worst], self.tolerance(case)):
            return None
        message = f"the reward of {worst} is {rewards[worst]:.15g}, not {expected[worst]:.15g}"
        return ReplyProblem(WRONG_ANSWER, message, {"answer": rewards, "expected": expected}, errors[worst])

    def assertion(self, case: AuditCase) -> str:
        return (
            "rewards = {action: float(reward) for action, reward in answer.items()}\n"
            f"assert rewards == pytest.approx({self.expected(case)}, abs={self.tolerance(case):.3g})\n"
        )


def _continues(case: AuditCase, last: AuditCase) -> bool:
    """Whether `case` is `last` after one more action."""
    actions = case.extras["actions"]
    return case.values is last.values and bool(actions) and actions[:-1] == last.extras["actions"]
