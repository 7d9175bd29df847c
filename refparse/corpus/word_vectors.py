"""Reads word vectors: word2vec's text and binary formats, and GloVe's, which has no header."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, takewhile
from pathlib import Path
from statistics import mode
from typing import IO, NamedTuple

import numpy as np

from refparse.corpus.text_files import MAX_LINE_LENGTH, binary_input, name_of
from refparse.runtime.errors import InputError, log

MAX_DIMENSION = 10_000
_MAX_BINARY_KEY = 10_000  # bytes
_FLOAT_SIZE = 4  # bytes
_CHUNK = 1 << 20  # bytes of a binary file that are read at once
_ROWS_THAT_DECIDE = 26  # the dimension of a file with no header

_HEADER = re.compile(rb"\s*(\d{1,12})\s+(\d{1,12})\s*")  # the number of vectors, and their dimension
_NUMBER = re.compile(rb"[-+]?(?:\d++\.?|\.\d)\d*+(?:e[-+]?\d+)?|[-+]?(?:nan|inf)", re.IGNORECASE)
_ENDS_IN_FRACTIONS = re.compile(r"(.*?)(?:[ \t]-?\d*\.\d+(?:[eE][-+]?\d+)?)+")
_NOT_TEXT = re.compile(rb"[^ -~\t\r\n]")
_NOT_IN_A_KEY = re.compile(rb"[\x00-\x08\n]")

NumberedRow = tuple[int, bytes]


class _VectorRecord(NamedTuple):
    place: str  # for messages
    key: bytes
    numbers: list[bytes] | np.ndarray  # a text file's stay as text until they are needed


class _VectorFile(NamedTuple):
    promised: int | None  # how many vectors the header announces, if there is one
    dimension: int
    records: Iterator[_VectorRecord]


def read_word_vectors(path: str | Path, wanted: set[str], first: int) -> tuple[list[str], np.ndarray]:
    """The file's first `first` keys and those in `wanted`, in file order, and their float32 rows."""
    source = name_of(path)
    kept: dict[str, np.ndarray] = {}
    seen = 0
    skipped = 0

    def is_needed(key: str) -> bool:
        return key != "" and key not in kept and (seen <= first or key in wanted)

    with binary_input(path) as file:
        promised, dimension, records = _opened(file, source)
        for record in records:
            seen += 1
            try:
                key = record.key.decode()
            except UnicodeDecodeError:  # word2vec cuts a long key even inside a character
                skipped += 1
                continue
            # `web 2.0` is either a key with a space or the row of `web` with a number too many.
            ambiguous = _ENDS_IN_FRACTIONS.fullmatch(key[:200])
            if ambiguous and is_needed(ambiguous[1]):
                raise InputError(f"{record.place}: {ambiguous[1]!r} has more than {dimension} numbers")
            if is_needed(key):
                kept[key] = _vector_of(record)

    if promised is not None and promised != seen:
        raise InputError(f"{source}:1: the header promises {promised:,} vectors, but the file has {seen:,}")
    if not seen:
        raise InputError(f"{source}: has no vectors")
    if skipped:
        log.warning("warning: %s: skipped %d of %d keys, which are not UTF-8", source, skipped, seen)
    vectors = np.array(list(kept.values()), np.float32).reshape(len(kept), dimension)
    return list(kept), vectors


def _opened(file: IO[bytes], source: str) -> _VectorFile:
    """Tells the file's format from its first rows."""
    rows = _filled_rows(file)
    top = next(rows, None)
    if top is None:
        raise InputError(f"{source}: has no vectors")
    header = _HEADER.fullmatch(top[1])
    if not header:
        opening = [top, *islice(rows, _ROWS_THAT_DECIDE - 1)]
        # Most rows decide, since a key like `route 66` ends in a number too.
        dimension = mode(_trailing_numbers(row) for _, row in opening)
        _check_dimension(dimension, source)
        return _VectorFile(None, dimension, _text_records(chain(opening, rows), dimension, source))

    promised = int(header[1])
    dimension = int(header[2])
    _check_dimension(dimension, source)
    opening = list(islice(rows, 1))
    if all(_trailing_numbers(row) >= dimension for _, row in opening):
        return _VectorFile(promised, dimension, _text_records(chain(opening, rows), dimension, source))

    number, start = opening[0]
    vector_size = _FLOAT_SIZE * dimension
    start += file.read(vector_size)  # a binary vector may hold the byte that ends a line
    _, _, after_key = start.partition(b" ")
    if not _NOT_TEXT.search(after_key[:vector_size]):
        raise InputError(f"{source}:{number}: not a key and the header's {dimension} numbers")
    return _VectorFile(promised, dimension, _binary_records(start, file, dimension, source))


def _filled_rows(file: IO[bytes]) -> Iterator[NumberedRow]:
    lines = iter(lambda: file.readline(MAX_LINE_LENGTH), b"")
    for number, line in enumerate(lines, 1):
        row = line.removeprefix(codecs.BOM_UTF8)
        if row.strip():
            yield number, row


def _check_dimension(dimension: int, source: str) -> None:
    if not 1 <= dimension <= MAX_DIMENSION:
        raise InputError(
            f"{source}:1: not word2vec or GloVe vectors: a key and 1 to {MAX_DIMENSION:,} numbers a line, "
            "with decimal points and spaces between them; text must be UTF-8, and gzip must be named .gz"
        )


def _trailing_numbers(row: bytes) -> int:
    """How many numbers end the row. Its first field is a key, even if it looks like a number."""
    after_first = row.split()[1:]
    return len(list(takewhile(_NUMBER.fullmatch, reversed(after_first))))


def _text_records(rows: Iterable[NumberedRow], dimension: int, source: str) -> Iterator[_VectorRecord]:
    for number, row in rows:
        place = f"{source}:{number}"
        if b"\r" in row.rstrip():
            raise InputError(f"{place}: a CR inside the line; lines must end in LF or CRLF")
        fields = row.rsplit(None, dimension)  # from the right, since a key may hold spaces
        if len(fields) == dimension and row[:1].isspace() and _NUMBER.fullmatch(fields[0]):
            fields.insert(0, b"")  # the vector of white space, which is no word
        key, *numbers = fields
        if len(numbers) < dimension:
            raise InputError(f"{place}: {len(numbers)} numbers after the key, not {dimension}")
        yield _VectorRecord(place, key.strip(), numbers)


def _binary_records(start: bytes, file: IO[bytes], dimension: int, source: str) -> Iterator[_VectorRecord]:
    """A key, a space and little-endian floats; then a newline from word2vec, but none from gensim."""
    vector_size = _FLOAT_SIZE * dimension
    longest_record = _MAX_BINARY_KEY + vector_size + 2
    pending = bytearray(start)  # read, and not yet used
    uses_newlines = None  # the first record decides
    for number in count(1):
        place = f"{source}: vector {number:,}"
        if len(pending) < longest_record:
            pending += file.read(_CHUNK)
        space = pending.find(b" ", 0, _MAX_BINARY_KEY)
        end = space + 1 + vector_size
        if space < 0 or end > len(pending):
            if pending.strip():
                raise InputError(f"{place}: the binary file is cut short or damaged")
            return

        key = bytes(pending[:space])
        has_newline = pending[end : end + 1] == b"\n"
        if uses_newlines is None:
            uses_newlines = has_newline
        is_last = end + 1 >= len(pending)
        if _NOT_IN_A_KEY.search(key) or (has_newline != uses_newlines and not is_last):
            raise InputError(f"{place}: damaged, or a key holds a space, which only the text formats allow")
        yield _VectorRecord(place, key, np.frombuffer(pending[space + 1 : end], "<f4"))
        used = end + 1 if has_newline else end
        del pending[:used]


def _vector_of(record: _VectorRecord) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            vector = np.array(record.numbers, np.float32)
    except ValueError:
        bad = next(text for text in record.numbers if not _NUMBER.fullmatch(text))
        raise InputError(f"{record.place}: {bad[:40].decode(errors='replace')!r} is not a number") from None
    if not np.isfinite(vector).all():
        raise InputError(f"{record.place}: a number is NaN, infinite or too large for float32")
    return vector
