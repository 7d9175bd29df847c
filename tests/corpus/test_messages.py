"""Each reader's refusals, with their places. A message quotes at most 40 characters of the file."""

import pytest
from treebank_text import saved

from refparse import InputError
from refparse.corpus import brackets, dependency_files, text_files
from refparse.corpus.conversion import converted
from refparse.corpus.head_rules import read_head_rules
from refparse.corpus.word_vectors import read_word_vectors

LONG = "X" * 50
CUT = "X" * 40
REST = "\t_" * 8


def trees(path):
    return list(brackets.read_trees(path))


def heads(path):
    return [sentence.heads() for sentence in dependency_files.read_treebank(path)]


def vectors(path):
    return read_word_vectors(path, set(), 9)


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda text: saved(tmp_path / "f", text).name


@pytest.mark.parametrize(
    ("read", "text", "start"),
    [
        (trees, LONG, f"f:1: '{CUT}' is outside any bracket"),
        (trees, "(A a))", "f:1: a ')' closes nothing"),
        (trees, f"(A {LONG} (", f"f:1: a '(' follows the word '{CUT}';"),
        (trees, f"({LONG})", f"f:1: ({CUT}) lacks a tag or a word"),
        (trees, f"(A a {LONG})", f"f:1: '{CUT}' has no tag of its own"),
        (trees, "(S\n( (", "f:2: a bracket with no label inside the tree of line 1,"),
        (trees, "(\n(S\n( (", "f:3: a bracket with no label inside the tree of line 1,"),
        (trees, "(S\n(A", "f:1: the tree that starts here is never closed"),
        (trees, "(S\n</S>", "f:1: the tree that starts here is still open at the markup on line 2"),
        (trees, "<S>\nword", "f:2: 'word' is outside"),
        (trees, "<P>\nword))", "f:2: 'word' is outside"),
        (heads, LONG, f"f:1: no tabs in '{CUT}';"),
        (heads, "a\tb", "f:1: 2 tab-separated columns, not CoNLL's 10 or Penn2Malt's 4"),
        (heads, "a\tb\t0\tc\na\tb\t0\tc\td", "f:2: 5 tab-separated columns, not the 4 of Penn2Malt"),
        (heads, f"1\ta\t{LONG}\t0", f"f:1: the third of four columns is '{CUT}',"),
        (heads, f"a\tb\t{LONG.lower()}\tc", f"f:1: HEAD is '{CUT.lower()}',"),
        (heads, "a\tb\t999999999\tc", "f:1: HEAD 999999999 is out of range"),
        (heads, "a\tb\t1000000000\tc", "f:1: HEAD is '1000000000',"),
        (heads, "a\tb\t٠\tc", "f:1: HEAD is '٠',"),
        (heads, "a\tb\t0\tc\na\tb\t2\tc", "f:2: word 2 is its own head"),
        (heads, "a\tb\t2\tc\na\tb\t1\tc", "f:1: word 1 is on a cycle"),
        (heads, f"{LONG}\ta{REST}", f"f:1: ID is '{CUT}', where 1 was expected$"),
        (heads, f"0\ta{REST}", "f:1: ID is '0', where 1 was expected$"),
        (heads, f"1\ta{REST}\n1\ta{REST}", "f:2: ID is '1', where 2 was expected; a blank line"),
        (heads, f"# global.columns = {LONG}", f"f:1: global.columns has '{CUT.lower()}';"),
        (heads, "# global.columns = FORM FORM", "f:1: global.columns has 'form';"),
        (read_head_rules, f"NP {LONG}", f"f:1: a group starts with l or r, not '{CUT}'$"),
        (read_head_rules, "NP l A r B", "f:1: a ';' is missing"),
        (read_head_rules, "NP r A l B", "f:1: a ';' is missing"),
        (read_head_rules, "NP l A; l B; r; l C", "f:1: a group with no categories"),
        (read_head_rules, "@groups all", "f:1: the settings are"),
        (read_head_rules, "@colour set", "f:1: the settings are"),
        (vectors, f"a 1\nb 1\nc {LONG}", f"f:3: '{CUT}' is not a number"),
        (vectors, "1 0\n", "f:1: not word2vec or GloVe vectors: a key and 1 to 10,000 numbers"),
        (vectors, "1 10001\n", "f:1: not word2vec"),
        (vectors, "1 10000\n", "f:1: the header promises 1 vectors, but the file has 0"),
        (vectors, "1 1\na 1\nb 1", "f:1: the header promises 1 vectors, but the file has 2"),
        (vectors, "0 1\n", "f: has no vectors"),
        (vectors, "a 1 2\nb 1 2\nc 1", "f:3: 1 numbers after the key, not 2"),
        (vectors, "1 2\n\na 1", "f:3: not a key and the header's 2 numbers"),
        (vectors, "a 1\nb 1\nc 1.5 2", "f:3: 'c' has more than 1 numbers"),
        (vectors, b"2 1\na \0\0\0\0b \0\0\0", "f: vector 2: the binary file is cut short"),
        (vectors, b"3 1\na \0\0\0\0\nb \0\0\0\0c \0\0\0\0", "f: vector 2: damaged"),
        (vectors, b"2 1\na \0\0\0\0\1 \0\0\0\0", "f: vector 2: damaged"),
    ],
    ids=lambda value: getattr(value, "__name__", repr(value)[:24]),
)
def test_a_refusal_names_its_place_and_cause(file, read, text, start):
    with pytest.raises(InputError) as refusal:
        read(file(text))
    assert f"{refusal.value}$".startswith(start)


@pytest.mark.parametrize(
    ("module", "limit", "needed", "read", "text", "says"),
    [
        (brackets, "MAX_DEPTH", 3, trees, "(S (S (A a)))", "nested more than 2 deep"),
        (brackets, "MAX_TOKENS", 3, trees, "(A a) (B b)", "has more than 2 brackets"),
        (dependency_files, "MAX_LINES", 2, heads, "# c\na\tb\t0\tc", "a sentence of 2 lines or more"),
        (dependency_files, "MAX_LINE_LENGTH", 10, heads, "# c\na\tb\t0\tc", "of 10 characters or more"),
        (
            text_files,
            "MAX_LINE_LENGTH",
            7,
            heads,
            "a\tb\t0\tc\r\na\tb\t1\tc",
            "f:1: longer than 6 characters",
        ),
    ],
)
def test_a_limit_is_reached_and_not_passed(file, monkeypatch, module, limit, needed, read, text, says):
    monkeypatch.setattr(module, limit, needed)
    assert read(file(text))
    monkeypatch.setattr(module, limit, needed - 1)
    with pytest.raises(InputError, match=says):
        read("f")


def test_bytes_outside_any_tree_are_warned_of_at_the_first(file, caplog):
    assert len(trees(file(b"*x* banner\n\xff( ((A a)) )\n\xff\x1a"))) == 1
    assert caplog.messages == ["warning: f:2: skipped bytes that are not UTF-8, in no tree"]


def test_the_twenty_commonest_categories_that_the_head_table_lacks_are_named(file, caplog):
    text = (
        "".join(f"({label} (A a) (A a))" for label in [LONG, LONG, "", *"abcdefghijklmnopqrstuvwxyz"])
        + "(Q (A a))"
    )
    list(converted([file(text)], read_head_rules("ptb-ym"), "UTF-8"))
    (message,) = caplog.messages
    assert message.startswith(f"warning: the head table lacks {CUT} (2), no label (1), a (1), ")
    assert "r (1), so those" in message


@pytest.mark.parametrize(
    ("text", "columns", "warning"),
    [
        ("_\t_\t0\t_\n_\t_\t1\t_\n\n" * 2, None, "f:1: the words are all '_'"),
        ("_\t_\t0\t_", None, None),
        ("_\t_\t0\t_\nA\t_\t1\t_", None, None),
        ("a\tX\nTitle\t", "form,upos", "f:2: only the first cell is filled"),
        ("a\nb", "form", None),
    ],
)
def test_an_odd_file_is_warned_of_once(file, caplog, text, columns, warning):
    dependency_files.read_treebank(file(text), columns)
    assert [message.startswith(f"warning: {warning}") for message in caplog.messages] == (
        [True] if warning else []
    )


def test_keys_that_are_not_utf_8_are_counted(file, caplog):
    keys, _ = read_word_vectors(file(b"a 1\n\xff 2\nb 3\nc 4\nd 5"), {"d"}, first=3)
    assert keys == ["a", "b", "d"]
    assert caplog.messages == ["warning: f: skipped 1 of 5 keys, which are not UTF-8"]
