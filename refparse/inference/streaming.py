"""Parses a stream of sentences a chunk at a time, so that memory does not grow with the input."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from refparse.corpus.sentences import Analysis, Sentence
from refparse.inference.batches import batches
from refparse.inference.input import given_of, warn_of_odd_input
from refparse.inference.pipeline import Pipeline
from refparse.runtime.workers import Workers

CHUNK_LINES = 40_000  # a chunk is sorted by length, so a larger one has fewer small batches of long sentences
BATCHES_WORTH_WORKERS = 4  # fewer are done before a worker could start


@dataclass
class Parsed:
    """A sentence on its way through. One of no words, such as a block of comments, has no parse."""

    sentence: Sentence  # as it was read
    given: Analysis | None  # what the networks are given of it
    parse: Analysis | None = None


class _Task(NamedTuple):
    batch: list[Parsed]
    completes: list[Parsed]  # the whole chunk, if this is its last batch


def parsed_stream(
    pipeline: Pipeline, sentences: Iterable[Sentence], jobs: int, progress: Callable[[int], None]
) -> Iterator[Parsed]:
    """Each sentence with its parse, in order. `progress` is told the words of each batch as it is done."""
    remaining = _tasks(pipeline, sentences)
    first = list(islice(remaining, max(jobs, BATCHES_WORTH_WORKERS)))
    jobs = min(jobs, len(first)) if len(first) >= BATCHES_WORTH_WORKERS else 1
    sent: deque[_Task] = deque()

    def work() -> Iterator[list[Analysis]]:
        for task in chain(first, remaining):
            sent.append(task)
            yield [each.given for each in task.batch if each.given]

    with Workers(jobs, pipeline) as workers:
        for parses in workers.map(_parse_batch, work()):
            task = sent.popleft()
            for each, parse in zip(task.batch, parses):
                each.parse = parse
            progress(sum(len(parse.words) for parse in parses))
            yield from task.completes


def _parse_batch(pipeline: Pipeline, sentences: list[Analysis]) -> list[Analysis]:
    return pipeline.parse_batch(sentences) if sentences else []


def _tasks(pipeline: Pipeline, sentences: Iterable[Sentence]) -> Iterator[_Task]:
    for number, chunk in enumerate(_chunks(pipeline, sentences)):
        with_words = [each for each in chunk if each.given]
        given = [each.given for each in chunk if each.given]
        if number == 0:
            warn_of_odd_input(pipeline, given)
        groups = batches(given, pipeline.request.width)
        if not groups:  # the chunk has only comments, which must still be written
            groups = [[]]
        *earlier, last = groups  # the slowest are first, so no worker is left with a long one at the end
        for rows in earlier:
            yield _Task([with_words[row] for row in rows], completes=[])
        yield _Task([with_words[row] for row in last], completes=chunk)


def _chunks(pipeline: Pipeline, sentences: Iterable[Sentence]) -> Iterator[list[Parsed]]:
    trees_of_each = pipeline.request.k_best or 1
    chunk = []
    lines = 0
    for sentence in sentences:
        chunk.append(Parsed(sentence, given_of(pipeline, sentence) if len(sentence) else None))
        lines += len(sentence.lines) * trees_of_each
        if lines >= CHUNK_LINES:
            yield chunk
            chunk = []
            lines = 0
    if chunk:
        yield chunk
