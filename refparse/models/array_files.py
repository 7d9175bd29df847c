"""Named arrays in `.npz` files, with no pickle."""

import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from refparse.corpus.text_files import replacing
from refparse.errors import InputError


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, **arrays)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            return dict(np.lib.npyio.NpzFile(file, allow_pickle=False))  # the zip's checksums find damage
    except FileNotFoundError:
        raise InputError(f"{path}: is missing") from None
    except (zipfile.BadZipFile, ValueError, EOFError, OSError, RuntimeError) as error:
        raise InputError(f"{path}: is truncated or damaged ({error})") from None
