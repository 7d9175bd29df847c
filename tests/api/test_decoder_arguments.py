"""What the public decoders accept, what they refuse, and what the manual says of them."""

import inspect
import pkgutil
import re
from functools import partial

import numpy as np
import pytest
from auditing.audit_targets import log_sum, rewards_by_masks

import refparse
from refparse import batch
from refparse.auditing.truth.systems import tree_building

SCORES = np.random.default_rng(0).normal(size=(5, 5))
DECODERS = {
    "best_tree": refparse.best_tree,
    "k_best_trees": partial(refparse.k_best_trees, k=3),
    "log_partition": refparse.log_partition,
    "marginals": refparse.marginals,
    "entropy": refparse.entropy,
    "sample_trees": partial(refparse.sample_trees, count=9, seed=0),
    "future_rewards": partial(refparse.future_rewards, actions=["shift"]),
    "rerank": partial(refparse.rerank, policy=lambda _: {"shift": 1}, beta=0),
    "batch.best_trees": lambda scores, **more: batch.best_trees([scores], **more),
    "batch.log_partitions": lambda scores, **more: batch.log_partitions([scores], **more),
    "batch.marginals": lambda scores, **more: batch.marginals([scores], **more),
    "batch.FutureRewards": lambda scores, **more: batch.FutureRewards([scores], **more).values(),
}


@pytest.mark.parametrize("name", DECODERS)
@pytest.mark.parametrize("hidden", [50, np.nan])
@pytest.mark.parametrize("form", [np.ma.array, list], ids=["matrix", "rows"])
def test_a_masked_arc_is_forbidden(name, hidden, form):
    mask = np.zeros(SCORES.shape, bool)
    mask[refparse.best_tree(SCORES).heads, range(1, 5)] = True
    masked = np.ma.array(np.where(mask, hidden, SCORES), mask=mask)
    expected = DECODERS[name](np.where(mask, -np.inf, SCORES))
    np.testing.assert_equal(DECODERS[name](form(masked)), expected)
    np.testing.assert_equal(masked.data[mask], hidden)


def test_a_mask_on_integers():
    assert refparse.best_tree(np.ma.masked_equal([[0, 1, 9], [0, 0, 1], [0, 1, 0]], 9)).heads == [0, 1]


@pytest.mark.parametrize("name", DECODERS)
def test_a_switch_must_be_true_or_false(name):
    with pytest.raises(refparse.InputError, match="single_root must be True or False"):
        DECODERS[name](SCORES, single_root="no")


@pytest.mark.parametrize(
    ("function", "arguments", "keywords"),
    [
        (refparse.best_tree, [SCORES], {"projective": None}),
        (refparse.best_tree, [SCORES], {"required": None}),
        (refparse.future_rewards, [SCORES, None], {}),
        (refparse.future_rewards, [SCORES, "shift"], {}),
        (refparse.future_rewards, [SCORES, [np.zeros(2)]], {}),
        (refparse.future_rewards, [SCORES, []], {"reward": "sum"}),
        (refparse.future_rewards, [SCORES, []], {"reward": []}),
        (refparse.rerank, [SCORES, None], {"beta": 0.5}),
        (refparse.rerank, [SCORES, lambda _: {"shift": None}], {"beta": 0.5}),
        (batch.best_trees, [None], {}),
        (batch.best_trees, [SCORES], {}),
        (batch.marginals, [[SCORES]], {"forbidden": 3}),
        (batch.FutureRewards, [7], {}),
        (batch.FutureRewards([SCORES]).advance, [None], {}),
    ],
)
def test_a_wrong_argument_is_an_input_error(function, arguments, keywords):
    with pytest.raises(refparse.InputError):
        function(*arguments, **keywords)


@pytest.mark.parametrize("words", [1, 3, 9])
def test_the_log_sum_reward_is_that_of_a_masked_chart(words):
    rng = np.random.default_rng(words)
    scores = rng.normal(size=(words + 1, words + 1))
    run, _ = tree_building(single_root=True).random_run(rng, words)
    for step in range(len(run)):
        expected = rewards_by_masks(scores, run[:step], total=log_sum)
        assert refparse.future_rewards(scores, run[:step], reward="log-sum") == pytest.approx(expected)


@pytest.mark.parametrize("name", DECODERS)
def test_the_manual_gives_the_real_signature(name, pytestconfig):
    manual = (pytestconfig.rootpath / "docs/api.md").read_text("utf-8")
    (printed,) = re.findall(rf"`{name}(\(.*?\))`", manual)
    printed = printed.replace("...", "required=(), forbidden=(), single_root=True, projective=True")
    parameters = inspect.signature(pkgutil.resolve_name(f"refparse.{name}")).parameters.values()
    real = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    assert printed.replace('"', "'") == str(real)
