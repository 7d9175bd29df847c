"""The decoder of Duan et al.'s SVM parsers: a beam over a window parser's moves, and then the labeller."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.inference.batches import Batch
from refparse.models.duan.labeller import Labeller
from refparse.models.duan.window import SubtreeWindow
from refparse.models.duan.window_parser import WindowParser
from refparse.models.network import Trained
from refparse.nn.autodiff import Weights
from refparse.search.beam import beam_search
from refparse.transitions.arc_eager import IDLE

# Of states that follow an arc: log P(the arc was right).
ArcVerdicts = Callable[[Sequence[SubtreeWindow]], np.ndarray]


@dataclass(frozen=True)
class SvmDecoder:
    parser: WindowParser
    weights: Weights
    labeller: Trained
    search: str  # greedy search is PACM with a width of 1
    width: int
    arc_check: ArcVerdicts | None

    def heads(self, batch: Batch) -> list[list[int]]:
        start = WindowHypotheses(
            self.parser, self.weights, [*self.parser.start(batch.inputs)], self.arc_check
        )
        return beam_search(start, self.width, by_phrase=self.search == "papm")

    def __call__(self, batch: Batch) -> list[Analysis]:
        return labelled(self.labeller, batch, self.heads(batch))


def labelled(labeller: Trained, batch: Batch, trees: Sequence[Sequence[int]]) -> list[Analysis]:
    """The batch's sentences with these heads, and the labeller's best label for each."""
    assert isinstance(labeller.network, Labeller)
    inputs = Batch.of(batch.sentences, batch.vocabulary, labeller.network).inputs  # it may read spelling
    scores = labeller.network.label_scores(labeller.weights, inputs, trees, batch.vocabulary)
    labels = (batch.vocabulary.labels[label] for label in scores.argmax(axis=1).tolist())
    return [
        sentence._replace(heads=heads, labels=list(islice(labels, len(heads))))
        for sentence, heads in zip(batch.sentences, trees)
    ]


@dataclass
class WindowHypotheses:
    """A window parser's states, as the `Hypotheses` of `search.beam`."""

    parser: WindowParser
    weights: Weights
    windows: Sequence[SubtreeWindow]
    arc_check: ArcVerdicts | None  # every move after an arc pays it

    @property
    def builds_arc(self) -> np.ndarray:
        return self.parser.builds_arc

    @cached_property
    def is_final(self) -> np.ndarray:
        return np.array([window.state.is_final for window in self.windows], bool)

    @cached_property
    def _p_arc(self) -> np.ndarray:
        """For each row, the probability of its likelier arc, as of its latest `choices`."""
        return np.zeros(len(self.windows))

    def choices(self, rows: np.ndarray) -> tuple[np.ndarray, None]:
        windows = [self.windows[row] for row in rows]
        log_p = self.parser.log_probabilities(self.weights, windows).astype(np.float64)  # [row, move]
        is_legal = np.array([window.state.legal() for window in windows])
        log_p[~is_legal] = -np.inf
        self._p_arc[rows] = np.exp(log_p[:, self.builds_arc].max(axis=1))
        after_arcs = [index for index, window in enumerate(windows) if window.follows_an_arc]
        if self.arc_check and after_arcs:
            log_p[after_arcs] += self.arc_check([windows[index] for index in after_arcs])[:, None]
        return log_p, None

    def branch(self, parents: np.ndarray, moves: np.ndarray) -> "WindowHypotheses":
        windows = [
            self.windows[parent] if move == IDLE else self.windows[parent].after(move, p_arc)
            for parent, move, p_arc in zip(parents.tolist(), moves.tolist(), self._p_arc[parents].tolist())
        ]
        return replace(self, windows=windows)

    def tree(self, row: int) -> list[int]:
        return self.windows[row].state.tree()
