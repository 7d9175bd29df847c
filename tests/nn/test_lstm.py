import numpy as np

from refparse.nn.lstm import NO_PARENT, Forest, by_gate, cell
from refparse.plain.zhou import LSTMState, lstm_step


def test_the_fast_cell_is_the_plain_one_even_when_saturated():
    rng = np.random.default_rng(0)
    z, c = rng.normal(size=(2, 3, 4 * 5)) * [[1], [30], [1e30]], rng.normal(size=(2, 3, 5))
    h, new_c, _ = cell(by_gate(z).copy(), c)
    net = {"l.matrix": np.eye(20)[None], "l.bias": np.zeros((1, 1, 20)), "l.recurrent": np.zeros((1, 5, 20))}
    for at in np.ndindex(2, 3):
        plain = lstm_step(net, "l", 0, LSTMState(np.zeros(5), c[at]), z[at])
        np.testing.assert_allclose([h[at], new_c[at]], plain, atol=1e-12)


def test_children_are_summed_under_their_parents():
    forest = Forest([NO_PARENT, NO_PARENT, NO_PARENT, 2, 0, 2, 2])
    values = np.array([1.0, 10, 100, 1000]).reshape(1, 4, 1)
    assert forest.sum_by_parent(1, values).ravel().tolist() == [10, 0, 1101]
