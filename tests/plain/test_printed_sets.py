"""Eq. 8, worked by hand in one state. The claims refute it, but a wrong copy of it would be refuted too."""

import pytest

from refparse.plain.zhou import LEFT_ARC, REDUCE, RIGHT_ARC, SHIFT, State, printed_eq8

STATE = State.initial(4).after(RIGHT_ARC).after(SHIFT)  # S = 0 1 2, B = 3 4, and Σ = {0 → 1}
WITHIN_THE_STACK = {(1, 0), (0, 2), (2, 0), (1, 2), (2, 1)}
CLAUSES = {  # the arc that the move adds, and the arcs that it forbids
    LEFT_ARC: ({(3, 2)}, {(4, 2), (2, 3), (2, 4)}),
    RIGHT_ARC: ({(2, 3)}, {(0, 3), (1, 3), (3, 3), (4, 3), (3, 0), (3, 1), (3, 2)}),
    REDUCE: (set(), {(3, 2), (4, 2)}),
    SHIFT: (set(), {(0, 3), (1, 3), (2, 3), (3, 3), (4, 3)}),
}


@pytest.mark.parametrize("move", CLAUSES)
def test_each_clause_is_the_printed_one(move):
    added, forbidden = CLAUSES[move]
    assert printed_eq8(STATE, move) == ({(0, 1)} | added, WITHIN_THE_STACK | forbidden)
