"""Parses a batch beside a dynamic oracle (Goldberg and Nivre), to find the states to learn from."""

import numpy as np

from refparse.corpus.trees import NO_HEAD
from refparse.models.network import Exploration
from refparse.models.zhou.live_parser import LiveParser
from refparse.models.zhou.replay import RolledOut
from refparse.transitions.arc_eager import NO_LABEL, GoldTrees
from refparse.transitions.future_reward import Oracle


def roll_out(parser: LiveParser, gold: GoldTrees, explore: Exploration) -> RolledOut:
    """An explored step draws its action from the parser's own distribution, mistakes and all.

    Any other step takes the likeliest of the actions that the oracle calls optimal.
    """
    states = parser.states
    oracle = Oracle([tree.heads for tree in gold], states)
    gold_heads = np.full(states.heads.shape, NO_HEAD)  # [row, dependent]
    gold_labels = np.full(states.heads.shape, NO_LABEL)
    for row, tree in enumerate(gold):
        words = slice(1, len(tree.heads) + 1)
        gold_heads[row, words] = tree.heads
        gold_labels[row, words] = tree.labels

    steps = []
    while states.unfinished.size:
        rows = states.unfinished
        log_p = parser.log_probabilities(rows)  # [row, action]
        is_optimal = parser.actions.optimal(states, oracle.costs(), gold_heads, gold_labels)[rows]
        # The largest of log p plus Gumbel noise is a draw from p.
        drawn = (log_p + explore.rng.gumbel(size=log_p.shape)).argmax(axis=1)
        likeliest_optimal = np.where(is_optimal, log_p, -np.inf).argmax(axis=1)
        is_explored = explore.rng.random(len(rows)) < explore.share
        chosen = np.where(is_explored, drawn, likeliest_optimal)
        steps.append((rows, chosen, log_p > -np.inf, is_optimal))
        oracle.advance(parser.apply(rows, chosen))

    # The sentences took their steps together, and a `RolledOut` lists them sentence by sentence.
    sentences, actions, legal, optimal = (np.concatenate(field) for field in zip(*steps))
    order = np.argsort(sentences, kind="stable")
    return RolledOut(np.bincount(sentences), actions[order], legal[order], optimal[order])
