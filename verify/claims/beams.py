"""Claims about PACM and PAPM, over random classifiers: the window SVMs, and labelled arc-eager parsers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from refparse.charts.scores import Scores
from refparse.inference.pipeline import Pipeline
from refparse.inference.plain import PlainPipeline
from refparse.models.model import Model, save_model
from refparse.models.network import Search, Trained
from refparse.models.presets import paper_preset
from refparse.plain import duan
from refparse.search.beam import PolicyHypotheses, beam_search
from refparse.search.mixing import GREEDY, Mixing

from ..harness.claim import ROOT_MODES, expect_equal, root_mode, sampled
from ..harness.tiny_networks import VOCABULARY, inputs_of, random_model, random_sentences
from ..truth import machine
from ..truth.machine import best_ending
from ..truth.trees import arcs_in
from .reranking import ACTIONS, RandomPolicy, Sentence, enumerated_options

SENTENCES = 4  # of the length in question; each batch also has one of each shorter length
METHODS, UNBOUNDED = ("pacm", "papm"), 10**9
REWARDS = [(GREEDY, "cubic"), (Mixing("log", 0.4), "literal"), (Mixing("log-sum", 0.6), "cubic")]


def _svm_models(rng: np.random.Generator) -> Iterator[Model]:
    changes: dict[str, dict[str, Any]] = {"n-phase": {"hard_kinds": [[2, 3], [3, 4]]}}
    networks: dict[str, Any] = {}
    for name in ("labeller", "yamada", "arc-check", "nivre", "n-phase"):
        svm: Any = paper_preset(True)[name].network
        svm = replace(svm, bits=12, **changes.get(name, {}))
        weights = svm.initial_weights(rng, VOCABULARY)
        weights["table"] += rng.normal(0, 0.06, len(weights["table"]))
        networks[name] = Trained(svm, weights, {})
    root_first = networks["nivre"]._replace(network=replace(networks["nivre"].network, root_last=False))
    yield Model("nivre", "paper", "gold", "upos", VOCABULARY, networks | {"nivre": root_first})
    for system in ("yamada", "nivre", "n-phase"):
        yield Model(system, "paper", "gold", "upos", VOCABULARY, networks)


def _options(sentence: Sentence, single_root: bool, mixing: Mixing, node: Any) -> list[duan.Option]:
    """A node is a state and its labelled arcs. Each move carries its likeliest label."""
    state, labelled = node
    if not state.configuration.buffer:
        return []
    legal, options = enumerated_options(sentence, state, single_root), {}
    rewards = legal.log_mass if mixing.reading == "log-sum" else legal.best
    for log_p, action, reward in sorted(zip(legal.log_p, legal.actions, rewards)):
        after = machine.successors(state)[ACTIONS.move[action]]
        new = tuple((d, h, ACTIONS.label[action]) for h, d in arcs_in(after.built ^ state.built))
        options[ACTIONS.move[action]] = duan.Option((after, labelled + new), log_p, bool(new), reward)
    return list(options.values())


def _arc_eager(
    length: int, widths: list[int], expected: Callable[[duan.Search, str, Any], Any]
) -> Iterator[int]:
    """Each option's probability and reward come from enumeration."""
    rng, lengths = np.random.default_rng(length), [length] * SENTENCES + list(range(1, length))
    shapes = [(n + 1, n + 1) for n in lengths]
    sentences = [Sentence(rng.normal(size=s), rng.normal(0, 2, (*s, len(ACTIONS)))) for s in shapes]
    for single_root, (mixing, engine) in product(ROOT_MODES, REWARDS):
        scores = [Scores(each.scores) for each in sentences] if mixing.beta < 1 else []
        options = [cache(partial(_options, each, single_root, mixing)) for each in sentences]
        for method, width in product(METHODS, widths):
            hypotheses = PolicyHypotheses(RandomPolicy(sentences, single_root), scores, mixing, engine)
            found = beam_search(hypotheses, width, method == "papm", mixing.beta)
            for row, n in enumerate(lengths):
                search = duan.Search(options[row], width, mixing.beta)
                _, arcs = expected(search, method, (machine.initial(n), ()))
                where = f"{root_mode(single_root)}, {mixing}, {method} of {width}, sentence {row}"
                expect_equal(where, list(zip(range(1, n + 1), *found[row])), sorted(arcs))
            yield SENTENCES


@sampled("beam-best", "Duan et al.", "parses", usual=5, longest=6)
def unbounded(length: int) -> Iterator[int]:
    """With an unbounded beam, PACM and PAPM each find the best of all chains of moves."""
    yield from _arc_eager(length, [UNBOUNDED], lambda s, _, start: best_ending(s.options, start, s.beta))
    rng = np.random.default_rng(length)
    for model, method in product(_svm_models(rng), METHODS):
        networks: Any = model.networks
        svm, weights, _ = networks[model.system]
        sentences = random_sentences(rng, [length] * 2)
        search = Search(
            method=method, beam=UNBOUNDED, checks_arcs=model.system != "yamada"
        )  # only it has one
        found = Pipeline(model, model.system, search).parse_batch(sentences)
        for parse, at in zip(found, svm.start(inputs_of(sentences)), strict=True):
            options = partial(duan.options, svm.classifier(weights, at))
            best = best_ending(cache(options), at.state)
            expect_equal(f"{svm}, {method}, {parse.words}", parse.heads, best.tree())
        yield len(sentences)


@sampled("beam-greedy", "Duan et al.", "parses", usual=7, longest=8)
def greedy(length: int) -> Iterator[int]:
    """PACM with a beam of 1 is greedy."""
    return _arc_eager(length, [1], lambda s, how, start: s.greedy(start) if how == "pacm" else s.papm(start))


@sampled("beam-plain", "Duan et al.", "parses", usual=6, longest=7)
def narrow(length: int) -> Iterator[int]:
    """With beams of 1 to 3, the batched searches give what `plain.duan` does."""
    return _arc_eager(length, [1, 2, 3], lambda s, method, start: getattr(s, method)(start))


@sampled("beam-pipeline", "Duan et al.", "parses", usual=5, longest=7)
def pipelines(length: int) -> Iterator[int]:
    """Each parser gives the same with `--plain` as without: greedy, by PACM, and by PAPM."""
    rng = np.random.default_rng(length)
    beams = [Search(method=method, beam=width) for method, width in product(METHODS, (1, 2))]
    runs = list(product(_svm_models(rng), [Search(), *beams]))
    with TemporaryDirectory() as folder:
        neural = replace(random_model(rng, "paper", True), directory=Path(folder))
        save_model(neural, Path(folder))
        runs += [(replace(neural, system="base"), search) for search in beams[::2]]
        runs += [(neural, search._replace(mixing=Mixing("log-sum", 0.6))) for search in beams[1::2]]
        for model, search in runs:
            sentences = random_sentences(rng, [length] * (2 if model.directory else SENTENCES))
            fast = Pipeline(model, model.system, search).parse(sentences)
            plain = PlainPipeline(model, model.system, search).parse(sentences)
            expect_equal(f"{model.system}, {search}", fast, plain)
            yield len(sentences)
