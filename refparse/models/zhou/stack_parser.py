"""The transition parser's network: K state abstractors (Figures 1 and 3), joined by Eq. 6."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.models.network import Batch, Exploration, NeuralNetwork
from refparse.models.vocabulary import Inputs, Vocabulary
from refparse.models.zhou.embedding import em_build, em_build_weights
from refparse.models.zhou.replay import Pushes, Replay, Run
from refparse.nn import layers
from refparse.nn.autodiff import Tensor, Weights
from refparse.nn.layers import NO_DROPOUT, Dropout, affine, affine_weights, normal, relu, take_rows
from refparse.nn.lstm import Forest
from refparse.nn.stack_lstm import LiveStackLSTM, compose, compose_all, replay_stack_lstm, stack_lstm_weights
from refparse.search.beam import PolicyHypotheses, beam_search
from refparse.transitions.arc_eager import IDLE, LEFT_ARC, Actions, GoldTrees, StateBatch, Step
from refparse.transitions.future_reward import Oracle


@dataclass(frozen=True)
class StackParser(NeuralNetwork):
    single_root: bool = True
    abstractors: int = 3  # K: 3 with context enhancement, 1 without
    word: int = 100
    tag: int = 50
    action: int = 32
    relation: int = 32
    lstm: int = 100
    layers: int = 2
    hidden: int = 100

    sees_tops = False  # whether the state also holds the vectors of s and b themselves; not in the paper
    needs_decodable_trees = False  # the dynamic oracle aims at the best tree that it can reach

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        K, actions = self.abstractors, len(vocabulary.actions)
        return {
            **self.token_weights(rng, vocabulary),
            "actions": normal(rng, K, actions, self.action, scale=0.5),
            "relations": normal(rng, K, actions, self.relation, scale=0.5),
            **affine_weights(rng, "composition", K, 2 * self.lstm + self.relation, self.lstm),
            **stack_lstm_weights(rng, "stack", K, self.layers, self.lstm, self.lstm),
            **stack_lstm_weights(rng, "buffer", K, self.layers, self.lstm, self.lstm),
            **stack_lstm_weights(rng, "history", K, self.layers, self.action, self.lstm),
            **affine_weights(rng, "state", K, (5 if self.sees_tops else 3) * self.lstm, self.hidden),
            **affine_weights(rng, "output", K * self.hidden, actions),
        }

    def token_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return em_build_weights(rng, vocabulary, self.word, self.tag, self.lstm)

    def read(self, weights: Weights, inputs: Inputs, dropout: Dropout) -> tuple[Tensor, Tensor]:
        """Each token's vector, and the loss on its tags if the network learns them."""
        return em_build(weights, inputs, dropout), 0

    def context_embeddings(self, weights: Weights, inputs: Inputs, own: Tensor = None) -> Tensor:
        """Eq. 7, indexed [abstractor, token]: the token's `own` vector, the one before it, and their sum."""
        own = self.read(weights, inputs, NO_DROPOUT)[0] if own is None else own
        before = np.arange(len(own)) - 1
        before[inputs.roots] = inputs.roots  # nothing precedes ROOT
        previous = take_rows(own, index=before)
        return anp.stack([own, previous, own + previous][: self.abstractors])

    def logits(self, weights: Weights, summaries: list[Tensor], dropout: Dropout = NO_DROPOUT) -> Tensor:
        """Eq. 6 before its softmax, from the outputs [abstractor, row] of the stack, buffer and history."""
        states = relu(affine(weights, "state", dropout(anp.concatenate(summaries, axis=2))))
        joined = anp.swapaxes(states, 0, 1).reshape((states.shape[1], -1))
        return affine(weights, "output", dropout(joined))

    def replayed_logits(
        self, weights: Weights, inputs: Inputs, run: Run, actions: Actions, dropout: Dropout, own: Tensor
    ) -> Tensor:
        """The logits at every step of a run that is already known. `LiveParser` gives the same."""
        replay = Replay(inputs.sizes, run, actions.move)
        values = compose_all(
            self.context_embeddings(weights, inputs, own),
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

        summaries = [summary("stack", replay.stack, values), summary("buffer", replay.buffer, values)]
        summaries.append(summary("history", replay.history, weights["actions"]))
        if self.sees_tops:
            tops = (np.array(pushes.values)[pushes.tops] for pushes in (replay.stack, replay.buffer))
            summaries += [take_rows(values, index=each) for each in tops]
        return self.logits(weights, summaries, dropout)

    def targets(
        self, weights: Weights, inputs: Inputs, gold: GoldTrees, actions: Actions, explore: Exploration
    ) -> list[Run]:
        return roll_out(LiveParser(self, weights, inputs, actions), gold, *explore).by_sentence()

    def loss(
        self, weights: Weights, inputs: Inputs, runs: Sequence[Run], actions: Actions, dropout: Dropout
    ) -> Tensor:
        """Σ -log P(a zero-cost action) over the steps, whichever actions the runs followed."""
        run, (own, tag_loss) = Run.joined(runs), self.read(weights, inputs, dropout)
        logits = self.replayed_logits(weights, inputs, run, actions, dropout, own)
        return layers.set_loss(logits, legal=run.legal, correct=run.optimal) + tag_loss

    def annotate(self, weights: Weights, batch: Batch) -> list[Analysis]:
        mixing, engine, method, beam, _, observer = batch.search
        policy, beta = LiveParser(self, weights, batch.inputs, batch.vocabulary.actions), mixing.beta
        start, is_greedy = PolicyHypotheses(policy, batch.scores, mixing, engine), method == "greedy"
        trees = start.greedy(observer) if is_greedy else beam_search(start, beam, method == "papm", beta)
        return [
            sentence._replace(heads=heads, labels=[batch.vocabulary.labels[label] for label in labels])
            for sentence, (heads, labels) in zip(batch.sentences, trees)
        ]


class LiveParser:
    """The network, following a batch of states while their actions are chosen."""

    def __init__(self, network: StackParser, weights: Weights, inputs: Inputs, actions: Actions) -> None:
        self.network, self.weights, self.actions = network, weights, actions
        self.states = states = StateBatch(inputs.lengths, network.single_root)
        self.values = network.context_embeddings(weights, inputs)  # compositions are added after these
        self.count, self.pointers = self.values.shape[1], inputs.padded.T.copy()  # [row, word] into `values`
        rows, longest = states.rows, states.lengths.max()
        # The stack's top is in slot depth + 1, and the buffer's front in the slot that counts its words.
        self.stack = LiveStackLSTM(weights, "stack", network.layers, len(rows), longest + 2)
        self.buffer = LiveStackLSTM(weights, "buffer", network.layers, len(rows), longest + 1)
        self.history = LiveStackLSTM(weights, "history", network.layers, len(rows), 1)
        self.stack.write(rows, 0, 1, self.values[:, inputs.roots])
        for slot in range(1, longest + 1):
            loading = np.flatnonzero(states.lengths >= slot)
            self.buffer.write(loading, slot - 1, slot, self._value(loading, states.lengths + 1 - slot))

    def take(self, rows: np.ndarray) -> "LiveParser":
        """Copies of these rows, for a beam. Only the copy may go on."""
        taken = copy.copy(self)
        taken.states, taken.pointers = self.states.take(rows), self.pointers[rows]
        for name in ("stack", "buffer", "history"):
            setattr(taken, name, getattr(self, name).take(rows))
        return taken

    def _value(self, rows: np.ndarray, words: np.ndarray) -> np.ndarray:
        return self.values.take(self.pointers[rows, words[rows]], axis=1)

    def _buffer_slot(self, rows: np.ndarray) -> np.ndarray:
        return self.states.lengths[rows] + 1 - self.states.front[rows]

    def log_probabilities(self, rows: np.ndarray) -> np.ndarray:
        """Eq. 6 for these sentences, indexed [row, action]; -inf where the action is not legal."""
        top, front = self.states.depth[rows] + 1, self._buffer_slot(rows)
        summaries = [self.stack.read(rows, top), self.buffer.read(rows, front), self.history.read(rows, 0)]
        if self.network.sees_tops:
            summaries += [self._value(rows, self.states.top), self._value(rows, self.states.front)]
        logits = self.network.logits(self.weights, summaries)
        return layers.log_softmax(logits, self.actions.legal(self.states)[rows])

    def apply(self, rows: np.ndarray, actions: np.ndarray) -> Step:
        """Line 9 of Algorithm 3: each of these sentences takes an action, in every abstractor."""
        states, weights = self.states, self.weights
        moves, action_of = np.full((2, len(states.rows)), IDLE)
        moves[rows], action_of[rows] = self.actions.move[actions], actions
        step = states.apply(moves)
        goes_on = states.front <= states.lengths  # nothing reads the LSTMs after a sentence's last step
        rows, pushed, kept = rows[goes_on[rows]], step.pushed[goes_on[step.pushed]], goes_on[step.attached]
        self.history.write(rows, 0, 0, weights["actions"].take(action_of[rows], axis=1))

        attached, heads, dependents = step.attached[kept], step.heads[kept], step.dependents[kept]
        new, self.count = self.count + np.arange(len(attached)), self.count + len(attached)
        if self.count > self.values.shape[1]:
            self.values = np.pad(self.values, ((0, 0), (0, self.count), (0, 0)))
        self.values[:, new] = composed = compose(
            self.values.take(self.pointers[attached, heads], axis=1),
            self.values.take(self.pointers[attached, dependents], axis=1),
            weights["relations"].take(action_of[attached], axis=1),
            weights["composition.matrix"],
            weights["composition.bias"],
        )
        self.pointers[attached, heads] = new
        is_left = moves[attached] == LEFT_ARC
        slots = self._buffer_slot(attached[is_left])
        self.buffer.write(attached[is_left], slots - 1, slots, composed[:, is_left])
        slots = states.depth[attached[~is_left]]
        self.stack.write(attached[~is_left], slots - 1, slots, composed[:, ~is_left])
        slots = states.depth[pushed] + 1
        self.stack.write(pushed, slots - 1, slots, self._value(pushed, states.front - 1))
        return step


def roll_out(parser: LiveParser, gold: GoldTrees, explore: float, rng: np.random.Generator) -> Run:
    """Parses a batch with a dynamic oracle (Goldberg and Nivre). With probability `explore` a step draws its
    action from the parser's own distribution, mistakes and all; else it takes the likeliest of zero cost."""
    states, actions = parser.states, parser.actions
    oracle = Oracle([tree.heads for tree in gold], states)
    heads, labels = np.full((2, *states.heads.shape), -1)
    for row, tree in enumerate(gold):
        heads[row, 1 : len(tree.heads) + 1], labels[row, 1 : len(tree.heads) + 1] = tree
    steps = []
    while (rows := states.unfinished).size:
        log_probabilities = parser.log_probabilities(rows)
        optimal = actions.optimal(states, oracle.costs(), heads, labels)[rows]
        drawn = (log_probabilities + rng.gumbel(size=optimal.shape)).argmax(axis=1)
        best_optimal = np.where(optimal, log_probabilities, -np.inf).argmax(axis=1)
        chosen = np.where(rng.random(len(rows)) < explore, drawn, best_optimal)
        steps.append((rows, chosen, log_probabilities > -np.inf, optimal))
        oracle.advance(parser.apply(rows, chosen))
    sentences, chosen, legal, optimal = map(np.concatenate, zip(*steps))
    order = np.argsort(sentences, kind="stable")
    return Run(np.bincount(sentences), chosen[order], legal[order], optimal[order])
