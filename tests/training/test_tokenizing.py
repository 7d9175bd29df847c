"""What a tokenizer learns from a treebank, and what training says that it cannot."""

import json
import random
import shutil

import pytest
from stored.tiny_presets import tiny

from refparse import train
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.spacing import tokens_of
from refparse.inference.raw_text import split_each_line, split_running_text
from refparse.models.model import load_model
from refparse.models.presets import PRESETS

pytestmark = pytest.mark.slow


def split(model, text):
    return list(split_running_text(model, text.splitlines(keepends=True), "text"))


def attached(*words):
    return lambda token: "SpaceAfter=No" if token in words else "_"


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


@pytest.mark.parametrize("comment", ["# text = a, b\n", "# text =a, b\n"])
def test_the_text_comment_outranks_misc(tmp_path, comment):
    (tmp_path / "f").write_text(comment + conllu("a,b") + conllu("a,b", lambda _: "SpaceAfter=No"))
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
    assert [" ".join(sentence.words) for sentence in sentences] == expected
    assert sentences[0].spans[:6] == [(0, 3), (0, 3), (4, 7), (8, 10), (10, 12), (13, 16)]
    more = [conllu(["luz", "ya", "."], lambda token: "SpaceAfter=No" if token == "ya" else "_")] * 3
    tuned = trained(more, f"--from={tmp_path / 'model'}", "--epochs=1", model="tuned")
    assert [" ".join(sentence.words) for sentence in split(tuned, text)] == expected


def test_resuming_with_no_spaces_adds_a_tokenizer_and_nothing_else(trained, tmp_path, capsys):
    rng, words = random.Random(1), ["我们", "看", "大熊猫", "和", "朋友"]
    blocks = [conllu([*rng.choices(words, k=5), "。"]) for _ in range(100)]
    assert "tokenizer" not in trained(blocks).networks
    assert "all 600 training words have a space after them" in capsys.readouterr().err
    shutil.copytree(tmp_path / "model", tmp_path / "before")
    for flags in (["--no-spaces"], []):
        sentences = split(trained(blocks, "--resume", *flags), "朋友和我们看大熊猫。我们看朋友。")
        assert [" ".join(s.words) for s in sentences] == ["朋友 和 我们 看 大熊猫 。", "我们 看 朋友 。"]
    before, after = (json.loads((tmp_path / name / "model.json").read_text()) for name in ("before", "model"))
    del after["networks"]["tokenizer"]
    assert after | {"no_spaces": False} == before


def test_words_with_spaces_are_learned_from_a_treebank_that_spaces_everything(trained):
    rng = random.Random(1)
    words = ["học sinh", "đi", "thành phố", "và", "máy vi tính"]
    model = trained([conllu([*rng.choices(words, k=5), "."]) for _ in range(200)])
    text = "học sinh đi thành\nphố và máy vi tính. đi và học  sinh đi thành phố ."
    first, second = split(model, text)
    assert first.as_conllu("text").words == ["học sinh", "đi", "thành phố", "và", "máy vi tính", "."]
    assert [text[start:end] for start, end in second.spans] == [
        "đi",
        "và",
        "học  sinh",
        "đi",
        "thành phố",
        ".",
    ]
    assert "Typed=th\\u00E0nh\\nph\\u1ED1" in first.as_conllu("text").text()
    lines = split_each_line(model, ["đi học\n", "sinh và thành phố."], "text")
    assert [each.words for each in lines] == [["đi", "học"], ["sinh", "và", "thành phố", "."]]


def test_training_counts_the_words_that_cannot_be_found(trained, capsys):
    blocks = [conllu(["sol", "ya", "."], attached("ya"))] * 5
    blocks.append(conllu(["qu", "ix", "ya", "."], attached("qu", "ya")))  # a seam that is seen once
    blocks.append(conllu([["al", "a", "el"], "ya", "."], attached("ya")))
    trained(blocks, "--epochs=1")
    assert "no way to find 4 of the 23 training words, the first in the sentence at trees:21" in (
        capsys.readouterr().err
    )


def test_a_tokenizer_stores_no_address_and_nothing_seen_once(trained):
    """The words run through many windows, so some lie where two overlap."""
    rng = random.Random(1)
    once = ["".join(rng.choices("bcdfghklmnpqrstvwxz", k=8)) for _ in range(100)]
    addresses = ["ann@secret.example", "https://secret.example/a", "secret.org"]
    blocks = [conllu([word, rng.choice(addresses), "ya", "."], attached("ya")) for word in once]
    blocks += [conllu(["bo", "@", "ya", "."], attached("bo", "@", "ya"))] * 2
    blocks.append(conllu([["zum", "zu", "dem"], "ya", "."], attached("ya")))
    tokenizer = trained(blocks, "--epochs=1").networks["tokenizer"].network
    stored = " ".join([*tokenizer.features, *tokenizer.seams, *tokenizer.spelled_out])
    assert "w ya" in stored
    assert [word for word in [*once, "secret", "zum", "bow @", "@w ya"] if word in stored] == []
