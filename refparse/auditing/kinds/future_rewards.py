"""`future-rewards`: the score of the best whole tree that each action leaves reachable."""

import math
from typing import Any

from refparse.auditing import references
from refparse.auditing.cases import Case, Problem
from refparse.auditing.enumeration import state_after
from refparse.auditing.kinds.base import WRONG_ANSWER, Kind, malformed
from refparse.auditing.protocol import numbers
from refparse.transitions.arc_eager import MOVE_NAMES


class FutureRewards(Kind):
    def reference(self, case: Case) -> dict[str, float]:
        return references.future_rewards(self.scores(case), case.actions or (), not self.settings.multi_root)

    def has_tree(self, case: Case) -> bool:
        return bool(max(self.expected(case).values()) > -math.inf)

    def admits(self, case: Case) -> bool:
        return state_after(case.actions or (), case.words) is not None and super().admits(case)

    def compare(self, case: Case, answer: Any) -> Problem | None:
        has_keys = isinstance(answer, dict) and answer.keys() == set(MOVE_NAMES)
        given = numbers([answer[action] for action in MOVE_NAMES], (len(MOVE_NAMES),)) if has_keys else None
        if given is None:
            return malformed(answer, f"a number for each of {', '.join(MOVE_NAMES)}")
        rewards, expected = dict(zip(MOVE_NAMES, given.tolist())), self.expected(case)
        tolerance = self.tolerance(case)
        for action in MOVE_NAMES:
            if not math.isclose(rewards[action], expected[action], rel_tol=0, abs_tol=tolerance):
                message = f"the reward of {action} is {rewards[action]:.15g}, not {expected[action]:.15g}"
                return Problem(WRONG_ANSWER, message, {"answer": rewards, "expected": expected})
        return None

    def assertion(self, case: Case) -> str:
        return (
            "rewards = {action: float(reward) for action, reward in answer.items()}\n"
            f"assert rewards == pytest.approx({self.expected(case)}, abs={self.tolerance(case):.3g})\n"
        )
