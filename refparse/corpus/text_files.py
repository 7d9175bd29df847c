"""Reads and writes text files. `-` is standard input or output, and a `.gz` suffix means gzip."""

import codecs
import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from refparse.runtime.errors import InputError
from refparse.runtime.locks import locked

STANDARD_STREAM = "-"
MAX_LINE_LENGTH = 10_000_000
BAD_BYTE = "\0"  # no text holds it, so it stands for what cannot be decoded, whose line can then be named
_MARK_BAD_BYTES = "refparse-nul"  # the name of the handler below, for a decoder's `errors`
_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def _mark_bad_bytes(error: UnicodeError) -> tuple[str, int]:
    """What stands for the bytes that cannot be decoded, and where to go on from."""
    assert isinstance(error, UnicodeDecodeError)
    return BAD_BYTE, error.end


codecs.register_error(_MARK_BAD_BYTES, _mark_bad_bytes)


def name_of(path: str | Path) -> str:
    return "standard input" if path == STANDARD_STREAM else str(path)


def _is_gzip(path: str | Path) -> bool:
    return str(path).lower().endswith(".gz")


@contextmanager
def binary_input(path: str | Path) -> Iterator[IO[bytes]]:
    """The file's bytes. A failure to read them is bad input, named by the file."""
    try:
        with _open_for_reading(path) as file:
            yield file
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name_of(path)}: {cause}") from None


def _open_for_reading(path: str | Path) -> Any:
    if path == STANDARD_STREAM:
        return open(0, "rb", closefd=False)
    if _is_gzip(path):
        return gzip.open(path, "rb")
    return open(path, "rb")


def numbered_lines(
    path: str | Path, encoding: str = "UTF-8", allows_bad_bytes: bool = False, keeps_endings: bool = False
) -> Iterator[tuple[int, str]]:
    """Each line of a file, by default without its ending. Only CR and LF end a line."""
    with binary_input(path) as raw, io.TextIOWrapper(raw, encoding, _MARK_BAD_BYTES, newline="") as file:
        lines = iter(lambda: file.readline(MAX_LINE_LENGTH + len("\r\n")), "")
        for number, line in enumerate(lines, 1):
            if BAD_BYTE in line and not allows_bad_bytes:
                cause = f"not {encoding} text, or holds a NUL; save it as UTF-8, or name it .gz if it is gzip"
                raise InputError(f"{name_of(path)}:{number}: {cause}")
            bare = line.rstrip("\r\n")
            if len(bare) > MAX_LINE_LENGTH:
                raise InputError(f"{name_of(path)}:{number}: longer than {MAX_LINE_LENGTH:,} characters")
            text = line if keeps_endings else bare
            # Files joined by `cat` have a byte-order mark where each of them began.
            # A reader that keeps the endings counts characters, so it needs all but the first.
            yield number, text if keeps_endings and number > 1 else text.removeprefix("\ufeff")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, whose file takes the place of `path` only if the block ends without an error."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        yield path
        return
    real = Path(os.path.realpath(path))  # so that a link stays a link
    partial = real.with_name(f".{real.name}.partial")
    lock = real.with_name(f".{real.name}.lock")
    try:
        if real.exists() and not _is_writable(real):
            raise InputError(f"{path}: is read-only")
        with locked(lock, path):
            partial.unlink(missing_ok=True)  # a writer that was killed left it
            try:
                yield partial
                _move_into_place(partial, real)
            finally:
                partial.unlink(missing_ok=True)
    except OSError as error:
        # The message should name the user's file, and not a hidden one of ours.
        if not error.filename or str(error.filename) in (str(partial), str(lock)):
            error.filename = str(path)
        raise


def _is_writable(path: Path) -> bool:
    """The mode is looked at too, since the system lets its administrator write to any file."""
    return bool(path.stat().st_mode & _WRITE_PERMISSIONS) and os.access(path, os.W_OK)


def _move_into_place(partial: Path, real: Path) -> None:
    with partial.open("r+b") as file:  # Windows syncs only a file that is open for writing
        os.fsync(file.fileno())
    if real.exists():
        partial.chmod(real.stat().st_mode)
    partial.replace(real)


@contextmanager
def text_output(path: str | Path) -> Iterator[IO[str]]:
    """UTF-8 with LF, whatever the locale. A file is written whole or not at all."""
    if path == STANDARD_STREAM:
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="\n", closefd=False) as file:
            yield file
    else:
        with replacing(Path(path)) as partial, open(partial, "wb") as raw:
            # Left to itself, gzip would record the time and the partial file's name.
            binary = gzip.GzipFile("", "wb", fileobj=raw, mtime=0) if _is_gzip(path) else raw
            with io.TextIOWrapper(binary, encoding="utf-8", newline="\n") as file:
                yield file
