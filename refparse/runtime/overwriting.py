"""Stops a command from writing over a file that it also reads, under whatever name."""

import os
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path

from refparse.runtime.errors import InputError

FileName = str | Path
STANDARD_INPUT, STANDARD_OUTPUT = 0, 1  # the descriptors that the name `-` stands for


def refuse_overwriting(
    inputs: Mapping[str, Iterable[FileName | None]], outputs: Mapping[str, FileName | None]
) -> None:
    """Refuses an output that is one of the inputs, or another of the outputs.

    The keys are the arguments' names, for the message. None stands for an argument that was not given.
    """
    taken = {
        _identity(path, STANDARD_INPUT): argument
        for argument, paths in inputs.items()
        for path in paths
        if path
    }
    for argument, path in outputs.items():
        if not path:
            continue
        identity = _identity(path, STANDARD_OUTPUT)
        if identity is not None and identity in taken:
            raise InputError(f"{path}: {argument} and {taken[identity]} need different files")
        taken[identity] = argument


def replaces(output: FileName, source: FileName) -> bool:
    """Whether writing `output` would write over `source`."""
    identity = _identity(output, STANDARD_OUTPUT)
    return identity is not None and identity == _identity(source, STANDARD_INPUT)


def _identity(path: FileName, standard_stream: int) -> object:
    """What all the names and links of one file share. A pipe or a device has None: it can lose nothing."""
    try:
        status = os.stat(standard_stream if path == "-" else path)
    except (OSError, ValueError):  # it does not exist yet, so only its full name identifies it
        return os.path.normcase(os.path.realpath(path))
    if stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode):
        return status.st_dev, status.st_ino
    return None
