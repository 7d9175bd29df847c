"""The transition parser's network, following a batch of states while their actions are chosen."""

import copy
from collections.abc import Callable

import numpy as np

from refparse.models.vocabulary import Inputs
from refparse.nn.autodiff import Weights
from refparse.nn.layers import log_softmax
from refparse.nn.stack_lstm import LiveStackLSTM, compose
from refparse.transitions.arc_eager import IDLE, LEFT_ARC, Actions, StateBatch, Step


class LiveParser:
    """`zhou.TransitionParser` for a batch, with one row for each sentence. `StackParser.live` makes it.

    A stack LSTM keeps its states in numbered slots, with the guard's in slot 0. To push is to write a slot
    from the one below it, and to pop is just to read a lower slot. The stack's top is in slot depth + 1, the
    buffer's front is in the slot that counts its words, and the history, which never pops, has one slot.
    """

    def __init__(
        self,
        weights: Weights,
        inputs: Inputs,
        actions: Actions,
        *,
        tokens: np.ndarray,  # [abstractor, token, unit]
        logits: Callable[[list[np.ndarray]], np.ndarray],  # from the stack LSTMs' outputs
        layers: int,
        single_root: bool,
        sees_tops: bool,
    ) -> None:
        self.weights = weights
        self.actions = actions
        self.logits = logits
        self.sees_tops = sees_tops
        self.states = StateBatch(inputs.lengths, single_root)
        # The tokens' vectors, followed by each composition that is made.
        self.values = tokens
        self.values_in_use = tokens.shape[1]
        self.value_of = inputs.padded.T.copy()  # [row, word]: where in `values` its present vector is

        rows = self.states.rows
        lengths = self.states.lengths
        longest = lengths.max()
        self.stack = LiveStackLSTM(weights, "stack", layers, len(rows), longest + 2)
        self.buffer = LiveStackLSTM(weights, "buffer", layers, len(rows), longest + 1)
        self.history = LiveStackLSTM(weights, "history", layers, len(rows), 1)
        self.stack.write(rows, 0, 1, self.values[:, inputs.roots])
        for slot in range(1, longest + 1):  # the last word goes in first
            long_enough = np.flatnonzero(lengths >= slot)
            self.buffer.write(long_enough, slot - 1, slot, self._vectors(long_enough, lengths + 1 - slot))

    def take(self, rows: np.ndarray) -> "LiveParser":
        """Copies of these rows, for a beam. Only the copy may go on."""
        taken = copy.copy(self)
        taken.states = self.states.take(rows)
        taken.value_of = self.value_of[rows]
        taken.stack = self.stack.take(rows)
        taken.buffer = self.buffer.take(rows)
        taken.history = self.history.take(rows)
        return taken

    def _vectors(self, rows: np.ndarray, words: np.ndarray) -> np.ndarray:
        """Those of one word in each of these rows. `words` has an entry for every row of the batch."""
        return self.values.take(self.value_of[rows, words[rows]], axis=1)

    def _buffer_slot(self, rows: np.ndarray) -> np.ndarray:
        return self.states.lengths[rows] + 1 - self.states.front[rows]

    def log_probabilities(self, rows: np.ndarray) -> np.ndarray:
        """Eq. 6 for these sentences, indexed [row, action]; -inf where the action is not legal."""
        states = self.states
        summaries = [
            self.stack.read(rows, states.depth[rows] + 1),
            self.buffer.read(rows, self._buffer_slot(rows)),
            self.history.read(rows, 0),
        ]
        if self.sees_tops:
            summaries += [self._vectors(rows, states.top), self._vectors(rows, states.front)]
        return log_softmax(self.logits(summaries), self.actions.legal(states)[rows])

    def apply(self, rows: np.ndarray, actions: np.ndarray) -> Step:
        """Line 9 of Algorithm 3: each of these sentences takes an action, in every abstractor."""
        states = self.states
        action_of = np.full(len(states.rows), IDLE)
        action_of[rows] = actions
        moves = np.full(len(states.rows), IDLE)
        moves[rows] = self.actions.move[actions]
        step = states.apply(moves)

        # Nothing reads the LSTMs after a sentence's last step, so only the others' are updated.
        goes_on = states.front <= states.lengths
        acted = rows[goes_on[rows]]
        self.history.write(acted, 0, 0, self.weights["actions"].take(action_of[acted], axis=1))

        is_needed = goes_on[step.attached]
        attached = step.attached[is_needed]
        composed = self._compose(attached, step.heads[is_needed], step.dependents[is_needed], action_of)
        self._replace_heads(attached, composed, is_left_arc=moves[attached] == LEFT_ARC)

        pushed = step.pushed[goes_on[step.pushed]]
        slots = states.depth[pushed] + 1
        self.stack.write(pushed, slots - 1, slots, self._vectors(pushed, states.front - 1))
        return step

    def _compose(
        self, rows: np.ndarray, heads: np.ndarray, dependents: np.ndarray, action_of: np.ndarray
    ) -> np.ndarray:
        """Gives each new arc's head a vector that takes in its dependent. Returns those vectors."""
        composed = compose(
            self.values.take(self.value_of[rows, heads], axis=1),
            self.values.take(self.value_of[rows, dependents], axis=1),
            self.weights["relations"].take(action_of[rows], axis=1),
            self.weights["composition.matrix"],
            self.weights["composition.bias"],
        )
        places = self.values_in_use + np.arange(len(rows))
        self.values_in_use += len(rows)
        if self.values_in_use > self.values.shape[1]:  # doubling the room makes this rare
            self.values = np.pad(self.values, ((0, 0), (0, self.values_in_use), (0, 0)))
        self.values[:, places] = composed
        self.value_of[rows, heads] = places
        return composed

    def _replace_heads(self, rows: np.ndarray, composed: np.ndarray, is_left_arc: np.ndarray) -> None:
        """A Left-Arc's head is at the front of the buffer. A Right-Arc's is now second on the stack."""
        left = rows[is_left_arc]
        slots = self._buffer_slot(left)
        self.buffer.write(left, slots - 1, slots, composed[:, is_left_arc])
        right = rows[~is_left_arc]
        slots = self.states.depth[right]
        self.stack.write(right, slots - 1, slots, composed[:, ~is_left_arc])
