"""Future reward as a library: `FutureRewards`, `rerank`, `Parser.scores` and the gradient of log Z."""

import math
import runpy
from itertools import product
from pathlib import Path

import autograd
import numpy as np
import pytest

import refparse
from refparse import ACTIONS
from refparse.batch import FutureRewards
from refparse.bundle import DATA
from refparse.models.systems import READINGS
from refparse.plain import zhou


def matrices(*lengths):
    return [np.random.default_rng(n).normal(size=(n + 1, n + 1)) for n in lengths]


@pytest.mark.parametrize("single_root", [True, False])
def test_a_batch_has_the_plain_rewards_at_every_step(single_root):
    batch, rng = matrices(6, 1, 4), np.random.default_rng(0)
    rewards, states = (
        FutureRewards(batch, single_root=single_root),
        [zhou.State.initial(len(f) - 1) for f in batch],
    )
    while not rewards.finished.all():
        actions = []
        for row, (f, state, values) in enumerate(zip(batch, states, rewards.values())):
            expected = zhou.future_rewards(state, f, single_root)
            assert values == pytest.approx([expected.get(move, -math.inf) for move in zhou.MOVES])
            assert rewards.finished[row] == (not state.buffer)
            move = rng.choice(list(expected)) if state.buffer and rng.random() < 0.8 else None
            actions.append(None if move is None else ACTIONS[move])
            states[row] = state if move is None else state.after(move)
        rewards.advance(actions)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (["shift", "reduce"], "sentence 1: reduce cannot be taken with stack .0. and 4 words"),
        (["shift", "swap"], "sentence 1: 'swap' is not one of"),
        (["shift"], "a list of 2 actions"),
        ("sh", "a list of 2 actions"),
    ],
)
def test_a_wrong_action_leaves_the_batch_as_it_was(actions, message):
    rewards = FutureRewards(matrices(3, 4))
    before = rewards.values()
    with pytest.raises(refparse.InputError, match=message):
        rewards.advance(actions)
    assert (rewards.values() == before).all()


def policy(actions):
    return dict(zip(ACTIONS, np.random.default_rng([ACTIONS.index(a) for a in actions]).dirichlet([1] * 4)))


class PlainParser:
    def __init__(self, length, single_root):
        self.state, self.net, self.taken = zhou.State.initial(length), {"single_root": single_root}, []

    def log_prob(self):
        legal = [move for move in zhou.MOVES if self.state.is_legal(move, self.net["single_root"])]
        return {(move, None): math.log(policy(self.taken)[ACTIONS[move]]) for move in legal}

    def apply(self, move, _):
        self.state = self.state.after(move)
        self.taken.append(ACTIONS[move])


@pytest.mark.parametrize("reading", READINGS)
def test_rerank_is_algorithm_3(reading):
    for f, beta, single_root in product(matrices(1, 5, 7), (0, 0.3, 0.8, 1), (True, False)):
        heads, score = refparse.rerank(f, policy, beta=beta, reading=reading, single_root=single_root)
        assert heads == zhou.rerank(PlainParser(len(f) - 1, single_root), f.tolist(), beta, reading)[0]
        assert score == pytest.approx(sum(f[head, word] for word, head in enumerate(heads, 1)))


def test_rerank_ends_in_a_tree_whatever_the_policy_rules_out():
    assert refparse.rerank(np.zeros((4, 4)), lambda _: {"shift": 1}, beta=1).heads == [3, 3, 0]
    with pytest.raises(refparse.NoTreeError):
        refparse.rerank(np.full((3, 3), -np.inf), policy, beta=0.5)


@pytest.mark.parametrize("answer", [{"shift": -0.5}, {"shift": math.nan}, {"SHIFT": 1}, [1, 0, 0, 0]])
def test_rerank_refuses_what_is_no_distribution(answer):
    with pytest.raises(refparse.InputError, match="the policy must map"):
        refparse.rerank(np.zeros((3, 3)), lambda _: answer, beta=0.5)


def test_the_best_tree_of_a_parsers_scores_is_the_scorers():
    words = ["That", "that", "is", "is", "that", "that", "is", "not", "is", "not", "."]
    assert (
        refparse.best_tree(refparse.load().scores(words)).heads
        == refparse.load(system="scorer").parse(words).heads
    )


@pytest.mark.parametrize("trees", [{}, {"projective": False}, {"single_root": False, "required": [(2, 1)]}])
def test_autograd_differentiates_log_z(trees):
    (f,) = matrices(4)
    gradient = autograd.grad(lambda f: 3 * refparse.log_partition(2 * f, **trees))(f)
    np.testing.assert_allclose(gradient, 6 * refparse.marginals(2 * f, **trees))


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.slow
def test_the_example_improves_nltks_parser(small_treebank, tmp_path):
    pytest.importorskip("nltk"), pytest.importorskip("sklearn")
    example = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "examples" / "rerank_nltk.py"))
    alone, _, reranked = example["main"](
        *small_treebank[1::2], DATA / "sample" / "dev.conllu", str(tmp_path)
    ).values()
    assert reranked > alone > 50
