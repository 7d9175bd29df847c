import numpy as np
import pytest

from refparse.nn.adam import Adam


def test_the_first_step_moves_each_used_weight_by_the_rate():
    weights = {"dense": np.zeros(2), "table": np.zeros((3, 1))}
    gradient = {"dense": np.array([400.0, -0.5]), "table": np.array([[2.0]])}
    Adam(weights).step(gradient, 0.1, {"table": np.array([1])})
    np.testing.assert_allclose(weights["dense"], [-0.1, 0.1], rtol=1e-4)
    np.testing.assert_allclose(weights["table"][:, 0], [0, -0.1, 0], rtol=1e-4)


def test_it_finds_the_bottom_of_a_bowl():
    weights, bottom = {"x": np.zeros(2)}, np.array([3.0, -2.0])
    optimiser = Adam(weights)
    for step in range(500):
        optimiser.step({"x": [1, 100] * (weights["x"] - bottom)}, 0.2 * 0.99**step, {})
    np.testing.assert_allclose(weights["x"], bottom, atol=0.01)


def test_a_gradient_that_is_not_finite_changes_nothing():
    weights = {"x": np.ones(1)}
    with pytest.raises(FloatingPointError):
        Adam(weights).step({"x": np.array([np.nan])}, 0.1, {})
    assert weights["x"] == 1
