"""What the commands share: flags, the log and exit status. NumPy waits until its thread count is set."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from refparse.bundle import ENGLISH
from refparse.models.systems import READINGS, SYSTEMS
from refparse.runtime.errors import InputError, log

# Exit statuses.
DONE = 0
FAULT_FOUND = 1
BAD_INPUT = 2
INTERRUPTED = 130
CLOSED_PIPE = 141

USUAL_MODEL = Path("model")  # where `train` saves, and where `parse` looks first


class Arguments(argparse.ArgumentParser):
    def __init__(self, command: str, description: str | None) -> None:
        """The description's first paragraph opens the help, and the rest closes it."""
        opening, _, closing = (description or "").partition("\n\n")
        super().__init__(f"refparse {command}", description=opening, epilog=closing, allow_abbrev=False)
        self.formatter_class = argparse.RawDescriptionHelpFormatter

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see --help)\n")

    def add_columns(self) -> None:
        help = "another layout, such as form,upos,_,head: CoNLL-U's names, and _ for a column to pass over"
        self.add_argument("--columns", metavar="NAMES", help=help)

    def add_jobs(self) -> None:
        help = "cores to use (default: all)"
        self.add_argument("--jobs", type=positive, default=all_cores(), metavar="N", help=help)

    def add_model(self) -> None:
        help = "default: ./model if it exists, else the bundled English model"
        self.add_argument("--model", type=Path, metavar="DIR", help=help)
        self.add_argument("--encoder", metavar="DIR", help="the model's pretrained encoder, if it has moved")


def all_cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def add_system_flags(add: Callable[..., object]) -> None:
    """Those that `parse` and `explain` share. `add` is a group's `add_argument`."""
    add("--system", choices=SYSTEMS, help="any that the model holds (default: the one that was trained)")
    help = "the transition parser's weight against future reward, from 0 to 1 (default: chosen on dev)"
    add("--beta", type=_beta, metavar="B", help=help)
    add("--reading", choices=READINGS, help="how Eq. 12 mixes the two (default: chosen on dev)")


# Types of arguments.


def natural(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least {least}, not {text!r}")
    return int(text)


positive = partial(natural, least=1)


def _beta(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"must be a number from 0 to 1, not {text!r}")


def text_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is not a text encoding; try UTF-8 or GB18030") from None
    return name


# Running a command.


def use_one_thread() -> None:
    """The matrices are small: a process on each core is faster than BLAS threads, and is repeatable."""
    for library in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[library] = "1"


def run_command(
    arguments: Arguments, run: Callable[[argparse.Namespace], int | None], argv: Sequence[str] | None
) -> int:
    """Runs a command, with its log on standard error, and returns its exit status."""
    options = arguments.parse_args(argv)
    use_one_thread()
    handler = logging.StreamHandler(sys.stderr)
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        status = run(options) or DONE
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's own last flush fails
        return CLOSED_PIPE
    except InputError as error:
        log.error("%s: %s", arguments.prog, error)
        return BAD_INPUT
    except OSError as error:
        log.error("%s: %s: %s", arguments.prog, error.filename or "output", error.strerror or error)
        return BAD_INPUT
    except (BrokenExecutor, MemoryError) as error:
        cause = "out of memory" if isinstance(error, MemoryError) else "a worker died, perhaps out of memory"
        log.error("%s: %s; free some, or try fewer --jobs", arguments.prog, cause)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        log.removeHandler(handler)


def default_model() -> Path:
    if not (USUAL_MODEL / "model.json").exists():
        return ENGLISH
    log.info("using the model in ./%s", USUAL_MODEL)
    return USUAL_MODEL


def model_files(directory: str | Path | None) -> list[Path]:
    """The files that --model stands for, whether it was given or not."""
    directories = [Path(directory)] if directory else [USUAL_MODEL, ENGLISH]
    patterns = ("model.json", "*.npz", "train.json", "train.log", "checkpoint/*")
    return [path for folder in directories for pattern in patterns for path in folder.glob(pattern)]
