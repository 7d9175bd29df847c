"""Arc-eager for many sentences at once, and its labelled actions. `zhou.State` is the definition."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from refparse.corpus.trees import NO_HEAD, ROOT

if TYPE_CHECKING:
    from refparse.plain.zhou import State

SHIFT, REDUCE, LEFT_ARC, RIGHT_ARC = MOVES = range(4)
MOVE_NAMES = ("shift", "reduce", "left-arc", "right-arc")
IDLE = -1  # the move of a sentence that sits a step out


class Step(NamedTuple):
    """What one step did, for everything that follows the states."""

    moves: np.ndarray
    pushed: np.ndarray  # the sentences that pushed a word
    attached: np.ndarray  # the sentences that built an arc
    heads: np.ndarray  # that arc's ends, for each of `attached`
    dependents: np.ndarray


class StateBatch:
    def __init__(self, lengths: Sequence[int] | np.ndarray, single_root: bool) -> None:
        self.lengths = np.asarray(lengths)
        self.single_root = single_root
        self.rows = np.arange(len(lengths))
        shape = len(lengths), self.lengths.max() + 1
        self.stack = np.full(shape, ROOT)
        self.depth = np.zeros_like(self.rows)  # where in `stack` its top is
        self.front = np.ones_like(self.rows)
        self.heads = np.full(shape, NO_HEAD)
        self.headless = np.zeros_like(self.rows)  # words on the stack that have no head

    @property
    def top(self) -> np.ndarray:
        return self.stack[self.rows, self.depth]

    @property
    def top_has_head(self) -> np.ndarray:
        return self.heads[self.rows, self.top] != NO_HEAD

    @property
    def unfinished(self) -> np.ndarray:
        """The sentences with words in the buffer. The rest have all their arcs, and can only Reduce."""
        return np.flatnonzero(self.front <= self.lengths)

    def permitted(self) -> np.ndarray:
        """Eq. 2, indexed [sentence, move]."""
        has_words, has_head = self.front <= self.lengths, self.top_has_head
        left_arc = has_words & (self.depth > 0) & ~has_head
        return np.array([has_words, has_head, left_arc, has_words]).T

    def legal(self) -> np.ndarray:
        """The moves after which a tree stays reachable, indexed [sentence, move]."""
        legal, before_last = self.permitted(), self.front < self.lengths
        legal[:, SHIFT] = before_last
        legal[:, RIGHT_ARC] &= before_last | (self.headless == 0)
        if self.single_root:
            legal[:, REDUCE] &= (self.heads[self.rows, self.top] != ROOT) | (self.front > self.lengths)
        return legal

    def apply(self, moves: np.ndarray) -> Step:
        s, b = self.top, self.front
        shift, left, right = moves == SHIFT, moves == LEFT_ARC, moves == RIGHT_ARC
        pushed, attached = np.flatnonzero(shift | right), np.flatnonzero(left | right)
        heads, dependents = np.where(left, b, s)[attached], np.where(left, s, b)[attached]
        self.heads[attached, dependents] = heads
        self.headless += shift
        self.headless -= left
        self.depth -= left | (moves == REDUCE)
        self.depth[pushed] += 1
        self.stack[pushed, self.depth[pushed]] = b[pushed]
        self.front[pushed] += 1
        return Step(moves, pushed, attached, heads, dependents)

    def take(self, rows: np.ndarray) -> "StateBatch":
        """Copies of these rows' states, for a beam."""
        taken = copy.copy(self)
        for name in ("lengths", "stack", "depth", "front", "heads", "headless"):
            setattr(taken, name, getattr(self, name)[rows])
        taken.rows = np.arange(len(rows))
        return taken

    def state(self, row: int) -> "State":
        from refparse.plain.zhou import State  # only here: it imports autograd, which the decoders must not

        stack, heads = self.stack[row, : self.depth[row] + 1], self.heads[row, : self.lengths[row] + 1]
        return State(tuple(stack.tolist()), int(self.front[row]), tuple(heads.tolist()))


NO_LABEL = -1


class GoldTree(NamedTuple):
    """In a partly annotated tree, the other words have NO_HEAD and NO_LABEL."""

    heads: np.ndarray
    labels: np.ndarray

    @property
    def annotated(self) -> np.ndarray:
        """The words that have a head, counted from 1."""
        return np.flatnonzero(self.heads != NO_HEAD) + 1


GoldTrees = Sequence[GoldTree]


class Actions:
    def __init__(self, under_root: np.ndarray, under_word: np.ndarray) -> None:
        """The arguments say, for each label, whether an arc from ROOT, or from a word, may carry it."""
        labels = np.arange(len(under_root))
        self.move = np.concatenate([[SHIFT, REDUCE], np.repeat([LEFT_ARC, RIGHT_ARC], len(labels))])
        self.label = np.concatenate([[NO_LABEL, NO_LABEL], labels, labels])
        self.of_move = self.move == np.array(MOVES)[:, None]  # [move, action]
        self._under_root, self._under_word = under_root, under_word
        self._word_on_top = np.concatenate([[True, True], under_word, under_word])
        self._root_on_top = np.concatenate([[True, True], under_word, under_root])

    def __len__(self) -> int:
        return len(self.move)

    def labels_under(self, is_root: np.ndarray) -> np.ndarray:
        """The labels that an arc from each of some heads may carry, indexed [head, label]."""
        return np.where(is_root[:, None], self._under_root, self._under_word)

    def legal(self, states: StateBatch) -> np.ndarray:
        """Indexed [sentence, action]."""
        label_fits = np.where((states.top == ROOT)[:, None], self._root_on_top, self._word_on_top)
        return states.legal()[:, self.move] & label_fits

    def optimal(
        self, states: StateBatch, costs: np.ndarray, gold_heads: np.ndarray, gold_labels: np.ndarray
    ) -> np.ndarray:
        """The zero-cost actions. A gold arc must carry its gold label; any other arc may carry any.

        `costs` is indexed [sentence, move], and the gold arrays [sentence, dependent].
        """
        s, b = states.top, np.minimum(states.front, states.lengths)
        optimal = self.legal(states) & (costs == 0)[:, self.move]
        for move, head, dependent in ((LEFT_ARC, b, s), (RIGHT_ARC, s, b)):
            labelled = optimal & self.of_move[move]
            right_label = labelled & (self.label == gold_labels[states.rows, dependent][:, None])
            is_gold = (gold_heads[states.rows, dependent] == head) & right_label.any(axis=1)
            optimal[is_gold] &= (right_label | ~labelled)[is_gold]
        return optimal
