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
from typing import TYPE_CHECKING, NoReturn

from refparse.bundle import ENGLISH
from refparse.models.systems import READINGS, SYSTEMS, is_reranked
from refparse.runtime.errors import InputError, log

DONE, FAULT_FOUND, BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 0, 1, 2, 130, 141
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
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        help = "cores to use (default: all)"
        self.add_argument("--jobs", type=positive, default=cores, metavar="N", help=help)


def natural(text: str, least: int = 0) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least {least}, not {text!r}")
    return int(text)


positive = partial(natural, least=1)


def text_encoding(name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is not a text encoding; try UTF-8 or GB18030") from None
    return name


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


if TYPE_CHECKING:
    from refparse.inference.pipeline import Pipeline


def add_parsing_flags(arguments: Arguments) -> None:
    add = arguments.add_argument
    add("--model", type=Path, metavar="DIR", help="default: ./model if it exists, else the bundled English")
    add("--system", choices=SYSTEMS, help="default: the one that was trained")
    add("--beta", type=_beta, metavar="B", help="1: the transition parser; 0: the scorer (default: from dev)")
    add("--reading", choices=READINGS, help="of Eq. 12 (default: from dev)")
    add("--raw", action="store_true", help="read running text, and find its sentences and words")
    add("--split-punctuation", action="store_true", help="split typed English further than at spaces")


def _beta(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"must be a number from 0 to 1, not {text!r}")


def chosen_pipeline(options: argparse.Namespace, for_beam: bool = False) -> "Pipeline":
    from refparse.inference.pipeline import Pipeline
    from refparse.models.model import dev_beta, load_model
    from refparse.search.mixing import Mixing

    pipeline = Pipeline.of(load_model(options.model or default_model()), options.system)
    system, mixing = pipeline.system, pipeline.search.mixing
    for flag in ("beta", "reading", "engine"):
        if getattr(options, flag, None) is not None and not is_reranked(system):
            raise InputError(f"--{flag} needs a system with future reward, which {system} is not")
    if for_beam:
        mixing = pipeline.model.beam_mixings.get(system, mixing)
    if options.beta is not None:
        mixing = Mixing(options.reading or mixing.reading, options.beta)
    elif options.reading not in (None, mixing.reading):
        mixing = Mixing(options.reading, dev_beta(pipeline.model, system, options.reading))
    return pipeline.searching(mixing=mixing)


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
