"""A second SVM for the beams, which looks at the state after an arc and asks whether that arc was right.

The classifier of moves has seen only the oracle's states, so it is as confident after a mistake as anywhere,
and a beam gains little from it. This is refparse's addition to Duan et al.'s models.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from refparse.models.duan.pair_svm import Examples, Svm, SvmData, class_scores, empty_table, hashed
from refparse.models.duan.window import FEATURES, SubtreeWindow
from refparse.models.duan.window_parser import trained_yamada
from refparse.models.vocabulary import Vocabulary
from refparse.nn.autodiff import Weights
from refparse.nn.layers import log_softmax

RIGHT, WRONG = VERDICTS = range(2)
NEAR_MISS = 1.3  # in margins; training has pushed most wrong moves to a margin of 1


@dataclass(frozen=True)
class ArcCheck(Svm):
    bits: int = 22  # the table has 2 ** bits places

    measures = ()  # it builds no tree, so dev scores its verdicts

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return {"table": empty_table(self.bits, len(VERDICTS)), "sharpness": np.ones(1, np.float32)}

    def hashes(self, features: np.ndarray) -> np.ndarray:
        return hashed(features, self.bits)[:, None]

    def log_probability_right(self, weights: Weights, windows: Sequence[SubtreeWindow]) -> np.ndarray:
        """For each of these states, which follow an arc."""
        features = np.array([window.features() for window in windows])
        scores = class_scores(weights["table"], self.hashes(features), len(VERDICTS))
        return log_softmax(weights["sharpness"] * scores)[:, RIGHT]

    def examples(self, data: SvmData) -> Examples:
        """The states after each of the oracle's arcs, and after each wrong arc that tempts the parser."""
        yamada, weights = trained_yamada(data)
        hashes = []
        verdicts: list[int] = []
        for start, tree in zip(yamada.start(data.inputs), data.gold):
            verdict_of = {}  # by features, so that a state which comes again counts once
            for window, right_move, log_p in yamada.judged_decisions(weights, start, tree):
                is_tempting = log_p > log_p[right_move] - NEAR_MISS * weights["sharpness"]
                for move in np.flatnonzero(is_tempting & yamada.builds_arc).tolist():
                    after = window.after(move)
                    if not after.state.is_final:
                        verdict_of[after.features()] = RIGHT if move == right_move else WRONG
            hashes.append(self.hashes(np.array(list(verdict_of), int).reshape(-1, FEATURES)))
            verdicts += verdict_of.values()
        is_allowed = np.ones((len(verdicts), len(VERDICTS)), bool)
        return Examples(np.concatenate(hashes), np.array(verdicts, int), is_allowed)
