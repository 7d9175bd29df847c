import numpy as np
import pytest

from refparse.corpus.line_breaks import CERTAIN, LIKELY, POSSIBLE, WRAPPED, Line
from refparse.models import tokenizer
from refparse.models.pieces import Piece, pieces_of
from refparse.models.tokenizer import Tokenizer, windows_of


def texts(line, seams=()):
    return [piece.text for piece in pieces_of([Line(line)], False, seams)][1:]


@pytest.mark.parametrize(
    ("first", "last"), [(0x1F3FB, 0x1F3FF), (0x1160, 0x11FF)], ids=["skin tones", "Hangul"]
)
def test_a_modifier_stays_with_the_sign_before_it(first, last):
    assert [len(texts("+" + chr(code))) for code in (first - 1, first, last, last + 1)] == [2, 1, 1, 2]


def test_a_zero_width_space_parts_words_and_other_unseen_characters_do_not():
    assert texts("a\u200bb\tc\xadd\u2060e") == ["a", "b", "c\xadd\u2060e"]


def test_letters_are_cut_at_a_seam_however_their_accents_are_saved():
    assert texts("Cannot 123", {"nno", "123", " ca", "can"}) == ["C", "an", "not", "123"]
    assert texts("e\u0301te\u0301s", {"été"}) == ["e\u0301", "te\u0301s"]
    assert texts("abe\u0301cde", {"écd"}) == ["abe\u0301", "cde"]


def test_a_piece_knows_its_place_and_its_line_s_layout():
    lines = [Line(" - ab\n", CERTAIN, marker_end=2), Line("c\u2029d e\n", POSSIBLE, is_set_apart=True)]
    empty, *pieces = pieces_of(lines, False, ())
    assert (empty.spaces, empty.line, empty.start, empty.is_marker, empty.is_set_apart) == (
        " ",
        1,
        0,
        False,
        False,
    )
    assert [(piece.line, piece.start, piece.end) for piece in pieces[:3]] == [(1, 1, 2), (1, 3, 5), (2, 6, 7)]
    assert [piece.break_after for piece in pieces] == [WRAPPED, POSSIBLE, CERTAIN, WRAPPED, CERTAIN]
    assert [piece.is_marker for piece in pieces] == [True, False, False, False, False]


def piece(text, kind="letters", **fields):
    return Piece(text, kind, 1, 0, **fields)


def test_how_the_network_reads_a_piece():
    read = Tokenizer().reading
    assert read(piece("x" * 50, spaces="\t")) == "x" * 40 + " "
    assert read(piece("a@b.org", "address", break_after=CERTAIN)) == "<address>\n"
    assert read(piece("“—", "character")) == '"--'
    assert Tokenizer(cuts_anywhere=True).reading(piece("“", "character")) == "“"


def test_a_word_holds_a_space_only_in_such_a_language_and_never_a_likely_break():
    before = [
        piece("a"),
        piece("a", spaces=" "),
        piece("a", spaces="\n", break_after=LIKELY),
        piece("…", "ellipsis"),
    ]
    assert [Tokenizer().may_join(each, piece("b")) for each in before] == [True, False, False, False]
    assert [Tokenizer(spaces_in_words=True).may_join(each, piece("b")) for each in before] == [
        True,
        True,
        False,
        False,
    ]
    assert not Tokenizer().may_join(piece("a"), piece("--", "dash"))


def test_windows_overlap_by_two_margins_and_end_with_a_sentence(monkeypatch):
    monkeypatch.setattr(tokenizer, "WINDOW", 9)
    monkeypatch.setattr(tokenizer, "MARGIN", 3)
    pieces = [piece(text, break_after=CERTAIN if text in "kn" else WRAPPED) for text in "abcdefghijklmn"]
    windows = [("".join(each.text for each in window.pieces), window.own) for window in windows_of(pieces)]
    assert [(whole, whole[own]) for whole, own in windows] == [
        ("abcdefghi", "abcdef"),
        ("defghijk", "ghijk"),
        ("lmn", "lmn"),
    ]


def test_a_batch_of_windows_ends_once_it_has_enough_pieces(monkeypatch):
    monkeypatch.setattr(tokenizer, "PIECES_TOGETHER", 3)
    pieces = [piece(text, break_after=CERTAIN if text in "acegh" else WRAPPED) for text in "abcdefgh"]
    network = Tokenizer()
    weights = network.initial_weights(np.random.default_rng(0), network.vocabulary)
    batches = ["".join(each.text for each in batch) for batch, _ in network.scored(weights, pieces)]
    assert batches == ["abc", "defg", "h"]


def test_a_piece_s_features_see_the_next_two():
    joined, spaced, _ = Tokenizer().vocabulary.spelling(["Abcdefg", "- ", "Xy"])
    assert list(joined) == [
        "w abcdefg",
        "s2 fg",
        "s3 efg",
        "7c Aaa",
        "c Aaac -",
        "+w abcdefgw -",
        "+w abcdefgw -:c A",
    ]
    assert spaced[3:] == ("3c - ", "c - c Aa", "+", "+:")
    assert Tokenizer(spaces_in_words=True).vocabulary.spelling(["a ", "b"])[0][-2] == "+w a w b"
