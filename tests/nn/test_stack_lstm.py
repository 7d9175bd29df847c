import numpy as np
import pytest

from refparse.nn.stack_lstm import LiveStackLSTM, stack_lstm_weights
from refparse.plain.zhou import StackLSTM

COPIES, ROWS, SLOTS, INPUTS, SIZE = 2, 3, 4, 5, 6


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_the_live_stack_is_the_plain_one_long_after_its_first_room_is_full(layers):
    rng = np.random.default_rng(layers)
    weights = stack_lstm_weights(rng, "s", COPIES, layers, INPUTS, SIZE)
    live = LiveStackLSTM(weights, "s", layers, ROWS, SLOTS)
    names = [f"s.{layer}" for layer in range(layers)]
    plain = {(copy, row): StackLSTM(weights, names, copy) for copy, row in np.ndindex(COPIES, ROWS)}
    for (copy, _), stack in plain.items():
        stack.push(weights["s.guard"][copy, 0])

    rows = np.arange(ROWS)
    tops = np.zeros(ROWS, int)
    for _ in range(40):
        tops = rng.integers(1, np.minimum(tops + 2, SLOTS))  # any number of pops, and then a push
        x = rng.normal(size=(COPIES, ROWS, INPUTS)).astype(np.float32)
        live.write(rows, tops - 1, tops, x)
        found = live.read(rows, tops)
        for (copy, row), stack in plain.items():
            while len(stack.items) > tops[row]:
                stack.pop()
            stack.push(x[copy, row])
            np.testing.assert_allclose(found[copy, row], stack.output(), atol=1e-5)
