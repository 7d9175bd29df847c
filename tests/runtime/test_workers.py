import itertools
import operator
import os
import subprocess
from functools import partial

import numpy as np
import pytest

from refparse.runtime.errors import InputError, check_length
from refparse.runtime.workers import SharedArrays, Workers


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_order_from_an_endless_input(jobs):
    with Workers(jobs, 10) as workers:
        assert list(itertools.islice(workers.map(operator.mul, itertools.count()), 20)) == [
            *range(0, 200, 10)
        ]


def test_a_long_item_holds_up_no_other(tmp_path):
    # The first command cannot end until the last has run, so that must not wait behind it.
    os.mkfifo(tmp_path / "pipe")
    commands = ["read status < pipe; exit $status", "exit 2", "echo 1 > pipe; exit 3"]
    run = partial(subprocess.call, shell=True, cwd=tmp_path, timeout=60)
    with Workers(2, run) as workers:
        assert workers.map_long_items(operator.call, commands) == [1, 2, 3]


def test_a_workers_error_reaches_the_caller():
    with Workers(2, 5000) as workers, pytest.raises(InputError, match="here"):
        list(workers.map(check_length, ["here"]))


def test_what_a_worker_writes_is_seen_here():
    shared = SharedArrays({"a": np.zeros((2, 2)), "b": np.zeros(1)})
    with Workers(2, shared) as workers:
        list(workers.map(SharedArrays.assign, [{"a": np.eye(2), "b": np.array([3])}]))
    assert {name: view.tolist() for name, view in shared.views().items()} == {"a": [[1, 0], [0, 1]], "b": [3]}
