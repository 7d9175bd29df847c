from types import SimpleNamespace

import pytest

from refparse.inference.tokens import _allowed_ending
from refparse.models.pieces import Piece
from refparse.models.tokenizer import NOTHING, TOKEN


@pytest.mark.parametrize(
    ("first", "spaces", "second", "ending"),
    [("$", "", "$", NOTHING), ("$", " ", "$", TOKEN), ("$", "", "*", TOKEN), ("(", "", "(", TOKEN)],
)
def test_a_run_of_one_sign_is_a_word_whatever_the_network_says(first, spaces, second, ending):
    wants_to_cut = SimpleNamespace(piece=Piece(first, "other", 1, 0, spaces), joins=-9.0, ending=TOKEN)
    assert _allowed_ending(None, wants_to_cut, Piece(second, "other", 1, 1)) == ending
