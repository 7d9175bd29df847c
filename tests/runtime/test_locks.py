import errno
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import refparse
from refparse import train
from refparse.runtime import locks


@pytest.mark.parametrize("flags", [[], ["--overwrite"], ["--resume"]])
def test_a_second_run_is_refused_while_the_first_lives(tmp_path, small_treebank, capsys, flags):
    with locks.locked_folder(tmp_path):
        assert train.main([*small_treebank, "--model", str(tmp_path), *flags]) == 2
        assert f"{tmp_path}: another run is writing it" in capsys.readouterr().err
        with pytest.raises(refparse.InputError, match="another run"):
            refparse.train_model(small_treebank[1], small_treebank[3], tmp_path, overwrite=True)
    assert list(tmp_path.iterdir()) == []


def test_training_holds_the_lock_until_it_is_killed(tmp_path, small_treebank):
    arguments = [sys.executable, "-m", "refparse.train", *small_treebank, "--model", tmp_path, "--jobs", "1"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, cwd=Path(__file__).parents[2]) as first:
        try:
            assert b"train:" in first.stderr.readline()
            with pytest.raises(refparse.InputError, match="another run"), locks.locked_folder(tmp_path):
                pass
        finally:
            first.kill()
    with locks.locked_folder(tmp_path):
        assert (tmp_path / ".refparse.lock").exists()


def test_a_folder_in_which_nothing_was_written_is_taken_back(tmp_path):
    with locks.locked_folder(tmp_path / "new"):
        assert (tmp_path / "new").is_dir()
    assert list(tmp_path.iterdir()) == []


def failing_with(code):
    def lock(*_):
        raise OSError(code, "failed")

    return lock


def test_windows_reports_a_held_lock_as_a_denied_permission(tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(
        locks, "msvcrt", SimpleNamespace(locking=failing_with(errno.EACCES), LK_NBLCK=2), False
    )
    with pytest.raises(refparse.InputError, match="another run"), locks.locked_folder(tmp_path):
        pass


def test_a_file_system_without_locks_can_still_be_written(tmp_path, monkeypatch):
    monkeypatch.setattr(locks.fcntl, "flock", failing_with(errno.ENOLCK))
    with locks.locked_folder(tmp_path / "new"):
        (tmp_path / "new" / "f").touch()
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["f"]
