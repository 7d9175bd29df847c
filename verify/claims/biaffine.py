"""The `best` preset against its definitions: the scorer, its own tags, and an encoder's input."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from refparse.charts.semirings import MAX
from refparse.inference.one_network import annotated
from refparse.models.best.scorer import BiaffineScorer
from refparse.models.model import Model
from refparse.models.network import Exploration, Trained
from refparse.models.vocabulary import Inputs
from refparse.nn.autodiff import loss_and_gradient
from refparse.nn.layers import NO_DROPOUT
from refparse.plain.zhou import affine
from refparse.transitions.arc_eager import GoldTree

from ..harness import tiny_networks as tiny
from ..harness.claim import ROOT_MODES, Evidence, expect_close, expect_equal, root_mode, sampled
from ..harness.tiny_networks import VOCABULARY
from ..truth.encoded import Weights, biaffine_scores, blstm, embedded, embedded_with_tags
from ..truth.scored import allowed_trees, enumerate_sums, tree_table
from .gradients import expect_slope, with_fixed_dropout

ROOT_LABEL = VOCABULARY.labels.index("root")
WORD_LABELS = [VOCABULARY.labels.index(label) for label in VOCABULARY.word_labels]
MEAN, DEVIATION = np.array([1.0, -2, 0]), np.array([2, 0.5, 1])
RICHER = replace(VOCABULARY, feats=["A=B", "_"], encoder={"mean": MEAN, "deviation": DEVIATION})


def _members(network: BiaffineScorer, weights: Weights, inputs: Inputs, row: int) -> Iterator[tuple]:
    tokens = inputs.roots[row] + np.arange(inputs.sizes[row])
    for member in range(network.members):
        own = {name.partition(".")[2]: array for name, array in weights.items() if name[0] == str(member)}
        own["words"] = weights["words"]
        xs = embedded(own, inputs.words[tokens], inputs.vectors[tokens], inputs.tags[tokens])
        yield biaffine_scores(own, blstm(own, "blstm", network.blstm_layers, xs), ROOT_LABEL)


def _normalised(logits: np.ndarray) -> np.ndarray:
    return logits - np.logaddexp.reduce(logits, axis=2, keepdims=True)


def _loss(arcs: np.ndarray, logits: np.ndarray, gold: GoldTree, single_root: bool) -> float:
    trees = tree_table(len(gold.heads), single_root)
    known = [(head, word) for word, head in enumerate(gold.heads, 1) if head >= 0]
    everything, agreeing = (enumerate_sums(arcs, t).log_z for t in (trees, allowed_trees(trees, known, [])))
    return everything - agreeing - sum(_normalised(logits)[h, d, gold.labels[d - 1]] for h, d in known)


@sampled("gradients-biaffine", "§6", "sentences", usual=6, longest=8)
def scores_and_loss(length: int) -> Evidence:
    """The biaffine scorer's arcs and labels equal their definition, and its loss the enumerated one."""
    rng = np.random.default_rng(length)
    lengths = [length, length, 1, 1 + length // 2]  # neighbours of one length are labelled together
    for single_root, annotated_share in product(ROOT_MODES, (1, 0.5)):
        network = tiny.biaffine(single_root)
        weights, inputs = tiny.random_weights(rng, network), tiny.random_inputs(rng, lengths, spelling=True)
        gold, loss = [], 0.0
        for row, found in enumerate(network.scored(weights, inputs, VOCABULARY.actions).scores):
            members = list(_members(network, weights, inputs, row))
            where = f"{root_mode(single_root)}, sentence {row}"
            arcs, logits = (np.mean(each, axis=0) for each in zip(*members))
            expect_close(f"{where}: an arc's score", found.arcs, arcs)
            expect_close(f"{where}: a label's score", np.array(found.labels), _normalised(logits))
            expect_close(f"{where}: a best label's", found.over_labels(MAX), _normalised(logits).max(axis=2))
            n = lengths[row]
            heads = np.where(rng.random(n) < annotated_share, rng.choice(tree_table(n, single_root)), -1)
            gold.append(GoldTree(heads, np.where(heads == 0, ROOT_LABEL, rng.choice(WORD_LABELS, n))))
            loss += float(np.mean([_loss(f, z, gold[-1], single_root) for f, z in members]))
        ours = network.loss(weights, inputs, gold, VOCABULARY.actions, NO_DROPOUT)
        expect_close(f"{root_mode(single_root)}, gold {gold}: the loss", ours, loss)
    return Evidence(8)


@sampled("gradients-tags", "§6", "weight arrays", usual=4, longest=6)
def tags_and_encoder(length: int) -> Iterator[int]:
    """Predicted tags, their loss and an encoder's input equal their definitions; so do the gradients."""
    rng, columns = np.random.default_rng(length), ("tags", "feats")
    networks = replace(tiny.biaffine(True), non_projective=True), tiny.encoded_parser(True)
    for plain, shown in product(networks, (0, 1)):
        network = type(plain)(**vars(plain) | {"learns_tags": True, "contextual": 2})
        weights = tiny.random_weights(rng, network, RICHER)
        (sentence,) = tiny.random_sentences(rng, [length])
        sentence = sentence._replace(tags=(), contextual=rng.normal(size=(length, 3)))
        untagged = RICHER.inputs([RICHER.tokens(sentence, spelling=True)])
        gold = {name: rng.integers(len(getattr(RICHER, name)), size=length) for name in columns}
        rows = {name: np.r_[1, 2 + gold[name]] for name in columns}
        inputs = untagged._replace(tags=rows["tags"], feats=rows["feats"], hidden_columns=[columns[shown:]])
        shown_tags = rows["tags"] if shown else untagged.tags

        prefixes = [prefix for prefix in ("0.", "1.") if f"{prefix}tags" in weights] or [""]
        members = [{name.removeprefix(p): w for name, w in weights.items()} for p in prefixes]
        vectors = [np.zeros(3), *(sentence.contextual - MEAN) / DEVIATION]
        logits = []
        for own in members:
            xs = list(np.c_[12 * own["words"][inputs.words].sum(axis=1), inputs.vectors])
            xs = embedded_with_tags(own, xs, list(shown_tags), [1] + [0] * length, vectors)
            ys = np.array(blstm(own, "blstm", 2, xs)[1:])
            logits.append({name: affine(own, f"to_{name}", ys) for name in columns})
        if not shown:
            model = Model("ch-global", "best", "predicted", "upos", RICHER)
            (found,) = annotated(model, Trained(network, weights, {}), [sentence])
            for name in columns:
                best = np.sum([each[name] for each in logits], axis=0).argmax(axis=1)
                predicted = [getattr(RICHER, name)[index] for index in best]
                expect_equal(f"{network}: {name}", getattr(found, name), predicted)

        tree = GoldTree(np.arange(length), np.zeros(length, int))
        targets = network.targets(weights, inputs, [tree], RICHER.actions, Exploration(0.5, rng))

        loss = partial(with_fixed_dropout, 0, network, (inputs, targets, RICHER.actions))
        hidden = [(each[name], gold[name]) for each in logits for name in columns[shown:]]
        total = sum((np.logaddexp.reduce(z, axis=1) - z[range(length), y]).sum() for z, y in hidden)
        unasked = untagged._replace(tags=shown_tags)
        on_tags = loss(weights) - with_fixed_dropout(0, network, (unasked, targets, RICHER.actions), weights)
        expect_close(f"{network}: the loss on tags", on_tags, total / len(members))
        for name, gradient in loss_and_gradient(loss, weights)[1].items():
            expect_slope(str(network), loss, weights, name, gradient)
        yield len(weights)
