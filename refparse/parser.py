"""`refparse.load(directory).parse(words, tags)`."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from refparse.errors import InputError
from refparse.model import load_model
from refparse.pipeline import Parse, Pipeline, tag
from refparse.systems import check_length


class Parser:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    def parse(self, words: Iterable[str], tags: Iterable[str] | None = None) -> Parse:
        """One sentence's `.heads` and `.labels`. Without `tags`, the model's tagger supplies them."""
        words = _strings(words, "words")
        check_length(len(words), "words")
        tags = None if tags is None else _strings(tags, "tags")
        if tags is not None and len(tags) != len(words):
            raise InputError(f"there are {len(words)} words but {len(tags)} tags")
        if not words:
            return Parse([], [])
        return self._pipeline.parse([words], [tags] if tags else tag(self._pipeline.model, [words]))[0]


def load(directory: str | PathLike[str]) -> Parser:
    """The parser in a model directory, as the system that was trained."""
    return Parser(Pipeline.of(load_model(Path(directory))))


def _strings(items: Iterable[str], name: str) -> list[str]:
    if isinstance(items, Iterable) and not isinstance(items, str):
        listed = list(items)
        if all(isinstance(item, str) for item in listed):
            return listed
    raise InputError(f"{name} must be a list of strings, one for each word")
