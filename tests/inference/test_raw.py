"""Running text: `parse --raw`, `parse_text`, `explain --raw`, and the tokenizer's training."""

import itertools
import json
import random
import re
import shutil
import unicodedata
from io import StringIO
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from stored.tiny_presets import tiny

import refparse
from refparse import explain, parse, train
from refparse.bundle import ENGLISH
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.spacing import tokens_of
from refparse.corpus.text_files import MAX_LINE_LENGTH
from refparse.inference.raw_text import raw_sentences
from refparse.models.model import load_model, save_model
from refparse.models.presets import PRESETS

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
    return list(raw_sentences(model, StringIO(text, newline=""), "text"))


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
    assert rebuilt(sentences) == text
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
    assert [sentence.lines[2:4] for sentence in sentences] == [
        [f"# sent_id = {number}{rank}", f"# text = {text}"]
        for number, text in ((1, "The café closed."), (2, "We left."))
        for rank in ("", "-rank2")
    ]
    assert sentences[0].column("misc")[2] == "SpaceAfter=No"


def test_only_the_best_tree_starts_a_paragraph_and_none_has_empty_nodes(parsed):
    rows = "".join(f"{i}\tgo" + "\t_" * 8 + "\n" for i in (1, 1.1, 2))
    sentences = parsed(f"# newdoc id = d\n# newpar\n{rows}", "--k-best=2")
    assert [sentence.text().count("# new") for sentence in sentences] == [2, 0]
    assert not any("1.1\t" in sentence.text() for sentence in sentences)


def test_an_endless_paragraph_streams(english):
    sentences = raw_sentences(english, itertools.repeat("The dog saw a cat in the garden.\n"), "text")
    assert {len(sentence) for sentence in itertools.islice(sentences, 200)} == {9}


def test_explain_shows_the_first_sentence(tmp_path):
    for name, arguments in ("raw", ["--raw", "It isn't here. We left."]), ("split", ["It is n't here ."]):
        assert explain.main([*arguments, f"--model={ENGLISH}", f"--output={tmp_path / name}"]) == 0
    assert (tmp_path / "raw").read_bytes() == (tmp_path / "split").read_bytes()


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("Dogs bark.", [f"--model={OLD_MODEL}"], "no tokenizer.*train.*--resume"),
        ("Hi.\n" + "a" * (MAX_LINE_LENGTH + 1), [], "text:2: longer than 10,000,000"),
        ("Hi.\n\n" + "and the " * 600, [], "text:3: a sentence of 1,001 words is past the limit"),
        ("", ["--text"], "not both"),
        ("", ["--keep-heads"], "not --text or --raw"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_is_refused(tmp_path, capsys, text, flags, message):
    (path := tmp_path / "text").write_text(text)
    assert parse.main([str(path), "--raw", f"--model={ENGLISH}", f"--output={path}", *flags]) == 2
    assert re.search(message, capsys.readouterr().err) and path.read_text() == text


def test_a_tokenizer_serves_in_another_model(english, parsed, tmp_path):
    (model := load_model(OLD_MODEL)).networks["tokenizer"] = english.networks["tokenizer"]
    save_model(model, tmp_path)
    assert json.loads((tmp_path / "model.json").read_text())["format"] == 3
    assert [s.words for s in parsed("I can't.", "--raw", model=tmp_path)] == [["I", "ca", "n't", "."]]


def conllu(tokens, misc=lambda token: "_"):
    """A token is a word, or a list of its form and its words."""
    rows, count = [], 0
    for token in tokens:
        if isinstance(token, list):
            rows.append(f"{count + 1}-{count + len(token) - 1}\t{token[0]}" + "\t_" * 8)
        for word in token[1:] if isinstance(token, list) else [token]:
            rows.append(f"{count + 1}\t{word}\t_\tX\t_\t_\t{count}\tdep\t_\t{misc(token)}")
            count += 1
    return "\n".join(rows) + "\n\n"


@pytest.fixture
def trained(tmp_path, monkeypatch):
    recipes = tiny(PRESETS["paper"])(True) | {"tokenizer": PRESETS["paper"](True)["tokenizer"]}
    monkeypatch.setitem(PRESETS, "paper", lambda *_: recipes)

    def run(blocks, *flags, model="model"):
        (path := tmp_path / "trees").write_text("".join(blocks), "utf-8")
        files = [f"--train={path}", f"--dev={path}", f"--model={tmp_path / model}"]
        assert train.main([*files, "--system=scorer", "--epochs=8", "--jobs=1", *flags]) == 0
        return load_model(tmp_path / model)

    return run


def test_the_text_comment_outranks_misc(tmp_path):
    (tmp_path / "f").write_text("# text = a, b\n" + conllu("a,b") + conllu("a,b", lambda _: "SpaceAfter=No"))
    spaces = [[token.spaces for token in tokens_of(s)] for s in read_treebank(tmp_path / "f")]
    assert spaces == [["", " ", " "], ["", "", ""]]


def test_multiword_tokens_are_learned_and_kept_in_fine_tuning(trained, tmp_path):
    choices, rng = ["pan", "sol", ["del", "de", "el"], ["dame", "da", "me"]], random.Random(1)
    blocks = [
        conllu(
            [*rng.choices(choices, k=5), "ya", "."], lambda token: "SpaceAfter=No" if token == "ya" else "_"
        )
        for _ in range(150)
    ]
    text, expected = "Del sol dame pan del ya. sol ya.", ["De el sol da me pan de el ya .", "sol ya ."]
    sentences = split(trained(blocks), text)
    assert [" ".join(sentence.words) for sentence in sentences] == expected and rebuilt(sentences) == text
    more = [conllu(["luz", "ya", "."], lambda token: "SpaceAfter=No" if token == "ya" else "_")] * 3
    tuned = trained(more, f"--from={tmp_path / 'model'}", "--epochs=1", model="tuned")
    assert [" ".join(sentence.words) for sentence in split(tuned, text)] == expected


def test_resuming_with_no_spaces_adds_a_tokenizer_and_nothing_else(trained, tmp_path):
    rng, words = random.Random(1), ["我们", "看", "大熊猫", "和", "朋友"]
    blocks = [conllu([*rng.choices(words, k=5), "。"]) for _ in range(100)]
    assert "tokenizer" not in trained(blocks).networks
    shutil.copytree(tmp_path / "model", tmp_path / "before")
    for flags in (["--no-spaces"], []):
        sentences = split(trained(blocks, "--resume", *flags), "朋友和我们看大熊猫。我们看朋友。")
        assert [" ".join(s.words) for s in sentences] == ["朋友 和 我们 看 大熊猫 。", "我们 看 朋友 。"]
    before, after = (json.loads((tmp_path / name / "model.json").read_text()) for name in ("before", "model"))
    del after["networks"]["tokenizer"]
    assert after | {"no_spaces": False} == before
