"""Algorithm 3, under each reading of Eq. 12, with a random classifier in place of the network."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from refparse.charts.scores import Scores
from refparse.models.systems import READINGS
from refparse.nn.layers import log_softmax
from refparse.plain import zhou
from refparse.search.mixing import Mixing
from refparse.search.reranking import Decoded, decode
from refparse.transitions.arc_eager import IDLE, Actions, StateBatch, Step
from refparse.transitions.engines import ENGINES

from ..harness.claim import ROOT_MODES, case, expect_close, expect_equal, root_mode, sampled
from ..harness.drawing import show_state
from ..truth import machine
from ..truth.scored import FAMILIES, sample_scores, tree_scores, tree_table
from ..truth.trees import arcs_in

ACTIONS = Actions(np.ones(2, bool), np.ones(2, bool))
SENTENCES = 16  # of the length in question; each batch also has one of each shorter length
TOLERANCE = 1e-11
# A scorer never gives -inf, and such a score would overrule the classifier even at β = 1.
FINITE = [index for index, name in enumerate(FAMILIES) if "-inf" not in name]


class Sentence(NamedTuple):
    scores: np.ndarray
    logits: np.ndarray  # [top of the stack, front of the buffer, action]


class RandomPolicy:
    def __init__(self, sentences: list[Sentence], single_root: bool) -> None:
        self.sentences, self.actions = sentences, ACTIONS
        self.states = StateBatch([len(each.scores) - 1 for each in sentences], single_root)
        self.taken: defaultdict[int, list[int]] = defaultdict(list)  # by row

    def log_probabilities(self, rows: np.ndarray) -> np.ndarray:
        top, front = self.states.top, self.states.front
        logits = np.array([self.sentences[row].logits[top[row], front[row]] for row in rows])
        return log_softmax(logits, self.actions.legal(self.states)[rows])

    def apply(self, rows: np.ndarray, actions: np.ndarray) -> Step:
        moves = np.full(len(self.sentences), IDLE)
        moves[rows] = self.actions.move[actions]
        for row, action in zip(rows.tolist(), actions.tolist()):
            self.taken[row].append(action)
        return self.states.apply(moves)

    def take(self, rows: np.ndarray) -> "RandomPolicy":
        taken = copy(self)
        taken.sentences, taken.states = [self.sentences[row] for row in rows], self.states.take(rows)
        return taken


class Options(NamedTuple):
    """The legal actions of a state, by enumeration."""

    actions: list[int]
    log_p: np.ndarray
    best: np.ndarray  # the best score among the trees reachable after each
    log_mass: np.ndarray  # and log Σ exp(score) over them


def enumerated_options(sentence: Sentence, state: machine.State, single_root: bool) -> Options:
    f, totals = sentence.scores.tolist(), {}
    for move, after in machine.successors(state).items():
        totals[move] = [sum(f[h][d] for h, d in arcs_in(t)) for t in machine.reachable(after, single_root)]
    actions = [action for action, move in enumerate(ACTIONS.move) if totals.get(move)]
    stack, _, buffer = state.configuration
    logits, trees = sentence.logits[stack[-1], buffer[0], actions], [totals[ACTIONS.move[a]] for a in actions]
    best, log_mass = np.array([(max(each), np.logaddexp.reduce(each)) for each in trees]).T
    return Options(actions, logits - np.logaddexp.reduce(logits), best, log_mass)


def _replay(length: int, taken: list[int], mixing: Mixing, options_of: Callable, slack: float) -> Decoded:
    """Holds each action to zhou.py's Eq. 12, with some slack in its favour. Returns the tree they build."""
    state, labels, moves = machine.initial(length), {}, ACTIONS.move.tolist()
    for step, action in enumerate(taken):
        legal, log_p, best, log_mass = options_of(state)
        rewards = log_mass if mixing.reading == "log-sum" and mixing.beta else best
        log_prob = {(moves[a], a): p + slack * (a == action) for a, p in zip(legal, log_p.tolist())}
        of_moves = {moves[a]: r for a, r in zip(legal, rewards.tolist())}
        of_moves = {move: r + slack * (move == moves[action]) for move, r in of_moves.items()}
        if (expected := zhou.predict(log_prob, of_moves, mixing.beta, mixing.reading)[1]) != action:
            run = tuple(moves[each] for each in taken[:step])
            expect_equal(f"{show_state(state, run)}: action", action, expected)
        before, state = state, machine.successors(state)[moves[action]]
        labels.update(dict.fromkeys(arcs_in(state.built ^ before.built), int(ACTIONS.label[action])))
    arcs = sorted(labels, key=lambda arc: arc[1])
    return Decoded([head for head, _ in arcs], [labels[arc] for arc in arcs])


def _check(length: int, betas: tuple[float, ...], has_ties: bool = False) -> Iterator[int]:
    rng, sentences = np.random.default_rng(length), []
    for row, n in enumerate([length] * SENTENCES + list(range(1, length))):
        scores = sample_scores(rng, n, FINITE[row % len(FINITE)])
        sentences.append(Sentence(scores, rng.normal(0, 2, (*scores.shape, len(ACTIONS)))))
    if has_ties:  # whole numbers add up exactly, so no slack is needed
        sentences = [Sentence(1.0 * (scores > 0.5), logits.round()) for scores, logits in sentences]
    for single_root in ROOT_MODES:
        options = [cache(partial(enumerated_options, each, single_root=single_root)) for each in sentences]
        greedy, matrices = decode(RandomPolicy(sentences, single_root)), [Scores(f) for f, _ in sentences]
        best = [tree_scores(f, tree_table(len(f) - 1, single_root)).max() for f, _ in sentences]
        for reading, beta, engine in product(READINGS, betas, ENGINES):
            mixing, policy = Mixing(reading, beta), RandomPolicy(sentences, single_root)
            for row, parse in enumerate(decode(policy, matrices, mixing, engine)):
                f, slack = sentences[row].scores, 0 if has_ties else TOLERANCE
                with case(f"{root_mode(single_root)}, {mixing}, {engine} rewards, scores {f.tolist()}"):
                    built = _replay(len(f) - 1, policy.taken[row], mixing, options[row], slack)
                    expect_equal("the tree that its actions build", parse, built)
                    if beta == 1:
                        expect_equal("the greedy tree", parse, greedy[row])
                    if beta == 0:
                        expect_close("its tree's loss", best[row] - tree_scores(f, np.array(parse.heads)), 0)
            yield SENTENCES


@sampled("reranking-best", "Algorithm 3, Eq. 12", "parses", usual=7, longest=8)
def best_tree(length: int) -> Iterator[int]:
    """Under each reading, β = 0 gives a best tree."""
    return _check(length, (0.0,))


@sampled("reranking-greedy", "Algorithm 3, Eq. 12", "parses", usual=7, longest=8)
def greedy_tree(length: int) -> Iterator[int]:
    """Under each reading, β = 1 gives the greedy parser's tree and labels."""
    return _check(length, (1.0,))


@sampled("reranking-mixed", "Algorithm 3, Eq. 12", "parses", usual=7, longest=8)
def mixed(length: int) -> Iterator[int]:
    """In between, each action is that of zhou.py's Eq. 12 over enumerated rewards."""
    return _check(length, (0.3, 0.8))


@sampled("reranking-ties", "Eq. 12", "parses", usual=5, longest=7)
def ties(length: int) -> Iterator[int]:
    """Of actions that tie exactly, the likelier is taken; and of those as likely, the first."""
    return _check(length, (0.0, 1.0), has_ties=True)
