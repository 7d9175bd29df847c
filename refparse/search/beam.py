"""Duan et al.'s two ungreedy searches, for any transition system and classifier.

PACM finds the most probable chain of moves: its beam is cut after every move. In PAPM phrases compete,
where a phrase is any number of other moves and then one arc: rivals always have the same number of arcs.
"""

import copy
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from refparse.search.reranking import Parses, options
from refparse.transitions.arc_eager import IDLE, LEFT_ARC, MOVES, RIGHT_ARC


class Hypotheses(Protocol):
    """Partial parses, one a row. At first there is one for each sentence."""

    @property
    def builds_arc(self) -> np.ndarray:
        """For each move."""

    @property
    def is_final(self) -> np.ndarray:
        """For each row."""

    def choices(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """Log-probabilities (-inf for an illegal move) and future rewards, if any, indexed [row, move]."""

    def branch(self, parents: np.ndarray, moves: np.ndarray) -> Self:
        """New rows: each parent after its move, which was among its latest `choices`, or IDLE."""

    def parse(self, row: int) -> Any: ...


def beam_search(hypotheses: Hypotheses, width: int, by_phrase: bool, beta: float = 1.0) -> list[Any]:
    """The best parse of each sentence that a beam of this width finds: by PAPM if `by_phrase`, else by PACM.

    A hypothesis scores its summed log-probability; with future reward, β times that plus (1 - β) times
    its latest reward. No move raises a score, so what has fallen out of the beam could never come back.
    """
    sentence = np.arange(len(hypotheses.is_final))
    log_probability, score = np.zeros((2, len(sentence)))
    waiting = hypotheses.is_final
    parses = {row: hypotheses.parse(row) for row in np.flatnonzero(waiting).tolist()}
    while (rows := np.flatnonzero(~waiting)).size:
        log_probabilities, rewards = hypotheses.choices(rows)
        is_open = log_probabilities > -np.inf
        which, moves = np.nonzero(is_open if rewards is None else is_open & (rewards > -np.inf))
        chain = log_probability[rows[which]] + log_probabilities[which, moves]
        mixed = chain if rewards is None else beta * chain + (1 - beta) * rewards[which, moves]
        # The candidates: every legal move of every row, and the rows that wait.
        idle = np.flatnonzero(waiting)
        parents, in_phrase = np.r_[rows[which], idle], by_phrase & ~hypotheses.builds_arc[moves]
        moves, in_phrase = np.r_[moves, np.full(len(idle), IDLE)], np.r_[in_phrase, np.zeros(len(idle), bool)]
        chain, mixed = np.r_[chain, log_probability[idle]], np.r_[mixed, score[idle]]

        kept = _best(sentence[parents], mixed, chain, in_phrase, width)
        kept = kept[~np.isin(sentence[parents[kept]], list(parses))]
        hypotheses = hypotheses.branch(parents[kept], moves[kept])
        sentence, log_probability, score = sentence[parents[kept]], chain[kept], mixed[kept]

        is_final, leaders = hypotheses.is_final, np.unique(sentence, return_index=True)[1]
        parses |= {int(sentence[row]): hypotheses.parse(row) for row in leaders[is_final[leaders]].tolist()}
        # A whole phrase waits until its rivals are whole too.
        ahead = ~in_phrase[kept] & np.isin(sentence, sentence[in_phrase[kept]])
        waiting = is_final | ahead | np.isin(sentence, list(parses))
    return [parses[index] for index in range(len(parses))]


def _best(
    sentence: np.ndarray, score: np.ndarray, on_a_tie: np.ndarray, in_phrase: np.ndarray, width: int
) -> np.ndarray:
    """The candidates to keep, by sentence and best first: its `width` best that are not in mid-phrase,
    and at most `width` in mid-phrase that could still overtake one of those."""
    order = np.lexsort((-on_a_tie, -score, sentence))
    first = np.searchsorted(sentence[order], sentence[order])
    in_phrase = in_phrase[order]
    partial_ahead = np.cumsum(in_phrase) - in_phrase
    partial_ahead -= partial_ahead[first]
    whole_ahead = np.arange(len(order)) - first - partial_ahead
    return order[(whole_ahead < width) & (~in_phrase | (partial_ahead < width))]


class PolicyHypotheses(Parses):
    """Those of a stack-LSTM parser, with or without future reward."""

    builds_arc = np.isin(MOVES, (LEFT_ARC, RIGHT_ARC))

    @cached_property
    def _action_of(self) -> np.ndarray:
        """[row, move], as of the latest `choices`."""
        return np.zeros((len(self.labels), len(MOVES)), int)

    @property
    def is_final(self) -> np.ndarray:
        return self.policy.states.front > self.policy.states.lengths

    def choices(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        best = options(self.policy.actions, *self.terms(rows), self.mixing.beta)
        self._action_of[rows] = best.actions
        return best.log_probabilities, best.rewards

    def branch(self, parents: np.ndarray, moves: np.ndarray) -> Self:
        new, rows = copy.copy(self), np.flatnonzero(moves != IDLE)
        new.policy, new.future = self.policy.take(parents), self.future.take(parents) if self.future else None
        new.labels, new._action_of = self.labels[parents], self._action_of[parents]
        new.apply(rows, new._action_of[rows, moves[rows]])
        return new
