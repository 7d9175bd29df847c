"""Parses a stream of sentences a chunk at a time, so that memory does not grow with the input."""

import logging
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from refparse.corpus.sentences import EMPTY, Sentence
from refparse.errors import InputError
from refparse.pipeline import Pipeline, tag
from refparse.systems import check_length
from refparse.workers import Workers

log = logging.getLogger("refparse")
CHUNK_LINES = 10_000


class FileParser(NamedTuple):
    pipeline: Pipeline
    tags: str | None  # "gold", "predicted", or None: the input's tags wherever it has some
    writes_tags: bool

    def parsed_text(self, sentences: Iterable[Sentence], jobs: int) -> Iterator[str]:
        chunks = _chunks(self._checked(sentences))
        first = list(islice(chunks, 2))  # one chunk is done before a worker could start
        if first:
            self._warn_of_unknown_tags(first[0])
        with Workers(jobs if len(first) > 1 else 1, self) as workers:
            yield from workers.map(FileParser._parse_chunk, chain(first, chunks))

    def _checked(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            check_length(len(sentence), sentence.place(), self.pipeline.beam)
            if self.tags == "gold" and len(sentence) and self._is_untagged(sentence):
                raise InputError(f"{sentence.place()}: has no tags; leave out --tags gold to use the tagger")
            yield sentence

    def _is_untagged(self, sentence: Sentence) -> bool:
        return all(tag == EMPTY for tag in sentence.tags())

    def _needs_tagger(self, sentence: Sentence) -> bool:
        return self.tags == "predicted" or self._is_untagged(sentence)

    def _warn_of_unknown_tags(self, chunk: list[Sentence]) -> None:
        model = self.pipeline.model
        known = set(model.vocabulary.tags)
        tags = [tag for each in chunk if not self._needs_tagger(each) for tag in each.tags(model.tag_column)]
        if 2 * len(unknown := [tag for tag in tags if tag not in known]) > len(tags):
            log.warning(
                "warning: the model knows few of these tags, such as %r; try --tags predicted", unknown[0]
            )

    def _parse_chunk(self, chunk: list[Sentence]) -> str:
        model, sentences = self.pipeline.model, [sentence for sentence in chunk if len(sentence)]
        predicted = iter(tag(model, [each.words for each in sentences if self._needs_tagger(each)]))
        tags = [next(predicted) if self._needs_tagger(s) else s.tags(model.tag_column) for s in sentences]
        for sentence, its_tags, parse in zip(
            sentences, tags, self.pipeline.parse([sentence.words for sentence in sentences], tags)
        ):
            sentence.set_tree(parse.heads, parse.labels)
            if self.writes_tags:
                sentence.set_column(getattr(sentence.layout, model.tag_column), its_tags)
        return "".join(sentence.text() for sentence in chunk)


def _chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk, lines = [], 0
    for sentence in sentences:
        chunk.append(sentence)
        lines += len(sentence.lines)
        if lines >= CHUNK_LINES:
            yield chunk
            chunk, lines = [], 0
    if chunk:
        yield chunk
