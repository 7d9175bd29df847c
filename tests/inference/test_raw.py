"""Running text: `parse --raw`, `parse_text`, and `explain --raw`."""

import itertools
import json
import re
import unicodedata
from io import StringIO
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import refparse
from refparse import explain, parse
from refparse.bundle import ENGLISH
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.spacing import Token
from refparse.corpus.text_files import MAX_LINE_LENGTH
from refparse.inference.raw_text import split_each_line, split_running_text
from refparse.inference.sentence_ends import sentences_of
from refparse.inference.tokens import FoundToken
from refparse.models.model import load_model, save_model
from refparse.models.pieces import Piece
from refparse.models.upgrade import current_manifest
from refparse.runtime.errors import InputError, most_words

OLD_MODEL = Path(__file__).parents[1] / "stored" / "format-1" / "model"
ESCAPES = dict(zip("strnp\\", " \t\r\n|\\"))


@pytest.fixture(scope="module")
def english():
    return load_model(ENGLISH)


@pytest.fixture
def parsed(tmp_path):
    def run(text, *flags, model=ENGLISH):
        (path := tmp_path / "text").write_bytes(text.encode())
        assert parse.main([str(path), f"--model={model}", f"--output={path}", "--jobs=1", *flags]) == 0
        return read_treebank(path)

    return run


def split(model, text):
    return [each.as_conllu("text") for each in split_running_text(model, StringIO(text, newline=""), "text")]


def rebuilt(sentences):
    """The text from the tokens' rows alone. Each `# text` must agree with them."""

    def unescaped(value):
        return re.sub(r"\\(u.{4}|U.{8}|.)", lambda m: ESCAPES.get(m[1]) or chr(int(m[1][1:], 16)), value)

    text = ""
    for sentence in sentences:
        shown, last = "", 0
        for number, form, *_, cell in (line.split("\t") for line in sentence.lines if line[0] != "#"):
            if (end := int(number.split("-")[-1])) > last:
                misc = {k: unescaped(v) for k, _, v in (each.partition("=") for each in cell.split("|"))}
                space, last = "" if misc.get("SpaceAfter") == "No" else " ", end
                text += (
                    misc.get("SpacesBefore", "") + misc.get("Typed", form) + misc.get("SpacesAfter", space)
                )
                shown += form + space
        assert f"# text = {shown.rstrip()}" in sentence.lines
    return text


@given(
    st.lists(st.characters(codec="utf-8") | st.sampled_from([*" \n\r\t.|\\_#", "don't", "e\u0301", "\u200b"]))
)
@example(["\u200e \u2000I can\u00b4t.\r\n\r\n\u1112\u1161\u11ab \u212b \U0002f800\u2028\x00x"])
@example(["Dogs bark, and cats don't. " * 40])
def test_any_text_can_be_rebuilt_from_output_in_nfc(english, parts):
    sentences = split(english, text := "a".join(["".join(parts[:9]), "".join(parts[9:])]))
    assert rebuilt(sentences).replace("\ufeff", "") == text.replace("\ufeff", "")
    assert all(unicodedata.is_normalized("NFC", sentence.text()) for sentence in sentences)
    assert all(word.split() == [word] for sentence in sentences for word in sentence.words)


def test_the_command_and_the_api_find_the_same_sentences(parsed):
    text = (
        "  My aunt has a Ph.D. in physics. We live at No. 12 on\r\nthe hill. Doesn´t it rain?\r\n\r\n"
        "A heading\n \nRead https://example.com/x?y=1&z=2, or ask ann.lee@example.com.\n\n"
        "The hy\xadphen was fine👍🏽 and\u200b short."
    )
    sentences = parsed(text, "--raw", "--confidence")
    assert [" ".join(sentence.words) for sentence in sentences] == [
        "My aunt has a Ph.D. in physics .",
        "We live at No. 12 on the hill .",
        "Does n´t it rain ?",
        "A heading",
        "Read https://example.com/x?y=1&z=2 , or ask ann.lee@example.com .",
        "The hy\xadphen was fine 👍🏽 and short .",
    ]
    assert rebuilt(sentences) == text and sentences[2].multiword_tokens() == {1: (2, "Doesn´t")}
    parser = refparse.load()
    assert [(p.words, p.heads) for p in parser.parse_text(text)] == [(s.words, s.heads()) for s in sentences]
    assert sentences[2].column("misc")[1].startswith("Confidence") and parser.parse_text(" \n") == []
    assert parser.parse_text("Doesn´t it?")[0].confidences == parser.parse_text("Doesn't it?")[0].confidences


@pytest.mark.parametrize("flags", [["--raw"], ["--text", "--split-punctuation"]])
def test_each_of_the_k_best_has_its_text_and_its_own_id(parsed, flags):
    sentences = parsed("The cafe\u0301  closed.\n\nWe left.", "--k-best=2", *flags)
    assert [
        [line for line in each.lines if line.startswith(("# sent_id", "# text"))] for each in sentences
    ] == [
        [f"# sent_id = {number}{rank}", f"# text = {text}"]
        for number, text in ((1, "The café closed."), (2, "We left."))
        for rank in ("", "-rank2")
    ]
    assert sentences[0].column("misc")[2] == "SpaceAfter=No"


def test_only_the_best_tree_starts_a_paragraph(parsed):
    sentences = parsed("We left early.", "--raw", "--k-best=2")
    assert [sentence.text().count("# newpar") for sentence in sentences] == [1, 0]


def test_an_endless_paragraph_streams(english):
    sentences = split_running_text(english, itertools.repeat("The dog saw a cat in the garden.\n"), "text")
    assert {len(sentence.words) for sentence in itertools.islice(sentences, 200)} == {9}


def test_explain_shows_the_first_sentence(tmp_path):
    for name, arguments in ("raw", ["--raw", "It isn't here. We left."]), ("split", ["It is n't here ."]):
        assert explain.main([*arguments, f"--model={ENGLISH}", f"--output={tmp_path / name}"]) == 0
    assert (tmp_path / "raw").read_bytes() == (tmp_path / "split").read_bytes()


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("Dogs bark.", [f"--model={OLD_MODEL}"], "no tokenizer.*train.*--resume"),
        ("Hi.\n" + "a" * (MAX_LINE_LENGTH + 1), [], "text:2: longer than 10,000,000"),
        ("", ["--text"], "not both"),
        ("", ["--keep-heads"], "not --text or --raw"),
    ],
    ids=range(4),
)
def test_what_cannot_be_read_is_refused(tmp_path, capsys, text, flags, message):
    (path := tmp_path / "text").write_text(text)
    assert parse.main([str(path), "--raw", f"--model={ENGLISH}", f"--output={path}", *flags]) == 2
    assert re.search(message, capsys.readouterr().err) and path.read_text() == text


def test_a_tokenizer_of_the_last_release_still_splits_text(parsed):
    text = "Mrs. Lee saw example.org\n\n- the cat\n- a dog"
    sentences = parsed(text, "--raw", model=OLD_MODEL.parents[1] / "format-3" / "model")
    assert rebuilt(sentences) == text
    assert {"Mrs.", "example.org"} <= {word for each in sentences for word in each.words}


def test_an_old_tokenizer_keeps_what_it_learned_of_curly_quotes_and_addresses():
    stored = json.loads((OLD_MODEL.parents[1] / "format-3" / "model" / "model.json").read_bytes())
    stored["networks"]["tokenizer"]["settings"]["features"] = ["w ”", "w „", "w ‘", "w '", "7c aa@aa.aa "]
    features = current_manifest(stored)["networks"]["tokenizer"]["settings"]["features"]
    assert features == ['w "', "w „", "w ‘", "w '", "7c <aa> "]


def test_a_tokenizer_serves_in_another_model(english, parsed, tmp_path):
    (model := load_model(OLD_MODEL)).networks["tokenizer"] = english.networks["tokenizer"]
    save_model(model, tmp_path)
    assert [s.words for s in parsed("I can't.", "--raw", model=tmp_path)] == [["I", "ca", "n't", "."]]


def test_each_paragraph_starts_with_newpar(parsed):
    sentences = parsed(
        "\n\nIt rained. We left.\n- one\n- two\r\n \r\nIt stopped.\u2029We went back.", "--raw"
    )
    assert ["# newpar" in each.lines for each in sentences] == [True, False, False, False, True, True]


@pytest.mark.parametrize(
    "stretch",
    [
        "\n".join(" ".join(str(10 + row * column % 89) for column in range(20)) for row in range(60)),
        "and then the " * 400,
        ", ".join(["Ann Lee", "Bo Chan", "Cy Diaz"] * 150),
        "(" * 1200,
    ],
    ids=["numbers", "speech", "names", "brackets"],
)
def test_a_long_stretch_is_cut_with_one_warning(english, caplog, stretch):
    text = f"It starts here.\n\n{stretch}\n\nIt ends here."
    sentences = split(english, text)
    assert rebuilt(sentences) == text
    assert max(map(len, sentences)) <= 200
    assert [" ".join(sentences[index].words) for index in (0, -1)] == ["It starts here .", "It ends here ."]
    assert ["text:3: no sentence ends within 200 words" in each for each in caplog.messages] == [True]


def test_a_wide_beam_gets_sentences_that_it_can_take(english):
    sentences = split_running_text(english, ["and then the " * 100], "text", beam=1024)
    assert max(len(each.words) for each in sentences) <= most_words(1024)


def test_the_cut_is_where_an_end_is_likeliest():
    odds = [-5, -1, -7, -9, -3, -8, 1]
    piece = Piece("", "letters", line=1, start=0)
    tokens = [FoundToken(Token(text, ""), piece, each) for text, each in zip("abcdefg", odds)]
    sentences = sentences_of(tokens, "text", longest=5)
    assert ["".join(token.text for token in each) for each in sentences] == ["ab", "cde", "fg"]


def test_split_punctuation_keeps_each_line_one_sentence_with_the_tokenizers_words(parsed):
    lines = ["Mrs. Lee can't come. She's away", "Plans for", "the  spring (see plan.pdf), etc."]
    sentences = parsed("\n\n".join(lines), "--text", "--split-punctuation")
    assert [" ".join(each.words) for each in sentences] == [
        "Mrs. Lee ca n't come . She 's away",
        "Plans for",
        "the spring ( see plan.pdf ) , etc .",
    ]
    raw = parsed("\n\n".join(lines), "--raw")
    assert [word for each in raw for word in each.words] == [word for s in sentences for word in s.words]


def test_split_punctuation_borrows_the_english_tokenizer_and_says_so(parsed, capsys):
    (sentence,) = parsed("I can't.", "--text", "--split-punctuation", model=OLD_MODEL)
    assert sentence.words == ["I", "ca", "n't", "."]
    assert "no tokenizer, so the bundled English one" in capsys.readouterr().err


def test_split_punctuation_refuses_a_line_past_the_limit(english):
    with pytest.raises(InputError, match="text:2: a sentence of 1,001 words or more"):
        list(split_each_line(english, ["Hi.\n", "and, " * 600], "text"))


def test_typographic_marks_give_the_trees_of_plain_ones():
    parser = refparse.load()
    typeset = "‘Come in,’ he said. “It’s… odd.” We waited…and waited. She isn’t Ann’s friend."
    plain = typeset.translate(str.maketrans({"‘": "'", "’": "'", "“": '"', "”": '"', "…": "..."}))
    found, expected = parser.parse_text(typeset), parser.parse_text(plain)
    assert len(found) == 4
    assert [(p.heads, p.labels, p.confidences) for p in found] == [
        (p.heads, p.labels, p.confidences) for p in expected
    ]


def test_a_link_joins_both_its_sides_or_neither(english):
    text = "We sent 12,000, an e-mail, Coca-Cola, az-Zaman, mis-matches and $$$ to ext. 3-5213 on 24/7."
    words = [word for sentence in split(english, text) for word in sentence.words]
    assert "$$$" in words
    assert [word for word in words if len(word) > 1 and {word[0], word[-1]} & set("-/")] == []


def test_a_rightly_spelled_word_is_not_taken_for_a_slip(english):
    (sentence,) = split(english, "Its report lets us go, but we cannot.")
    assert sentence.words == ["Its", "report", "lets", "us", "go", ",", "but", "we", "can", "not", "."]
