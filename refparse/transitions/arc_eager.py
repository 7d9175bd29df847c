"""Arc-eager for many sentences at once, and its labelled actions. `zhou.State` is the definition."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from refparse.corpus.trees import NO_HEAD, ROOT

if TYPE_CHECKING:
    from refparse.plain.zhou import State

MOVES = range(4)
SHIFT, REDUCE, LEFT_ARC, RIGHT_ARC = MOVES
MOVE_NAMES = ("shift", "reduce", "left-arc", "right-arc")
IDLE = -1  # the move of a sentence that sits a step out


class Step(NamedTuple):
    """What one step did, for everything that follows the states."""

    moves: np.ndarray  # of each sentence
    pushed: np.ndarray  # the sentences that pushed a word
    attached: np.ndarray  # the sentences that built an arc
    heads: np.ndarray  # that arc's ends, for each of `attached`
    dependents: np.ndarray


class StateBatch:
    """A state for each sentence, changed in place. The first axis of every array is the sentence's row."""

    def __init__(self, lengths: Sequence[int] | np.ndarray, single_root: bool) -> None:
        self.lengths = np.asarray(lengths)
        self.single_root = single_root
        self.rows = np.arange(len(lengths))
        shape = len(lengths), self.lengths.max() + 1
        self.stack = np.full(shape, ROOT)  # [row, height]
        self.depth = np.zeros_like(self.rows)  # where in `stack` its top is
        self.top = np.full_like(self.rows, ROOT)  # s, which is always stack[row, depth]
        self.front = np.ones_like(self.rows)  # b
        self.heads = np.full(shape, NO_HEAD)  # [row, dependent]
        self.headless = np.zeros_like(self.rows)  # how many words on the stack have no head

    @property
    def top_has_head(self) -> np.ndarray:
        return self.heads[self.rows, self.top] != NO_HEAD

    @property
    def unfinished(self) -> np.ndarray:
        """The sentences with words in the buffer. The rest have all their arcs, and can only Reduce."""
        return np.flatnonzero(self.front <= self.lengths)

    def permitted(self) -> np.ndarray:
        """Eq. 2, indexed [sentence, move]."""
        has_words = self.front <= self.lengths
        has_head = self.top_has_head
        left_arc = has_words & (self.depth > 0) & ~has_head
        return np.array([has_words, has_head, left_arc, has_words]).T

    def legal(self) -> np.ndarray:
        """The moves after which a tree stays reachable, indexed [sentence, move]."""
        legal = self.permitted()
        before_last = self.front < self.lengths
        # Once the last word has left the buffer, no word can get a head.
        legal[:, SHIFT] = before_last
        legal[:, RIGHT_ARC] &= before_last | (self.headless == 0)
        if self.single_root:  # ROOT's child stays on the stack until the buffer is empty
            top_is_roots_child = self.heads[self.rows, self.top] == ROOT
            legal[:, REDUCE] &= ~top_is_roots_child | (self.front > self.lengths)
        return legal

    def apply(self, moves: np.ndarray) -> Step:
        """Each sentence takes its move, or sits the step out if that is IDLE."""
        s = self.top
        b = self.front
        is_shift = moves == SHIFT
        is_left = moves == LEFT_ARC
        is_right = moves == RIGHT_ARC

        attached = np.flatnonzero(is_left | is_right)
        heads = np.where(is_left, b, s)[attached]
        dependents = np.where(is_left, s, b)[attached]
        self.heads[attached, dependents] = heads
        self.headless += is_shift
        self.headless -= is_left

        pops = is_left | (moves == REDUCE)
        pushes = is_shift | is_right
        self.depth -= pops
        self.depth += pushes
        pushed = np.flatnonzero(pushes)
        self.stack[pushed, self.depth[pushed]] = b[pushed]
        self.top = self.stack[self.rows, self.depth]
        self.front += pushes
        return Step(moves, pushed, attached, heads, dependents)

    def take(self, rows: np.ndarray) -> "StateBatch":
        """Copies of these rows' states, for a beam."""
        taken = copy.copy(self)
        for name in ("lengths", "stack", "depth", "top", "front", "heads", "headless"):
            setattr(taken, name, getattr(self, name)[rows])
        taken.rows = np.arange(len(rows))
        return taken

    def state(self, row: int) -> "State":
        """One sentence's state, in its plain form."""
        from refparse.plain.zhou import State  # only here: it imports autograd, which the decoders must not

        stack = self.stack[row, : self.depth[row] + 1]
        heads = self.heads[row, : self.lengths[row] + 1]
        return State(tuple(stack.tolist()), int(self.front[row]), tuple(heads.tolist()))


NO_LABEL = -1


class GoldTree(NamedTuple):
    """Each word's head, and its label's number. A word that is not annotated has NO_HEAD and NO_LABEL."""

    heads: np.ndarray
    labels: np.ndarray

    @property
    def annotated(self) -> np.ndarray:
        """The words that have a head, counted from 1."""
        return np.flatnonzero(self.heads != NO_HEAD) + 1


GoldTrees = Sequence[GoldTree]


class Actions:
    """The numbered actions: Shift, Reduce, Left-Arc with each label, and Right-Arc with each label."""

    def __init__(self, under_root: np.ndarray, under_word: np.ndarray) -> None:
        """The arguments say, for each label, whether an arc from ROOT, or from a word, may carry it."""
        labels = np.arange(len(under_root))
        # The move and the label of each action.
        self.move = np.concatenate([[SHIFT, REDUCE], np.repeat([LEFT_ARC, RIGHT_ARC], len(labels))])
        self.label = np.concatenate([[NO_LABEL, NO_LABEL], labels, labels])
        self.of_move = self.move == np.array(MOVES)[:, None]  # [move, action]
        # Each move's actions are numbered consecutively. A slice picks them out with no copying.
        numbers_of_move = [np.flatnonzero(is_of_move) for is_of_move in self.of_move]
        self.slice_of_move = [slice(numbers[0], numbers[-1] + 1) for numbers in numbers_of_move]
        self._under_root = under_root
        self._under_word = under_word
        # Whether each action's label fits its head. Only Right-Arc's head can be ROOT.
        word_on_top = np.concatenate([[True, True], under_word, under_word])
        root_on_top = np.concatenate([[True, True], under_word, under_root])
        self._label_fits = np.stack([word_on_top, root_on_top])  # [whether ROOT is on top, action]

    def __len__(self) -> int:
        return len(self.move)

    def labels_under(self, is_root: np.ndarray) -> np.ndarray:
        """The labels that an arc from each of some heads may carry, indexed [head, label]."""
        return np.where(is_root[:, None], self._under_root, self._under_word)

    def legal(self, states: StateBatch) -> np.ndarray:
        """Indexed [sentence, action]."""
        top_is_root = states.top == ROOT
        return states.legal().take(self.move, axis=1) & self._label_fits.take(top_is_root, axis=0)

    def optimal(
        self, states: StateBatch, costs: np.ndarray, gold_heads: np.ndarray, gold_labels: np.ndarray
    ) -> np.ndarray:
        """The zero-cost actions. A gold arc must carry its gold label; any other arc may carry any.

        `costs` is indexed [sentence, move], and the gold arrays [sentence, dependent].
        """
        s = states.top
        b = np.minimum(states.front, states.lengths)  # any word will do for an empty buffer
        optimal = self.legal(states) & (costs == 0)[:, self.move]  # [sentence, action]
        for move, head, dependent in ((LEFT_ARC, b, s), (RIGHT_ARC, s, b)):
            of_this_move = optimal & self.of_move[move]
            gold_label = gold_labels[states.rows, dependent]
            with_gold_label = of_this_move & (self.label == gold_label[:, None])
            arc_is_gold = gold_heads[states.rows, dependent] == head
            can_be_right = arc_is_gold & with_gold_label.any(axis=1)  # [sentence]
            with_another_label = of_this_move & ~with_gold_label
            optimal[can_be_right] &= ~with_another_label[can_be_right]
        return optimal
