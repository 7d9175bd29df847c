"""Every hand-written gradient, and each model's whole gradient."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from autograd import make_vjp

from refparse.models.network import Exploration
from refparse.nn.arcs import pair_scores, total_log_partition
from refparse.nn.autodiff import Tensor, loss_and_gradient
from refparse.nn.layers import NO_DROPOUT, Dropout, set_loss, take_rows
from refparse.nn.lstm import Forest, blstm, blstm_weights, recur
from refparse.nn.stack_lstm import compose_all
from refparse.transitions.arc_eager import GoldTree

from ..harness import tiny_networks as tiny
from ..harness.claim import ROOT_MODES, Evidence, expect_close, expect_equal, root_mode, sampled
from ..truth.scored import enumerate_sums, tree_table

COPIES, UNITS = 2, 3
STEP = 1e-6  # of a central difference


def _layers(rng: np.random.Generator, n: int) -> Iterator[tuple[Callable, list[tuple[int, ...]]]]:
    """Each with the shapes of its arguments."""
    yield partial(take_rows, index=rng.integers(n, size=(3, n))), [(COPIES, n, UNITS)]
    kinds = rng.permuted(np.tile([0, 1, 1, 2, 2], (n, 1)), axis=1)
    yield partial(set_loss, legal=kinds > 0, correct=kinds > 1), [kinds.shape]
    forest = Forest([int(rng.integers(-1, node)) for node in range(2 * n)])
    yield partial(recur, forest=forest), [(COPIES, 2 * n, 4 * UNITS), (COPIES, UNITS, 4 * UNITS)]
    sizes, weights = np.array([1 + n // 2, n, 1]), blstm_weights(rng, "b", 2, UNITS, 2)
    shapes = [(sizes.sum(), UNITS), *(each.shape for each in weights.values())]
    yield lambda x, *arrays: blstm(dict(zip(weights, arrays)), "b", 2, x, sizes, NO_DROPOUT), shapes
    order = rng.permutation(n + 1).tolist()  # each arc joins two values that are not yet used
    for composed in range(n + 1, 2 * n):
        order.insert(rng.integers(2 * (composed - n), len(order) + 1), composed)
    shapes = [(COPIES, *shape) for shape in [(n + 1, UNITS), (n, 2), (2 * UNITS + 2, UNITS), (1, UNITS)]]
    yield partial(compose_all, heads=order[::2], dependents=order[1::2]), shapes
    yield pair_scores, [(2, n + 1, 2, UNITS), (2, n + 1, 2, UNITS), (2, n + 1, UNITS), (2, UNITS)]


def expect_slope(what: str, function: Callable, arrays: dict, name: Any, gradient: np.ndarray) -> None:
    """Along one random direction in the array of this name."""
    direction = np.random.default_rng(0).normal(size=arrays[name].shape)
    above, below = (function(arrays | {name: arrays[name] + step * direction}) for step in (STEP, -STEP))
    slope = (above - below) / (2 * STEP)
    expect_close(f"{what}: the slope along array {name}", np.vdot(gradient, direction), slope, 1e-7)


def _check_layer(layer: Callable, rounded: list[np.ndarray], rng: np.random.Generator) -> None:
    name, exact = getattr(layer, "func", layer).__name__, [each.astype(float) for each in rounded]
    upstream = rng.normal(size=np.shape(layer(*exact))).astype(np.float32)
    # One argument at a time: in a tuple, autograd would cast each gradient and hide its precision.
    for number in range(len(exact)):
        (vjp, output), (rounded_vjp, rounded_output) = (make_vjp(layer, number)(*x) for x in (exact, rounded))
        gradient, arrays = vjp(upstream.astype(float)), dict(enumerate(exact))
        expect_slope(name, lambda x: np.vdot(layer(*x.values()), upstream), arrays, number, gradient)
        for found, expected in ((rounded_output, output), (rounded_vjp(upstream), gradient)):
            expect_close(f"{name} in float32, or its gradient {number},", found, expected, 1.2e-5)
            expect_equal(f"{name}, or its gradient {number}: the precision", found.dtype, np.dtype("float32"))


@sampled("gradients-primitives", "§2.1", "layers", usual=5, longest=8)
def primitives(length: int) -> Evidence:
    """Each hand-written gradient matches finite differences, and is the same in float32."""
    rng = np.random.default_rng(length)
    for layer, shapes in (layers := list(_layers(rng, length))):
        _check_layer(layer, [rng.normal(0, 0.6, shape).astype(np.float32) for shape in shapes], rng)
    return Evidence(len(layers))


@sampled("gradients-crf", "§2.1", "matrices", usual=5, longest=8)
def crf(length: int) -> Evidence:
    """The gradient of log Z is the enumerated marginals."""
    # As in training, the padding, the diagonal and column 0 hold scores that mean nothing.
    rng, lengths = np.random.default_rng(length), np.array([length] * 4 + list(range(1, length)))
    for single_root in ROOT_MODES:
        f = rng.normal(0, 2, (length + 1, length + 1, len(lengths)))
        vjp, found = make_vjp(total_log_partition)(f, lengths=lengths, single_root=single_root)
        log_z, marginals = 0.0, np.zeros_like(f)
        for sentence, n in enumerate(lengths):
            expected = enumerate_sums(f[: n + 1, : n + 1, sentence], tree_table(n, single_root))
            log_z, marginals[: n + 1, : n + 1, sentence] = log_z + expected.log_z, expected.marginals
        expect_close(f"{root_mode(single_root)}: Σ log Z", found, log_z)
        expect_close(f"{root_mode(single_root)}: the gradient of -3 Σ log Z", vjp(-3.0), -3 * marginals)
    return Evidence(4 * len(ROOT_MODES))


def with_fixed_dropout(rate: float, network: Any, arguments: tuple, weights: dict) -> Tensor:
    return network.loss(weights, *arguments, Dropout(rate, np.random.default_rng(0) if rate else None))


@sampled("gradients-models", "Eq. 3 to 7", "weight arrays", usual=5, longest=8)
def finite_differences(length: int) -> Iterator[int]:
    """The tagger's, scorers' and parsers' gradients match finite differences, with dropout on."""
    rng, lengths = np.random.default_rng(length), [length, 1 + length // 2]
    trees, actions = [rng.choice(tree_table(n, single_root=True)) for n in lengths], tiny.VOCABULARY.actions
    gold = [GoldTree(heads, (heads == 0) * tiny.VOCABULARY.labels.index("root")) for heads in trees]
    scorers = tiny.scorer(True), tiny.scorer(False), tiny.biaffine(True)
    parsers = tiny.parser(True, 3), tiny.parser(False, 1), tiny.encoded_parser(True)
    for network in (tiny.TAGGER, *scorers, *parsers):
        weights = tiny.random_weights(rng, network)
        inputs = tiny.random_inputs(rng, lengths, network.spelling)
        targets = network.targets(weights, inputs, gold, actions, Exploration(0.5, rng))
        loss = partial(with_fixed_dropout, 0.2, network, (inputs, targets, actions))
        for name, gradient in loss_and_gradient(loss, weights)[1].items():
            expect_slope(str(network), loss, weights, name, gradient)
        yield len(weights)
