"""The batched networks against zhou.py, from the words' own strings, with sampled weights."""

from collections.abc import Iterator
from itertools import dropwhile, product

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.models.zhou.live_parser import LiveParser
from refparse.models.zhou.replay import RolledOut
from refparse.nn.layers import NO_DROPOUT, log_softmax
from refparse.plain import zhou

from ..harness import tiny_networks as tiny
from ..harness.claim import ROOT_MODES, Evidence, expect_close, sampled
from ..harness.drawing import show_run
from ..harness.lockstep import all_runs
from ..truth import encoded, machine
from ..truth.machine import StateGraph

ACTIONS = tiny.VOCABULARY.actions


@sampled("networks-scorer", "Eq. 3, §2.1", "sentences", usual=7, longest=10)
def arc_scores(length: int) -> Evidence:
    """Arc scores equal zhou.py's, whatever the words' case, digits or accents, and known or not."""
    rng, network = np.random.default_rng(length), tiny.scorer(single_root=True)
    weights = tiny.random_weights(rng, network)
    sentences = tiny.random_sentences(rng, [length, 1 + length // 2] * 7)
    scored = network.scored(weights, tiny.inputs_of(sentences), ACTIONS)
    for (words, tags, *_), found in zip(sentences, scored.scores, strict=True):
        f = zhou.arc_scores(tiny.plain_network(network, weights), words, tags)
        expect_close(f"{words}, {tags}: an arc's score", found.arcs, np.triu(f, 1) + np.tril(f, -1))
    return Evidence(len(sentences))


def _live(live: LiveParser, scripts: list[list[int]]) -> list[list[np.ndarray]]:
    """Log-probabilities, indexed [sentence, step, action]."""
    found: list[list[np.ndarray]] = [[] for _ in scripts]
    for step in range(max(map(len, scripts))):
        rows = np.array([row for row, script in enumerate(scripts) if step < len(script)])
        for row, log_probabilities in zip(rows, live.log_probabilities(rows)):
            found[row].append(log_probabilities)
        live.apply(rows, np.array([scripts[row][step] for row in rows]))
    return found


def _plain(net: zhou.Network, sentence: Analysis, script: list[int]) -> np.ndarray:
    parser: zhou.TransitionParser
    if net.get("spelling"):
        _, features, tags, vectors, *_ = tiny.inputs_of([sentence], spelling=True)
        parser = encoded.EncodedParser(net, encoded.embedded(net, features, vectors, tags))
    else:
        parser = zhou.TransitionParser(net, sentence.words, sentence.tags)
    steps = []
    for action in script:
        log_prob = parser.log_prob()
        steps.append([log_prob.get(each, -np.inf) for each in parser.actions])
        parser.apply(*parser.actions[action])
    return np.array(steps)


@sampled("gradients-stack-lstm", "Eq. 3, 6, 7", "runs", usual=4, longest=5)
def action_probabilities(length: int) -> Iterator[int]:
    """Live and replayed, the action probabilities equal zhou.py's along every legal run."""
    rng, graph = np.random.default_rng(length), StateGraph(length)
    for single_root, abstractors in product(ROOT_MODES, (1, 3, None)):
        network = tiny.parser(single_root, abstractors) if abstractors else tiny.encoded_parser(single_root)
        jobs = all_runs(graph, graph.by_move(bool, single_root))
        runs = [tuple(dropwhile(machine.REDUCE.__eq__, job.run[::-1]))[::-1] for job in jobs]  # as parsed
        scripts = [[rng.choice(np.flatnonzero(ACTIONS.move == move)) for move in run] for run in runs]
        weights, steps = tiny.random_weights(rng, network), np.array([len(run) for run in runs])
        sentences = tiny.random_sentences(rng, [job.length for job in jobs])
        inputs = tiny.inputs_of(sentences, network.spelling)
        whole = RolledOut(steps, np.hstack(scripts), steps, steps)
        own, _ = network.read(weights, inputs, NO_DROPOUT)
        logits = network.replayed_logits(weights, inputs, whole, ACTIONS, NO_DROPOUT, own)
        replayed = np.split(logits, np.cumsum(steps)[:-1])
        live = _live(network.live(weights, inputs, ACTIONS), scripts)
        for row, sentence in enumerate(sentences):
            expected = _plain(tiny.plain_network(network, weights), sentence, scripts[row])
            where = f"{network}, {sentence.words}, {show_run(runs[row])}"
            expect_close(f"{where}: live, log P", live[row], expected)
            log_p = log_softmax(replayed[row], expected > -np.inf)
            expect_close(f"{where}: replayed, log P", log_p, expected)
        yield sum(job.length == length for job in jobs)
