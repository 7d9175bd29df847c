"""Algorithm 3, under each reading of Eq. 12, with a random classifier in place of the network."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import cycle, product

import numpy as np

from refparse.charts.scores import Scores
from refparse.models.systems import READINGS
from refparse.nn.layers import log_softmax
from refparse.plain import zhou
from refparse.plain.duan import ActionSearch, Option
from refparse.search.mixing import GREEDY, Mixing
from refparse.search.reranking import Decision, Decoded, Parses
from refparse.transitions.arc_eager import IDLE, Actions, StateBatch, Step
from refparse.transitions.engines import ENGINES

from ..harness.claim import ROOT_MODES, case, expect_close, expect_equal, root_mode, sampled
from ..harness.drawing import show_state
from ..truth import machine
from ..truth.machine import Node
from ..truth.scored import FAMILIES, sample_scores, tree_scores, tree_table
from ..truth.trees import arcs_in

ACTIONS = Actions(np.ones(2, bool), np.ones(2, bool))
MOVE_OF, LABELS, SENTENCES, TOLERANCE = ACTIONS.move.tolist(), 2, 16, 1e-11
WITH_LABELS = [Mixing("log", 0.0), Mixing("log", 0.4), Mixing("log", 1.0), Mixing("log-sum", 0.4)]
# A scorer never gives -inf, and such a score would overrule the classifier even at β = 1.
FINITE = [index for index, name in enumerate(FAMILIES) if "-inf" not in name]


@dataclass(eq=False)
class Sentence:
    scores: Scores
    logits: np.ndarray  # [top of the stack, front of the buffer, action]
    single_root: bool

    @property
    def start(self) -> Node:
        return machine.initial(len(self.logits) - 1), frozenset()

    def options(self, mixing: Mixing, node: Node) -> dict[int, Option]:
        """By legal action, with its reward by enumeration."""
        (stack, _, buffer), found = node[0].configuration, {}
        for action, (move, label) in enumerate(zip(MOVE_OF, ACTIONS.label.tolist())):
            if buffer and (after := machine.after(node, move, label)):
                counted = after if self.scores.labels is not None else (after[0], frozenset())
                if rewards := _best_and_log_mass(self, counted):
                    R = rewards[mixing.reading == "log-sum" and mixing.beta > 0]
                    found[action] = Option(after, self.logits[stack[-1], buffer[0], action], label >= 0, R)
        log_z = np.logaddexp.reduce([option.log_prob for option in found.values()])
        return {action: each._replace(log_prob=each.log_prob - log_z) for action, each in found.items()}

    def search(self, mixing: Mixing, width: int = 1) -> ActionSearch:
        """Unless the scorer has labels, each move carries its likeliest one."""

        def tried(node: Node) -> list[Option]:
            ranked = sorted(self.options(mixing, node).items(), key=lambda item: item[1].log_prob)
            return [*{MOVE_OF[a] if self.scores.labels is None else a: each for a, each in ranked}.values()]

        return ActionSearch(cache(tried), width, mixing.beta)


@lru_cache(100_000)
def _best_and_log_mass(sentence: Sentence, node: Node) -> tuple[float, float] | None:
    f, labels, single_root = sentence.scores.arcs.tolist(), sentence.scores.labels, sentence.single_root
    if labels is None:
        totals = [sum(f[h][d] for h, d in arcs_in(t)) for t in machine.reachable(node[0], single_root)]
    else:
        trees = machine.completions(node, LABELS, single_root)
        totals = [sum(f[h][d] + labels[h, d, label] for h, d, label in tree) for tree in trees]
    return (max(totals), np.logaddexp.reduce(totals)) if totals else None


def batches(length: int, count: int, labelled: bool, families: Sequence[int] = (0,)) -> list[list[Sentence]]:
    """For each root mode, `count` sentences of this length, and one of each shorter length."""
    rng, drawn = np.random.default_rng(length), []
    for n, family in zip([length] * count + list(range(1, length)), cycle(families)):
        labels = np.log(rng.dirichlet(np.ones(LABELS), (n + 1, n + 1))) if labelled else None
        scores = Scores(sample_scores(rng, n, family), labels)
        drawn.append((scores, rng.normal(0, 2, (n + 1, n + 1, len(ACTIONS)))))
    return [[Sentence(*each, single_root) for each in drawn] for single_root in ROOT_MODES]


def tree_of(node: Node) -> Decoded:
    arcs = sorted(node[1], key=lambda arc: arc[1])
    return Decoded([head for head, _, _ in arcs], [label for _, _, label in arcs])


class RandomPolicy:
    def __init__(self, sentences: list[Sentence]) -> None:
        self.sentences, self.actions = sentences, ACTIONS
        self.states = StateBatch([len(each.logits) - 1 for each in sentences], sentences[0].single_root)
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


def _replay(sentence: Sentence, taken: list[int], mixing: Mixing, slack: float) -> Decoded:
    """Holds each action to zhou.py's Eq. 12, with some slack in its favour. Returns the tree they build."""
    node = sentence.start
    for step, action in enumerate(taken):
        legal = sentence.options(mixing, node)
        log_prob: dict = {(MOVE_OF[a], a): o.log_prob + slack * (a == action) for a, o in legal.items()}
        rewards = {MOVE_OF[a]: o.reward + slack * (MOVE_OF[a] == MOVE_OF[action]) for a, o in legal.items()}
        if (expected := zhou.predict(log_prob, rewards, mixing.beta, mixing.reading)[1]) != action:
            run = tuple(MOVE_OF[each] for each in taken[:step])
            expect_equal(f"{show_state(node[0], run)}: action", action, expected)
        node = legal[action].after
    return tree_of(node)


def _check(length: int, betas: tuple[float, ...], has_ties: bool = False) -> Iterator[int]:
    for sentences in batches(length, SENTENCES, False, FINITE):
        for each in sentences * has_ties:  # whole numbers add up exactly, so no slack is needed
            each.scores, each.logits = Scores(1.0 * (each.scores.arcs > 0.5)), each.logits.round()
        greedy = Parses(RandomPolicy(sentences), (), GREEDY, "cubic").greedy()
        for reading, beta, engine in product(READINGS, betas, ENGINES):
            mixing, policy = Mixing(reading, beta), RandomPolicy(sentences)
            parses = Parses(policy, [each.scores for each in sentences], mixing, engine).greedy()
            for row, (each, parse) in enumerate(zip(sentences, parses)):
                f, slack = each.scores.arcs, 0 if has_ties else TOLERANCE
                with case(f"{root_mode(each.single_root)}, {mixing}, {engine} rewards, scores {f.tolist()}"):
                    expect_equal("its actions' tree", parse, _replay(each, policy.taken[row], mixing, slack))
                    if beta == 1:
                        expect_equal("the greedy tree", parse, greedy[row])
                    if beta == 0:
                        best = tree_scores(f, tree_table(len(f) - 1, each.single_root)).max()
                        expect_close("its tree's loss", best - tree_scores(f, np.array(parse.heads)), 0)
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
    """For β between 0 and 1, each action is that of zhou.py's Eq. 12 over enumerated rewards."""
    return _check(length, (0.3, 0.8))


@sampled("reranking-ties", "Eq. 12", "parses", usual=5, longest=7)
def ties(length: int) -> Iterator[int]:
    """Of actions that tie exactly, the likelier is taken; and of those as likely, the first."""
    return _check(length, (0.0, 1.0), has_ties=True)


def _follow(sentences: list[Sentence], mixing: Mixing, nodes: list[Node], decision: Decision) -> None:
    assert decision.rewards is not None
    for row, found, action in zip(decision.rows, decision.rewards.of_actions(ACTIONS), decision.actions):
        options, expected = sentences[row].options(mixing, nodes[row]), np.full(len(ACTIONS), -np.inf)
        expected[list(options)] = [option.reward for option in options.values()]
        expect_close(f"{mixing}, row {row} with {set(nodes[row][1])}: a reward", found, expected)
        nodes[row] = options[action].after


@sampled("labelled-rewards", "Algorithm 3, §6", "parses", usual=5, longest=6)
def rewards_and_choices(length: int) -> Iterator[int]:
    """With labels in the scorer, each action's reward is over the labelled trees, and the best is taken."""
    for sentences, mixing in product(batches(length, 3, labelled=True), WITH_LABELS):
        follow = partial(_follow, sentences, mixing, [each.start for each in sentences])
        found = Parses(RandomPolicy(sentences), [s.scores for s in sentences], mixing, "cubic").greedy(follow)
        expected = [tree_of(each.search(mixing).greedy(each.start)) for each in sentences]
        expect_equal(f"{root_mode(sentences[0].single_root)}, {mixing}: the trees", found, expected)
        yield 3
