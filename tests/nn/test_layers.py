"""The layers that have no plain form: dropout, and the weights that training starts from."""

import numpy as np
import pytest

from refparse.nn.layers import Dropout, affine_weights, distinct_rows, glorot, normal
from refparse.nn.lstm import blstm_weights, lstm_weights
from refparse.nn.stack_lstm import stack_lstm_weights


def rng():
    return np.random.default_rng(0)


class EveryByte:
    def bytes(self, count):
        return bytes(range(256)) * (count // 256)


@pytest.mark.parametrize(("rate", "dropped"), [(0.2, 51), (0.5, 128), (0.9, 230)])
def test_dropout_drops_its_share_to_the_nearest_256th_and_keeps_the_mean(rate, dropped):
    y = Dropout(rate, EveryByte())(np.full((4, 64), 3, np.float32))
    assert y.dtype == np.float32
    assert (y == 0).sum() == dropped
    assert y.mean() == pytest.approx(3)


def test_dropout_needs_both_a_rate_and_a_generator():
    x = np.ones((16, 16))
    assert Dropout(0.5)(x) is x
    assert Dropout(rng=rng())(x) is x


def test_rows_are_dropped_whole_at_their_own_rate():
    y = Dropout(0.9, EveryByte()).of_rows(np.full((256, 3), 3.0), 0.25)
    assert y.tolist() == [[0, 0, 0]] * 64 + [[4, 4, 4]] * 192


def test_glorot_fills_the_range_that_its_last_two_sizes_give():
    weights = glorot(rng(), 50, 4, 20)
    assert weights.dtype == np.float32
    assert [weights.min(), weights.max()] == pytest.approx([-0.5, 0.5], abs=0.002)


def test_normal_weights_are_centred():
    weights = normal(rng(), 100, 100, scale=0.1)
    assert weights.dtype == np.float32
    assert [weights.mean(), weights.std()] == pytest.approx([0, 0.1], abs=0.003)


def test_biases_start_at_zero_but_for_the_forget_gate():
    assert affine_weights(rng(), "a", 1, 3, 2)["a.bias"].tolist() == [[[0, 0]]]
    assert lstm_weights(rng(), "l", 1, 5, 3)["l.bias"].tolist() == [[[0] * 3 + [1] * 3 + [0] * 6]]


def test_later_layers_read_the_layer_before():
    both_ways = blstm_weights(rng(), "b", 3, 7, 5)
    stacked = stack_lstm_weights(rng(), "s", 4, 3, 7, 5)
    assert [both_ways[f"b.{layer}.matrix"].shape for layer in range(3)] == [(2, 7, 20), *[(2, 10, 20)] * 2]
    assert [stacked[f"s.{layer}.matrix"].shape for layer in range(3)] == [(4, 7, 20), *[(4, 5, 20)] * 2]
    assert stacked["s.guard"].shape == (4, 1, 7)


def test_a_stack_lstm_starts_with_a_small_guard_and_three_times_glorot_s_range():
    weights = stack_lstm_weights(rng(), "s", 200, 1, 4, 5)
    assert weights["s.0.matrix"].max() == pytest.approx(3 * 0.5, abs=0.01)
    assert weights["s.guard"].std() == pytest.approx(0.1, abs=0.01)


def test_distinct_rows_leave_out_repeats_but_not_rows_that_only_have_one_sum():
    x = np.array([[0, 2, 5], [0, 1, 3], [0, 2, 5], [0, 9, 0], [0, 3, 1], [0, 2, 5]])
    distinct, index = distinct_rows(x)
    assert distinct[index].tolist() == x.tolist()
    assert sorted(distinct.tolist()) == [[0, 1, 3], [0, 2, 5], [0, 3, 1], [0, 9, 0]]
