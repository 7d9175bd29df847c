"""What a release stored opens whole in this one. Each folder was made by `make_fixture.py` of its release."""

import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from stored.tiny_presets import tiny

import refparse
from refparse import audit, parse, train
from refparse.corpus.dependency_files import read_treebank
from refparse.models.array_files import read_arrays
from refparse.models.model import load_model, save_model
from refparse.models.presets import PRESETS
from refparse.models.upgrade import MODEL_FORMAT

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
FOLDERS = sorted(HERE.glob("format-*"))
TREES = str(HERE / "trees.conllu")
each_format = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def resume(model, monkeypatch):
    preset, tags = load_model(model).preset, load_model(model).tags
    monkeypatch.setitem(PRESETS, preset, tiny(PRESETS[preset]))
    flags = [f"--train={TREES}", f"--dev={TREES}", f"--embeddings={HERE / 'vectors.txt'}", f"--model={model}"]
    return train.main([*flags, f"--preset={preset}", f"--tags={tags}", "--epochs=3", "--jobs=1", "--resume"])


def test_each_format_has_a_sample():
    formats = {json.loads((folder / "model" / "model.json").read_bytes())["format"] for folder in FOLDERS}
    assert formats == set(range(1, MODEL_FORMAT + 1))


@each_format
def test_a_stored_model_gives_the_same_parses(folder, tmp_path):
    expected = sorted(folder.glob("*.conllu"))
    assert len(expected) > 2
    for path in expected:
        flags = [f"--system={path.stem}"]
        if path.stem == "tagged":
            flags = ["--tags=predicted", "--reading=log-sum", "--beta=0.5"]
        assert parse.main([TREES, f"--model={folder / 'model'}", f"--output={tmp_path / 'out'}", *flags]) == 0
        found, stored = ([(s.heads(), s.labels) for s in read_treebank(p)] for p in (tmp_path / "out", path))
        assert found == stored, path.name
        if load_model(folder / "model").vocabulary.lemmas:
            found, stored = ([s.column("lemma") for s in read_treebank(p)] for p in (tmp_path / "out", path))
            assert found == stored, path.name


@each_format
def test_a_stored_trace_passes_its_audit(folder, capsys):
    assert audit.main(["trace", str(folder / "trace.jsonl"), f"--model={folder / 'model'}"]) == 0
    assert "4 sentences" in capsys.readouterr().out


@each_format
def test_a_stored_checkpoint_goes_on_as_it_would_have(folder, tmp_path, monkeypatch):
    model = shutil.copytree(folder / "model", tmp_path / "model")
    assert resume(model, monkeypatch) == 0
    assert load_model(model).systems == load_model(folder / "model").systems
    found = read_arrays(model / "checkpoint" / "ch.state.npz")
    expected = read_arrays(folder / "ch-after-3-epochs.npz")
    assert json.loads(found.pop("progress").item()) == json.loads(expected.pop("progress").item())
    assert found.keys() == expected.keys()
    for name in found:
        np.testing.assert_allclose(found[name], expected[name], atol=1e-5, err_msg=name)


@each_format
def test_a_stored_model_is_saved_in_the_current_format_with_all_its_systems(folder, tmp_path):
    stored = load_model(folder / "model")
    save_model(stored, tmp_path)
    assert json.loads((tmp_path / "model.json").read_bytes())["format"] == MODEL_FORMAT
    saved = load_model(tmp_path)
    assert (saved.systems, saved.mixings, saved.tags) == (stored.systems, stored.mixings, stored.tags)
    assert {name: each.network for name, each in saved.networks.items()} == {
        name: each.network for name, each in stored.networks.items()
    }


def test_a_stored_packed_model_has_its_weights():
    """`python -m refparse.recipes.pack` made it from the model beside it."""
    exact, packed = (load_model(HERE / "format-2" / name) for name in ("model", "packed"))
    assert packed.systems == exact.systems
    for name, (_, weights, _) in exact.networks.items():
        for key, array in weights.items():
            np.testing.assert_allclose(packed.networks[name].weights[key], array, atol=abs(array).max() / 253)


def bytes_of(pattern):
    return lambda _: next((FOLDERS[0] / "model").glob(pattern)).read_bytes()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("run.json", lambda data: data.replace(b'"format": 1', b'"format": 4'), "has format 4"),
        ("run.json", lambda data: data[:40], "run.json: is truncated"),
        ("ch.state.npz", lambda data: data[:-99], "ch.state.npz: is truncated"),
        ("ch.state.npz", bytes_of("checkpoint/scorer.state.npz"), "do not fit"),
        ("ch.state.npz", bytes_of("checkpoint/yamada.state.npz"), "do not fit"),
        ("yamada.state.npz", bytes_of("checkpoint/ch.state.npz"), "do not fit"),
        ("yamada.state.npz", bytes_of("checkpoint/labeller.state.npz"), "do not fit"),
        ("ch.state.npz", bytes_of("ch-*.npz"), "is not a checkpoint"),
    ],
)
def test_a_newer_or_damaged_checkpoint_is_refused(tmp_path, monkeypatch, capsys, name, damage, message):
    model = shutil.copytree(FOLDERS[0] / "model", tmp_path / "model")
    path = model / "checkpoint" / name
    path.write_bytes(damaged := damage(path.read_bytes()))
    assert resume(model, monkeypatch) == 2 and message in capsys.readouterr().err
    assert path.read_bytes() == damaged
    assert (model / "model.json").read_bytes() == (FOLDERS[0] / "model" / "model.json").read_bytes()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace('"trace":1', '"trace":2'), "version 2"),
        (lambda text: text[:-30], "not a JSON"),
    ],
)
def test_a_newer_or_damaged_trace_is_refused(tmp_path, capsys, damage, message):
    (trace := tmp_path / "trace.jsonl").write_text(damage((FOLDERS[0] / "trace.jsonl").read_text()))
    assert audit.main(["trace", str(trace), f"--model={FOLDERS[0] / 'model'}"]) == 2
    assert message in capsys.readouterr().err


@each_format
def test_a_resumed_run_saves_no_word_that_was_seen_once(folder, tmp_path, monkeypatch):
    counts = Counter(word.lower() for sentence in read_treebank(TREES) for word in sentence.words)
    model = shutil.copytree(folder / "model", tmp_path / "model")
    assert resume(model, monkeypatch) == 0
    kept = set(load_model(model).vocabulary.words) - {""}  # an SVM's model keeps their places
    assert kept == {word for word, count in counts.items() if count > 1} != set(counts)
    assert resume(model, monkeypatch) == 0  # now from the checkpoint that this release has written


@each_format
def test_leaving_out_rare_words_changes_nothing_for_the_others(folder, tmp_path):
    stored = load_model(folder / "model")
    save_model(stored, tmp_path)
    common = [word for word in load_model(tmp_path).vocabulary.words if word]
    words = [*common, "unseen", *reversed(common)]
    for system in stored.systems:
        before, after = (refparse.load(each, system=system) for each in (folder / "model", tmp_path))
        assert before.parse(words) == after.parse(words)
        if system == "scorer":
            np.testing.assert_array_equal(before.scores(words), after.scores(words))


def test_an_old_record_of_training_loses_its_paths(tmp_path, monkeypatch):
    model = shutil.copytree(HERE / "format-3" / "model", tmp_path / "model")
    starts = json.loads((model / "checkpoint" / "train.json").read_text())
    starts[0] |= {"source": "/home/ann/model", "encoder": "C:\\ann\\bert", "dev": {"name": "/dev/fd/63"}}
    (model / "checkpoint" / "train.json").write_text(json.dumps(starts))
    (model / "checkpoint" / "train.log").write_text("reading the sentences with /home/ann/bert\n")
    assert resume(model, monkeypatch) == 0
    assert "\nreading the sentences with bert\n" in (model / "train.log").read_text("utf-8")
    first, *later = json.loads((model / "train.json").read_text())
    assert [first[key]["name"] for key in ("source", "encoder", "dev")] == ["model", "bert", "63"]
    assert len(later) == len(starts)


def test_an_old_checkpoint_remembers_no_spaces(tmp_path, monkeypatch):
    model = shutil.copytree(HERE / "format-3" / "model", tmp_path / "model")
    folder = model / "checkpoint"
    (folder / "tokenizer-spaced.state.npz").rename(folder / "tokenizer-unspaced.state.npz")
    assert resume(model, monkeypatch) == 0
    assert load_model(model).no_spaces
    assert [path.name for path in folder.glob("tokenizer*")] == ["tokenizer.state.npz"]
