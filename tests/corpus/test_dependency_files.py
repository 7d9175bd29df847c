import gzip
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from treebank_text import conllu, malt, saved, with_heads

from refparse.corpus.dependency_files import read_sentences, read_treebank
from refparse.runtime.errors import InputError

ODD = [("#", "#", "#", 2, "dep"), ("_", "NN", "NN", 0, "ROOT"), ("10 000", "CD", "CD", 2, "num")]
WIDE = [
    ("a\u2028b", "NN", "NN", 0, "top"),
    ("\u3000", "PU", "PU", 0, "top"),
    ("#tag\x85", "X", "X", 1, "dep"),
]


def contents(path):
    return [
        list(zip(each.words, each.tags("upos"), each.tags("xpos"), each.heads(), each.labels, strict=True))
        for each in read_treebank(path)
    ]


def rewritten(path):
    return "".join(sentence.text() for sentence in read_sentences(path)).encode()


SAVED_AS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "joined files with marks": lambda text: text.replace("\n\n", "\n\n\ufeff"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last blank line": lambda text: text[:-1],
    "no final newline": lambda text: text[:-2],
    "extra blank lines": lambda text: "\n\n" + text.replace("\n\n", "\n\n\n\n"),
    "space-only blank lines": lambda text: text.replace("\n\n", "\n \t \n"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\t\n"),
    "padded cells": lambda text: text.replace("\t", " \t "),
    "comments": lambda text: "# text = a\tb\tc\td\n#\n" + text.replace("\n\n", "\n\n# next\n"),
}


@pytest.mark.parametrize("write", [conllu, malt])
@pytest.mark.parametrize("variant", SAVED_AS)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, write, variant):
    text = SAVED_AS[variant](write(ODD, WIDE, ODD))
    assert contents(saved(tmp_path / "plain", text)) == [ODD, WIDE, ODD]
    assert contents(saved(tmp_path / "packed.gz", gzip.compress(text.encode()))) == [ODD, WIDE, ODD]


def test_ranges_and_empty_nodes_are_kept_but_are_not_words(tmp_path):
    def extra(name):
        return name + "\tx" + "\t_" * 8 + "\n"

    first, second, third = conllu(ODD).splitlines(keepends=True)[:3]
    text = "# c\n" + extra("0.1") + extra("1-2") + first + second + extra("2.1") + extra("2.2") + third + "\n"
    [sentence] = read_treebank(saved(tmp_path / "f", text))
    assert (sentence.words, sentence.text()) == (["#", "_", "10 000"], text)
    assert sentence.place(3) == f"{tmp_path / 'f'}:8"
    sentence.set_tree([3, 0, 2], ["other", "ROOT", "num"])
    assert sentence.text() == text.replace("2\tdep", "3\tother")


def test_an_empty_file_has_no_sentences_and_is_no_treebank(tmp_path):
    assert list(read_sentences(saved(tmp_path / "f", ""))) == []
    with pytest.raises(InputError, match="has no sentences"):
        read_treebank(saved(tmp_path / "f", "# only a comment\n"))


def test_a_very_long_sentence_keeps_its_place(tmp_path):
    long = [("w", "X", "X", head, "dep") for head in range(5000)]
    assert contents(saved(tmp_path / "f", conllu(ODD, long, WIDE))) == [ODD, long, WIDE]


@pytest.mark.parametrize("write", [conllu, malt])
@pytest.mark.parametrize(
    ("heads", "message"),
    [
        ([2, 0, "_"], ":7: HEAD is '_'"),
        ([2, 0, ""], ":7: HEAD is '_'"),
        ([2, -1, 2], ":6: HEAD is '-1'"),
        ([2, 0, "２"], ":7: HEAD is '２'"),
        ([4, 0, 2], ":5: HEAD 4 is out of range for 3 words"),
        ([2, 0, 3], ":7: word 3 is its own head"),
        ([0, 3, 2], ":6: word 2 is on a cycle"),
    ],
)
def test_bad_heads_are_fine_to_read_and_refused_by_line_to_use(tmp_path, write, heads, message):
    _, sentence = read_treebank(saved(tmp_path / "f", write(ODD, with_heads(ODD, heads))))
    assert sentence.words == ["#", "_", "10 000"]
    with pytest.raises(InputError, match=message):
        sentence.heads()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conllu(ODD).replace("\tnum\t_\t_", ""), ":3: 7 tab-separated columns, not the 10 of CoNLL-U"),
        (conllu(ODD).replace("\t", " "), ":1: no tabs"),
        ("word\tNN\t0\n", ":1: 3 tab-separated columns, not CoNLL's 10 or Penn2Malt's 4; if that"),
        (malt(ODD) + "#\t#\t0\n", ":5: 3 tab-separated columns, not the 4 of Penn2Malt"),
        (malt(ODD) + conllu(ODD), ":5: 10 tab-separated columns"),
        (conllu(ODD)[:-1] + conllu(ODD), ":4: ID is '1', where 4 was expected; a blank line may be missing"),
        (conllu(ODD).replace("10 000", ""), ":3: the word's form is empty"),
        (conllu(ODD).replace("10 000", "é").encode("latin-1"), ":3: not UTF-8"),
        (conllu(ODD).encode("utf-16"), ":1: not UTF-8"),
        (gzip.compress(conllu(ODD).encode(), mtime=0), "name it .gz"),
    ],
)
def test_malformed_files_are_refused_by_line(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_treebank(saved(tmp_path / "f", text))


CELLS = st.text(st.characters(codec="utf-8", exclude_characters="\0\t\r\n \ufeff"), min_size=1, max_size=4)


@st.composite
def trees(draw):
    length = draw(st.integers(1, 6))
    tags = [draw(CELLS) for _ in range(length)]
    return [(draw(CELLS), tag, tag, draw(st.integers(0, word)), draw(CELLS)) for word, tag in enumerate(tags)]


@given(st.lists(trees(), min_size=1, max_size=3), st.sampled_from([conllu, malt]))
def test_any_treebank_is_read_and_written_back_unchanged(tmp_path_factory, treebank, write):
    path = saved(tmp_path_factory.mktemp("any") / "f", write(*treebank))
    assert contents(path) == treebank
    assert rewritten(path) == path.read_bytes()


def test_real_files_are_written_back_unchanged(shared):
    paths = [*shared.glob("conllu-cases/*.conllu"), *shared.glob("treebanks/*/*.conllu")]
    assert paths
    assert [path for path in paths if rewritten(path) != path.read_bytes()] == []
