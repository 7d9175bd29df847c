"""Tokens, from a network whose probabilities are given."""

from math import log

import numpy as np
import pytest

from refparse.corpus.line_breaks import Line
from refparse.inference import tokens
from refparse.models.tokenizer import ENDINGS, Tokenizer

# The weights of a piece's endings, in the order of ENDINGS.
WEIGHTS = {
    "n": [60, 1, 1, 1, 1, 1],
    "?": [4, 1, 1, 1, 1, 1],
    "w": [1, 9, 1, 1, 1, 1],
    "t": [1, 1, 9, 1, 1, 1],
    "+": [1, 1, 1, 1, 9, 1],
}


class Told(Tokenizer):
    def scored(self, weights, pieces):
        yield list(pieces), np.log([WEIGHTS[letter] for letter in weights])


def found(text, verdicts, **settings):
    tokenizer = Told(**settings)
    _, *pieces = tokenizer.pieces([Line(text)])
    return [each.token for each in tokens.found_tokens(tokenizer, verdicts, pieces)]


@pytest.mark.parametrize(
    ("text", "verdicts", "expected"),
    [
        ("a1b", "nwn", [["a1", "b"]]),
        ("a1 b", "twt", [["a"], ["1"], ["b"]]),
        ("a b", "nt", [["a"], ["b"]]),
        ("a1", "?t", [["a"], ["1"]]),
        ("a-b", "n?t", [["a-b"]]),
        ("a-b", "?nt", [["a-b"]]),
        ("a-b", "ntt", [["a"], ["-"], ["b"]]),
        ("a+b", "ntt", [["a+"], ["b"]]),
        ("a- b", "ntt", [["a-"], ["b"]]),
        ("a -b", "tnt", [["a"], ["-b"]]),
        ("a-+", "ntt", [["a-"], ["+"]]),
        ("** *#!!", "tttttt", [["**"], ["*"], ["#"], ["!"], ["!"]]),
        ("#*", "tt", [["#"], ["*"]]),
    ],
)
def test_the_words_of_each_token(text, verdicts, expected):
    assert [list(token.all_words) for token in found(text, verdicts)] == expected


def test_a_token_has_at_most_twenty_words():
    assert [len(token.all_words) for token in found("a1" * 11, "w" * 22)] == [20, 2]


def test_a_token_starts_with_its_first_piece_and_keeps_its_inner_spaces():
    assert found(" a b c1\t", "nnwt", spaces_in_words=True) == [("a b c1", "\t", ["a b c", "1"], 1, 1)]


def test_a_token_is_spelled_out_if_the_network_says_so_and_training_saw_it():
    words = [token.all_words for token in found("Du du du au", "++t+", spelled_out={"du": ["de", "le"]})]
    assert words == [["De", "le"], ["de", "le"], ["du"], ["au"]]


def test_a_verdict_sums_the_endings_that_agree():
    class Weighed(Tokenizer):
        def scored(self, weights, pieces):
            yield [None], np.log([[2 ** np.arange(len(ENDINGS))]])[0]

    (verdict,) = tokens._verdicts(Weighed(), None, None)
    assert (verdict.joins, verdict.log_odds) == pytest.approx((log(1 / 62), log(40 / 23)))
    assert (verdict.ending, verdict.is_spelled_out) == ("token", True)
