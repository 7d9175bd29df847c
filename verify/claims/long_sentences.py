"""Beyond the reach of enumeration: what can still be known exactly about long sentences."""

import math
from functools import reduce

import numpy as np

import refparse
from refparse.charts.semirings import LOG_SUM, MAX
from refparse.models.network import Exploration
from refparse.plain import zhou
from refparse.transitions.arc_eager import IDLE, GoldTree, StateBatch
from refparse.transitions.engines import LiteralRewards
from refparse.transitions.future_reward import CubicRewards

from ..harness import tiny_networks as tiny
from ..harness.claim import ROOT_MODES, Evidence, case, expect_close, expect_equal, root_mode, sampled
from ..truth.scored import scores_of_gold, tree_scores
from ..truth.trees import arcs_cross, count_projective, is_tree
from .wiring import parsed, saved_model

SKIPPED = frozenset(range(4, 260)) - {130}


@sampled("long-sentences", "Algorithms 1 to 3", "matrices", usual=40, longest=40)
def identities_hold(length: int) -> Evidence:
    """Tree counts, marginals that sum to 1, and the agreement of both rewards hold at ordinary lengths."""
    rng = np.random.default_rng(length)
    for single_root in ROOT_MODES:
        mode, scores = root_mode(single_root), rng.normal(size=(length + 1, length + 1))
        log_count = refparse.log_partition(np.zeros_like(scores), single_root=single_root)
        expect_close(f"{mode}: log Z of zeros", log_count, math.log(count_projective(length, single_root)))
        marginals = refparse.marginals(scores, single_root=single_root)
        expect_close(f"{mode}: the probability of some head", marginals.sum(axis=0)[1:], np.ones(length))
        heads = refparse.best_tree(scores, single_root=single_root).heads
        is_sound = is_tree(tuple(heads)) and not arcs_cross(tuple(heads))
        is_sound &= not single_root or heads.count(0) <= 1
        expect_equal(f"{mode}: that the heads {heads} are a projective tree", is_sound, True)
        best_reward = max(refparse.future_rewards(scores, [], single_root=single_root).values())
        expect_close(f"{mode}: the best first reward", best_reward, tree_scores(scores, np.array(heads)))
        _engines_agree(rng, [scores, scores[1:, 1:]][: min(length, 2)], single_root)
    return Evidence(len(ROOT_MODES))


def _engines_agree(rng: np.random.Generator, matrices: list[np.ndarray], single_root: bool) -> None:
    """At a few points of a random legal run."""
    states = StateBatch([len(matrix) - 1 for matrix in matrices], single_root)
    semiring = LOG_SUM if rng.random() < 0.5 else MAX
    cubic, literal = CubicRewards(matrices, states, semiring), LiteralRewards(matrices, states, semiring)
    while (legal := states.legal()).any():
        if rng.random() < 2 / len(matrices[0]):
            expect_close(f"in {states.state(0)}, a cubic reward", cubic.rewards(), literal.rewards())
        moves = (legal * (1 + rng.random(legal.shape))).argmax(axis=1)
        cubic.advance(states.apply(np.where(legal.any(axis=1), moves, IDLE)))


@sampled("long-integers", "Algorithms 1 to 3", "sentences", usual=260, longest=260, skipped=SKIPPED)
def past_a_byte(length: int) -> Evidence:
    """Past 127 and 255 words, the decoders, the command and the oracle still give the known answers."""
    rng, words = np.random.default_rng(length), range(1, length + 1)
    (sentence,), network = tiny.random_sentences(rng, [length]), tiny.parser(True, 1)
    # The whole sentence piles up on the stack: first with heads, and then waiting for the last word.
    trees = [[word - 1 for word in words], [length * (word < length) for word in words]]
    golds = [(heads, ["two" if head else "root" for head in heads]) for heads in trees]
    for heads, f in zip(trees, map(scores_of_gold, trees)):
        found = [refparse.best_tree(f), refparse.best_tree(f, projective=False), *refparse.k_best_trees(f, 1)]
        expect_equal("the best trees", [tree.heads for tree in found], [heads] * 3)
    gold = [GoldTree(np.array(h), np.searchsorted(tiny.VOCABULARY.labels, labels)) for h, labels in golds]
    weights, actions = tiny.random_weights(rng, network), tiny.VOCABULARY.actions
    runs = network.targets(weights, tiny.inputs_of([sentence] * 2), gold, actions, Exploration(0, rng))
    for heads, run, tree in zip(trees, runs, gold):
        taught = actions.label[np.nonzero(run.optimal & (actions.label >= 0))[1]]
        expect_equal("the oracle's labels", sorted(taught), sorted(tree.labels))
        end = reduce(zhou.State.after, actions.move[run.actions], zhou.State.initial(length))
        expect_equal("the oracle's heads", list(end.heads[1:]), heads)
    given = [sentence._replace(heads=heads, labels=labels) for heads, labels in golds]
    with saved_model(rng, True, "best") as folder, case("the best preset"):
        expect_equal("the kept trees", parsed(folder, given, "--keep-heads --search papm --beam 2"), golds)
    with saved_model(rng, True) as folder:
        expect_equal("the kept trees", parsed(folder, given, "--keep-heads"), golds)
        for system in ["ch", "scorer"] if length < 255 else ["ch"]:  # the plain scorer is slow
            plain = zhou.parse(zhou.load(folder) | {"system": system}, sentence.words, sentence.tags)
            expect_equal(f"the tree of {system}", parsed(folder, [sentence], f"--system {system}"), [plain])
        reranked, best = (parsed(folder, [sentence], flag)[0][0] for flag in ("--beta 0", "--system scorer"))
        expect_equal("the heads at β = 0", reranked, best)
    return Evidence(len(trees) + 1)
