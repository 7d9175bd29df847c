"""What training learns from, by its own path from a treebank to a gradient, against zhou.py."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from autograd import value_and_grad

from refparse.corpus.sentences import Analysis
from refparse.metrics.punctuation import KEEP
from refparse.models.network import NeuralNetwork
from refparse.models.presets import Recipe
from refparse.plain import zhou
from refparse.runtime.workers import Workers
from refparse.training.epoch import Epoch
from refparse.training.gradients import Learner, batch_gradient
from refparse.training.lesson import Draws, Example
from refparse.training.task import Task
from refparse.training.treebank import Treebank

from ..harness import tiny_networks as tiny
from ..harness.claim import ROOT_MODES, Evidence, Mismatch, claim, expect_close, expect_equal, sampled
from ..truth.scored import tree_table


def _treebank(rng: np.random.Generator, lengths: list[int], projective: bool) -> list[Analysis]:
    trees = [rng.choice(tree_table(n, projective, projective)).tolist() for n in lengths]
    return [
        each._replace(heads=heads, labels=[str(rng.choice(["one", "two"])) if h else "root" for h in heads])
        for each, heads in zip(tiny.random_sentences(rng, lengths), trees)
    ]


def _epoch(recipe: Recipe, sentences: list[Analysis], batch_words: int, number: int) -> Epoch:
    weights = tiny.random_weights(np.random.default_rng(batch_words), recipe.network)
    workers = Workers(1, Learner.of(recipe, tiny.VOCABULARY.actions, weights, jobs=2))
    tokens = [tiny.VOCABULARY.tokens(each) for each in sentences]
    gold = Treebank([], sentences).gold_trees(tiny.VOCABULARY)
    examples = list(map(Example, tokens, gold))
    return Epoch(tiny.VOCABULARY, examples, workers, batch_words, Draws(0, ""), number)


def _gold(sentence: Analysis) -> dict[zhou.Arc, str]:
    return {(head, word): sentence.labels[word - 1] for word, head in enumerate(sentence.heads, 1)}


def _plain_loss(network: NeuralNetwork, examples: list[tuple[Analysis, Any]], weights: dict) -> zhou.Tensor:
    net, loss = tiny.plain_network(network, dict(weights)), 0
    for each, target in examples:
        if network.needs_decodable_trees:
            loss += zhou.scorer_loss(net, each.words, each.tags, set(_gold(each)))
        else:
            parser = zhou.TransitionParser(net, each.words, each.tags)
            loss += zhou.parser_loss(parser, _gold(each), [parser.actions[a] for a in target.actions])
    return loss


@sampled("gradients-shards", "§2.1", "weight arrays", usual=4, longest=6)
def gradient_of_training(length: int) -> Iterator[int]:
    """The gradient that training sums over its shards is autograd.grad of zhou.py's losses."""
    rng = np.random.default_rng(length)
    scorers, parsers = map(tiny.scorer, ROOT_MODES), map(tiny.parser, ROOT_MODES, (3, 1))
    for network, explore in (*product(scorers, [0.0]), *product(parsers, [0.5])):
        sentences = _treebank(rng, [length, length, 1 + length // 2], network.needs_decodable_trees)
        epoch = _epoch(Recipe(network, 2, dropout=0, rarity=0, explore=explore), sentences, 2 * length, 2)
        shards = [shard._replace(number=number) for number, (shard,) in enumerate(epoch.sharded_batches())]
        loss, gradient, rows = batch_gradient(epoch.workers, shards)
        examples = [(sentences[i], t) for b, s in zip(epoch.batches, shards) for i, t in zip(b, s.targets)]
        weights = {name: each.astype(float) for name, each in epoch.workers.context.weights.views().items()}
        plain_loss, expected = value_and_grad(partial(_plain_loss, network, examples))(weights)
        expect_close(f"{network}: the loss", loss, plain_loss, 1e-5)
        by_row, gradient["words"] = gradient["words"], np.zeros_like(weights["words"])
        gradient["words"][rows] = by_row
        for name in weights:
            expect_close(f"{network}: the gradient of {name}", gradient[name], expected[name], 1e-5)
        yield len(weights)


def _chance(net: zhou.Network, sentence: Analysis, run: tuple[int, ...], explored: float) -> float:
    parser, chance = zhou.TransitionParser(net, sentence.words, sentence.tags), 1.0
    for action in (parser.actions[number] for number in run):
        log_prob = parser.log_prob()
        taught = max(zhou.dynamic_oracle(parser, _gold(sentence)), key=log_prob.__getitem__)
        chance *= explored * np.exp(log_prob.get(action, -np.inf)) + (1 - explored) * (action == taught)
        parser.apply(*action)
    return chance


@sampled("wiring-exploration", "§2.1", "runs", usual=3, longest=4)
def exploration(length: int) -> Evidence:
    """After the first epoch, a given share of steps is drawn from the parser; the rest follow the oracle."""
    (sentence,), network = _treebank(np.random.default_rng(length), [length], True), tiny.parser(True, 1)
    for number, explore in (settings := [(1, 0.9), (2, 0.9), (3, 0.2)]):
        recipe, total = Recipe(network, 3, 0, rarity=0, explore=explore), 2000
        epoch = _epoch(recipe, [sentence] * total, 80, number)
        net = tiny.plain_network(network, epoch.workers.context.weights.views())
        runs = [tuple(run.actions.tolist()) for (shard,) in epoch.sharded_batches() for run in shard.targets]
        expect_equal("the sentences in an epoch", len(runs), total)
        for run, count in Counter(runs).items():
            mean = total * _chance(net, sentence, run, explore * (number > 1))
            if not mean or abs(count - mean) > 5 * np.sqrt(mean) + 2:  # five standard deviations
                raise Mismatch(f"epoch {number}, {explore = }: {run} is taken {count} times, not {mean:.0f}")
    return Evidence(total * len(settings))


@claim("oracle-nearest", "§2.1", "gold trees", usual=4, longest=6)
def nearest_trees(length: int) -> Evidence:
    """From a gold tree that it cannot build, a scorer learns one that has the most gold arcs."""
    golds = tree_table(length, single_root=False, projective=False)
    treebank = Treebank([], [Analysis(["a"] * length, (), gold.tolist(), ["one"] * length) for gold in golds])
    model = tiny.random_model(np.random.default_rng(0), "paper", True)
    task = Task("scorer", model, treebank, treebank, KEEP)
    for single_root, projective in product(ROOT_MODES, (True, False)):
        network = replace(tiny.scorer(single_root), non_projective=not projective)
        trees = tree_table(length, single_root, projective)
        for gold, (heads, _) in zip(golds, task.gold(network, treebank), strict=True):
            kept = (trees == gold).sum(axis=1)
            if not (trees[kept == kept.max()] == heads).all(axis=1).any():
                raise Mismatch(f"{network}: {gold} becomes {heads}")
    return Evidence(4 * len(golds))
