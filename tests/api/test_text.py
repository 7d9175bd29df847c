"""The way back from a parse to its text: `text`, `spans`, `to_conllu()` and `parse --offsets`."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import refparse
from refparse import parse
from refparse.bundle import ENGLISH

TEXT = "  The cafe\u0301 isn’t open.\r\nWe 👍🏽 went\nhome.\n\n\ufeff- Ask Acme Inc.\n"


@pytest.fixture(scope="module")
def parser():
    return refparse.load()


@pytest.fixture
def output(tmp_path):
    def run(text, *flags):
        source, target = tmp_path / "text", tmp_path / "parsed"
        source.write_bytes(text.encode())
        assert parse.main([str(source), f"--model={ENGLISH}", f"--output={target}", "--jobs=1", *flags]) == 0
        return target.read_text("utf-8")

    return run


def test_words_and_sentences_are_slices_of_the_text(parser):
    first, second, third = parser.parse_text(TEXT)
    assert first.words == ["The", "cafe\u0301", "is", "n’t", "open", "."]
    assert first.spans == [(2, 5), (6, 11), (12, 14), (14, 17), (18, 22), (22, 23)]
    assert (second.text, third.text) == ("We 👍🏽 went\nhome.", "- Ask Acme Inc.")


@given(
    st.lists(st.characters(codec="utf-8") | st.sampled_from([*" \n\r.", "don't", "etc.", "a.org", "\ufeff"]))
)
def test_any_texts_spans_give_its_words(parser, parts):
    text = "".join(parts)
    for each in parser.parse_text(text):
        assert [text[start:end] for start, end in each.spans] == each.words
        assert text[each.spans[0][0] : each.spans[-1][1]] == each.text


@pytest.mark.parametrize("options", [{}, {"offsets": True}, {"confidence": True}], ids=str)
def test_to_conllu_is_the_commands_output(parser, output, options):
    written = "".join(each.to_conllu(**options) for each in parser.parse_text(TEXT))
    assert written == output(TEXT, "--raw", *(f"--{name}" for name in options))


def test_to_conllu_of_given_words_is_the_commands_output(parser, output):
    lines = ["She reads books .", "The cafe\u0301 closed"]
    parses = parser.parse_many(line.split() for line in lines)
    assert "".join(each.to_conllu() for each in parses) == output("\n".join(lines), "--text")
    assert (parses[0].text, parses[0].spans) == (None, None)
    ranked = parser.k_best(lines[0].split(), 2)
    assert "".join(each.to_conllu() for each in ranked) == output(lines[0], "--text", "--k-best=2")
    with pytest.raises(refparse.InputError, match="parse_text"):
        parses[0].to_conllu(offsets=True)


def test_no_given_word_breaks_a_row(parser):
    rows = parser.parse(["a\tb", "c\n\nd", ""]).to_conllu().splitlines()[2:-1]
    assert [row.split("\t")[1] for row in rows] == ["a b", "c d", "_"]
    assert parser.parse([]).to_conllu() == ""


@pytest.mark.parametrize("flags", [["--raw"], ["--text"], ["--text", "--split-punctuation"]], ids=" ".join)
def test_offsets_count_characters_from_the_start_of_the_input(output, flags):
    written = output("\ufeff" + TEXT, "--offsets", *flags)
    tokens = re.findall(r"^[\d-]+\t([^\t]+)\t.*TokenRange=(\d+):(\d+)$", written, re.MULTILINE)
    slices = [TEXT[int(start) : int(end)] for _, start, end in tokens]
    assert [unicodedata.normalize("NFC", each) for each in slices] == [form for form, _, _ in tokens]
    assert "".join(slices) == "".join(TEXT.replace("\ufeff", "").split())


def test_offsets_are_refused_for_a_file_in_columns(capsys):
    assert parse.main(["--offsets"]) == 2
    assert "--offsets needs a text" in capsys.readouterr().err


def test_accents_saved_apart_change_no_word_or_sentence():
    text = "Zoë Théo-René met the café-owner. Theyré late, ití so, and we canñot wait.\n"
    parser = refparse.load()

    def words(form):
        parses = parser.parse_text(unicodedata.normalize(form, text))
        return [[unicodedata.normalize("NFC", word) for word in parse.words] for parse in parses]

    assert words("NFD") == words("NFC")
