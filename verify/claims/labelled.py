"""Future reward where the scorer has labels, against enumeration of the labelled trees."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from refparse.charts.scores import Scores
from refparse.plain.duan import Option, Search
from refparse.search.beam import PolicyHypotheses, beam_search
from refparse.search.mixing import Mixing
from refparse.search.reranking import Decision, Decoded, decode

from ..harness.claim import ROOT_MODES, expect_close, expect_equal, root_mode, sampled
from ..truth import machine
from ..truth.machine import Node, after, best_ending, completions, score_of
from .reranking import ACTIONS, RandomPolicy, Sentence

LABELS, SENTENCES = 2, 3  # each batch also has one sentence of each shorter length
MIXINGS = [Mixing("log", 0.0), Mixing("log", 0.4), Mixing("log-sum", 0.4), Mixing("log", 1.0)]


class Case(NamedTuple):
    sentence: Sentence
    labels: np.ndarray
    single_root: bool
    mixing: Mixing

    @property
    def start(self) -> Node:
        return machine.initial(len(self.labels) - 1), frozenset()

    def options(self, node: Node) -> dict[int, Option]:
        """By legal action."""
        stack, _, buffer = node[0].configuration
        total = np.logaddexp if self.mixing.reading == "log-sum" else np.maximum
        found = {}
        for action, (move, label) in enumerate(zip(ACTIONS.move.tolist(), ACTIONS.label.tolist())):
            if buffer and (following := after(node, move, label)):
                trees = completions(following, LABELS, self.single_root)
                if scores := [score_of(tree, self.sentence.scores, self.labels) for tree in trees]:
                    logit = self.sentence.logits[stack[-1], buffer[0], action]
                    found[action] = Option(following, logit, label >= 0, total.reduce(scores))
        log_z = np.logaddexp.reduce([option.log_prob for option in found.values()])
        return {a: each._replace(log_prob=each.log_prob - log_z) for a, each in found.items()}

    def search(self) -> Search:
        return Search(cache(lambda node: list(self.options(node).values())), beta=self.mixing.beta)


def _batches(length: int) -> Iterator[tuple[list[Case], RandomPolicy, list[Scores], Mixing]]:
    rng = np.random.default_rng(length)
    shapes = [(n + 1, n + 1) for n in [length] * SENTENCES + list(range(1, length))]
    sentences = [Sentence(rng.normal(size=s), rng.normal(0, 2, (*s, len(ACTIONS)))) for s in shapes]
    labels = [np.log(rng.dirichlet(np.ones(LABELS), shape)) for shape in shapes]
    scores = [Scores(sentence.scores, table) for sentence, table in zip(sentences, labels)]
    for single_root, mixing in product(ROOT_MODES, MIXINGS):
        cases = [Case(*each, single_root, mixing) for each in zip(sentences, labels)]
        yield cases, RandomPolicy(sentences, single_root), scores, mixing


def _expect_trees(cases: list[Case], found: list[Decoded], ends: list[Node]) -> None:
    for row, (case, parse, end) in enumerate(zip(cases, found, ends, strict=True)):
        heads, _, labels = map(list, zip(*sorted(end[1], key=lambda arc: arc[1])))
        where = f"{root_mode(case.single_root)}, {case.mixing}, sentence {row}"
        expect_equal(where, parse, Decoded(heads, labels))


def _follow(cases: list[Case], nodes: list[Node], decision: Decision) -> None:
    assert decision.rewards is not None
    of_actions = decision.rewards.of_actions(ACTIONS)
    for row, found, action in zip(decision.rows, of_actions, decision.actions):
        options, expected = cases[row].options(nodes[row]), np.full(len(ACTIONS), -np.inf)
        expected[list(options)] = [option.reward for option in options.values()]
        expect_close(f"{cases[row].mixing}, row {row} with {set(nodes[row][1])}: a reward", found, expected)
        nodes[row] = options[action].after


@sampled("labelled-rewards", "Algorithm 3, §6", "parses", usual=5, longest=6)
def rewards_and_choices(length: int) -> Iterator[int]:
    """With labels in the scorer, each action's reward is over the labelled trees, and the best is taken."""
    for cases, policy, scores, mixing in _batches(length):
        observer = partial(_follow, cases, [case.start for case in cases])
        found = decode(policy, scores, mixing, observer=observer)
        _expect_trees(cases, found, [case.search().greedy(case.start) for case in cases])
        yield SENTENCES


@sampled("labelled-beam", "Duan et al.", "parses", usual=4, longest=5)
def beams(length: int) -> Iterator[int]:
    """With labels in the scorer, an unbounded beam finds the best of all chains of labelled actions."""
    # A beam tries one label for each move, which is enough here: this classifier ignores earlier labels.
    for cases, policy, scores, mixing in _batches(length):
        if mixing.reading == "log":
            hypotheses = PolicyHypotheses(policy, scores, mixing, "cubic")
            found = beam_search(hypotheses, 10**9, False, mixing.beta)
            ends = [best_ending(case.search().options, case.start, mixing.beta) for case in cases]
            _expect_trees(cases, found, ends)
            yield SENTENCES
