"""Parses a stream of sentences a chunk at a time, so that memory does not grow with the input."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from refparse.corpus.sentences import Analysis, Sentence
from refparse.corpus.typed_text import warn_of_glued_punctuation
from refparse.inference.pipeline import Pipeline, batches, k_best_parses
from refparse.models.tokenizer import plain
from refparse.models.vocabulary import warn_of_unknowns
from refparse.runtime.errors import InputError, check_length
from refparse.runtime.workers import Workers

CHUNK_LINES = 40_000  # a chunk is sorted by length, so a larger one has fewer small batches of long sentences
BATCHES_WORTH_WORKERS = 4  # fewer are done before a worker could start
# UD wants no id twice, and a further tree of a sentence starts no paragraph.
_ID = re.compile(r"^#\s*sent_id\s*=.*", re.MULTILINE)
_SAID_ONCE = re.compile(r"^#\s*(newdoc|newpar|parallel_id|global\.columns)\b.*\n", re.MULTILINE)
_EMPTY_NODE = re.compile(r"^[0-9]+\.[0-9]+\t.*\n", re.MULTILINE)  # nor one without the DEPS that held it


class _Job(NamedTuple):
    given: dict[int, Analysis]  # a batch, by place in its chunk
    completes: list[Sentence]  # the chunk, if this is its last batch


class FileParser(NamedTuple):
    pipeline: Pipeline
    tags: str | None = None  # "gold", "predicted", or None: the input's tags wherever it has some
    k_best: int | None = None  # the scorer's k best trees, in place of the system's one
    is_typed: bool = False
    is_raw: bool = False
    keeps_heads: bool = False
    keeps_order: bool = False  # hands the pipeline each chunk as it stands, as a trace needs

    def parsed_text(self, sentences: Iterable[Sentence], jobs: int) -> Iterator[str]:
        self.pipeline.check(self.pipeline.confidence or bool(self.k_best), self.keeps_heads)
        remaining = self._jobs(sentences)
        first = list(islice(remaining, max(jobs, BATCHES_WORTH_WORKERS)))
        sent: deque[_Job] = deque()

        def send(job: _Job) -> list[Analysis]:
            sent.append(job)
            return list(job.given.values())

        found: dict[int, list[Analysis]] = {}
        with Workers(min(jobs, len(first)) if len(first) >= BATCHES_WORTH_WORKERS else 1, self) as workers:
            for parses in workers.map(FileParser._parses, map(send, chain(first, remaining))):
                given, completed = sent.popleft()
                found.update(zip(given, parses))
                for index, sentence in enumerate(completed):
                    yield from self._texts(sentence, found.pop(index)) if len(sentence) else [sentence.text()]

    def _parses(self, sentences: list[Analysis]) -> list[list[Analysis]]:
        if self.k_best:
            return k_best_parses(self.pipeline, sentences, self.k_best)
        return [[parse] for parse in self.pipeline.parse(sentences)]

    def _given(self, sentence: Sentence) -> Analysis:
        given = Analysis.of(sentence, self.pipeline.model.tag_column)
        given = given._replace(tags=(), feats=()) if self.tags == "predicted" else given
        given = given._replace(words=list(map(plain, given.words))) if self.is_raw else given
        check_length(len(sentence), given.place, self.pipeline.search.beam)
        if self.tags == "gold" and not given.tags:
            raise InputError(f"{given.place}: has no tags; leave out --tags gold to use the tagger")
        if self.pipeline.confidence and not sentence.has("misc"):
            raise InputError(f"{given.place}: with no MISC column, there is no room for --confidence")
        if self.keeps_heads:
            return given._replace(heads=sentence.heads(allow_gaps=True), labels=sentence.labels)
        return given

    def _chunks(self, sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
        chunk, lines = [], 0
        for sentence in sentences:
            chunk.append(sentence)
            lines += len(sentence.lines) * (self.k_best or 1)
            if lines >= CHUNK_LINES:
                yield chunk
                chunk, lines = [], 0
        if chunk:
            yield chunk

    def _jobs(self, sentences: Iterable[Sentence]) -> Iterator[_Job]:
        for number, chunk in enumerate(self._chunks(sentences)):
            places = [index for index, sentence in enumerate(chunk) if len(sentence)]
            given = [self._given(chunk[index]) for index in places]
            if number == 0:
                self._warn(given)
            groups = [] if self.keeps_order else batches(given, self.pipeline.search.beam)
            *earlier, last = groups[::-1] or [list(range(len(given)))]
            for group in (*earlier, last):
                yield _Job({places[row]: given[row] for row in group}, chunk if group is last else [])

    def _warn(self, given: list[Analysis]) -> None:
        vocabulary = self.pipeline.model.vocabulary
        if self.is_typed:
            warn_of_glued_punctuation((word for each in given for word in each.words), vocabulary.knows)
        warn_of_unknowns(vocabulary, given)

    def _texts(self, sentence: Sentence, parses: list[Analysis]) -> Iterator[str]:
        if not self._given(sentence).tags:
            sentence.set_column(self.pipeline.model.tag_column, parses[0].tags)
            sentence.set_column("feats", parses[0].feats or sentence.column("feats"))
        for rank, parse in enumerate(parses, 1):
            sentence.set_tree(parse.heads, parse.labels)
            if parse.confidences is not None:
                sentence.set_misc("Confidence", [f"{each:.4f}" for each in parse.confidences])
            ranked = {"rank": rank, "probability": f"{parse.probability or 0:.6g}"}
            text = sentence.text(ranked if self.k_best else {})
            if self.k_best and sentence.layout.positions.get("id") == 0:
                text = _EMPTY_NODE.sub("", text)
            yield text if rank == 1 else _SAID_ONCE.sub("", _ID.sub(rf"\g<0>-rank{rank}", text))
