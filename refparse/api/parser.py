"""`refparse.load()`, and the parser that it returns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from io import StringIO
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np

from refparse.bundle import ENGLISH
from refparse.charts.scores import checked_count
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import NO_HEAD, word_on_cycle
from refparse.display.pages import tree_svg
from refparse.inference.pipeline import Pipeline, k_best_parses
from refparse.inference.raw_text import raw_sentences
from refparse.models.model import load_model
from refparse.models.systems import SCORER, SYSTEMS
from refparse.models.tokenizer import plain
from refparse.models.vocabulary import warn_of_unknowns
from refparse.runtime.errors import InputError, check_length

_Item = TypeVar("_Item")
_Strings = Iterable[str]
_Heads = Iterable[int | None]


class _Arcs(NamedTuple):
    heads: list[int]  # heads[i] is the head of word i + 1, and 0 is ROOT
    labels: list[str]


class Parse(_Arcs):
    """As a tuple it is `(heads, labels)`. In a notebook it draws itself."""

    words: Sequence[str] = ()
    tags: Sequence[str] = ()
    feats: Sequence[str] = ()  # where the model predicted them with the tags
    confidences: list[float] | None = None  # for each word, the scorer's probability that it has this head
    probability: float | None = None  # the scorer's, of the whole tree; only in a list of the k best

    @classmethod
    def _of(cls, found: Analysis) -> Self:
        parse = cls(list(found.heads), list(found.labels))
        parse.words, parse.tags, parse.feats = list(found.words), list(found.tags), list(found.feats)
        parse.confidences, parse.probability = found.confidences, found.probability
        return parse

    def _repr_svg_(self) -> str | None:
        return tree_svg(self.words, self.tags, self.heads, self.labels) if self.words else None


class Parser:
    """Made by `load`. Without `tags`, the model's tagger supplies them. `heads` are heads to keep: for
    each word, its head's number, 0 for ROOT, or None to leave it to the parser."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = replace(pipeline, confidence=SCORER in SYSTEMS[pipeline.system])
        self._has_warned = False

    def parse(self, words: _Strings, tags: _Strings | None = None, *, heads: _Heads | None = None) -> Parse:
        """One sentence's tree."""
        return self._parses([_given(words, tags, heads)])[0][0]

    def parse_many(
        self,
        sentences: Iterable[_Strings],
        tags: Iterable[_Strings | None] | None = None,
        *,
        heads: Iterable[_Heads | None] | None = None,
    ) -> list[Parse]:
        """A tree for each sentence, in order. Far faster than one call for each."""
        sentences = _listed(sentences, "sentences", "lists of words")
        columns = sentences, _for_each(sentences, tags, "tags"), _for_each(sentences, heads, "heads")
        given = []
        for number, each in enumerate(zip(*columns)):
            try:
                given.append(_given(*each))
            except InputError as error:
                raise InputError(f"sentences[{number}]: {error}") from None
        return [parse for (parse,) in self._parses(given)]

    def parse_text(self, text: str) -> list[Parse]:
        """A tree for each sentence that the model's tokenizer finds in running text."""
        if not isinstance(text, str):
            raise InputError(f"text must be a string, not {type(text).__name__}")
        sentences = [s.words for s in raw_sentences(self._pipeline.model, StringIO(text, newline=""), "text")]
        parses = self.parse_many(map(plain, words) for words in sentences)
        for parse, words in zip(parses, sentences):
            parse.words = words
        return parses

    def k_best(
        self, words: _Strings, k: int, tags: _Strings | None = None, *, heads: _Heads | None = None
    ) -> list[Parse]:
        """The scorer's k likeliest trees, best first. The list is shorter where fewer exist."""
        return self._parses([_given(words, tags, heads)], checked_count(k))[0]

    def scores(self, words: _Strings, tags: _Strings | None = None) -> np.ndarray:
        """The scorer's [head, dependent] matrix. Each arc has its best label, if the scorer has labels."""
        scorer, given = Pipeline.of(self._pipeline.model, SCORER), _given(words, tags, None)
        return scorer.scored([given]).scores[0].matrix(MAX) if given.words else np.zeros((1, 1))

    def _parses(self, given: list[Analysis], k: int | None = None) -> list[list[Parse]]:
        pipeline, with_words = self._pipeline, [each for each in given if each.words]
        pipeline.check(needs_scorer=bool(k), keeps_heads=any(each.heads for each in given))
        self._has_warned = self._has_warned or warn_of_unknowns(pipeline.model.vocabulary, given)
        parses = k_best_parses(pipeline, with_words, k) if k else ([p] for p in pipeline.parse(with_words))
        found = iter(parses)
        return [list(map(Parse._of, next(found))) if each.words else [Parse([], [])] for each in given]


def load(directory: str | PathLike[str] | None = None, *, system: str | None = None) -> Parser:
    """The parser in a model directory, or the bundled English one; by default, as it was trained."""
    return Parser(Pipeline.of(load_model(ENGLISH if directory is None else Path(directory)), system))


def _given(words: _Strings, tags: _Strings | None, heads: _Heads | None) -> Analysis:
    given = Analysis(_strings(words, "words"), () if tags is None else _strings(tags, "tags"))
    check_length(len(given.words), "words")
    if heads is not None:
        given = given._replace(heads=_checked_heads(_listed(heads, "heads", "numbers or None")))
    for name, passed, column in (("tags", tags, given.tags), ("heads", heads, given.heads)):
        if passed is not None and len(column) != len(given.words):
            raise InputError(f"there are {len(given.words)} words but {len(column)} {name}")
    return given


def _checked_heads(given: list[int | None]) -> list[int]:
    for word, head in enumerate(given, 1):
        if head is not None and not (isinstance(head, Integral) and 0 <= head <= len(given)):
            raise InputError(f"the head of word {word} is {head!r}, not None or from 0 to {len(given)}")
    heads = [NO_HEAD if head is None else int(head) for head in given]
    if (cyclic := word_on_cycle(heads)) is not None:
        raise InputError(f"word {cyclic} is on a cycle of heads")
    return heads


def _listed(items: Iterable[_Item], name: str, content: str) -> list[_Item]:
    if not isinstance(items, Iterable) or isinstance(items, str):
        raise InputError(f"{name} must be a list of {content}")
    return list(items)


def _strings(items: _Strings, name: str) -> list[str]:
    listed = _listed(items, name, "strings, one for each word")
    if not all(isinstance(item, str) for item in listed):
        raise InputError(f"{name} must be a list of strings, one for each word")
    return listed


def _for_each(
    sentences: Sequence[object], given: Iterable[_Item | None] | None, name: str
) -> list[_Item | None]:
    listed = [None] * len(sentences) if given is None else _listed(given, name, "lists")
    if len(listed) != len(sentences):
        raise InputError(f"there are {len(sentences)} sentences but {len(listed)} lists of {name}")
    return list(listed)
