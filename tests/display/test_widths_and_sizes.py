import pytest

from refparse.display.tree_picture import arc_levels, node_edges
from refparse.display.widths import shown, table, width


def test_a_wide_character_takes_two_cells_and_a_combining_one_none():
    assert [width(text) for text in ("ab", "中", "e\u0301")] == [2, 2, 1]
    assert shown("a\x1b\u202e") == r"a\x1b\u202e"


def test_a_table_s_columns_line_up_on_either_side():
    assert table([["中", "1", ""], ["abc", "100", "x"]], "<><") == ["中     1", "abc  100  x"]


def test_a_word_has_room_for_itself_or_for_its_tag_and_label():
    assert node_edges(["abcde", "a"], ["X", "X"], ["det", "nsubj"]) == [0, 54, 117, 171]
    with pytest.raises(ValueError):
        node_edges(["a"], [])


def test_an_arc_stands_one_level_above_those_that_it_spans():
    assert arc_levels([3, 3, 0, 3, -1]) == [2, 1, 3, 1, 0]
    assert arc_levels([1]) == [1]
