import numpy as np
import pytest

from refparse.training.treebank import nearest_decodable
from refparse.transitions.arc_eager import GoldTree


@pytest.mark.parametrize(
    ("heads", "single_root", "expected"),
    [
        ([2, 0, 2], True, [2, 0, 2]),
        ([0, 0], False, [0, 0]),
        ([2, 3, 0, 2], True, [2, 3, 0, 3]),  # the arc over the root is lifted to the grandparent
        ([0, 1, 2, 2, 3], True, [0, 1, 2, 2, 2]),
    ],
)
def test_the_scorer_learns_the_nearest_tree_that_it_can_build(heads, single_root, expected):
    nearest = nearest_decodable(GoldTree(np.array(heads), np.zeros(len(heads))), single_root)
    assert nearest.heads.tolist() == expected


def test_a_second_root_loses_only_its_own_arc():
    gold = [0, 1, 0, 3]
    nearest = nearest_decodable(GoldTree(np.array(gold), np.zeros(4)), single_root=True).heads
    assert (nearest == 0).sum() == 1 and (nearest == gold).sum() == 3
