"""What `make verify` leaves out of `entropy` and `sample_trees`: edges, bad input and long sentences."""

import numpy as np
import pytest

import refparse

pytestmark = pytest.mark.parametrize("projective", [True, False])


def test_no_tree_has_no_distribution(projective):
    options = {"forbidden": [(0, 1), (0, 2)], "projective": projective}
    with pytest.raises(refparse.NoTreeError):
        refparse.entropy(np.zeros((3, 3)), **options)
    with pytest.raises(refparse.NoTreeError):
        refparse.sample_trees(np.zeros((3, 3)), 1, **options)


def test_nothing_to_draw(projective):
    assert refparse.sample_trees(np.zeros((3, 3)), 0, projective=projective) == []
    assert refparse.sample_trees([[0]], 2, projective=projective) == [([], 0)] * 2
    assert refparse.entropy([[0]], projective=projective) == 0


@pytest.mark.parametrize(("count", "seed"), [(-1, 0), (1.5, 0), (1, -1), (1, "1")])
def test_a_bad_count_or_seed(projective, count, seed):
    with pytest.raises(refparse.InputError, match="whole number"):
        refparse.sample_trees(np.zeros((3, 3)), count, seed=seed, projective=projective)


def test_longer_samples_follow_the_marginals_and_the_seed(projective):
    scores = 2 * np.random.default_rng(0).normal(size=(14, 14))
    scores[3, 4] = scores[4, 3] = 500
    trees = refparse.sample_trees(scores, 2500, seed=1, projective=projective)
    shares = (np.array([tree.heads for tree in trees]) == np.arange(14)[:, None, None]).mean(axis=1)
    assert shares == pytest.approx(refparse.marginals(scores, projective=projective)[:, 1:], abs=0.04)
    assert trees[0].score == pytest.approx(scores[trees[0].heads, range(1, 14)].sum())
    first, again, other = (refparse.sample_trees(scores, 3, seed=s, projective=projective) for s in (1, 1, 2))
    assert first == again != other
