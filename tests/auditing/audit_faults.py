"""Planted faults for each kind and convention, which an audit with default flags must catch."""

from functools import partial

import numpy as np
from auditing import audit_targets as targets

import refparse
from refparse import batch

PADDED = {"padded": True}


def padded_with(value):
    """Masks the padding with a finite score, so that it can end up in a tree."""

    def target(scores, lengths):
        answers = []
        for matrix, n in zip(scores, lengths):
            word = np.arange(len(matrix))
            is_real, is_chain = np.maximum(word[:, None], word) <= n, (word[:, None] == n) & (word > n)
            answers.append(np.where(is_real, matrix, np.where(is_chain, 0, value)))
        return [tree.heads for tree in batch.best_trees(answers, projective=False)]

    return target


def masks_by_multiplying(scores, lengths):
    is_real = np.arange(scores.shape[1]) <= lengths[:, None]
    totals = (np.nan_to_num(scores, nan=np.nan, neginf=0) * is_real[:, None] * is_real[:, :, None]).sum(
        axis=(1, 2)
    )
    return targets.on_padded(batch.log_partitions)(scores, lengths) + 0 * totals


def reuses_row_0_past_32(matrices):
    return [refparse.log_partition(each if row < 32 else matrices[0]) for row, each in enumerate(matrices)]


def overflows_a_workspace(matrices):
    """Room for 1,000 words in all."""
    ends = np.cumsum([len(each) - 1 for each in matrices]) * (max(map(len, matrices)) > 16)
    return batch.best_trees([each * (end <= 1000) for each, end in zip(matrices, ends)])


def adds_up_in_half(scores):
    best = np.nan_to_num(np.where(np.eye(len(scores)), -np.inf, scores).max(axis=0)[1:], neginf=0)
    return refparse.log_partition(scores) - best.sum() + np.cumsum(best.astype("float16"))[-1]


def zeros_past_32(scores):
    return refparse.marginals(scores) * (len(scores) <= 33)


def k_best_with(change):
    return lambda scores, k: change([tree.heads for tree in refparse.k_best_trees(scores, k)], k)


def one_tree_for_each_score(scores, k):
    return list({tree.score: tree.heads for tree in refparse.k_best_trees(scores, 50 * k)}.values())[:k]


def local_entropy(scores):
    p = refparse.marginals(scores)
    return -(p[p > 0] * np.log(p[p > 0])).sum()


def perturb_and_decode(scores, count, seed):
    return batch.best_trees(scores + np.random.default_rng(seed).gumbel(size=(count, *scores.shape)))


def mirrored(oracle):
    swap = {"left-arc": "right-arc", "right-arc": "left-arc"}
    return lambda *given: (
        (c := oracle(*given)) | {a: c[b] for a, b in swap.items() if swap.keys() <= c.keys()}
    )


def wrong_past_256(oracle):
    return lambda gold, actions: {a: -c if len(gold) > 256 else c for a, c in oracle(gold, actions).items()}


def with_a_32_bit_stack(scores, actions):
    """Wrong only after a pop from a stack of more than 32 words, which random states hardly ever have."""
    stack, _, _ = targets.replay(actions)
    rewards = refparse.future_rewards(scores, actions)
    is_lost = len(stack) > 32 and actions[-1] == "left-arc"
    return {action: reward + is_lost for action, reward in rewards.items()}


HYBRID, STANDARD, LAST = {"moves": "arc-hybrid"}, {"moves": "arc-standard"}, {"root": "last"}
# name: (kind, target, flags, the most words that the shrunk case may have)
FAULTS = {
    "only next to a longer sentence": (
        "log-partition",
        targets.on_padded(batch.log_partitions, lambda lengths, row: max(lengths)),
        PADDED,
        2,
    ),
    "padding of -1e4": ("best-tree", padded_with(-1e4), PADDED | {"non_projective": True}, 3),
    "0 times NaN": ("log-partition", masks_by_multiplying, PADDED, 2),
    "only past row 32": ("log-partition", reuses_row_0_past_32, {"batched": True}, 2),
    "only large batches of long sentences": ("best-tree", overflows_a_workspace, {"batched": True}, 20),
    "only past 256 words": ("best-tree", lambda s: refparse.best_tree(s if len(s) <= 257 else s.T), {}, 257),
    "adds up in half precision": ("log-partition", adds_up_in_half, {"precision": "float32"}, 2),
    "zeros past 32 words in float16": ("marginals", zeros_past_32, {"precision": "float16"}, 33),
    "zeros past 32 words in bfloat16": ("marginals", zeros_past_32, {"precision": "bfloat16"}, 33),
    "k best, worst first": ("k-best", k_best_with(lambda trees, k: trees[::-1]), {}, 2),
    "k best, filled with repeats": ("k-best", k_best_with(lambda trees, k: (trees * k)[:k]), {}, 1),
    "k best, the best twice": ("k-best", k_best_with(lambda trees, k: trees[:1] + trees[:-1]), {}, 2),
    "k best, ties dropped": ("k-best", one_tree_for_each_score, {}, 2),
    "constraints cost 100": ("constrained", partial(targets.constrained, by=100), {}, 3),
    "nothing is forbidden": ("constrained", lambda s, r, f: targets.constrained(s, r, []), {}, 2),
    "one arc is required": ("constrained", lambda s, r, f: targets.constrained(s, r[:1], f), {}, 3),
    "entropy in bits": ("entropy", lambda s: refparse.entropy(s) / np.log(2), {}, 2),
    "entropy of each word's head": ("entropy", local_entropy, {}, 2),
    "samples too cold": ("sample", lambda s, n, seed: refparse.sample_trees(1.5 * s, n, seed=seed), {}, 3),
    "one sample repeated": ("sample", lambda s, n, seed: refparse.sample_trees(s, 1, seed=seed) * n, {}, 2),
    "Gumbel noise on arcs": ("sample", perturb_and_decode, {}, 3),
    "rewards past 32 words": ("future-rewards", with_a_32_bit_stack, {}, 40),
    "log-sum that drops its smaller terms": (
        "future-rewards",
        partial(targets.rewards_by_masks, total=lambda terms: targets.log_sum(np.sort(terms)[:, -2:])),
        {"reward": "log-sum"},
        4,
    ),
    "eager forgets ROOT": ("oracle", partial(targets.eager_root_last, bug="forgets ROOT"), LAST, 3),
    "hybrid shift": ("oracle", partial(targets.hybrid, bug="shift loses the top"), HYBRID, 3),
    "hybrid forgets s1": ("oracle", partial(targets.hybrid, root="last", bug="forgets s1"), HYBRID | LAST, 3),
    "hybrid past 256 words": ("oracle", wrong_past_256(targets.hybrid), HYBRID, 257),
    "standard by single arcs": ("oracle", targets.standard_by_single_arcs, STANDARD, 4),
    "standard, mirrored": ("oracle", mirrored(partial(targets.standard, root="last")), STANDARD | LAST, 2),
}
