"""The future reward of each labelled action, for a batch of parses under way."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refparse.charts.eisner import pad
from refparse.charts.scores import Scores
from refparse.charts.semirings import Semiring
from refparse.transitions.arc_eager import LEFT_ARC, RIGHT_ARC, Actions, StateBatch, Step
from refparse.transitions.engines import ENGINES, PRINTED_ENGINES


class Rewards(NamedTuple):
    """An action is a move with a label. Its reward is its move's reward plus its label term."""

    of_moves: np.ndarray  # [row, move], over all the labels that the move could carry
    label_terms: np.ndarray | None  # [row, action]; 0 for an impossible move; None if there are no labels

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
    Like an engine, it follows a `StateBatch` from its first step: hand `advance` each step that is taken.
    """

    def __init__(
        self, scores: Sequence[Scores], states: StateBatch, actions: Actions, semiring: Semiring, engine: str
    ) -> None:
        matrices = [each.matrix(semiring) for each in scores]
        self.actions = actions
        self.states = states
        self.engine = (ENGINES | PRINTED_ENGINES)[engine](matrices, states, semiring)
        self.spent = np.zeros(len(scores))  # [row]: the label terms of the arcs that are built

        self.sentences = states.rows  # [row]: its place in these tables, which a beam's rows share
        self.label_scores = [each.labels for each in scores if each.labels is not None]
        if self.label_scores:
            self.label_sums, _ = pad([each.over_labels(semiring) for each in scores], zero=0)

    def _looked_up(self, sentences: np.ndarray, *index: np.ndarray) -> np.ndarray:
        """One entry from each sentence's table of labels. `index` is heads, dependents and maybe labels."""
        # Few of the arcs are ever looked up, and joining the tables in one array would double their memory.
        cells = zip(*(along_axis.tolist() for along_axis in index))
        tables = self.label_scores
        return np.array([tables[sentence][cell] for sentence, cell in zip(sentences.tolist(), cells)])

    def _label_terms(self, rows: np.ndarray, heads: np.ndarray, dependents: np.ndarray) -> np.ndarray:
        """Of one arc in each row, indexed [row, label]."""
        sentences = self.sentences[rows]
        sums = self.label_sums[heads, dependents, sentences]
        return self._looked_up(sentences, heads, dependents) - sums[:, None]

    def rewards(self, rows: np.ndarray) -> Rewards:
        of_moves = self.engine.rewards()[rows] + self.spent[rows, None]
        if not self.label_scores:
            return Rewards(of_moves, None)
        s = self.states.top
        b = self.states.front
        terms = np.zeros((len(rows), len(self.actions)))
        for move, head_of, dependent_of in ((LEFT_ARC, b, s), (RIGHT_ARC, s, b)):
            is_possible = of_moves[:, move] > -np.inf  # an impossible move is so whatever its label
            asked = rows[is_possible]
            if asked.size:
                of_labels = self._label_terms(asked, head_of[asked], dependent_of[asked])
                terms[is_possible, self.actions.slice_of_move[move]] = of_labels
        return Rewards(of_moves, terms)

    def advance(self, step: Step, labels: np.ndarray) -> None:
        """`labels` are those of the arcs that the step built."""
        self.engine.advance(step)
        if self.label_scores:
            sentences = self.sentences[step.attached]
            scores = self._looked_up(sentences, step.heads, step.dependents, labels)
            self.spent[step.attached] += scores - self.label_sums[step.heads, step.dependents, sentences]

    def take(self, rows: np.ndarray, states: StateBatch) -> "LabelledRewards":
        """Copies of these rows, for a beam. They follow `states`, which are copies of the same rows."""
        taken = copy.copy(self)
        taken.states = states
        taken.engine = self.engine.take(rows, states)
        taken.spent = self.spent[rows]
        taken.sentences = self.sentences[rows]
        return taken
