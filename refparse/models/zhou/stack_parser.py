"""The transition parser's network: K state abstractors (Figures 1 and 3), joined by Eq. 6.

It runs in two ways, which `make verify` holds equal. `LiveParser` follows a parse while its actions are
chosen. `replayed_logits` goes over a run that is already known, which is what autograd traces in training.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import autograd.numpy as anp
import numpy as np

from refparse.models.network import Exploration, NeuralNetwork
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.models.zhou.embedding import em_build, em_build_weights
from refparse.models.zhou.live_parser import LiveParser
from refparse.models.zhou.replay import Pushes, Replay, RolledOut
from refparse.models.zhou.roll_out import roll_out
from refparse.nn import layers
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, normal, relu, take_rows
from refparse.nn.lstm import Forest
from refparse.nn.stack_lstm import compose_all, replay_stack_lstm, stack_lstm_weights
from refparse.transitions.arc_eager import Actions, GoldTrees


@dataclass(frozen=True)
class StackParser(NeuralNetwork):
    single_root: bool = True
    abstractors: int = 3  # K: 3 with context enhancement, 1 without
    word: int = 100  # the units of a word's embedding
    tag: int = 50  # of a tag's
    action: int = 32  # of an action's, as LSTM_A reads it
    relation: int = 32  # of an action's, as the composition of an arc reads it
    lstm: int = 100  # the units of a token's vector, and of every stack LSTM
    layers: int = 2  # of each stack LSTM
    hidden: int = 100  # the units of each abstractor's state

    sees_tops = False  # whether the state also holds the vectors of s and b themselves; not in the paper
    needs_decodable_trees = False  # the dynamic oracle aims at the best tree that it can reach

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        K = self.abstractors
        actions = len(vocabulary.actions)
        summaries = 5 if self.sees_tops else 3
        return {
            **self.token_weights(rng, vocabulary),
            "actions": normal(rng, K, actions, self.action, scale=0.5),
            "relations": normal(rng, K, actions, self.relation, scale=0.5),
            **affine_weights(rng, "composition", K, 2 * self.lstm + self.relation, self.lstm),
            **stack_lstm_weights(rng, "stack", K, self.layers, self.lstm, self.lstm),
            **stack_lstm_weights(rng, "buffer", K, self.layers, self.lstm, self.lstm),
            **stack_lstm_weights(rng, "history", K, self.layers, self.action, self.lstm),
            **affine_weights(rng, "state", K, summaries * self.lstm, self.hidden),
            **affine_weights(rng, "output", K * self.hidden, actions),
        }

    def token_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return em_build_weights(rng, vocabulary, self.word, self.tag, self.lstm)

    def read(self, weights: Weights, inputs: Inputs, dropout: Dropout) -> tuple[Tensor, Tensor]:
        """Each token's own vector, indexed [token, unit], and the loss on tags if the network learns them."""
        return em_build(weights, inputs, dropout), 0

    def context_embeddings(self, own: Tensor, inputs: Inputs) -> Tensor:
        """Eq. 7, indexed [abstractor, token, unit]: the token's own vector, the one before, and their sum."""
        before = np.arange(len(own)) - 1
        before[inputs.roots] = inputs.roots  # nothing precedes ROOT
        previous = take_rows(own, index=before)
        return anp.stack([own, previous, own + previous][: self.abstractors])

    def logits(self, weights: Weights, summaries: list[Tensor], dropout: Dropout = NO_DROPOUT) -> Tensor:
        """Eq. 6 before its softmax, indexed [row, action].

        The summaries are the outputs of the stack, the buffer and the history, each [abstractor, row, unit].
        """
        states = relu(affine(weights, "state", dropout(anp.concatenate(summaries, axis=2))))
        side_by_side = anp.swapaxes(states, 0, 1).reshape((states.shape[1], -1))  # [row, abstractor × unit]
        return affine(weights, "output", dropout(side_by_side))

    def live(self, weights: Weights, inputs: Inputs, actions: Actions) -> LiveParser:
        """The network in the first state of each sentence, ready to give probabilities and take actions."""
        own, _ = self.read(weights, inputs, NO_DROPOUT)
        return LiveParser(
            weights,
            inputs,
            actions,
            tokens=self.context_embeddings(own, inputs),
            logits=partial(self.logits, weights),
            layers=self.layers,
            single_root=self.single_root,
            sees_tops=self.sees_tops,
        )

    def replayed_logits(
        self,
        weights: Weights,
        inputs: Inputs,
        run: RolledOut,
        actions: Actions,
        dropout: Dropout,
        own: Tensor,
    ) -> Tensor:
        """The logits at every step of a run that is already known, indexed [step, action]."""
        replay = Replay(inputs.sizes, run, actions.move)
        values = compose_all(  # [abstractor, value, unit]
            self.context_embeddings(own, inputs),
            take_rows(weights["relations"], index=np.array(replay.relations, int)),
            weights["composition.matrix"],
            weights["composition.bias"],
            heads=replay.heads,
            dependents=replay.dependents,
        )

        def summary(name: str, pushes: Pushes, table: Tensor) -> Tensor:
            forest = Forest(pushes.parents)
            h = replay_stack_lstm(weights, name, self.layers, table, np.array(pushes.values), forest, dropout)
            return take_rows(h, index=forest.position[pushes.tops])

        summaries = [
            summary("stack", replay.stack, values),
            summary("buffer", replay.buffer, values),
            summary("history", replay.history, weights["actions"]),
        ]
        if self.sees_tops:
            for pushes in (replay.stack, replay.buffer):
                summaries.append(take_rows(values, index=np.array(pushes.values)[pushes.tops]))
        return self.logits(weights, summaries, dropout)

    def targets(
        self, weights: Weights, inputs: Inputs, gold: GoldTrees, actions: Actions, explore: Exploration
    ) -> list[RolledOut]:
        return roll_out(self.live(weights, inputs, actions), gold, explore).by_sentence()

    def loss(
        self, weights: Weights, inputs: Inputs, runs: Sequence[RolledOut], actions: Actions, dropout: Dropout
    ) -> Tensor:
        """Σ -log P(a zero-cost action) over the steps, whichever actions the runs followed."""
        run = RolledOut.joined(runs)
        own, tag_loss = self.read(weights, inputs, dropout)
        logits = self.replayed_logits(weights, inputs, run, actions, dropout, own)
        return layers.set_loss(logits, legal=run.legal, correct=run.optimal) + tag_loss
