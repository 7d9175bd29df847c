"""Named arrays in `.npz` files, with no pickle, and their packed form."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from refparse.corpus.text_files import replacing
from refparse.runtime.errors import InputError

Arrays = Mapping[str, np.ndarray]
_STEP = "/step"  # ends the name of a packed matrix's steps
_NAMED_BY_CONTENT = re.compile(r"(?P<stem>[a-z-]+)-[0-9a-f]{16}\.npz")


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            stored = np.lib.npyio.NpzFile(file, allow_pickle=False)  # the zip's checksums find damage
            return {name: np.asarray(array) for name, array in stored.items()}
    except FileNotFoundError:
        raise InputError(f"{path}: is missing") from None
    except Exception as error:  # zipfile, zlib and NumPy's header parser each have errors of their own
        raise InputError(f"{path}: is truncated or damaged ({error})") from None


def name_by_content(stem: str, arrays: Arrays) -> str:
    """A file name that other arrays would not get."""
    digest = hashlib.sha256()
    for name, array in arrays.items():
        digest.update(f"{name}{array.shape}".encode())
        digest.update(array.tobytes())
    return f"{stem}-{digest.hexdigest()[:16]}.npz"


def is_named_by_its_content(path: Path) -> bool:
    """This tells refparse's own array files from any others, however alike their names are."""
    match = _NAMED_BY_CONTENT.fullmatch(path.name)
    try:
        return match is not None and name_by_content(match["stem"], read_arrays(path)) == path.name
    except InputError:
        return False


def check_fit(path: Path, stored: Arrays, expected: Arrays) -> None:
    """The stored arrays must have the names, shapes and kinds of the expected ones, and finite values."""
    if _shapes(stored) != _shapes(expected):
        raise InputError(f"{path}: its arrays do not fit the settings and vocabulary in model.json")
    for name, array in stored.items():
        if array.dtype.kind != expected[name].dtype.kind or not np.isfinite(array).all():
            raise InputError(f"{path}: is damaged ({name} has NaN, infinity or the wrong type of number)")


def _shapes(arrays: Arrays) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in arrays.items()}


def packed(arrays: Arrays) -> dict[str, np.ndarray]:
    """Each row of each matrix as whole numbers from -127 to 127, times a step of its own."""
    stored = dict(arrays)
    for name, array in arrays.items():
        if array.ndim > 1 and array.size and not name.endswith(".bias"):
            largest = np.abs(array).max(axis=-1, keepdims=True)
            step = np.maximum(largest / 127, np.finfo(array.dtype).tiny)  # a row of zeros needs a step too
            stored[name] = np.rint(array / step).astype(np.int8)
            stored[name + _STEP] = step
    return stored


def unpacked(stored: Arrays) -> dict[str, np.ndarray]:
    return {
        name: array * stored[name + _STEP] if array.dtype == np.int8 else array
        for name, array in stored.items()
        if not name.endswith(_STEP)
    }
