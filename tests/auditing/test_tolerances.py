"""A tolerance that is too wide passes every sound port, so its size needs a test of its own."""

import numpy as np
import pytest

from refparse.auditing.traces.tolerances import TraceTolerances

# The unit of each precision's tolerances, and the bits of its significand.
PRECISIONS = {"bfloat16": (1e-2, 8), "float16": (1.5e-3, 11), "float32": (2e-5, 24), "float64": (2e-5, 53)}


def exactly(value):
    return pytest.approx(value, rel=1e-12, abs=0)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_each_grows_with_the_finite_values_alone(precision):
    unit, bits = PRECISIONS[precision]
    allowed = TraceTolerances(precision, None)
    assert allowed.negligible == exactly(2 * unit)
    assert allowed.of_array(np.array([0.25, -0.5, -np.inf])) == exactly(8.5 * unit)
    found = allowed.of_log_probabilities(np.array([-10, -1, -np.inf]))
    assert found.tolist() == exactly([40 * unit, 13 * unit, 10 * unit])
    assert allowed.of_a_trees_score(np.ones((2, 2))) == exactly(9 * unit)
    assert allowed.of_a_trees_score(np.ones((37, 37))) == exactly(27 * unit)
    assert allowed.of_summing(np.array([4.0, -np.inf]), np.full(9, -2.0)) == exactly(54 / 2**bits)


def test_rewards_that_half_precision_cannot_hold_get_float32_s_room():
    allowed = TraceTolerances("bfloat16", None)
    assert allowed.of_summing(np.array([1001.0]), np.ones(4)) == exactly(2002 / 2**24)


def test_a_given_tolerance_is_absolute():
    allowed = TraceTolerances("float16", 0.125)
    assert allowed.of_array(np.array([1e6])) == 0.125
    assert allowed.of_log_probabilities(np.array([-1.0, -50.0])).tolist() == [0.125, 0.125]
