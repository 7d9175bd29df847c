"""Reads and writes text files. `-` is standard input or output, and a `.gz` suffix means gzip."""

import gzip
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from refparse.errors import InputError

STANDARD_STREAM = "-"


def name_of(path: str | Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


def _open(path: str | Path | int, mode: str, compressed: bool, **options: Any) -> IO[str]:
    if compressed:
        return gzip.open(str(path), mode, **options)  # type: ignore[return-value]
    return open(path, mode, closefd=not isinstance(path, int), **options)


def numbered_lines(path: str | Path) -> Iterator[tuple[int, str]]:
    """Each line of a UTF-8 file, without its ending. Only CR and LF end a line."""
    source = sys.stdin.fileno() if path == STANDARD_STREAM else path
    # Undecodable bytes are let through as surrogates, so that the error can name their line.
    options = {"encoding": "utf-8-sig", "errors": "surrogateescape"}
    try:
        with _open(source, "rt", str(path).endswith(".gz"), **options) as file:
            for number, line in enumerate(file, 1):
                if not line.isprintable():
                    _check_is_text(line, f"{name_of(path)}:{number}")
                yield number, line.removesuffix("\n")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name_of(path)}: {getattr(error, 'strerror', None) or error}") from None


def _check_is_text(line: str, place: str) -> None:
    try:
        line.encode()
        if "\0" not in line:
            return
    except UnicodeEncodeError:
        pass
    raise InputError(f"{place}: not UTF-8 text; save it as UTF-8, or name it .gz if it is gzip")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, whose file takes the place of `path` only if the block ends without an error."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        yield path
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        if path.exists():
            partial.chmod(path.stat().st_mode)
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def text_output(path: str | Path) -> Iterator[IO[str]]:
    """UTF-8 with LF, whatever the locale. A file is written whole or not at all."""
    options = {"encoding": "utf-8", "newline": "\n"}
    if path == STANDARD_STREAM:
        with _open(sys.stdout.fileno(), "wt", False, **options) as file:
            yield file
    else:
        compressed = str(path).endswith(".gz")
        with replacing(Path(path)) as partial, _open(partial, "wt", compressed, **options) as file:
            yield file
