"""The future reward of each labelled action, for a batch of parses under way."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refparse.charts.eisner import pad
from refparse.charts.scores import Scores
from refparse.charts.semirings import Semiring
from refparse.transitions.arc_eager import LEFT_ARC, RIGHT_ARC, Actions, StateBatch
from refparse.transitions.engines import ENGINES, PRINTED_ENGINES


class Rewards(NamedTuple):
    """An action is a move with a label. Its reward is its move's reward plus its label term."""

    of_moves: np.ndarray  # [row, move], over all the labels that the move could carry
    label_terms: np.ndarray | None  # [row, action]; None if the scorer has no labels

    def of_actions(self, actions: Actions) -> np.ndarray:
        """Indexed [row, action]."""
        of_their_moves = self.of_moves[:, actions.move]
        return of_their_moves if self.label_terms is None else of_their_moves + self.label_terms

    def of_row(self, index: int) -> "Rewards":
        """As a batch of one."""
        row = slice(index, index + 1)
        return Rewards(self.of_moves[row], None if self.label_terms is None else self.label_terms[row])


class LabelledRewards:
    """Labels do not interact, so the engine is given each arc's sum over its labels.

    Choosing one label swaps that sum for the label's own score, and the difference is the label term.
    """

    def __init__(
        self, scores: Sequence[Scores], single_root: bool, actions: Actions, semiring: Semiring, engine: str
    ) -> None:
        matrices = [each.matrix(semiring) for each in scores]
        self.actions = actions
        self.states = StateBatch([len(matrix) - 1 for matrix in matrices], single_root)
        self.engine = (ENGINES | PRINTED_ENGINES)[engine](matrices, self.states, semiring)
        self.spent = np.zeros(len(scores))  # [row]: the label terms of the arcs that are built

        self.sentences = self.states.rows  # [row]: its place in these tables, which a beam's rows share
        self.label_scores = [each.labels for each in scores if each.labels is not None]
        if self.label_scores:
            self.label_sums, _ = pad([each.over_labels(semiring) for each in scores], zero=0)

    def _label_terms(self, rows: np.ndarray, heads: np.ndarray, dependents: np.ndarray) -> np.ndarray:
        """Of one arc in each row, indexed [row, label]."""
        sentences = self.sentences[rows]
        # Few of the arcs are ever looked up, and joining the tables in one array would double their memory.
        tables = [self.label_scores[sentence] for sentence in sentences.tolist()]
        arcs = zip(heads.tolist(), dependents.tolist())
        scores = np.array([table[arc] for table, arc in zip(tables, arcs)])
        return scores - self.label_sums[heads, dependents, sentences, None]

    def rewards(self, rows: np.ndarray) -> Rewards:
        of_moves = self.engine.rewards()[rows] + self.spent[rows, None]
        if not self.label_scores:
            return Rewards(of_moves, None)
        s = self.states.top[rows]
        b = self.states.front[rows]
        terms = np.zeros((len(rows), len(self.actions)))
        terms[:, self.actions.slice_of_move[LEFT_ARC]] = self._label_terms(rows, heads=b, dependents=s)
        terms[:, self.actions.slice_of_move[RIGHT_ARC]] = self._label_terms(rows, heads=s, dependents=b)
        return Rewards(of_moves, terms)

    def follow(self, moves: np.ndarray, labels: np.ndarray) -> None:
        """Takes a move in every row. `labels` are those of the arcs that the moves build."""
        step = self.states.apply(moves)
        self.engine.advance(step)
        if self.label_scores and step.attached.size:
            terms = self._label_terms(step.attached, step.heads, step.dependents)
            self.spent[step.attached] += terms[np.arange(len(labels)), labels]

    def take(self, rows: np.ndarray) -> "LabelledRewards":
        """Copies of these rows, for a beam."""
        taken = copy.copy(self)
        taken.states = self.states.take(rows)
        taken.engine = self.engine.take(rows, taken.states)
        taken.spent = self.spent[rows]
        taken.sentences = self.sentences[rows]
        return taken
