import errno
import json
import shutil

import numpy as np
import pytest

import refparse
from refparse.models.model import load_model, save_model


@pytest.fixture
def directory(sample_model, tmp_path):
    return shutil.copytree(
        sample_model, tmp_path / "model", ignore=shutil.ignore_patterns("checkpoint", "train.*")
    )


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def edit_manifest(change):
    def edit(directory):
        manifest = json.loads((directory / "model.json").read_text())
        change(manifest)
        (directory / "model.json").write_text(json.dumps(manifest))

    return edit


def edit_bytes(pattern, change):
    def edit(directory):
        (path,) = directory.glob(pattern)
        path.write_bytes(change(path.read_bytes()))

    return edit


def test_a_loaded_model_saves_as_the_same_files(directory, tmp_path):
    (again := tmp_path / "again").mkdir()
    save_model(load_model(directory), again)
    assert contents(again) == contents(directory)


def test_saving_removes_its_own_stale_arrays_and_nothing_else(directory):
    (directory / "notes.npz").write_text("mine")
    before, model = set(contents(directory)), load_model(directory)
    model.networks["ch"].weights["output.bias"] += 1
    save_model(model, directory)
    assert [name[:3] for name in before ^ set(contents(directory))] == ["ch-", "ch-"]


@pytest.mark.parametrize("files_that_fit", range(5))
def test_a_full_disk_leaves_the_last_good_model(directory, monkeypatch, files_that_fit):
    before, model, written = contents(directory), load_model(directory), []
    for trained in model.networks.values():
        trained.weights["words"] += 1

    def fsync(descriptor):
        written.append(descriptor)
        if len(written) > files_that_fit:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", fsync)
    with pytest.raises(OSError, match="No space left"):
        save_model(model, directory)
    assert contents(directory).items() >= before.items()
    assert not [name for name in contents(directory) if "partial" in name]


def pickled_array(directory):
    (path,) = directory.glob("ch-*.npz")
    np.savez(path, words=np.array([print], object))


def edit_arrays(pattern, change):
    def edit(directory):
        (path,) = directory.glob(pattern)
        np.savez(path, **{name: change(array) for name, array in dict(np.load(path)).items()})

    return edit


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "no model here"),
        (lambda directory: next(directory.glob("scorer-*")).unlink(), r"scorer-\w+.npz: is missing"),
        (edit_bytes("ch-*.npz", lambda data: data[: len(data) // 2]), r"ch-\w+.npz: is truncated"),
        (edit_bytes("ch-*.npz", lambda data: b""), r"ch-\w+.npz: is truncated"),
        (edit_bytes("ch-*.npz", lambda data: data[:9000] + bytes(9) + data[9009:]), "truncated or damaged"),
        (edit_arrays("ch-*.npz", lambda array: array * np.nan), r"ch-\w+.npz: is damaged .* has NaN"),
        (edit_arrays("scorer-*.npz", lambda array: array + np.inf), r"scorer-\w+.npz: is damaged"),
        (edit_arrays("vectors-*.npz", lambda array: array[1:]), r"vectors-\w+.npz: its arrays do not fit"),
        (edit_manifest(lambda each: each["networks"]["ch"]["settings"].update(layers=10**5)), "do not fit"),
        (pickled_array, "truncated or damaged"),
        (edit_bytes("model.json", lambda data: data[:500]), "model.json: is truncated"),
        (edit_bytes("model.json", lambda data: b"[]"), "not refparse's"),
        (edit_manifest(lambda manifest: manifest.update(format=5)), "has format 5"),
        (edit_manifest(lambda manifest: manifest.pop("networks")), "model.json: is damaged"),
        (edit_manifest(lambda manifest: manifest["vocabulary"]["words"].pop()), "do not fit"),
        (edit_manifest(lambda manifest: manifest["mixings"]["ch-global"].update(beta=7)), "no such mixing"),
    ],
)
def test_a_damaged_model_is_refused_with_its_cause(directory, damage, message):
    damage(directory)
    with pytest.raises(refparse.InputError, match=message):
        refparse.load(directory)
