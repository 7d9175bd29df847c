"""Each rule alone, with a network whose log-odds are given."""

from math import inf

import pytest

from refparse.corpus.spacing import Token
from refparse.inference import sentence_ends
from refparse.inference.sentence_ends import sentences_of, with_final_stop
from refparse.inference.tokens import FoundToken
from refparse.models.pieces import Piece

ABBREVIATION = {"kind": "abbreviation"}
SET_APART = {"is_set_apart": True}


def found(text, log_odds=0.5, kind="letters", spaces=" ", line=1, words=(), **fields):
    return FoundToken(
        Token(text, spaces, words, line), Piece(text, kind, line, 0, spaces, **fields), log_odds
    )


@pytest.mark.parametrize(
    ("text", "fields", "following", "added"),
    [
        ("Dr.", ABBREVIATION | {"break_after": inf}, "The", inf),
        ("Dr.", ABBREVIATION | {"break_after": 12}, "The", -inf),
        ("Dr", {}, "The", 0),
        ("a", {"break_after": 3}, ",", 3),
        ("a", {}, ",", -inf),
        ("-", {"is_marker": True}, "The", -inf),
        (".", {"spaces": ""}, "The", 0),
        ("etc.", ABBREVIATION, "The", inf),
        ("etc.", ABBREVIATION, "in", -8),
        ("etc.", ABBREVIATION, "1a", -8),
        ("etc.", ABBREVIATION, "(", -8),
        ("etc.", ABBREVIATION, "Monday", 0),
        ("p.m.", ABBREVIATION, "Monday", -8),
        ("p.m.", ABBREVIATION, "Cats", 0),
        ("J.", ABBREVIATION, "Cats", -8),
        ("St.", ABBREVIATION, "Cats", -8),
        ("Co.", ABBREVIATION, "Cats", 0),
        (":)", {}, "The", inf),
        (":)", {}, "Cats", 0),
        ("...", {"kind": "ellipsis"}, "eBay2", -2),
        ("...", {"kind": "ellipsis"}, "Cats", 0),
        ("—", {}, "Cats", -8),
        ("--", {}, "iPAD", -8),
        ("--", {}, "Cats", 0),
        ("x!", {"kind": "character"}, "Cats", 2),
        (".", {"kind": "address"}, "iPAD", 0),
        ("(a", SET_APART, "The", -8),
        ("x;", SET_APART, "The", -8),
        ("x)", SET_APART, "The", 0),
        (":", {}, "The", -2),
        ("a", {}, "Cats", -2),
        (")", {}, "cats", 0),
    ],
)
def test_what_a_rule_adds_to_the_log_odds(text, fields, following, added):
    assert sentence_ends._log_odds(found(text, **fields), Token(following, "")) == 0.5 + added


def test_the_next_word_is_the_first_of_its_token():
    assert sentence_ends._log_odds(found("a"), Token("It's", "", ["It", "'s"])) == 0.5


def lengths(tokens, longest=99):
    return [len(sentence) for sentence in sentences_of(tokens, "text", longest)]


def test_a_sentence_ends_where_the_odds_are_better_than_even():
    assert lengths([found("a", log_odds, spaces="") for log_odds in (0, 0.1, -1, -1)]) == [2, 2]


def test_a_long_stretch_is_cut_at_the_likeliest_end_with_one_warning_a_paragraph(caplog):
    def paragraph(line):
        tokens = [found("a", log_odds, spaces="", line=line) for log_odds in (-1, -2, -2, -3, -9)]
        return [*tokens, found("a", spaces="\n\n", line=line, break_after=inf)]

    assert lengths([*paragraph(1), *paragraph(3)], longest=4) == [1, 2, 3] * 2
    assert [message.split(": ")[1] for message in caplog.messages] == ["text:1", "text:3"]


@pytest.mark.parametrize(("log_odds", "cut"), [(-2.9, 2), (-3.1, 1)])
def test_the_end_of_a_line_is_favoured_for_a_cut(log_odds, cut):
    assert sentence_ends._likeliest_cut([found("a", -1), found("b", log_odds), found("c", 9, line=2)]) == cut


def test_a_final_abbreviation_gives_up_its_full_stop():
    tokens = with_final_stop([found("a"), found("b"), found("etc.", **ABBREVIATION)])
    assert [(token.text, token.spaces, token.start) for token in tokens[1:]] == [
        ("b", " ", 0),
        ("etc", "", 0),
        (".", " ", 3),
    ]
    for last in (
        found("x."),
        found("etc.\u200d", **ABBREVIATION),
        found("ab.", words=["a", "b."], **ABBREVIATION),
    ):
        assert with_final_stop([last]) == [last.token]
