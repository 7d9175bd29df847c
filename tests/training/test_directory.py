"""`train` loses nothing that it finds in the model's directory."""

import json
import logging
import shutil
from pathlib import Path

import numpy as np
import pytest

import refparse
from refparse import train as train_command
from refparse.models.model import load_model
from refparse.recipes import pack

pytestmark = pytest.mark.slow

STORED = Path(__file__).parents[1] / "stored"


def contents(directory):
    return {path: path.read_bytes() for path in Path(directory).rglob("*") if path.is_file()}


def written(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)


@pytest.mark.parametrize("has_checkpoint", [True, False])
def test_a_finished_model_is_replaced_only_on_request(train, capsys, has_checkpoint):
    assert train("--system=scorer") == 0
    if not has_checkpoint:
        shutil.rmtree("model/checkpoint")
    before = contents("model")
    capsys.readouterr()
    assert train_command.main([]) == 2  # which would train on the sample
    message = capsys.readouterr().err
    assert "--overwrite" in message and "--resume" in message
    assert contents("model") == before
    assert train("--system=base", "--overwrite") == 0
    assert load_model(Path("model")).systems == ["base"]
    assert not list(Path("model").rglob("scorer*"))


@pytest.mark.parametrize("flags", [[], ["--overwrite"], ["--resume"]])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("model.json", '{"format": 1, "layers": 3}'),
        ("model.json", "not JSON"),
        ("checkpoint", "model_checkpoint_path: x"),
        ("checkpoint/run.json", '{"format": 1}'),
        ("checkpoint/train.log", "mine"),
        ("checkpoint/scorer.state.npz", "mine"),
    ],
)
def test_a_users_file_in_the_way_is_a_refusal(train, capsys, flags, name, text):
    written(name, text)
    before = contents(".")
    assert train("--model=.", *flags) == 2
    assert f"{name}: " in capsys.readouterr().err
    assert contents(".") == before


def test_a_users_other_files_stay_through_every_kind_of_run(train):
    written("train.json", '[{"text": "my data"}]')
    written("train.log", "train: my own log")
    for name in (
        ".lock",
        ".mine.npz.lock",
        "out.log",
        "checkpoint/mine.state.npz",
        "checkpoint/.mine.partial",
    ):
        written(name, "mine")
    for name in ("weights.npz", "scorer-0123456789abcdef.npz"):
        np.savez(name, words=np.ones(3))
    before = contents(".")
    for flags in ([], ["--resume", "--epochs=2"], ["--overwrite", "--seed=2"]):
        assert train("--model=.", "--system=scorer", *flags) == 0
        assert contents(".").items() >= before.items()
    assert load_model(Path()).systems == ["scorer"]
    assert json.loads(Path("checkpoint/train.json").read_text())[0]["seed"] == 2


def test_a_log_redirected_to_train_log_is_no_obstacle(command, small_treebank, tmp_path):
    (tmp_path / "train.log").touch()  # as the shell leaves it
    flags = ["--model", tmp_path, "--system=scorer", "--epochs=1", "--jobs=1"]
    assert command("train", *small_treebank, *flags).returncode == 0
    assert (tmp_path / "train.log").read_bytes() == b""


def test_an_earlier_releases_history_is_its_own_too(train):
    shutil.copytree(STORED / "format-3" / "model", "model")
    assert train("--system=base", "--overwrite") == 0
    assert "base epoch 1/1" in Path("model/train.log").read_text("utf-8")
    (start,) = json.loads(Path("model/train.json").read_text())
    assert start["system"] == "base"


def test_resuming_drops_no_network_whose_checkpoint_was_deleted(train, capsys):
    assert train("--system=scorer") == 0
    Path("model/checkpoint/scorer.state.npz").unlink()
    assert train("--system=base", "--resume") == 2
    assert "scorer.state.npz: is missing" in capsys.readouterr().err
    assert load_model(Path("model")).systems == ["scorer"]


def test_packing_replaces_a_model_only_on_request_and_never_its_own_source(train):
    assert train("--system=scorer") == train("--system=base", "--model=other") == 0
    before = contents(".")
    assert pack.main(["model", "other"]) == pack.main(["model", "model/", "--overwrite"]) == 2
    assert contents(".") == before
    assert pack.main(["model", "other", "--overwrite"]) == 0
    assert load_model(Path("other")).systems == ["scorer"]


def test_packing_replaces_no_users_file(train):
    assert train("--system=scorer") == 0
    written("packed/train.json", "mine")
    written("taken/model.json", "mine")
    assert pack.main(["model", "packed"]) == 0
    assert pack.main(["model", "taken"]) == 2
    assert Path("packed/train.json").read_text() == Path("taken/model.json").read_text() == "mine"
    assert Path("packed/train.log").read_bytes() == Path("model/train.log").read_bytes()


def test_the_log_file_gets_the_progress_that_the_caller_does_not_show(train, small_treebank, caplog):
    caplog.set_level(logging.WARNING, "refparse")
    caplog.handler.setLevel(logging.NOTSET)
    refparse.train_model(*small_treebank[1::2], "model", system="scorer", epochs=1)
    assert "scorer epoch 1/1" in Path("model/train.log").read_text("utf-8")
    assert not caplog.records


def test_the_record_says_what_decides_the_rounding(train, monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")
    assert train("--system=scorer") == 0
    (start,) = json.loads(Path("model/train.json").read_text())
    machine = start["machine"]
    assert machine["environment"]["OPENBLAS_CORETYPE"] == "Nehalem"
    assert machine["blas"] and machine["processor_features"] and start["jobs"] == 1


def test_a_run_is_not_resumed_on_other_feats(train, capsys):
    flags = ["--train=trees", "--dev=trees", "--system=scorer", "--preset=best", "--tags=predicted"]
    written("trees", "1\tGo\t_\tVERB\t_\tMood=Imp\t0\troot\t_\t_\n\n")
    assert train(*flags) == 0
    written("trees", "1\tGo\t_\tVERB\t_\tMood=Ind\t0\troot\t_\t_\n\n")
    assert train(*flags, "--resume") == 2
    assert "another FEATS in --train" in capsys.readouterr().err
