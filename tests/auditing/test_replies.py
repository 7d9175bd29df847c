import math

import pytest

from refparse.auditing.kinds.oracle import costs_of
from refparse.auditing.running.conventions import MEANINGS
from refparse.auditing.settings import Settings


@pytest.mark.parametrize("answer", [None, [0, 1], {"jump": 0}, {"shift": "0"}, {"shift": -math.inf}])
def test_what_is_not_a_cost_for_each_action_is_malformed(answer):
    assert costs_of(answer).name == "malformed"


def test_an_infinite_cost_marks_an_illegal_action():
    assert costs_of({"reduce": math.inf, "shift": 1}) == {"shift": 1}


def test_a_switch_can_be_explained_both_on_and_off():
    switches = [name for name in MEANINGS if isinstance(getattr(Settings, name), bool)]
    assert switches
    assert [name for name in switches if MEANINGS[name].keys() != {True, False}] == []
