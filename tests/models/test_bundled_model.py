import json
import re
import shutil

import numpy as np
import pytest

import refparse
from refparse.bundle import ENGLISH
from refparse.corpus.sentences import Analysis
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models.model import load_model, save_model
from refparse.parse import main


def test_it_is_within_its_size():
    assert sum(path.stat().st_size for path in ENGLISH.iterdir()) <= 15_000_000


@pytest.mark.parametrize(("tags", "floor"), [("gold", 88), ("predicted", 88)])
def test_it_scores_what_its_card_says(shared, tmp_path, tags, floor):
    test, output = shared / "treebanks" / "en_ewt" / "test.conllu", tmp_path / "parsed.conllu"
    assert main([str(test), f"--model={ENGLISH}", f"--tags={tags}", f"--output={output}"]) == 0
    scores = refparse.evaluate_files(test, output)
    row = next(
        line for line in (ENGLISH / "README.md").read_text("utf-8").split("\n") if f"test, {tags}" in line
    )
    assert scores[:2] == pytest.approx([float(cell) for cell in row.split("|")[2:4]], abs=0.05)
    assert scores.las >= floor


def test_its_confidences_in_a_long_sentence_are_the_marginals_to_more_digits_than_are_written():
    words = 12 * ["She", "saw", "the", "man", "with", "a", "telescope", ",", "and", "he", "left"]
    pipeline = build(load_model(ENGLISH), Request(system="scorer", confidence=True))
    batch = pipeline.scored([Analysis(words)])
    (parse,) = pipeline.decoder(batch)
    in_float64 = refparse.marginals(batch.scores[0].arcs)[parse.heads, range(1, len(words) + 1)]
    assert parse.confidences == pytest.approx(in_float64, abs=1e-5)


def test_it_is_the_default_unless_a_model_was_trained_here(command, sample_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "Yesterday I gave Ann's brother what he wanted.\n"

    def run(*flags):
        return command("parse", "--text", "--split-punctuation", *flags, stdin=text)

    bundled = run()
    assert bundled.stdout == run("--model", ENGLISH).stdout and "./model" not in bundled.stderr
    shutil.copytree(sample_model, "model", ignore=shutil.ignore_patterns("checkpoint"))
    own = run()
    assert own.stdout == run("--model", sample_model).stdout != bundled.stdout and "./model" in own.stderr


def test_its_trace_is_audited_with_no_model_named(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("parse", "--text", "--trace", "trace", stdin="Dogs bark .").returncode == 0
    assert command("audit", "trace", "trace").stdout.startswith("PASS")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("The dog sleeps .", None),
        ("12 , 7 .", None),
        ("Geese honk .", None),
        ("The dog went home.", "'home.' is one; try --split-punctuation"),
        ("我 喜欢 狗 。", "few of these words"),
        ("Der Hund schläft heute nicht .", "few of these words"),
    ],
)
def test_input_that_it_is_not_for_gets_a_warning(command, text, warning):
    for result in (command("parse", "--text", stdin=text), command("explain", text)):
        assert result.returncode == 0 and (
            warning in result.stderr if warning else "warning" not in result.stderr
        )


def test_the_api_warns_once(caplog):
    parser = refparse.load()
    for _ in range(2):
        parser.parse(["The", "dog"], ["DT", "NN"])
    assert ["few of these tags" in message for message in caplog.messages] == [True]


def test_packing_moves_a_weight_by_at_most_half_a_step(sample_model, tmp_path):
    save_model(model := load_model(sample_model), tmp_path, packs=True)
    for name, (_, weights, _) in load_model(tmp_path).networks.items():
        for key, exact in model.networks[name].weights.items():
            assert weights[key].dtype == np.float32
            assert (abs(weights[key] - exact) <= abs(exact).max(axis=-1, keepdims=True) / 253).all()
    sizes = [sum(path.stat().st_size for path in each.glob("*.npz")) for each in (tmp_path, sample_model)]
    assert sizes[0] < 0.3 * sizes[1]


def test_it_holds_no_address():
    """In any string of its manifest or its history. The pattern is this test's own."""
    address = re.compile(r"\w@|@\w|^\+.*@|://|www\.\w|\w\.[a-z]{2}", re.IGNORECASE)
    manifest = json.loads((ENGLISH / "model.json").read_bytes())
    own_files = {path.name for path in ENGLISH.iterdir()}
    history = json.loads((ENGLISH / "train.json").read_bytes()), (ENGLISH / "train.log").read_text("utf-8")
    stored = list(strings_in([manifest, history[0], history[1].split()]))
    files = own_files | {"train.conllu", "dev.conllu"}
    assert "w the" in stored
    assert [each for each in stored if address.search(each) and each.split(":")[0] not in files] == []
    assert {name for name in own_files if not name.endswith(".npz")} == {
        "README.md",
        "model.json",
        "train.json",
        "train.log",
    }


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in([*value, *value.values()])
    elif isinstance(value, list):
        for each in value:
            yield from strings_in(each)
