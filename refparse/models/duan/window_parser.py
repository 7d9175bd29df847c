"""Duan et al.'s classifier: an SVM that gives each move a probability, from a window of subtrees."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from refparse.models.duan.pair_svm import Examples, Svm, SvmData, class_scores, empty_table, hashed
from refparse.models.duan.window import FEATURES, Subtree, SubtreeWindow
from refparse.models.vocabulary import FIRST_ROW, Inputs, Vocabulary
from refparse.nn.autodiff import Weights
from refparse.nn.layers import log_softmax
from refparse.plain import duan
from refparse.runtime.errors import log
from refparse.transitions.arc_eager import LEFT_ARC, MOVES, RIGHT_ARC, GoldTree

HARD_KINDS = 3  # that n-phase puts off, as in Duan et al.


@dataclass(frozen=True)
class WindowParser(Svm):
    transitions: str  # "yamada" or "nivre"
    bits: int = 23  # the table has 2 ** bits places
    hard_kinds: Sequence[Sequence[int]] = ()  # pairs of rows of the tag table; see `duan.Yamada`
    root_last: bool = False  # see `duan.Nivre`

    @cached_property
    def builds_arc(self) -> np.ndarray:
        """For each move."""
        if self.transitions == "nivre":
            return np.isin(MOVES, (LEFT_ARC, RIGHT_ARC))
        return np.array(duan.YAMADA_ACTIONS) != duan.SHIFT

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return {"table": empty_table(self.bits, len(self.builds_arc)), "sharpness": np.ones(1, np.float32)}

    def start(self, inputs: Inputs) -> Iterator[SubtreeWindow]:
        """The first state of each sentence."""
        for root, size in zip(inputs.roots, inputs.sizes.tolist()):
            words = inputs.words[root : root + size].tolist()
            tags = inputs.tags[root : root + size].tolist()
            subtrees = (*map(Subtree, words, tags), Subtree())
            if self.transitions == "nivre":
                yield SubtreeWindow(duan.Nivre.initial(size - 1, self.root_last), subtrees)
            else:
                hard_kinds = [tuple(kind) for kind in self.hard_kinds]
                yield SubtreeWindow(duan.Yamada.initial(tags[1:], hard_kinds), subtrees)

    def hashes(self, features: np.ndarray, phases: np.ndarray) -> np.ndarray:
        """Each phase has weights of its own, which add to weights that all the phases share."""
        copies = [hashed(features, self.bits)]
        if self.hard_kinds:
            copies.append(hashed(features, self.bits, salt=phases + 1))
        return np.stack(copies, axis=1)

    def log_probabilities(self, weights: Weights, windows: Sequence[SubtreeWindow]) -> np.ndarray:
        """Indexed [window, move].

        A move that is permitted but not legal keeps its share, so a parse that has cornered itself pays for
        the move that it is forced to make.
        """
        features = np.array([window.features() for window in windows])
        phases = np.array([window.state.phase for window in windows])
        scores = class_scores(weights["table"], self.hashes(features, phases), len(self.builds_arc))
        is_permitted = np.array([window.state.permitted() for window in windows])
        return log_softmax(weights["sharpness"] * scores, is_permitted)

    def classifier(self, weights: Weights, start: SubtreeWindow) -> Callable[[Any], list[float]]:
        """For one sentence, as `plain.duan` takes it: from a state to its moves' log-probabilities."""
        return lambda state: self.log_probabilities(weights, [start.moved_to(state)])[0].tolist()

    def decisions(self, window: SubtreeWindow, tree: GoldTree) -> Iterator[tuple[SubtreeWindow, int]]:
        """The states that offer a choice on the oracle's way to a projective tree, each with its move."""
        heads = tree.heads.tolist()
        while not window.state.is_final:
            move = window.state.oracle(heads)
            if sum(window.state.permitted()) > 1:
                yield window, move
            window = window.after(move)

    def judged_decisions(
        self, weights: Weights, start: SubtreeWindow, tree: GoldTree
    ) -> Iterator[tuple[SubtreeWindow, int, np.ndarray]]:
        """Each of the oracle's decisions, with this classifier's log-probabilities of the moves there."""
        decisions = list(self.decisions(start, tree))
        if decisions:
            log_probabilities = self.log_probabilities(weights, [window for window, _ in decisions])
            for (window, move), of_moves in zip(decisions, log_probabilities):
                yield window, move, of_moves

    def examples(self, data: SvmData) -> Examples:
        trees = zip(self.start(data.inputs), data.gold)
        of_sentences = [self._examples_of_sentence(start, tree) for start, tree in trees]
        return Examples(*(np.concatenate(field) for field in zip(*of_sentences)))

    def _examples_of_sentence(self, start: SubtreeWindow, tree: GoldTree) -> Examples:
        # A later pass may see the very same window again, and that is no new evidence.
        distinct = dict.fromkeys(
            (window.features(), window.state.phase, move, tuple(window.state.permitted()))
            for window, move in self.decisions(start, tree)
        )
        features = np.array([each[0] for each in distinct], np.int32).reshape(-1, FEATURES)
        phases = np.array([phase for _, phase, _, _ in distinct], np.int32)
        moves = np.array([move for _, _, move, _ in distinct], np.int32)
        is_permitted = np.array([each[-1] for each in distinct], bool).reshape(-1, len(self.builds_arc))
        return Examples(self.hashes(features, phases), moves, is_permitted)


@dataclass(frozen=True)
class NPhaseParser(WindowParser):
    def fitted(self, dev: SvmData) -> Self:
        """The hard kinds are the pairs of tags between which `yamada` builds the most wrong arcs.

        The worst goes last. A wrong Shift does not count, since putting a pair off can mend only an arc.
        """
        yamada, weights = trained_yamada(dev)
        errors: Counter[tuple[int, int]] = Counter()
        for start, tree in zip(yamada.start(dev.inputs), dev.gold):
            for window, move, log_probabilities in yamada.judged_decisions(weights, start, tree):
                if log_probabilities.argmax() not in (move, duan.SHIFT):
                    state: Any = window.state
                    errors[state.kind] += 1
        kinds = [list(kind) for kind, _ in reversed(errors.most_common(HARD_KINDS))]
        tags = ["(unknown)"] * FIRST_ROW + dev.vocabulary.tags
        put_off = ", ".join(f"{tags[left]} {tags[right]}" for left, right in kinds)
        log.info("n-phase puts off: %s", put_off or "nothing")
        return replace(self, hard_kinds=kinds)


def trained_yamada(data: SvmData) -> tuple[WindowParser, Weights]:
    network, weights, _ = data.earlier["yamada"]
    assert isinstance(network, WindowParser)
    return network, weights
