import numpy as np
import pytest

from refparse.auditing.cases.families import MatrixMaker, arcs_of, extreme_trees, random_tree
from refparse.auditing.truth.trees import all_trees


@pytest.mark.parametrize("single_root", [True, False])
@pytest.mark.parametrize("projective", [True, False])
def test_random_trees_are_all_those_of_the_declared_set(single_root, projective):
    rng = np.random.default_rng(0)
    drawn = {tuple(random_tree(rng, 3, single_root, projective)) for _ in range(300)}
    assert drawn == set(map(tuple, all_trees(3, single_root, projective).tolist()))


def test_the_extreme_trees_are_two_chains_two_stars_and_a_spiral():
    chains = [[0, 1, 2, 3, 4], [2, 3, 4, 5, 0]]
    stars = [[0, 1, 1, 1, 1], [5, 5, 5, 5, 0]]
    assert extreme_trees(5) == [*chains, *stars, [0, 5, 4, 2, 1]]


def test_a_tree_s_arcs_are_indexed_by_head_and_then_dependent():
    assert np.argwhere(arcs_of([2, 0])).tolist() == [[0, 2], [2, 1]]


def test_a_full_mask_leaves_only_the_tree():
    maker = MatrixMaker(np.random.default_rng(0), [2, 0], np.ones((3, 3)))
    assert np.argwhere(np.isfinite(maker.masked(1))).tolist() == [[0, 2], [2, 1]]
