"""Each rule for a line break, on both sides of its limit."""

import pytest

from refparse.corpus.line_breaks import CERTAIN, LIKELY, POSSIBLE, WRAPPED, judged_lines


def wide(width, start="Xx", end="xx"):
    return f"{start} {'x' * (width - len(start) - len(end) - 2)} {end}"


def judged(*lines):
    return list(judged_lines(line + "\n" for line in lines))


SECOND_LINE = {
    "a deeper quotation": (["Aa", "> Bb"], CERTAIN),
    "a shallower quotation": ([">> Aa", "> Bb"], CERTAIN),
    "a rule above": (["-" * 260, "bb"], CERTAIN),
    "a rule too wide to be one": (["-" * 261, "Bb"], LIKELY),
    "a table's row": (["Aa", "bb\tcc"], CERTAIN),
    "two short lines": (["Aa", "Bb"], LIKELY),
    "three short lines": ([wide(39), "Bb", "Cc"], CERTAIN),
    "three lines, one not short": ([wide(40), "Bb", "Cc"], LIKELY),
    "three short lines with a sentence": (["Aa", "Bb", "Cats purr."], LIKELY),
    "an even edge too narrow for prose": ([wide(19), wide(19, "xx"), "xx"], CERTAIN),
    "an even edge": ([wide(20), wide(20, "xx"), "xx"], WRAPPED),
    "an uneven edge": ([wide(30), "xx", "xx"], CERTAIN),
    "a line indented under an item": (["- Aa", "  Bb"], WRAPPED),
    "a line level with an item": (["- Aa", "Bb"], LIKELY),
    "an indented line": (["Aa", "  Bb"], LIKELY),
    "a joining word": (["Cats and", "Dogs"], WRAPPED),
    "a full line": ([wide(37), wide(50, "12")], WRAPPED),
    "a line just short of full": ([wide(36), wide(50, "12")], LIKELY),
    "a line too narrow to be wrapped": ([wide(39), "12"], LIKELY),
    "the narrowest wrap": ([wide(40), "12"], WRAPPED),
    "the widest wrap": ([wide(130), "12"], WRAPPED),
    "a line too wide to be wrapped": ([wide(131), "12"], LIKELY),
    "a capital after a full line": ([wide(50), "Bb 1"], LIKELY),
    "a capital after a full line of prose": ([wide(50), "Cats purr."], POSSIBLE),
    "a capital among wrapped lines": ([wide(50), wide(50), "cc"], WRAPPED),
    "a quoted capital after a full stop": (["> " + wide(50, end="x."), "> Bb"], LIKELY),
    "a quoted small letter after a full stop": (["> " + wide(50, end="x."), "> bb"], POSSIBLE),
    "a quoted line with no full stop": (["> " + wide(50), "> bb"], WRAPPED),
    "a small letter after a full stop": ([wide(50, end="x."), "bb"], WRAPPED),
    "a greeting": (["Dear Ann,", wide(41, "xx")], CERTAIN),
    "a greeting before a short line": (["Dear Ann,", wide(40, "xx")], LIKELY),
    "a short line in prose": (["Aa", wide(50, "xx", "cats.")], POSSIBLE),
    "an address, which shows no case": (["Aa", wide(50, "a@b", "cats.")], LIKELY),
    "a bullet": ([wide(50), "• bb"], CERTAIN),
    "a dash that wrapping brought": ([wide(50), "- bb"], WRAPPED),
    "a dash after a full stop": ([wide(50, end="x."), "- bb"], CERTAIN),
    "a dash after a colon": ([wide(50, end="x:"), "- bb"], CERTAIN),
    "a dash after a short line": (["Aa", "- bb"], CERTAIN),
    "one of two dashes": ([wide(50), "- bb", "- cc"], CERTAIN),
    "a dash beside other markers": ([wide(50), "- bb", "1. cc", "2. dd", "• ee", "• ff"], WRAPPED),
    "a full stop under nine closing marks": ([wide(50, end="x." + ")" * 9), "- bb"], CERTAIN),
    "a full stop under ten": ([wide(50, end="x." + ")" * 10), "- bb"], WRAPPED),
    "a sibling six lines down": ([wide(50), "- bb", *["cc"] * 5, "- dd"], CERTAIN),
    "a sibling seven lines down": ([wide(50), "- bb", *["cc"] * 6, "- dd"], WRAPPED),
    "a sibling in the next paragraph": ([wide(50), "- bb", "", "- dd"], WRAPPED),
}


@pytest.mark.parametrize("layout", SECOND_LINE)
def test_the_break_before_the_second_line(layout):
    lines, expected = SECOND_LINE[layout]
    assert judged(*lines)[1].break_before == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([wide(60, end="cats."), wide(31, "xx"), "Cc"], POSSIBLE),
        ([wide(60, end="cats."), wide(30, "xx"), "Cc"], LIKELY),
        ([wide(60, end="cats."), wide(31, "Xx"), "Cc"], LIKELY),
        ([wide(60), wide(31, "xx"), "Cc"], LIKELY),
        ([wide(31, "xx"), wide(60, end="cats.")], LIKELY),
        (["Aa", "Dear Ann,", wide(41, "xx")], LIKELY),
    ],
)
def test_the_break_after_a_short_line_in_the_midst_of_a_paragraph(lines, expected):
    assert judged(*lines)[-1].break_before == expected


def test_a_line_knows_its_marker_and_whether_it_is_parted_from_a_neighbour():
    lines = judged("> 1. Aa", "> Bb", "", wide(50), "- cc", "", "Dd", "- ee")
    assert [line.marker_end for line in lines] == [4, 2, 1, 0, 0, 1, 0, 1]
    assert [line.is_set_apart for line in lines] == [True, True, False, False, False, False, True, True]
    assert (WRAPPED, POSSIBLE, LIKELY) == (0, 3, 12)
