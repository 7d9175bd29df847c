"""The patterns that keep an address or an abbreviation in one piece, whatever the network says."""

import pytest

from refparse.corpus.line_breaks import Line
from refparse.models.pieces import pieces_of


def found(text, kind, cuts_anywhere=False):
    return [piece.text for piece in pieces_of([Line(text)], cuts_anywhere, ()) if piece.kind == kind]


ADDRESSES = [
    "https://example.org/a?b=1&c=2#top",
    "https://example.org/wiki/Mercury_(planet)",
    "https://example.org/wiki/Moore's_law",
    "https://example.org/straße/über",
    "https://example.org/cafe\u0301",
    "https://example.org/@40.7,-74.0,12z",
    "https://example.org/?fields=id,name",
    "ftp://example.org:21/pub/",
    "www.example.museum",
    "example.de",
    "news.example.co.uk/world",
    "example.com:8080/x",
    "o'neil.ann+news@mail.example.ie",
    "josé@example.es",
    "résumé.pdf",
    "REPORT.PDF",
    "my-notes_v2.tar.gz",
    "~/src/main.rs",
    "C:\\Users\\ann\\plan.docx",
]
SETTINGS = [
    "{}.",
    "({})",
    "[{}],",
    '"{}"',
    "‘{}’",
    "'{}'",
    "<{}>",
    "{}; so",
    "{}…and",
    "{}...and",
    "{}—and",
    "{}?",
]


@pytest.mark.parametrize("address", ADDRESSES)
def test_an_address_is_whole_and_takes_in_nothing_around_it(address):
    for setting in SETTINGS:
        assert found("See " + setting.format(address), "address") == [address], setting


def test_a_comma_parts_two_addresses():
    urls = ["https://example.org/?a=b", "https://example.org/y", "www.example.org"]
    assert found(",".join(urls) + ",then", "address") == urls


@pytest.mark.parametrize(
    "text", ["home.it was", "done.Then", "3.5", "2.5kg", "and/or", "i.e.this", "U.S.-led"]
)
def test_what_only_looks_like_an_address_is_none(text):
    assert found(text, "address") == []


def test_in_a_script_without_spaces_an_address_ends_with_its_own_letters():
    text = "请看https://example.org/x或example.com的"
    assert found(text, "address", cuts_anywhere=True) == ["https://example.org/x", "example.com"]


@pytest.mark.parametrize(
    ("text", "abbreviations"),
    [
        (
            "Mrs. Lee and Prof. Wu, Ph.D., et al. (e.g. in Jan.)",
            ["Mrs.", "Prof.", "Ph.D.", "al.", "e.g.", "Jan."],
        ),
        ("Ask J. R. Lee. So do I. Take vitamin D. Bake at 180 C. Serve.", ["J.", "R."]),
        ("Go to 12 W. Elm St. or 9 N. 5th Ave. It takes 60 W. or less.", ["W.", "St.", "N.", "Ave."]),
        ("See Fig. 2 and no. 4. I ate a fig. No. We sat. Ask Al.", ["Fig.", "no."]),
        ("Wait 5 min. or so. That is the max. It is soft. And so on, etc...", ["min."]),
    ],
)
def test_an_abbreviation_keeps_its_full_stop_and_an_ordinary_word_does_not(text, abbreviations):
    assert found(text, "abbreviation") == abbreviations


@pytest.mark.parametrize("words", ["मैं हिंदी हूँ", "كَتَبَ می\u200cروم", "hy\xadphen cafe\u0301"])
def test_marks_stay_with_their_letters(words):
    assert found(words, "letters") == words.split()


def test_an_emoji_is_one_piece():
    emoji = ["👍🏽", "👩🏽\u200d🔬", "❤\ufe0f", "🇫🇷", "🇭🇺"]
    assert found("".join(emoji), "character") == emoji
