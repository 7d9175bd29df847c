"""The engines of `--engine`. All but the cubic one run Algorithm 2 for each move: O(n⁴) a sentence."""

from collections.abc import Sequence

import numpy as np

from refparse.charts.eisner import constraint_prob
from refparse.charts.semirings import Semiring
from refparse.plain import zhou
from refparse.transitions.arc_eager import MOVES, StateBatch, Step
from refparse.transitions.future_reward import CubicRewards


class LiteralRewards:
    """Lines 4 to 7 of Algorithm 3, with the corrected theorem's sets. Used as `CubicRewards` is."""

    def __init__(self, matrices: Sequence[np.ndarray], states: StateBatch, semiring: Semiring) -> None:
        self.matrices = matrices
        self.states = states
        self.semiring = semiring

    @staticmethod
    def sets(state: zhou.State, move: int) -> zhou.Constraints:
        """The arcs that are required, and forbidden, after the move."""
        return zhou.corrected_theorem(state.after(move))

    def take(self, rows: np.ndarray, states: StateBatch) -> "LiteralRewards":
        return type(self)([self.matrices[row] for row in rows], states, self.semiring)

    def advance(self, step: Step) -> None:
        """Nothing is carried from one step to the next."""

    def rewards(self) -> np.ndarray:
        states = self.states
        permitted = states.permitted()
        rewards = np.full(permitted.shape, self.semiring.zero, self.matrices[0].dtype)
        for move in MOVES:
            rows = np.flatnonzero(permitted[:, move]).tolist()
            if rows:
                sets = [self.sets(states.state(row), move) for row in rows]
                matrices = [self.matrices[row] for row in rows]
                rewards[rows, move] = constraint_prob(matrices, sets, self.semiring, states.single_root)
        return rewards


class PrintedEq8Rewards(LiteralRewards):
    """The printed sets, to measure what their faults cost a parser."""

    sets = staticmethod(zhou.printed_eq8)

    def rewards(self) -> np.ndarray:
        """Every run must still end in a tree. So an illegal move has no reward, whatever the sets admit,
        and where they admit no tree after any legal move, the classifier decides alone."""
        zero = self.semiring.zero
        legal = self.states.legal()
        rewards = np.where(legal, super().rewards(), zero)
        admits_no_tree = (rewards == zero).all(axis=1, keepdims=True)
        return np.where(legal & admits_no_tree, self.semiring.one, rewards)


class PrintedTheoremRewards(PrintedEq8Rewards):
    @staticmethod
    def sets(state: zhou.State, move: int) -> zhou.Constraints:
        return zhou.printed_theorem(state.after(move))


ENGINES: dict[str, type[CubicRewards | LiteralRewards]] = {"cubic": CubicRewards, "literal": LiteralRewards}
PRINTED_ENGINES = {"printed-theorem": PrintedTheoremRewards, "printed-eq8": PrintedEq8Rewards}
