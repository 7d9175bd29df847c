"""One treebank and one seed: a model, and its parses of the test set. Only what remains to do is done."""

import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import refparse
from refparse.api.experiments import train_model
from refparse.corpus.text_files import text_output
from refparse.inference.building import build
from refparse.inference.files import parse_file
from refparse.inference.request import Request
from refparse.models.model import MANIFEST, Model, load_model
from refparse.recipes.settings import RecipeSettings
from refparse.runtime.errors import log


class Experiment(NamedTuple):
    data: Path  # holds train.conllu, dev.conllu and test.conllu
    run: Path  # gets model/, parsed/ and recipe.log
    settings: RecipeSettings
    seed: int = 1

    @property
    def model(self) -> Path:
        return self.run / "model"

    @property
    def manifest(self) -> Path:
        """It names each array file by its content, so it changes whenever the model does."""
        return self.model / MANIFEST

    def split(self, name: str) -> Path:
        return self.data / f"{name}.conllu"

    def parsed(self, row: str) -> Path:
        """The test set as it is parsed for one row of a table."""
        name = re.sub(r"[, ]+", "-", row)
        return self.run / "parsed" / f"{name}.conllu"

    @contextmanager
    def logging_to_file(self) -> Iterator[None]:
        self.run.mkdir(parents=True, exist_ok=True)
        handler = logging.FileHandler(self.run / "recipe.log", encoding="utf-8", errors="backslashreplace")
        log.addHandler(handler)
        try:
            with closing(handler):
                yield
        finally:
            log.removeHandler(handler)

    def train(self, systems: Iterable[str], tags: str = "gold", punct: str = "keep") -> None:
        """Into one model, which shares networks between systems. The last becomes its default."""
        for system in systems:
            log.info("== training %s in %s", system, self.model)
            train_model(
                self.split("train"),
                self.split("dev"),
                self.model,
                system=system,
                tags=tags,
                punct=punct,
                embeddings=self.settings.embeddings,
                epochs=self.settings.epochs,
                seed=self.seed,
                jobs=self.settings.jobs,
                resume=True,
            )

    def parse(self, requests: Mapping[str, Request]) -> None:
        """Parses the test set for each row."""
        model = load_model(self.model)
        for row, request in requests.items():
            write = partial(self.write_parse, model, request)
            self.make(row, write, inputs=[], details=request)

    def write_parse(self, model: Model, request: Request, path: Path) -> None:
        parse_file(build(model, request), str(self.split("test")), str(path), self.settings.jobs)

    def make(
        self, row: str, write: Callable[[Path], str | None], inputs: Iterable[Path], details: object = None
    ) -> None:
        """Has `write` make the row's file, unless it is there and nothing that it came from has changed.

        That is refparse's code, the model, the test set, these further `inputs`, and the `details`.
        Whatever `write` returns is kept as the row's note.
        """
        digest = hashlib.sha256(_code_digest() + repr(details).encode())
        for path in [self.manifest, self.split("test"), *inputs]:
            digest.update(hashlib.sha256(path.read_bytes()).digest())
        stamp = self._stamp(row)
        is_made = self.parsed(row).exists() and stamp.exists()
        if is_made and json.loads(stamp.read_bytes())["made_from"] == digest.hexdigest():
            return

        log.info("== parsing into %s", self.parsed(row))
        stamp.parent.mkdir(exist_ok=True)
        stamp.unlink(missing_ok=True)
        note = write(self.parsed(row))
        with text_output(stamp) as file:
            json.dump({"made_from": digest.hexdigest(), "note": note}, file)

    def note(self, row: str) -> str:
        return json.loads(self._stamp(row).read_bytes())["note"]

    def _stamp(self, row: str) -> Path:
        return self.parsed(row).with_suffix(".json")


@cache
def _code_digest() -> bytes:
    digest = hashlib.sha256()
    for path in sorted(Path(refparse.__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()
