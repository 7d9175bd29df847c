"""The layers that see every pair of words: Wang and Chang's arc score, and the CRF's log Z."""

import autograd.numpy as anp
import numpy as np

from refparse.batch import charts_of
from refparse.nn.autodiff import Backward, Tensor, with_backward


def tanh_cube(z: Tensor) -> Tensor:
    """tanh(z³ + z)."""
    return anp.tanh(z * (z * z + 1))


@with_backward
def pair_scores(
    from_lo: np.ndarray, from_hi: np.ndarray, from_distance: np.ndarray, output: np.ndarray
) -> tuple[np.ndarray, Backward]:
    """f[head, dependent, sentence] = output · tanh(z³ + z), for every pair of tokens.

    For an arc whose ends are lo < hi, z = from_lo[lo] + from_hi[hi] + from_distance[hi - lo].
    Direction 0 is the arc lo → hi, and direction 1 is hi → lo.

    from_lo, from_hi    [direction, position, sentence, unit]
    from_distance       [direction, distance, unit]
    output              [direction, unit]
    """
    _, nodes, sentences, units = from_lo.shape

    def pre_activation(distance: int) -> np.ndarray:
        """z of all the arcs of one length, indexed [direction, lo × sentence, unit]."""
        z = from_lo[:, :-distance] + from_hi[:, distance:]
        z += from_distance[:, distance, None, None]
        return z.reshape(2, -1, units)

    f = np.zeros((nodes, nodes, sentences), from_lo.dtype)
    for distance in range(1, nodes):
        scores = tanh_cube(pre_activation(distance)) @ output[..., None]
        rightward, leftward = scores.reshape(2, -1, sentences)
        lo = np.arange(nodes - distance)
        f[lo, lo + distance] = rightward
        f[lo + distance, lo] = leftward

    def backward(upstream: np.ndarray) -> list[np.ndarray]:
        d_lo = np.zeros_like(from_lo)
        d_hi = np.zeros_like(from_hi)
        d_distance = np.zeros_like(from_distance)
        d_output = np.zeros_like(output)
        for distance in range(1, nodes):
            d_rightward = upstream.diagonal(distance).T
            d_leftward = upstream.diagonal(-distance).T
            d_f = np.stack([d_rightward, d_leftward]).reshape(2, 1, -1)  # [direction, 1, lo × sentence]
            # The activations are computed again: kept, they would take n² × units of memory.
            z = pre_activation(distance)
            hidden = tanh_cube(z)
            d_output += (d_f @ hidden)[:, 0]
            d_z = (1 - hidden * hidden) * (3 * z * z + 1)  # the slope of tanh-cube
            d_distance[:, distance] = (d_f @ d_z)[:, 0]
            d_z *= d_f.swapaxes(1, 2)
            d_z = d_z.reshape(2, -1, sentences, units)
            d_lo[:, :-distance] += d_z
            d_hi[:, distance:] += d_z
        # Every term of the first three gradients has the factor `output`, so it is applied once, here.
        factor = output[:, None]
        return [d_lo * factor[:, None], d_hi * factor[:, None], d_distance * factor, d_output]

    return f, backward


@with_backward
def total_log_partition(
    f: np.ndarray, *, lengths: np.ndarray, single_root: bool, projective: bool = True
) -> tuple[np.ndarray, Backward]:
    """Σ log Z over a padded batch. Its gradient is the arcs' marginals."""
    log_z, marginals = charts_of(projective).log_partitions_and_marginals(f, lengths, single_root)
    return log_z.sum(), lambda upstream: [upstream * marginals]
