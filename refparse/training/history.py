"""`train.json` and `train.log`: what it takes to repeat a run, and how it went.

Both grow in `checkpoint/`, and are copied beside the model whenever it is saved. Neither holds an absolute
path, since a model is passed around.
"""

import hashlib
import json
import logging
import os
import platform
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

import refparse
from refparse.corpus.text_files import text_output
from refparse.models import upgrade
from refparse.runtime.errors import log

STARTS = "train.json"  # a list, with an entry for each time that `train` was started
LOG = "train.log"
HISTORY_FILES = (STARTS, LOG)
LOG_HEADING = "# The log of refparse train"  # standard error never shows it, so a redirected log lacks it
# These choose BLAS's kernel and how it cuts up a product, and so the order in which floats are added.
BLAS_VARIABLES = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def fingerprint(path: str | Path) -> dict[str, str]:
    """A file's name and SHA-256. A pipe cannot be read again, so it has a name alone."""
    path = Path(path)
    if not path.is_file():
        return {"name": path.name}
    with path.open("rb") as file:
        return {"name": path.name, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


def machine() -> dict[str, Any]:
    """What decides how floats are rounded, and so whether a run elsewhere gives the very same weights."""
    config: Any = np.show_config(mode="dicts")
    blas = config.get("Build Dependencies", {}).get("blas", {})
    features = config.get("SIMD Extensions", {})
    return {
        "system": platform.system(),
        "processor": platform.machine(),
        "processor_features": features.get("baseline", []) + features.get("found", []),
        "blas": blas.get("name"),
        "blas_version": blas.get("version"),
        "environment": {name: os.environ.get(name) for name in BLAS_VARIABLES},
    }


def record_start(folder: Path, settings: dict[str, Any]) -> None:
    """Adds an entry to `train.json`."""
    versions = {
        "refparse": refparse.__version__,
        "python": platform.python_version(),
        "numpy": version("numpy"),
        "autograd": version("autograd"),
    }
    _write_starts(folder, [*_read_starts(folder), versions | {"machine": machine()} | settings])


def _read_starts(folder: Path) -> list[dict[str, Any]]:
    """Nothing, if the folder has no `train.json` of refparse's."""
    try:
        starts = json.loads((folder / STARTS).read_bytes())
        is_own = all(start.keys() >= {"refparse", "networks"} for start in starts)
        return [upgrade.start_without_paths(start) for start in starts] if is_own else []
    except (OSError, ValueError, AttributeError, LookupError, TypeError, RecursionError):
        return []


def _write_starts(folder: Path, starts: list[dict[str, Any]]) -> None:
    with text_output(folder / STARTS) as file:
        json.dump(starts, file, indent=1)


@contextmanager
def logging_to(folder: Path) -> Iterator[None]:
    """Adds to `train.log` every line of progress, even those that the caller's logging would not show."""
    _copy_log(folder, folder)  # which begins one, or brings an earlier release's up to date
    handler = logging.FileHandler(folder / LOG, encoding="utf-8", errors="backslashreplace")
    own_level = log.level
    shown_level = log.getEffectiveLevel()

    def write_and_show_as_before(record: logging.LogRecord) -> bool:
        # Were the handler simply added, the lower level would also flood the caller's own handlers.
        handler.handle(record)
        return record.levelno >= shown_level

    log.setLevel(min(shown_level, logging.INFO))
    log.addFilter(write_and_show_as_before)
    try:
        with closing(handler):
            yield
    finally:
        log.removeFilter(write_and_show_as_before)
        log.setLevel(own_level)


def own_history(directory: Path) -> list[str]:
    """Which of the two files lie there and are refparse's."""
    starts = _read_starts(directory)
    names = [STARTS] if starts else []
    if (directory / LOG).is_file():
        with (directory / LOG).open(encoding="utf-8", errors="replace") as file:
            first_line = file.readline(200).rstrip("\n")
        if first_line == LOG_HEADING or upgrade.is_old_log(first_line, starts):
            names.append(LOG)
    return names


def writable_history(directory: Path) -> list[str]:
    """Which of the two files may be written there. The user may have one of the same name."""
    own = own_history(directory)
    return [name for name in HISTORY_FILES if name in own or not os.path.lexists(directory / name)]


def copy_history(source: Path, target: Path, names: Sequence[str]) -> None:
    if STARTS in names:
        _write_starts(target, _read_starts(source))
    if LOG in names:
        _copy_log(source, target)


def _copy_log(source: Path, target: Path) -> None:
    text = (source / LOG).read_text("utf-8", errors="replace") if (source / LOG).exists() else ""
    if not text.startswith(LOG_HEADING):
        text = f"{LOG_HEADING}\n{upgrade.log_without_paths(text)}"
    with text_output(target / LOG) as file:
        file.write(text)
