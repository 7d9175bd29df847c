import numpy as np
import pytest

from refparse.transitions.arc_eager import IDLE, RIGHT_ARC, SHIFT, Actions, StateBatch

ACTIONS = Actions(under_root=np.array([True, False]), under_word=np.array([False, True]))


def test_a_label_must_fit_its_head_and_an_idle_sentence_stays():
    states = StateBatch([3, 3], single_root=True)
    states.apply(np.array([IDLE, SHIFT]))
    assert ACTIONS.legal(states).astype(int).tolist() == [[1, 0, 0, 0, 1, 0], [1, 0, 0, 1, 0, 1]]
    assert states.state(0) == ((0,), 1, (-1,) * 4)


@pytest.mark.parametrize("single_root", [True, False])
def test_root_s_only_child_is_reduced_only_once_the_buffer_is_empty(single_root):
    states = StateBatch([1, 2], single_root)
    states.apply(np.array([RIGHT_ARC, RIGHT_ARC]))
    assert ACTIONS.legal(states)[:, 1].tolist() == [True, not single_root]
