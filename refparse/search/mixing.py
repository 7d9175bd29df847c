"""Eq. 12, which mixes a move's probability with its future reward. The paper leaves their scales open."""

from typing import NamedTuple

import numpy as np

from refparse.charts.semirings import LOG_SUM, MAX, Semiring, log_sum_exp

FORMULAS = {
    "raw": "β p + (1 - β) R",
    "softmax": "β p + (1 - β) softmax(R)",
    "log": "β log p + (1 - β) R",
    "log-sum": "β log p + (1 - β) R",
}


class Mixing(NamedTuple):
    reading: str  # a key of FORMULAS
    beta: float  # the weight of the probability p, against the future reward R

    @property
    def semiring(self) -> Semiring:
        # Following the moves of most mass need not lead to the best tree, which β = 0 promises.
        return LOG_SUM if self.reading == "log-sum" and self.beta > 0 else MAX

    @property
    def is_logarithmic(self) -> bool:
        """Whether the first term can be summed along a run, as a beam needs."""
        return self.reading in ("log", "log-sum")

    def scores(
        self, log_probabilities: np.ndarray, rewards: np.ndarray, rivals: np.ndarray | None = None
    ) -> np.ndarray:
        """β Prob + (1 - β) P_constraints, indexed [row, move]; -inf where the reward is.

        `rivals` are the rewards that the softmax is over, if they are not `rewards`.
        """
        is_possible = rewards > -np.inf
        if self.beta in (0, 1):  # exactly one term, with no rounding and no 0 × -inf
            return np.where(is_possible, log_probabilities if self.beta else rewards, -np.inf)
        prob = log_probabilities.astype(np.float64)
        if not self.is_logarithmic:
            prob = np.exp(prob)
        if self.reading == "softmax":
            rivals = rewards if rivals is None else rivals
            rewards = np.exp(rewards - log_sum_exp(rivals.T)[:, None])
        return np.where(is_possible, self.beta * prob + (1 - self.beta) * rewards, -np.inf)

    def predict(self, log_probabilities: np.ndarray, rewards: np.ndarray) -> np.ndarray:
        """The best move of each row. Of moves that tie, as two ways to one tree do, the likelier."""
        scores = self.scores(log_probabilities, rewards)
        is_best = scores == scores.max(axis=1, keepdims=True)
        return np.where(is_best, log_probabilities, -np.inf).argmax(axis=1)


GREEDY = Mixing("log", 1.0)
