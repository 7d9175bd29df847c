"""Duan et al.'s classifier: an SVM over the words and tags in a window of subtrees, and of their children."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, Self

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.models.duan.labeller import labelled
from refparse.models.duan.pair_svm import NOTHING, Examples, Svm, class_scores, empty_table, hashed
from refparse.models.network import Batch
from refparse.models.systems import ARC_CHECK
from refparse.models.vocabulary import FIRST_ROW, Inputs, Vocabulary
from refparse.nn.autodiff import Weights
from refparse.nn.layers import log_softmax
from refparse.plain import duan
from refparse.runtime.errors import log
from refparse.search.beam import beam_search
from refparse.transitions.arc_eager import IDLE, LEFT_ARC, MOVES, RIGHT_ARC, GoldTree

MAX_DISTANCE = 6
HARD_KINDS = 3  # that n-phase puts off, as in Duan et al.
FEATURES = 34  # that `Configuration.features` gives
Check = Callable[[list[tuple[int, ...]]], np.ndarray]  # from the features after arcs, log P(each was right)
RIGHT, WRONG = VERDICTS = range(2)
NEAR_MISS = 1.3  # in margins; training has pushed most wrong moves to a margin of 1


class Subtree(NamedTuple):
    word: int = NOTHING
    tag: int = NOTHING
    left_tag: int = NOTHING  # of the outermost child on each side
    right_tag: int = NOTHING
    left_word: int = NOTHING
    right_word: int = NOTHING
    second_left_tag: int = NOTHING
    second_right_tag: int = NOTHING

    def with_child(self, child: "Subtree", on_left: bool) -> "Subtree":
        """Both systems attach children from the inside out, so the new one is the outermost."""
        word, tag, left_tag, right_tag, left_word, right_word, second_left, second_right = self
        if on_left:
            return Subtree(word, tag, child.tag, right_tag, child.word, right_word, left_tag, second_right)
        return Subtree(word, tag, left_tag, child.tag, left_word, child.word, second_left, right_tag)


class Configuration(NamedTuple):
    """A state, with what the classifier sees of each word's subtree."""

    state: duan.Yamada | duan.Nivre
    subtrees: tuple[Subtree, ...]  # of ROOT and each word, and last the empty one that NOTHING indexes
    follows_an_arc: bool = False

    def features(self) -> tuple[int, ...]:
        """Less is seen of a subtree the further it is from the target pair."""
        before, after, status = self.state.context()
        *_, a, b, left = NOTHING, NOTHING, *before
        right, c, d, e, *_ = *after, NOTHING, NOTHING, NOTHING
        at, distance = self.subtrees, min(right - left, MAX_DISTANCE)
        around = *at[a][:2], *at[b][:5], *at[c][:5], *at[d][:2], at[e].tag
        return 0, status, distance, *at[left], *at[right], *around

    def after(self, move: int, p_arc: float = 0.0) -> "Configuration":
        at = self.subtrees
        if arc := self.state.arc(move):
            head, dependent = arc
            at = (*at[:head], at[head].with_child(at[dependent], dependent < head), *at[head + 1 :])
        return Configuration(self.state.after(move, p_arc), at, bool(arc))

    def moved_to(self, state: duan.Yamada | duan.Nivre) -> "Configuration":
        """From the start, what `after` would have kept on the way to any state."""
        at, arcs = list(self.subtrees), [(head, word) for word, head in enumerate(state.heads) if head >= 0]
        for head, word in sorted(arcs, key=lambda arc: abs(arc[0] - arc[1])):
            at[head] = at[head].with_child(at[word], word < head)
        return Configuration(state, tuple(at))


@dataclass(frozen=True)
class WindowParser(Svm):
    transitions: str  # "yamada" or "nivre"
    bits: int = 23
    hard_kinds: Sequence[Sequence[int]] = ()  # pairs of rows of the tag table; see `duan.Yamada`
    root_last: bool = False  # see `Nivre`

    @cached_property
    def builds_arc(self) -> np.ndarray:
        if self.transitions == "nivre":
            return np.isin(MOVES, (LEFT_ARC, RIGHT_ARC))
        return np.array(duan.YAMADA_ACTIONS) != duan.SHIFT

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return {"table": empty_table(self.bits, len(self.builds_arc)), "sharpness": np.ones(1, np.float32)}

    def start(self, inputs: Inputs) -> Iterator[Configuration]:
        for root, size in zip(inputs.roots, inputs.sizes.tolist()):
            words, tags = inputs.words[root : root + size].tolist(), inputs.tags[root : root + size].tolist()
            subtrees = (*map(Subtree, words, tags), Subtree())
            if self.transitions == "nivre":
                yield Configuration(duan.Nivre.initial(size - 1, self.root_last), subtrees)
            else:
                yield Configuration(duan.Yamada.initial(tags[1:], [*map(tuple, self.hard_kinds)]), subtrees)

    def hashes(self, features: np.ndarray, phases: np.ndarray) -> np.ndarray:
        """Each phase has weights of its own, which add to weights that all the phases share."""
        own = [hashed(features, self.bits, salt=phases + 1)] if self.hard_kinds else []
        return np.stack([hashed(features, self.bits), *own], axis=1)

    def log_probabilities(self, weights: Weights, configurations: Sequence[Configuration]) -> np.ndarray:
        """Indexed [configuration, move]. A move that is permitted but not legal keeps its share, so a parse
        that has cornered itself pays for the move that it is forced to make."""
        features = np.array([each.features() for each in configurations])
        hashes = self.hashes(features, np.array([each.state.phase for each in configurations]))
        scores = weights["sharpness"] * class_scores(weights["table"], hashes, len(self.builds_arc))
        return log_softmax(scores, np.array([each.state.permitted() for each in configurations]))

    def classifier(self, weights: Weights, start: Configuration) -> Callable[[Any], list[float]]:
        """As `duan.options` takes it."""
        return lambda state: self.log_probabilities(weights, [start.moved_to(state)])[0].tolist()

    def arc_check(self, batch: Batch) -> Check | None:
        """The model may have one, which serves only the beams of `yamada`."""
        networks, search = batch.networks, batch.search
        if ARC_CHECK in networks and self == networks["yamada"].network and search.method != "greedy":
            check, weights, _ = networks[ARC_CHECK]
            return partial(check.log_probability_right, weights) if search.checks_arcs else None
        return None

    def annotate(self, weights: Weights, batch: Batch) -> list[Analysis]:
        hypotheses = WindowHypotheses(self, weights, list(self.start(batch.inputs)), self.arc_check(batch))
        return labelled(batch, beam_search(hypotheses, batch.search.beam, batch.search.method == "papm"))

    def decisions(self, at: Configuration, tree: GoldTree) -> Iterator[tuple[Configuration, int]]:
        """The states that offer a choice on the oracle's way to a projective tree, each with its move."""
        heads = tree.heads.tolist()
        while not at.state.is_final:
            move = at.state.oracle(heads)
            if sum(at.state.permitted()) > 1:
                yield at, move
            at = at.after(move)

    def examples(self, batch: Batch, gold: Sequence[GoldTree]) -> Examples:
        hashes, moves, allowed = [], [], []
        for start, tree in zip(self.start(batch.inputs), gold):
            # A later pass may see the very same window again, and that is no new evidence.
            decisions = self.decisions(start, tree)
            seen = ((*at.features(), at.state.phase, move, *at.state.permitted()) for at, move in decisions)
            rows = dict.fromkeys(seen)
            table = np.array(list(rows), np.int32).reshape(len(rows), FEATURES + 2 + len(self.builds_arc))
            hashes.append(self.hashes(table[:, :FEATURES], table[:, FEATURES]))
            moves.append(table[:, FEATURES + 1].copy())
            allowed.append(table[:, FEATURES + 2 :].astype(bool))
        return Examples(*map(np.concatenate, (hashes, moves, allowed)))


@dataclass(frozen=True)
class NPhaseParser(WindowParser):
    def fitted(self, dev: Batch, gold: Sequence[GoldTree]) -> Self:
        """The hard kinds are the pairs of tags between which the Yamada parser builds the most arcs that the
        oracle does not, the worst last. Putting a pair off can mend only an arc, never a Shift."""
        parser, weights, _ = dev.networks["yamada"]
        errors: Counter[tuple[int, int]] = Counter()
        for start, tree in zip(parser.start(dev.inputs), gold):
            if decisions := list(parser.decisions(start, tree)):
                chosen = parser.log_probabilities(weights, [at for at, _ in decisions]).argmax(axis=1)
                for (at, move), choice in zip(decisions, chosen):
                    errors.update([at.state.kind] if choice not in (move, duan.SHIFT) else [])
        kinds = [list(kind) for kind, _ in reversed(errors.most_common(HARD_KINDS))]
        tags = ["(unknown)"] * FIRST_ROW + dev.vocabulary.tags
        put_off = ", ".join(f"{tags[a]} {tags[b]}" for a, b in kinds) or "nothing"
        log.info("n-phase puts off: %s", put_off)
        return replace(self, hard_kinds=kinds)


@dataclass
class WindowHypotheses:
    """What `beam_search` needs of a window parser."""

    parser: WindowParser
    weights: Weights
    configurations: Sequence[Configuration]
    check: Check | None  # every move after an arc pays it

    def __post_init__(self) -> None:
        self.builds_arc = self.parser.builds_arc
        self.is_final = np.array([each.state.is_final for each in self.configurations], bool)
        self._p_arc = np.zeros(len(self.configurations))

    def choices(self, rows: np.ndarray) -> tuple[np.ndarray, None]:
        chosen = [self.configurations[row] for row in rows]
        log_probabilities = self.parser.log_probabilities(self.weights, chosen).astype(np.float64)
        log_probabilities[~np.array([each.state.legal() for each in chosen])] = -np.inf
        self._p_arc[rows] = np.exp(log_probabilities[:, self.builds_arc].max(axis=1))
        if self.check and (fresh := [i for i, each in enumerate(chosen) if each.follows_an_arc]):
            log_probabilities[fresh] += self.check([chosen[i].features() for i in fresh])[:, None]
        return log_probabilities, None

    def branch(self, parents: np.ndarray, moves: np.ndarray) -> "WindowHypotheses":
        configurations = [
            self.configurations[parent] if move == IDLE else self.configurations[parent].after(move, p_arc)
            for parent, move, p_arc in zip(parents.tolist(), moves.tolist(), self._p_arc[parents].tolist())
        ]
        return WindowHypotheses(self.parser, self.weights, configurations, self.check)

    def parse(self, row: int) -> list[int]:
        return self.configurations[row].state.tree()


@dataclass(frozen=True)
class ArcCheck(Svm):
    """A second SVM for the beams, which looks at the state after an arc and asks whether that arc was right.

    The classifier of moves has seen only the oracle's states, so it is as confident after a mistake as
    anywhere, and a beam gains little from it. This is refparse's addition to Duan et al.'s models.
    """

    bits: int = 22

    measures = ()  # it annotates nothing, so dev scores its verdicts

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return {"table": empty_table(self.bits, len(VERDICTS)), "sharpness": np.ones(1, np.float32)}

    def hashes(self, features: np.ndarray) -> np.ndarray:
        return hashed(features, self.bits)[:, None]

    def log_probability_right(self, weights: Weights, features: Sequence[Sequence[int]]) -> np.ndarray:
        scores = class_scores(weights["table"], self.hashes(np.array(features)), len(VERDICTS))
        return log_softmax(weights["sharpness"] * scores)[:, RIGHT]

    def annotate(self, weights: Weights, batch: Batch) -> list[Analysis]:
        return list(batch.sentences)

    def examples(self, batch: Batch, gold: Sequence[GoldTree]) -> Examples:
        """The states after each of the oracle's arcs, and after each wrong arc that tempts the parser."""
        parser, weights, _ = batch.networks["yamada"]
        hashes, verdicts = [], list[int]()
        for start, tree in zip(parser.start(batch.inputs), gold):
            decisions, rows = list(parser.decisions(start, tree)), {}
            states = [each for each, _ in decisions]
            scores: np.ndarray = parser.log_probabilities(weights, states) if states else np.empty((0, 0))
            for (at, move), of_moves in zip(decisions, scores):
                tempting = of_moves > of_moves[move] - NEAR_MISS * weights["sharpness"]
                for arc in np.flatnonzero(tempting & parser.builds_arc).tolist():
                    if not (after := at.after(arc)).state.is_final:
                        rows[after.features()] = RIGHT if arc == move else WRONG
            hashes.append(self.hashes(np.array(list(rows), int).reshape(len(rows), FEATURES)))
            verdicts += rows.values()
        return Examples(np.concatenate(hashes), np.array(verdicts, int), np.ones((len(verdicts), 2), bool))
