import numpy as np
import pytest

import refparse
from refparse.charts import sampling
from refparse.charts.eisner import pad


class CountingGenerator:
    """Notes how many samples are drawn at once."""

    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.choice = self.rng.choice
        self.at_once = set()

    def gumbel(self, size):
        self.at_once.add(size[-1])
        return self.rng.gumbel(size=size)


@pytest.mark.parametrize("single_root", [True, False])
def test_samples_are_drawn_in_parts_that_bound_the_memory(monkeypatch, single_root):
    monkeypatch.setattr(sampling, "MAX_CELLS", 499 * 5**2)
    scores = np.random.default_rng(1).normal(size=(5, 5))
    rng = CountingGenerator()
    heads = sampling.nonprojective_samples(pad([scores])[0], 2200, single_root, rng)
    assert rng.at_once == {500, 200}
    shares = (heads[None] == np.arange(5)[:, None, None]).mean(axis=1)
    expected = refparse.marginals(scores, single_root=single_root, projective=False)
    np.testing.assert_allclose(shares, expected[:, 1:], atol=0.04)
