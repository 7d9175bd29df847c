"""The future reward of each move: the semiring sum over the whole trees still reachable after it.

An engine follows a `StateBatch`. Hand `advance` each step that it takes; `rewards` is indexed
[sentence, move], and is the semiring's zero where no tree is left. `take` follows `StateBatch.take`.
"""

import copy
from collections.abc import Sequence

import numpy as np

from refparse.charts.eisner import eisner, pad
from refparse.charts.semirings import MAX, Semiring
from refparse.corpus.trees import NO_HEAD, ROOT
from refparse.transitions.arc_eager import LEFT_ARC, MOVES, REDUCE, RIGHT_ARC, SHIFT, StateBatch, Step


class CubicRewards:
    """`zhou.future_rewards` from one unconstrained chart, in O(n³) a sentence. Derived in docs/theorem.md.

    Each stack word s has two vectors. V[j] sums over the ways to finish when s is on top and the buffer
    starts at j; W[d] does so when s has just taken d as a dependent. V' belongs to the word below s.
    Position n + 1 is the empty buffer.
    """

    def __init__(self, matrices: Sequence[np.ndarray], states: StateBatch, semiring: Semiring) -> None:
        self.states = states
        self.semiring = semiring
        zero, one, times, _, total = semiring
        f, lengths = pad(matrices, zero)
        chart = eisner(f, semiring, single_root=False)  # only spans without ROOT are read
        self.f = np.pad(f, ((0, 1), (0, 1), (0, 0)), constant_values=zero)
        # C[h, e, sentence] are the complete spans. I[h, d, sentence] are the incomplete ones, for d < h.
        self.C, self.I = np.full((2, *self.f.shape), zero, f.dtype)
        i, j = np.triu_indices(len(f))
        self.C[i, j] = chart.right_from[j - i, i]
        self.C[j, i] = chart.left_from[j - i, i]
        self.I[j, i] = chart.arc_left_to[j - i, j]
        self.V, self.W = np.full((2, *self.f.shape), zero, f.dtype)  # [depth, position, sentence]
        self.built = np.full(len(lengths), one, f.dtype)  # the product over Σ
        self.sentences = states.rows  # each row's place in f, C and I, which a beam's rows share

        self.finished = np.full(self.f.shape[1:], zero, f.dtype)  # V of a ROOT that takes no more children
        self.finished[lengths + 1, states.rows] = one
        if states.single_root:  # ROOT's one child must cover the rest of the sentence
            self.W[0] = self.C[:, lengths, states.rows]
            via_child = times(self.f[ROOT], self.W[0])
            for start in range(1, len(f)):
                self.V[0, start] = total(times(self.C[start:, start], via_child[start:]))
        else:
            via = np.full_like(self.finished, zero)  # ROOT takes no head
            self._fill(states.rows, self.finished.copy(), via)

    def take(self, rows: np.ndarray, states: StateBatch) -> "CubicRewards":
        """Copies of these rows, with room for one more step."""
        taken = copy.copy(self)
        depths = np.arange(states.depth.max() + 2).clip(max=len(self.V) - 1)
        taken.V = self.V[depths].take(rows, axis=2)
        taken.W = self.W[depths].take(rows, axis=2)
        for name in ("sentences", "built", "finished"):
            setattr(taken, name, getattr(self, name).take(rows, axis=-1))
        taken.states = states
        return taken

    def advance(self, step: Step) -> None:
        zero, _, times, _, _ = self.semiring
        arcs = self.f[step.heads, step.dependents, self.sentences[step.attached]]
        self.built[step.attached] = times(self.built[step.attached], arcs)
        if self.states.single_root:  # a ROOT that has its child takes no other
            rooted = step.attached[step.heads == ROOT]
            self.V[0][:, rooted] = self.finished[:, rooted]
            self.W[0][:, rooted] = self.finished[:, rooted] = zero
        rows = step.pushed
        if not rows.size:
            return
        if self.sentences is self.states.rows:  # no row is a copy
            self._push(rows, step.moves)
            return
        # Rivals in a beam mostly have the same stack, and one of them works for all.
        seen: dict[tuple[object, ...], int] = {}
        depth = self.states.depth[rows]
        twins = []  # for each row, the first that is like it
        for row, d, s in zip(rows, depth, self.states.top[rows]):
            below = self.V[d - 1, s:, row].tobytes()
            twins.append(seen.setdefault((self.sentences[row], step.moves[row], below, d), row))
        self._push(np.unique(twins), step.moves)
        self.V[depth, :, rows] = self.V[depth, :, twins]
        self.W[depth, :, rows] = self.W[depth, :, twins]

    def _push(self, rows: np.ndarray, moves: np.ndarray) -> None:
        """For the word s that was just pushed. After Shift, it must still find a head h in the buffer."""
        zero, _, times, _, _ = self.semiring
        s = self.states.top[rows]
        below = self.V[self.states.depth[rows] - 1, :, rows].T.copy()  # V'; this layout is faster for `_fill`
        via_head = times(self.f[:, s, self.sentences[rows]], below)  # f[h, s] V'[h]
        headless = moves[rows] == SHIFT
        V = np.where(headless, zero, below)
        via = np.where(headless, via_head, zero)
        self._fill(rows, V, via)

    def _fill(self, rows: np.ndarray, V: np.ndarray, via: np.ndarray) -> None:
        """Stores V and W for the top s of each of these stacks. V and via are indexed [position, row].

        On entry, V[j] holds only the ways to finish in which s is popped with no further arc.
        And via[d] holds only those in which d becomes its head.
        The loop adds to both the ways in which s takes another child.
        """
        zero, _, times, plus, total = self.semiring
        s = self.states.top[rows]
        depth = self.states.depth[rows]
        sentences = self.sentences[rows]
        first = s.min() + 1
        last = self.states.lengths[rows].max()
        words = slice(first, last + 1)  # those that any of these rows has in its buffer
        C = self.C[words, words].take(sentences, axis=2)
        from_s = self.f[s, :, sentences].T
        W = np.full(V.shape, zero, V.dtype)
        for j in range(last, first - 1, -1):
            k = j - first  # where word j is in C
            # W[j] = Σ over e ≥ j of C[j, e] V[e + 1]
            W[j] = total(times(C[k, k:], V[j + 1 : last + 2]))
            # via[j] += f[s, j] W[j]
            via[j] = plus(via[j], times(from_s[j], W[j]))
            # V[j] += Σ over d ≥ j of C[d, j] via[d]
            V[j] = plus(V[j], total(times(C[k:, k], via[j : last + 1])))
        self.V[depth, :, rows] = V.T
        self.W[depth, :, rows] = W.T

    def rewards(self) -> np.ndarray:
        zero, _, times, _, total = self.semiring
        states = self.states
        rows = states.rows
        sentences = self.sentences
        depth = states.depth
        s = states.top
        b = states.front
        has_head = states.top_has_head
        below = self.V[depth - 1, b, rows]  # V'[b]
        rest = np.empty((len(rows), len(MOVES)), self.f.dtype)  # over the arcs that are not yet built
        later = slice(b.min(), None)  # where a shifted word may find its head
        rest[:, SHIFT] = total(times(self.I[later, b, sentences], self.V[depth, later, rows].T))
        rest[:, REDUCE] = np.where(has_head, below, zero)
        rest[:, LEFT_ARC] = np.where(has_head | (s == ROOT), zero, times(self.f[b, s, sentences], below))
        rest[:, RIGHT_ARC] = times(self.f[s, b, sentences], self.W[depth, b, rows])
        return times(self.built[:, None], rest)


def gold_scores(heads: Sequence[int] | np.ndarray) -> np.ndarray:
    """A score matrix with 1 for each gold arc, and 0 for every other."""
    nodes = np.arange(len(heads) + 1)
    is_gold = nodes[:, None] == [NO_HEAD, *heads]
    return is_gold.astype(np.float32)


class Oracle(CubicRewards):
    """An exact dynamic oracle: the future reward, when each gold arc scores 1 and every other arc 0.

    Goldberg and Nivre's cost table is not exact once every run must end in a tree. This is, for any gold
    tree: projective or not, whole or partly annotated.
    """

    def __init__(self, gold_heads: Sequence[Sequence[int] | np.ndarray], states: StateBatch) -> None:
        super().__init__([gold_scores(heads) for heads in gold_heads], states, MAX)

    def costs(self) -> np.ndarray:
        """How many more gold arcs each move loses than the best move does; inf for an illegal move."""
        rewards = self.rewards()
        return rewards.max(axis=1, keepdims=True, initial=0) - rewards
