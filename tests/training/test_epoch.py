import numpy as np
import pytest

from refparse.bundle import DATA
from refparse.models.presets import Recipe
from refparse.models.vocabulary import UNKNOWN_ROW
from refparse.models.zhou.stack_parser import StackParser
from refparse.plain.zhou import State
from refparse.runtime.workers import Workers
from refparse.training.epoch import EXPLORED_TOGETHER, Epoch
from refparse.training.gradients import Learner
from refparse.training.lesson import Draws, Example
from refparse.training.treebank import Treebank


def epoch_of(rarity=1.0):
    treebank = Treebank.read(DATA / "sample" / "dev.conllu", "upos")
    vocabulary = treebank.vocabulary()
    recipe = Recipe(
        StackParser(word=2, tag=2, lstm=2, hidden=2), epochs=1, dropout=0, rarity=rarity, explore=1
    )
    tokens = [vocabulary.tokens(each) for each in treebank.analyses]
    weights = recipe.network.initial_weights(np.random.default_rng(0), vocabulary)
    workers = Workers(1, Learner.of(recipe, vocabulary.actions, weights, 1))
    examples = list(map(Example, tokens, treebank.gold_trees(vocabulary)))
    return Epoch(vocabulary, examples, workers, 18, Draws(1, "ch"), number=1), tokens


def test_each_sentence_comes_once_with_the_run_that_builds_its_tree():
    (epoch, _), built = epoch_of(), {}
    assert len(epoch.batches) > EXPLORED_TOGETHER
    for batch, (shard,) in zip(epoch.batches, epoch.sharded_batches(), strict=True):
        for index, length, run in zip(batch, shard.inputs.lengths, shard.targets, strict=True):
            state = State.initial(length)
            for move in epoch.vocabulary.actions.move[run.actions]:
                state = state.after(move)
            assert index not in built
            built[index] = list(state.heads[1:])
    assert built == {index: tree.heads.tolist() for index, tree in enumerate(epoch.trees)}


@pytest.mark.parametrize(("rarity", "share"), [(0, 0), (2, 0.5), (6, 0.75)])
def test_a_rare_word_is_often_read_as_unknown(rarity, share):
    epoch, tokens = epoch_of(rarity)
    given, shown = (np.concatenate([each.words for each in both]) for both in (tokens, epoch.tokens))
    assert ((shown == given) | (shown == UNKNOWN_ROW)).all()
    is_seen_twice = np.bincount(given)[given] == 2
    assert np.mean(shown[is_seen_twice] == UNKNOWN_ROW) == pytest.approx(share, abs=0.12)
