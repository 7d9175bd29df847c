"""Parses a stream of sentences a chunk at a time, so that memory does not grow with the input."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from refparse.corpus.sentences import EMPTY, Sentence
from refparse.errors import InputError
from refparse.pipeline import Parse, Pipeline, Words, batches, tag
from refparse.systems import check_length
from refparse.workers import Workers

log = logging.getLogger("refparse")
CHUNK_LINES = 40_000  # a chunk is sorted by length, so a larger one has fewer small batches of long sentences
BATCHES_WORTH_WORKERS = 4  # fewer are done before a worker could start


class _Batch(NamedTuple):
    sentences: list[Sentence]
    completes: list[Sentence]  # its chunk, if it is the last batch of that; else empty


class FileParser(NamedTuple):
    pipeline: Pipeline
    tags: str | None  # "gold", "predicted", or None: the input's tags wherever it has some
    writes_tags: bool
    keeps_order: bool = False  # hands the pipeline each chunk as it stands, as a trace needs

    def parsed_text(self, sentences: Iterable[Sentence], jobs: int) -> Iterator[str]:
        remaining = self._batches(_chunks(self._checked(sentences)))
        first = list(islice(remaining, BATCHES_WORTH_WORKERS))
        self._warn_of_unknown_tags([sentence for batch in first for sentence in batch.sentences])
        sent: deque[_Batch] = deque()

        def send(batch: _Batch) -> list[tuple[Words, Words | None]]:
            sent.append(batch)
            return self._inputs(batch)

        with Workers(jobs if len(first) == BATCHES_WORTH_WORKERS else 1, self) as workers:
            for results in workers.map(FileParser._tag_and_parse, map(send, chain(first, remaining))):
                batch = sent.popleft()
                for sentence, result in zip(batch.sentences, results):
                    self._fill_in(sentence, *result)
                yield from (sentence.text() for sentence in batch.completes)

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

    def _warn_of_unknown_tags(self, sentences: list[Sentence]) -> None:
        model = self.pipeline.model
        known = set(model.vocabulary.tags)
        tags = [tag for s in sentences if not self._needs_tagger(s) for tag in s.tags(model.tag_column)]
        if 2 * len(unknown := [tag for tag in tags if tag not in known]) > len(tags):
            log.warning(
                "warning: the model knows few of these tags, such as %r; try --tags predicted", unknown[0]
            )

    def _batches(self, chunks: Iterable[list[Sentence]]) -> Iterator[_Batch]:
        for chunk in chunks:
            sentences = [sentence for sentence in chunk if len(sentence)]
            groups = [] if self.keeps_order else batches([s.words for s in sentences], self.pipeline.beam)
            *earlier, last = [[sentences[i] for i in group] for group in reversed(groups)] or [sentences]
            yield from (_Batch(batch, []) for batch in earlier)
            yield _Batch(last, completes=chunk)

    def _inputs(self, batch: _Batch) -> list[tuple[Words, Words | None]]:
        column = self.pipeline.model.tag_column
        return [(s.words, None if self._needs_tagger(s) else s.tags(column)) for s in batch.sentences]

    def _tag_and_parse(self, inputs: list[tuple[Words, Words | None]]) -> list[tuple[Words, Parse]]:
        predicted = iter(tag(self.pipeline.model, [words for words, given in inputs if not given]))
        tags = [given or next(predicted) for _, given in inputs]
        return list(zip(tags, self.pipeline.parse([words for words, _ in inputs], tags)))

    def _fill_in(self, sentence: Sentence, tags: Words, parse: Parse) -> None:
        sentence.set_tree(parse.heads, parse.labels)
        if self.writes_tags:
            sentence.set_column(getattr(sentence.layout, self.pipeline.model.tag_column), tags)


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
