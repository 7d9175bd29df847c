"""Duan et al.'s two ungreedy searches, for any transition system and classifier.

PACM finds the most probable chain of moves: its beam is cut after every move. In PAPM phrases compete,
where a phrase is any number of other moves and then one arc: rivals always have the same number of arcs.
"""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from refparse.charts.scores import Scores
from refparse.search.mixing import Mixing
from refparse.search.reranking import Parses, Policy, candidates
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

    def tree(self, row: int) -> Any:
        """The tree of a row that is final."""


class Rivals(NamedTuple):
    """What the search knows of some hypotheses. Each array has one entry for each of them."""

    sentence: np.ndarray
    parent: np.ndarray  # the row of the beam that it continues
    move: np.ndarray  # by which it continues that row, or IDLE
    log_probability: np.ndarray  # of its whole chain of moves
    score: np.ndarray
    in_phrase: np.ndarray  # whether it has begun a phrase and not yet ended it

    def take(self, which: np.ndarray) -> "Rivals":
        return Rivals(*(field[which] for field in self))

    def joined(self, others: "Rivals") -> "Rivals":
        return Rivals(*(np.concatenate(both) for both in zip(self, others)))


def beam_search(hypotheses: Hypotheses, width: int, by_phrase: bool, beta: float = 1.0) -> list[Any]:
    """The best parse of each sentence that a beam of this width finds: by PAPM if `by_phrase`, else by PACM.

    A hypothesis scores its summed log-probability; with future reward, β times that plus (1 - β) times
    its latest reward. No move raises a score, so what has fallen out of the beam could never come back.
    """
    sentences = np.arange(len(hypotheses.is_final))
    zeros = np.zeros(len(sentences))
    beam = Rivals(sentences, sentences, np.full_like(sentences, IDLE), zeros, zeros, zeros.astype(bool))
    parses: dict[int, Any] = {}  # by sentence, once its best hypothesis is final
    while True:
        is_final = hypotheses.is_final
        _, leaders = np.unique(beam.sentence, return_index=True)
        for row in leaders[is_final[leaders]].tolist():
            parses[int(beam.sentence[row])] = hypotheses.tree(row)
        if len(parses) == len(sentences):
            return [parses[sentence] for sentence in sentences.tolist()]

        is_needed = ~np.isin(beam.sentence, list(parses))
        # A whole phrase waits until its rivals are whole too.
        is_ahead = ~beam.in_phrase & np.isin(beam.sentence, beam.sentence[beam.in_phrase])
        waits = is_final | is_ahead
        moved = _extensions(hypotheses, beam, np.flatnonzero(is_needed & ~waits), by_phrase, beta)
        rivals = moved.joined(_waiting(beam, np.flatnonzero(is_needed & waits)))
        beam = rivals.take(_best(rivals, width))
        hypotheses = hypotheses.branch(beam.parent, beam.move)


def _extensions(
    hypotheses: Hypotheses, beam: Rivals, rows: np.ndarray, by_phrase: bool, beta: float
) -> Rivals:
    """Each of these rows of the beam, after each move that it can take."""
    log_probabilities, rewards = hypotheses.choices(rows)
    is_open = log_probabilities > -np.inf
    if rewards is not None:
        is_open &= rewards > -np.inf
    which, moves = np.nonzero(is_open)
    parents = rows[which]
    chain = beam.log_probability[parents] + log_probabilities[which, moves]
    score = chain if rewards is None else beta * chain + (1 - beta) * rewards[which, moves]
    in_phrase = by_phrase & ~hypotheses.builds_arc[moves]
    return Rivals(beam.sentence[parents], parents, moves, chain, score, in_phrase)


def _waiting(beam: Rivals, rows: np.ndarray) -> Rivals:
    return beam.take(rows)._replace(parent=rows, move=np.full_like(rows, IDLE))


def _best(rivals: Rivals, width: int) -> np.ndarray:
    """The rivals to keep, by sentence and best first. Of two that tie, the likelier comes first.

    A sentence keeps its `width` best that are not in mid-phrase, and at most `width` in mid-phrase that
    could still overtake one of those.
    """
    order = np.lexsort((-rivals.log_probability, -rivals.score, rivals.sentence))
    sentence = rivals.sentence[order]
    in_phrase = rivals.in_phrase[order]
    first_of_sentence = np.searchsorted(sentence, sentence)
    # For each rival, the number of better ones of its sentence: those in mid-phrase, and the others.
    partial_so_far = np.cumsum(in_phrase) - in_phrase
    partial_ahead = partial_so_far - partial_so_far[first_of_sentence]
    whole_ahead = np.arange(len(order)) - first_of_sentence - partial_ahead
    return order[(whole_ahead < width) & (~in_phrase | (partial_ahead < width))]


class PolicyHypotheses(Parses):
    """`Parses` that a beam can also branch: the `Hypotheses` of an arc-eager policy."""

    builds_arc = np.isin(MOVES, (LEFT_ARC, RIGHT_ARC))

    def __init__(self, policy: Policy, scores: Sequence[Scores], mixing: Mixing, engine: str) -> None:
        super().__init__(policy, scores, mixing, engine)
        # [row, move]: the action that stood for the move in the row's latest `choices`.
        self._action_of = np.zeros((len(self.labels), len(MOVES)), int)

    @property
    def is_final(self) -> np.ndarray:
        return self.policy.states.front > self.policy.states.lengths

    def choices(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        log_p, rewards = self.terms(rows)
        best = candidates(self.policy.actions, log_p, rewards, self.mixing.beta)
        self._action_of[rows] = best.actions
        return best.log_probabilities, best.rewards

    def branch(self, parents: np.ndarray, moves: np.ndarray) -> Self:
        children = copy.copy(self)
        children.policy = self.policy.take(parents)
        children.future = self.future.take(parents, children.policy.states) if self.future else None
        children.labels = self.labels[parents]
        children._action_of = self._action_of[parents]
        moving = np.flatnonzero(moves != IDLE)
        children.apply(moving, children._action_of[moving, moves[moving]])
        return children
