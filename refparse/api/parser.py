"""`refparse.load()`, and the parser that it returns."""

from collections.abc import Iterable
from io import StringIO
from os import PathLike
from pathlib import Path

import numpy as np

from refparse.api.arguments import Heads, Strings, checked_sentence, checked_sentences
from refparse.api.results import Origin, Parse, parse_of
from refparse.bundle import ENGLISH
from refparse.charts.scores import checked_count
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.inference.building import build
from refparse.inference.input import words_to_read
from refparse.inference.raw_text import split_running_text
from refparse.inference.request import Request
from refparse.models.model import Model, load_model
from refparse.models.systems import SCORER, SYSTEMS
from refparse.models.vocabulary import warn_of_unknowns
from refparse.runtime.errors import InputError


def load(
    directory: str | PathLike[str] | None = None,
    *,
    system: str | None = None,
    encoder: str | PathLike[str] | None = None,
) -> "Parser":
    """The parser in a model directory, or the bundled English one; by default, as it was trained.

    `encoder` is the folder of the model's pretrained encoder, if that has moved.
    """
    for name, path in (("directory", directory), ("encoder", encoder)):
        if not isinstance(path, str | PathLike | None):
            raise InputError(f"{name} must be a path, not {type(path).__name__}")
    return Parser(load_model(ENGLISH if directory is None else Path(directory), encoder), system)


class Parser:
    """Made by `load`.

    Where a method is given no `tags`, the model predicts them. `heads` are heads to keep: for each word,
    its head's number, 0 for ROOT, or None to leave it to the parser.
    """

    def __init__(self, model: Model, system: str | None = None) -> None:
        self._model = model
        self._system = build(model, Request(system=system)).system  # which refuses one that the model lacks
        self._has_warned = False

    def parse(self, words: Strings, tags: Strings | None = None, *, heads: Heads | None = None) -> Parse:
        """One sentence's tree."""
        (found,) = self._parsed([checked_sentence(words, tags, heads)])
        return parse_of(found, Origin(self._model.tag_column))

    def parse_many(
        self,
        sentences: Iterable[Strings],
        tags: Iterable[Strings | None] | None = None,
        *,
        heads: Iterable[Heads | None] | None = None,
    ) -> list[Parse]:
        """A tree for each sentence, in order. Far faster than one call for each."""
        parses = enumerate(self._parsed(checked_sentences(sentences, tags, heads)), 1)
        return [parse_of(found, Origin(self._model.tag_column, number)) for number, found in parses]

    def parse_text(self, text: str) -> list[Parse]:
        """A tree for each sentence that the model's tokenizer finds in running text."""
        if not isinstance(text, str):
            raise InputError(f"text must be a string, not {type(text).__name__}")
        sentences = list(split_running_text(self._model, StringIO(text, newline=""), "text"))
        given = [Analysis(words_to_read(self._model, sentence.words)) for sentence in sentences]
        return [
            parse_of(found, Origin(self._model.tag_column, written=sentence))
            for found, sentence in zip(self._parsed(given), sentences)
        ]

    def k_best(
        self, words: Strings, k: int, tags: Strings | None = None, *, heads: Heads | None = None
    ) -> list[Parse]:
        """The scorer's k likeliest trees, best first. The list is shorter where fewer exist."""
        (best,) = self._parsed([checked_sentence(words, tags, heads)], k_best=checked_count(k))
        trees = enumerate([best, *best.runners_up], 1)
        return [parse_of(found, Origin(self._model.tag_column, rank=rank)) for rank, found in trees]

    def scores(self, words: Strings, tags: Strings | None = None) -> np.ndarray:
        """The scorer's [head, dependent] matrix. Each arc has its best label, if the scorer has labels."""
        pipeline = build(self._model, Request(system=SCORER))
        sentence = checked_sentence(words, tags)
        if not sentence.words:
            return np.zeros((1, 1))
        (scores,) = pipeline.scored([sentence]).scores
        return scores.matrix(MAX)

    def _parsed(self, sentences: list[Analysis], k_best: int | None = None) -> list[Analysis]:
        request = Request(
            system=self._system,
            keep_heads=any(sentence.heads for sentence in sentences),
            confidence=SCORER in SYSTEMS[self._system],
            k_best=k_best,
        )
        pipeline = build(self._model, request)
        if not self._has_warned:
            self._has_warned = warn_of_unknowns(self._model.vocabulary, sentences)
        parses = iter(pipeline.parse([sentence for sentence in sentences if sentence.words]))
        return [next(parses) if sentence.words else sentence for sentence in sentences]
