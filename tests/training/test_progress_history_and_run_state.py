import json
from types import SimpleNamespace

import pytest

from refparse import InputError
from refparse.training import history, progress
from refparse.training.progress import Progress, duration
from refparse.training.run_state import RunState


@pytest.fixture
def now(monkeypatch, caplog):
    caplog.set_level("INFO", "refparse")
    clock = SimpleNamespace(seconds=100)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    return clock


def test_a_duration_has_hours_minutes_and_seconds():
    assert duration(2 * 3600 + 3 * 60 + 3.6) == "2:03:04"


def test_a_log_gets_a_line_every_twenty_seconds_and_at_each_epoch_s_end(now, caplog):
    shown = Progress("ch", epochs=5, words_an_epoch=100, epochs_done=1)
    for now.seconds, words in [(119.5, 30), (120, 70), (139.5, 0), (140, 20)]:
        shown.advance(2, words)
    shown.end_epoch(2, 1.5, {"uas": 80, "las": 70}, is_best=True)
    shown.end_epoch(3, 1.25, {}, is_best=False)
    assert caplog.messages == [
        "ch epoch 2/5: 99%, 5 words/s, 0:01:00 left",
        "ch epoch 2/5: 19%, 3 words/s, 0:01:33 left",
        "ch epoch 2/5: loss 1.500, dev UAS 80.00 LAS 70.00 (best), 3 words/s, 0:01:33 left",
        "ch epoch 3/5: loss 1.250, dev has no tags, 3 words/s, 0:01:33 left",
    ]


@pytest.mark.parametrize(
    ("epochs", "line"),
    [(1, "ch: 0%, 0 words/s, 0:00:09 left"), (2, "ch epoch 1/2: 0%, 0 words/s, 0:00:19 left")],
)
def test_a_terminal_s_line_is_redrawn_and_then_erased(now, monkeypatch, capsys, epochs, line):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    shown = Progress("ch", epochs, 10)
    for now.seconds, words in [(100.25, 0), (104, 1), (104.25, 0), (104.5, 0)]:
        shown.advance(1, words)
    shown.end_epoch(1, 0, {}, False)
    assert capsys.readouterr().err.split("\x1b[K") == [line, f"\r{line}", "\r", ""]


def test_each_start_is_added_to_the_record_with_its_machine(tmp_path):
    for seed in (1, 2):
        history.record_start(tmp_path, {"networks": {}, "seed": seed})
    first, second = json.loads((tmp_path / "train.json").read_bytes())
    assert (first["seed"], second["seed"]) == (1, 2)
    assert isinstance(first["machine"]["processor_features"], list)
    assert history.own_history(tmp_path) == ["train.json"]


@pytest.mark.parametrize(
    "text",
    ["{", "[1]", "1", '[{"refparse": 1}]', '[{"refparse": 1, "networks": 1, "dev": {"a": 1}}]', "[" * 9999],
    ids=range(6),
)
def test_a_user_s_own_train_json_is_not_written_over(tmp_path, text):
    (tmp_path / "train.json").write_text(text)
    assert history.writable_history(tmp_path) == ["train.log"]


def test_a_run_is_resumed_only_under_its_own_identity_and_may_add_to_it(tmp_path):
    first = RunState(tmp_path, resume=False, overwrite=False)
    first.begin({"--seed": 2}, no_spaces=False)
    assert (first.record.finished, first.record.no_spaces, first.record.is_old) == (False, False, False)
    for seed in (1, 3):
        with pytest.raises(InputError, match="had another --seed"):
            RunState(tmp_path, True, False).begin({"--seed": seed}, False)
    first.record.finished = True
    first.save()
    second = RunState(tmp_path, True, False)
    second.begin({"--tags": "gold"}, False)
    assert (second.record.identity, second.record.finished) == ({"--seed": 2, "--tags": "gold"}, False)


def test_no_spaces_starts_the_tokenizer_again_once_and_what_a_kill_left_goes(tmp_path):
    def tokenizer_stays(no_spaces):
        state = RunState(tmp_path, resume=True, overwrite=False)
        state.checkpoint("tokenizer").touch()
        state.begin({}, no_spaces)
        return state.checkpoint("tokenizer").exists()

    RunState(tmp_path, False, False).begin({}, False)
    (tmp_path / f".ch-{'0' * 16}.npz.partial").touch()
    (tmp_path / "checkpoint/.ch.state.npz.lock").touch()
    assert [tokenizer_stays(flag) for flag in (False, True, True)] == [True, False, True]
    assert list(tmp_path.rglob(".*")) == []
    with pytest.raises(InputError, match="holds an unfinished run"):
        RunState(tmp_path, False, False)


def test_an_epoch_that_takes_no_time_still_has_a_pace(now, caplog):
    shown = Progress("ch", epochs=1, words_an_epoch=2)
    shown.advance(1, 2)
    shown.end_epoch(1, 0, {}, False)
    assert caplog.messages[0].endswith("2,000,000 words/s, 0:00:00 left")
