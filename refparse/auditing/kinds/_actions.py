"""What `future-rewards` and `oracle` share: their target gets the actions that were taken so far."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import AuditCase
from refparse.auditing.kinds import Kind
from refparse.auditing.truth.systems import Run, SystemState, TransitionSystem

EACH_STATE = "each-state"  # the family of every state of a short sentence
EVERY_STEP = "every-step"  # the family of every state along one run of a long sentence


def at_every_step(values: np.ndarray, run: Run) -> list[AuditCase]:
    return [AuditCase(values, {"actions": run[:steps]}) for steps in range(len(run))]


class ActionsKind(Kind):
    extra_names = ("actions",)
    may_raise = False
    system = TransitionSystem()

    def state(self, case: AuditCase) -> SystemState | None:
        """None if the case's actions are not legal."""
        return self.system.state_after(case.extras["actions"], case.words)

    def simpler_extras(self, case: AuditCase) -> Iterator[dict[str, Any]]:
        run = case.extras["actions"]
        for steps in [*range(min(len(run), 20)), len(run) // 2]:
            yield {"actions": run[:steps]}

    def extras_without(self, case: AuditCase, words: range) -> dict[str, Any]:
        """Leaves out these words' pushes and pops. `is_fair` refuses a run that this makes impossible."""
        state = self.system.start(case.words)
        kept = []
        for action in case.extras["actions"]:
            after = self.system.after(state, action)
            assert after
            (moved_word,) = set(state.stack) ^ set(after.stack)
            if moved_word not in words:
                kept.append(action)
            state = after
        return {"actions": kept}
