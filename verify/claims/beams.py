"""Claims about PACM and PAPM, over random classifiers: the window SVMs, and labelled arc-eager parsers."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from refparse.inference.batches import Batch
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.inference.svm_decoder import SvmDecoder
from refparse.models.model import Model, save_model
from refparse.models.network import Trained
from refparse.models.presets import paper_preset
from refparse.plain import duan
from refparse.search.beam import PolicyHypotheses, beam_search
from refparse.search.mixing import GREEDY, Mixing

from ..harness.claim import expect_equal, root_mode, sampled
from ..harness.tiny_networks import VOCABULARY, inputs_of, random_model, random_sentences
from ..truth.machine import best_ending
from .reranking import WITH_LABELS, RandomPolicy, batches, tree_of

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


def _arc_eager(length: int, widths: list[int], expected: Callable, labelled: bool = False) -> Iterator[int]:
    """Each option's probability and reward come from enumeration."""
    rewards = list(product(WITH_LABELS[:3], ["cubic"])) if labelled else REWARDS
    for sentences, (mixing, engine) in product(batches(length, SENTENCES, labelled), rewards):
        scores = [each.scores for each in sentences if labelled or mixing.beta < 1]
        for method, width in product(METHODS, widths):
            hypotheses = PolicyHypotheses(RandomPolicy(sentences), scores, mixing, engine)
            found = beam_search(hypotheses, width, method == "papm", mixing.beta)
            ends = [expected(each.search(mixing, width), method, each.start) for each in sentences]
            where = f"{root_mode(sentences[0].single_root)}, {mixing}, {method} of {width}"
            expect_equal(where, found, list(map(tree_of, ends)))
            yield SENTENCES


def _best_chain(search: duan.ActionSearch, _: str, start: Any) -> Any:
    return best_ending(search.options, start, search.beta)


@sampled("labelled-beam", "Duan et al.", "parses", usual=4, longest=5)
def with_labels(length: int) -> Iterator[int]:
    """With labels in the scorer, an unbounded beam finds the best of all chains of labelled actions."""
    # A beam tries one label for each move, which is enough here: this classifier ignores earlier labels.
    return _arc_eager(length, [UNBOUNDED], _best_chain, labelled=True)


@sampled("beam-best", "Duan et al.", "parses", usual=5, longest=6)
def unbounded(length: int) -> Iterator[int]:
    """With an unbounded beam, PACM and PAPM each find the best of all chains of moves."""
    yield from _arc_eager(length, [UNBOUNDED], _best_chain)
    rng = np.random.default_rng(length)
    for model, method in product(_svm_models(rng), METHODS):
        networks: Any = model.networks
        svm, weights, _ = networks[model.system]
        sentences = random_sentences(rng, [length] * 2)
        # No request may ask for so wide a beam, so the decoder is made here.
        decoder = SvmDecoder(svm, weights, networks["labeller"], method, UNBOUNDED, arc_check=None)
        found = decoder(Batch.of(sentences, VOCABULARY, svm))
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
    beams = [Request(search=method, beam=width) for method, width in product(METHODS, (1, 2))]
    runs = list(product(_svm_models(rng), [Request(), *beams]))
    with TemporaryDirectory() as folder:
        neural = replace(random_model(rng, "paper", True), directory=Path(folder))
        save_model(neural, Path(folder))
        runs += [(replace(neural, system="base"), request) for request in beams[::2]]
        runs += [(neural, replace(request, reading="log-sum", beta=0.6)) for request in beams[1::2]]
        for model, request in runs:
            sentences = random_sentences(rng, [length] * (2 if model.directory else SENTENCES))
            fast = build(model, request).parse(sentences)
            plain = build(model, replace(request, plain=True)).parse(sentences)
            expect_equal(f"{model.system}, {request}", fast, plain)
            yield len(sentences)
