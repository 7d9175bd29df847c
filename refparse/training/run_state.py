"""`checkpoint/` in a model directory: what the run was started with, and what it has done."""

import json
from pathlib import Path
from typing import Any

from refparse.corpus.text_files import text_output
from refparse.errors import InputError
from refparse.model import FORMAT, MANIFEST, read_versioned


class RunState:
    def __init__(self, directory: Path, identity: dict[str, Any], resume: bool, overwrite: bool) -> None:
        """`identity` holds, by flag, whatever a resumed run must share with the one that it continues."""
        self.folder = directory / "checkpoint"
        self._path = self.folder / "run.json"
        self.content: dict[str, Any] = {"format": FORMAT, "identity": identity, "mixings": {}, "folds": []}
        if resume and self._path.exists():
            self.content = read_versioned(self._path)
            if changed := [
                flag for flag, value in identity.items() if self.content["identity"][flag] != value
            ]:
                raise InputError(f"{directory}: cannot resume a run that had another {' and '.join(changed)}")
        elif not overwrite:
            if resume and (directory / MANIFEST).exists():
                raise InputError(
                    f"{directory}: has a model but no checkpoint; without --resume it is replaced"
                )
            if self._has_unfinished_work():
                raise InputError(f"{directory}: holds an unfinished run; give --resume, or --overwrite")
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (resume and self._path.exists()):
            self._path.unlink(missing_ok=True)
            for path in self._checkpoints():
                path.unlink()
        self.save(finished=False)

    def _has_unfinished_work(self) -> bool:
        has_work = self._path.exists() and bool(self._checkpoints())
        return has_work and not read_versioned(self._path)["finished"]

    def checkpoint(self, network: str) -> Path:
        return self.folder / f"{network}.state.npz"

    def _checkpoints(self) -> list[Path]:
        return list(self.folder.glob(self.checkpoint("*").name))

    def save(self, **changes: Any) -> None:
        self.content.update(changes)
        with text_output(self._path) as file:
            json.dump(self.content, file)


def has_finished_model(directory: Path) -> bool:
    """Whatever cannot be read counts as finished, so that it too is replaced only at the end."""
    try:
        return (directory / MANIFEST).exists() and read_versioned(directory / MANIFEST).get("finished", True)
    except InputError:
        return True
