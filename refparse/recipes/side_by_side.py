"""Gives each of several runs a core, which wastes less than giving all cores to one run after another."""

import logging
import multiprocessing
from collections.abc import Callable, Mapping
from typing import TypeVar

from refparse.runtime.errors import log
from refparse.runtime.workers import Workers

_Result = TypeVar("_Result")


def side_by_side(runs: Mapping[str, Callable[[], _Result]], jobs: int) -> dict[str, _Result]:
    """Each run's result, by its name."""
    jobs = min(jobs, len(runs))
    if jobs == 1:
        return {name: run() for name, run in runs.items()}
    with Workers(jobs, None) as workers:
        try:
            return dict(zip(runs, workers.map_long_items(_run_in_a_worker, runs.items())))
        except BaseException:  # Ctrl-C must not wait for a whole run
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _run_in_a_worker(_: None, named_run: tuple[str, Callable[[], _Result]]) -> _Result:
    """The workers share standard error, so each line there starts with its run's name."""
    name, run = named_run
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(run)s: %(message)s", defaults={"run": name}))
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        return run()
    finally:
        log.removeHandler(handler)
