import numpy as np
import pytest

from refparse.bundle import DATA
from refparse.models.presets import Recipe
from refparse.models.zhou.scorer import Scorer
from refparse.nn.autodiff import loss_and_gradient
from refparse.nn.layers import NO_DROPOUT
from refparse.runtime.workers import Workers
from refparse.training.gradients import Learner, Shard, batch_gradient
from refparse.training.treebank import Treebank


def test_two_shards_with_gathered_rows_give_the_plain_gradient():
    treebank = Treebank.read(DATA / "sample" / "dev.conllu", "upos")
    vocabulary, scorer = treebank.vocabulary(), Scorer(word=4, tag=3, lstm=5, distance=2, hidden=6)
    treebank = treebank.part(range(6))
    tokens = [vocabulary.tokens(each) for each in treebank.analyses]
    gold, weights = (
        treebank.gold_trees(vocabulary),
        scorer.initial_weights(np.random.default_rng(0), vocabulary),
    )
    plain_loss, plain = loss_and_gradient(
        lambda w: scorer.loss(w, vocabulary.inputs(tokens), gold, vocabulary.actions, NO_DROPOUT),
        weights,
    )

    recipe = Recipe(scorer, epochs=1, dropout=0)
    learner = Learner.of(recipe, vocabulary.actions, weights, jobs=2)
    shards = [Shard(k, vocabulary.inputs(tokens[k::2]), gold[k::2], np.random.default_rng(k)) for k in (0, 1)]
    with Workers(2, learner) as workers:
        loss, gradient, rows = batch_gradient(workers, shards)

    assert loss == pytest.approx(plain_loss, rel=1e-5)
    assert rows.tolist() == np.flatnonzero(plain["words"].any(axis=1)).tolist()
    for name, expected in (plain | {"words": plain["words"][rows]}).items():
        np.testing.assert_allclose(gradient[name], expected, atol=1e-5)
