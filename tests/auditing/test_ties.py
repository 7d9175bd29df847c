import numpy as np
import pytest

from refparse.auditing.cases.calls import AuditCase
from refparse.auditing.kinds import checked_settings, kind_of

NO = -np.inf
CASES = {
    "two best trees": ([[0, 1, 1], [0, 0, 1], [0, 1, 0]], True),
    "a lead of a billionth": ([[0, 1, 1], [0, 0, 1 + 1e-9], [0, 1, 0]], False),
    "one tree": ([[0, 1, NO], [0, 0, 1], [0, NO, 0]], False),
    "no tree": ([[0, NO, NO], [0, 0, 1], [0, 1, 0]], False),
}


@pytest.mark.parametrize("name", CASES)
def test_a_target_that_cannot_break_ties_is_spared_just_those(name):
    scores, is_tie = CASES[name]
    case = AuditCase(np.array(scores, float))
    assert kind_of(checked_settings("best-tree", {})).admits(case)
    assert kind_of(checked_settings("best-tree", {"unsupported": ["ties"]})).admits(case) == (not is_tie)
