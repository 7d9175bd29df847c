"""Outsized input, and a machine that runs out of something."""

import errno
import multiprocessing
import os
import sys
from concurrent.futures import BrokenExecutor

import numpy as np
import pytest
from treebank_text import saved

import refparse
from refparse import parse, train
from refparse.cli import Arguments, run_command
from refparse.runtime import workers

pytestmark = pytest.mark.slow


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_outsized_input_is_refused_in_one_line_under_a_cap_of_1_gb(tmp_path):
    from benchmarks.refusals import REFUSALS, run_capped

    for case, cause in REFUSALS.items():
        status, messages, _ = run_capped(case, tmp_path)
        assert (status, cause in messages, messages.count("\n")) == (2, True, 1), (case, messages)


def test_a_caller_can_set_the_limit_on_matrices(monkeypatch):
    monkeypatch.setattr("refparse.charts.scores.MAX_MATRIX_WORDS", 3)
    for decode in (refparse.best_tree, refparse.marginals, lambda each: refparse.batch.best_trees([each])):
        with pytest.raises(refparse.InputError, match=r"4 words .* limit of 3.* REFPARSE_MAX_MATRIX_WORDS"):
            decode(np.ones((5, 5)))
    monkeypatch.setenv("REFPARSE_MAX_MATRIX_WORDS", "4")
    assert refparse.best_tree(np.ones((5, 5))).score == 4


def test_a_warning_does_not_quote_a_huge_word_whole(tmp_path, capfd):
    path = saved(tmp_path / "f", f"{'ж' * 5000}, " * 6)
    assert parse.main([str(path), "--text", "--jobs=1"]) == 0
    assert "жжж" in (warnings := capfd.readouterr().err) and len(warnings) < 300


def die(*_):
    os._exit(9)


def test_a_dead_worker_is_reported_in_one_line(capfd):
    def run(_):
        with workers.Workers(2, None) as pool:
            list(pool.map(die, range(3)))

    assert run_command(Arguments("parse", None), run, []) == 2
    [line] = capfd.readouterr().err.splitlines()
    assert "a worker died, perhaps out of memory" in line


class Fatal:
    def __reduce__(self):
        return os._exit, (9,)


def test_a_worker_that_dies_as_it_starts_does_not_hang_the_parent():
    before = multiprocessing.active_children()
    with pytest.raises(BrokenExecutor), workers.Workers(2, [Fatal(), bytes(10**6)]) as pool:
        list(pool.map(max, range(3)))
    assert multiprocessing.active_children() == before


def test_a_failure_to_share_the_weights_names_the_place(small_treebank, tmp_path, monkeypatch, capfd):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(workers._SPAWN, "RawArray", full)
    assert train.main([*small_treebank, "--model", str(tmp_path), "--jobs=1"]) == 2
    assert "/dev/shm or TMPDIR: No space left" in capfd.readouterr().err
