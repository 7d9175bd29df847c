"""The two places where refparse meets autograd's machinery."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from autograd import value_and_grad
from autograd.extend import defvjp_argnums, primitive

Tensor = Any  # an array, or autograd's traced box around one
Weights = dict[str, Tensor]
Backward = Callable[[np.ndarray], Sequence[np.ndarray]]


def with_backward(forward: Callable[..., tuple[np.ndarray, Backward]]) -> Callable[..., Tensor]:
    """Makes an autograd primitive of a function that returns its output and its vector-Jacobian product.

    That product, `backward`, takes the gradient of the loss by the output, `upstream`, and returns the
    gradient by each positional argument. Whatever is not differentiated must be a keyword argument.
    It is a closure, so it reuses the forward pass's work. In such closures, `d_x` is the gradient by x.
    """

    @primitive
    def call(*arrays: np.ndarray, kept: list[Backward], **options: Any) -> np.ndarray:
        output, backward = forward(*arrays, **options)
        kept.append(backward)  # autograd hands the same list to `make_vjp`
        return output

    def make_vjp(argnums: Sequence[int], _output: Any, _arrays: Any, options: dict[str, Any]) -> Backward:
        def vjp(upstream: np.ndarray) -> list[np.ndarray]:
            (backward,) = options["kept"]
            gradients = backward(upstream)
            return [gradients[argnum] for argnum in argnums]

        return vjp

    defvjp_argnums(call, make_vjp)

    @functools.wraps(forward)
    def layer(*arrays: Tensor, **options: Any) -> Tensor:
        return call(*arrays, kept=[], **options)

    return layer


def loss_and_gradient(loss: Callable[[Weights], Tensor], weights: Weights) -> tuple[float, Weights]:
    """The loss at these weights, and its gradient by each of them."""

    def loss_of_tuple(arrays: tuple[Tensor, ...]) -> Tensor:
        # Unpacked once, since autograd charges for every look-up in a traced container.
        return loss(dict(zip(weights, arrays)))

    value, gradients = value_and_grad(loss_of_tuple)(tuple(weights.values()))
    return float(value), dict(zip(weights, gradients))
