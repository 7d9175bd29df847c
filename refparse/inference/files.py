"""Parses one file into another: read, parse and write, with a pipeline that is already built."""

from collections.abc import Callable, Iterable, Iterator

from refparse.corpus.sentences import EMPTY, Analysis, Sentence
from refparse.corpus.text_files import text_output
from refparse.inference.input import read_input, reads_tags
from refparse.inference.output import Writer
from refparse.inference.pipeline import Pipeline
from refparse.inference.streaming import parsed_stream
from refparse.runtime.errors import InputError
from refparse.runtime.overwriting import replaces
from refparse.runtime.status_line import WordCounter


def parse_file(
    pipeline: Pipeline,
    source: str,
    target: str,
    jobs: int = 1,
    observer: Callable[[Analysis], None] | None = None,
) -> None:
    """`target` is written whole or not at all. `observer` is shown each parse, in the file's order."""
    request = pipeline.request
    sentences = read_input(pipeline, source)
    is_in_place = replaces(target, source)
    if is_in_place:
        sentences = _with_nothing_to_lose(sentences, request.keep_heads)
    keeps_cells = reads_tags(pipeline) or (is_in_place and request.tags != "predicted")
    writer = Writer(pipeline.model, keeps_cells)

    with text_output(target) as output, WordCounter("parsed") as counter:
        for each in parsed_stream(pipeline, sentences, jobs, progress=counter.add):
            counter.erase()
            if each.given is None or each.parse is None:
                output.write(each.sentence.text())
                continue
            for sentence in writer.written(each.sentence, each.given, each.parse):
                output.write(sentence.text())
            if observer:
                observer(each.parse)
    writer.report()


def _with_nothing_to_lose(sentences: Iterable[Sentence], keeps_heads: bool) -> Iterator[Sentence]:
    """Refuses to parse a file in place if that would replace any of its trees."""
    replaced = ("deps",) if keeps_heads else ("head", "deprel", "deps")
    for sentence in sentences:
        lost = [column.upper() for column in replaced if set(sentence.column(column)) - {EMPTY}]
        if lost or sentence.empty_nodes():
            cause = f"parsing in place would lose its {' and '.join(lost) or 'empty nodes'}"
            raise InputError(f"{sentence.place()}: {cause}; give -o another file")
        yield sentence
