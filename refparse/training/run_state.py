"""`checkpoint/` in a model's directory: whether a run may start there, and what it needs to go on.

The directory may hold the user's own files. Nothing is replaced or deleted unless refparse wrote it.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from refparse.corpus.text_files import text_output
from refparse.models import upgrade
from refparse.models.model import read_own_json, read_versioned, stored_manifest
from refparse.models.presets import PRESETS
from refparse.models.systems import TOKENIZER
from refparse.models.upgrade import CHECKPOINT_FORMAT
from refparse.runtime.errors import InputError
from refparse.training.history import HISTORY_FILES, STARTS

FOLDER = "checkpoint"
RECORD = "run.json"
_NETWORK = "|".join(PRESETS["paper"](True))  # each preset has the same names
_STATE = rf"({_NETWORK}|tagger-fold-\d+)\.state\.npz"
# `replacing` makes these beside a file while it writes it.
_LEFT_BY_A_KILL = rf"\.({_STATE}|({_NETWORK}|vectors)-[0-9a-f]{{16}}\.npz)\.(partial|lock)"


@dataclass
class RunRecord:
    """`run.json`."""

    identity: dict[str, Any]  # by flag, what a resumed run must share with the one that it continues
    finished: bool = False
    folds: list[list[list[str]]] = field(default_factory=list)  # the jackknifed tags: [fold][sentence][word]
    mixings: dict[str, Any] = field(default_factory=dict)  # each system's search for β
    no_spaces: bool = False  # whether the tokenizer is trained with --no-spaces
    format: int = CHECKPOINT_FORMAT
    begun_in_format: int = CHECKPOINT_FORMAT

    @property
    def is_old(self) -> bool:
        """Whether an earlier release began the run."""
        return self.begun_in_format < CHECKPOINT_FORMAT


class RunState:
    """Making one only looks at the directory, and refuses a run that would lose something. `begin` writes."""

    record: RunRecord  # once it has begun

    def __init__(self, directory: Path, resume: bool, overwrite: bool) -> None:
        self.directory = directory
        self.folder = directory / FOLDER
        manifest = stored_manifest(directory)
        self.has_finished_model = manifest is not None and bool(manifest.get("finished", True))

        stored = read_own_json(self.folder / RECORD, keys={"format", "identity"})
        if stored is None:
            self._refuse_other_files()
        self._outdated = upgrade.outdated_states(stored["format"], self.folder) if stored else []
        self.resumed = self._read_record() if resume and stored else None
        if self.resumed and self.resumed.finished and manifest:
            self._refuse_lost_states(manifest["networks"])
        if self.resumed or overwrite:
            return
        if manifest and resume:
            raise InputError(f"{directory}: has a model but no checkpoint to resume; --overwrite replaces it")
        if self.has_finished_model:
            advice = "give --overwrite to replace it, --resume to train it further, or another --model"
            raise InputError(f"{directory}: holds a finished model; {advice}")
        if manifest or self._files(_STATE):
            raise InputError(f"{directory}: holds an unfinished run; give --resume, or --overwrite")

    def _refuse_other_files(self) -> None:
        """With no `run.json` of refparse's, whatever is in the folder is somebody else's."""
        if self.folder.exists() and not self.folder.is_dir():
            in_the_way = [self.folder]
        else:
            in_the_way = self._files(_STATE) + self._history_files()
        if in_the_way:
            advice = "refparse will not replace it, so move it or name another directory"
            raise InputError(f"{in_the_way[0]}: belongs to no run of refparse's; {advice}")

    def _refuse_lost_states(self, networks: Iterable[str]) -> None:
        """A resumed run makes its model from the checkpoint, so it would drop a network that is not there."""
        for name in networks:
            if name != TOKENIZER and not self.checkpoint(name).exists():  # a tokenizer is always made again
                raise InputError(f"{self.checkpoint(name)}: is missing, so this model cannot be resumed")

    def _read_record(self) -> RunRecord:
        path = self.folder / RECORD
        stored = read_versioned(path, CHECKPOINT_FORMAT)
        try:
            return RunRecord(**upgrade.current_run_record(stored, self.folder))
        except TypeError as error:
            raise InputError(f"{path}: is damaged ({error})") from None

    def begin(self, identity: dict[str, Any], no_spaces: bool) -> None:
        """Starts afresh, or goes on with the resumed run if this one has its identity."""
        stale = self._outdated + self._files(_LEFT_BY_A_KILL) + self._files(_LEFT_BY_A_KILL, self.directory)
        if self.resumed:
            earlier = self.resumed.identity
            changed = [flag for flag, value in identity.items() if earlier.get(flag, value) != value]
            if changed:
                cause = f"cannot resume a run that had another {' and '.join(changed)}"
                advice = f"repeat the flags that began it, which {FOLDER}/{STARTS} lists"
                raise InputError(f"{self.directory}: {cause}; {advice}")
            self.record = self.resumed
            self.record.identity = earlier | identity
            self.record.finished = False
        else:
            self.folder.mkdir(exist_ok=True)
            stale += self._files(_STATE) + self._history_files()
            self.record = RunRecord(identity)
        if no_spaces and not self.record.no_spaces:  # it may be added later, since only the tokenizer minds
            stale.append(self.checkpoint(TOKENIZER))
            self.record.no_spaces = True
        for path in stale:
            path.unlink(missing_ok=True)
        self.save()

    def checkpoint(self, network: str) -> Path:
        return self.folder / f"{network}.state.npz"

    def save(self) -> None:
        with text_output(self.folder / RECORD) as file:
            json.dump(asdict(self.record), file)

    def _files(self, pattern: str, folder: Path | None = None) -> list[Path]:
        return [path for path in (folder or self.folder).glob("*") if re.fullmatch(pattern, path.name)]

    def _history_files(self) -> list[Path]:
        return [self.folder / name for name in HISTORY_FILES if (self.folder / name).exists()]
