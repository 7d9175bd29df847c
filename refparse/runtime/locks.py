"""One writer at a time. The system holds each lock, so a writer that is killed blocks nobody."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from refparse.runtime.errors import InputError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl


@contextmanager
def locked(lock: Path, guarded: Path) -> Iterator[None]:
    # Windows cannot remove an open file, but removes an O_TEMPORARY one when it is closed.
    with open(os.open(lock, os.O_RDWR | os.O_CREAT | getattr(os, "O_TEMPORARY", 0), 0o666), "rb") as file:
        try:
            if sys.platform == "win32":
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if not os.path.samestat(os.fstat(file.fileno()), lock.stat()):
                raise FileNotFoundError  # its last holder has just removed it
        except (BlockingIOError, PermissionError, FileNotFoundError):
            raise InputError(f"{guarded}: another run is writing it; wait, or give another name") from None
        except OSError:
            pass  # some network file systems have no locks, and must still be usable
        try:
            yield
        finally:
            with suppress(OSError):
                lock.unlink()


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Makes the folder if need be, and takes that back if nothing is written in it."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with locked(folder / ".refparse.lock", folder):
            yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()
