"""Reads dependency files. The layout comes from `--columns`, else the header, else the first word row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path

from refparse.corpus.sentences import CONLL, EMPTY, HEADER, MALT, NAMES, Layout, Sentence
from refparse.corpus.text_files import MAX_LINE_LENGTH, name_of, numbered_lines
from refparse.runtime.errors import MAX_LINES, InputError, log

_Path = str | Path
_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]{1,9}[-.][0-9]{1,9}")
_HEADER = re.compile(r"#\s*global\.columns\s*=")
# A quoted comment, a row whose first two cells are quoted, or a quoted cell with a comma or doubled quotes.
_QUOTED_CELL = re.compile(r'^"#|^"[^\t]+"\t"[^\t]+"(?:\t|$)|(?:^|\t)"(?=[^\t]*(?:""[^\t]|,))[^\t]*"(?:\t|$)')
_QUOTED = "a spreadsheet seems to have quoted cells and doubled the quotes in them; save without quoting"
_WITHHELD = "the words are all '_', as in treebanks whose text is licensed apart; merge the text in first"
_REMEDY = "if that is the layout, name its columns with --columns"


def read_sentences(path: _Path, columns: str | None = None, limit: int = MAX_LINES) -> Iterator[Sentence]:
    """Each block of lines in turn. A block of comments alone is a sentence of no words."""
    reader = _Reader(name_of(path), columns, limit)
    for is_blank, block in groupby(numbered_lines(path), lambda line: not line[1].strip()):
        if not is_blank:
            yield reader.sentence(block)


def stream_treebank(path: _Path, columns: str | None = None, limit: int = MAX_LINES) -> Iterator[Sentence]:
    """The sentences that have words. There must be at least one."""
    sentences = filter(len, read_sentences(path, columns, limit))
    first = next(sentences, None)
    if first is None:
        raise InputError(f"{name_of(path)}: has no sentences")
    return chain([first], sentences)


def read_treebank(path: _Path, columns: str | None = None, limit: int = MAX_LINES) -> list[Sentence]:
    return list(stream_treebank(path, columns, limit))


class _Reader:
    def __init__(self, source: str, columns: str | None, limit: int) -> None:
        self.source = source
        self.limit = limit  # of a sentence's words
        self.layout = None if columns is None else _declared_layout(columns.split(","), "--columns", source)
        self.warned: set[str] = set()

    def sentence(self, block: Iterable[tuple[int, str]]) -> Sentence:
        """From the numbered lines between two blank ones."""
        sentence = Sentence(self.source, first_line=0)
        characters = 0
        for number, line in block:
            sentence.first_line = sentence.first_line or number
            self._add_line(sentence, number, line)
            characters += len(line)
            if len(sentence.rows) > self.limit:
                raise _too_long(sentence.place(), self.limit, "words")
            if len(sentence.lines) > MAX_LINES:
                raise _too_long(sentence.place(), MAX_LINES, "lines")
            if characters > MAX_LINE_LENGTH:
                raise _too_long(sentence.place(), MAX_LINE_LENGTH, "characters")
        sentence.layout = self.layout or CONLL
        if len(sentence) > 1 and set(sentence.words) == {EMPTY}:
            self._warn_once(sentence.place(), _WITHHELD)
        return sentence

    def _add_line(self, sentence: Sentence, number: int, line: str) -> None:
        place = f"{self.source}:{number}"
        cells = line.split("\t")
        if '"' in line and _QUOTED_CELL.search(line):
            self._warn_once(place, _QUOTED)
        if line.startswith("#") and _HEADER.match(line) and not sentence.rows:
            sentence.lines.append(self._header(line, place))
            return
        if self._is_comment(cells):
            sentence.lines.append(line)
            return

        self.layout = self.layout or _usual_layout(cells, place)
        row = _row(cells, self.layout, place)
        if self.layout.width > 1 and not any(cells[1:]):
            self._warn_once(place, "only the first cell is filled: a title would be read as a word")
        if _is_word(row, self.layout, len(sentence) + 1, place):
            sentence.rows.append(row)
            sentence.offsets.append(len(sentence.lines))
            sentence.line_numbers.append(number)
        sentence.lines.append("\t".join(row) if self.layout.added else line)

    def _header(self, line: str, place: str) -> str:
        """Takes the layout from CoNLL-U Plus's header, which then names the added columns too."""
        names = line.partition("=")[2].split()
        if not (self.layout and self.layout.allows_more):
            self.layout = _declared_layout(names, "global.columns", place)
        names[self.layout.width : self.layout.width] = map(str.upper, self.layout.added)
        return f"{HEADER} = {' '.join(names)}" if self.layout.added else line

    def _is_comment(self, cells: list[str]) -> bool:
        """Where no ID comes first, `#` may be a word, as it is in the Penn Treebank."""
        if not cells[0].startswith("#"):
            return False
        layout = self.layout or (MALT if _filled(cells) == MALT.width else CONLL)
        has_other_cells = any(cells[1:]) or layout.width == 1
        return layout.positions.get("id") == 0 or " " in cells[0].strip() or not has_other_cells

    def _warn_once(self, place: str, message: str) -> None:
        if message not in self.warned:
            log.warning("warning: %s: %s", place, message)
            self.warned.add(message)


def _too_long(place: str, limit: int, units: str) -> InputError:
    cause = f"a sentence of {limit + 1:,} {units} or more is past the limit of {limit:,}"
    return InputError(f"{place}: {cause}; a blank line must end each sentence")


def _filled(cells: list[str]) -> int:
    """How many there are, less the empty ones that editors and spreadsheets leave past the last column."""
    return "\t".join(cells).rstrip("\t ").count("\t") + 1


def _declared_layout(names: Sequence[str], by: str, place: str) -> Layout:
    """`_` is a column to pass over. One like PARSEME:MWE is a project's own, as in CoNLL-U Plus."""
    names = [name.strip().lower() for name in names]
    for name in names:
        if name != "_" and (names.count(name) > 1 or (name not in NAMES and ":" not in name)):
            raise InputError(f"{place}: {by} has {name[:40]!r}; name once any of {','.join(NAMES)}, or _")
    if "form" not in names:
        raise InputError(f"{place}: {by} must name the words' column, form")
    added = tuple(name for name in ("head", "deprel") if name not in names)
    positions = {name: index for index, name in enumerate([*names, *added]) if name != "_"}
    return Layout(by, len(names), positions, added, allows_more=by == "--columns")


def _usual_layout(cells: list[str], place: str) -> Layout:
    """That of a file which declares none, by its first word row."""
    layout = MALT if _filled(cells) <= MALT.width and len(cells) < CONLL.width else CONLL
    _row(cells, layout, place, expected="CoNLL's 10 or Penn2Malt's 4")
    head = cells[layout.positions["head"]]
    if layout is MALT and re.search("[A-Z]", head):
        raise InputError(f"{place}: the third of four columns is {head[:40]!r}, not a head; {_REMEDY}")
    return layout


def _row(cells: list[str], layout: Layout, place: str, expected: str = "") -> list[str]:
    """The layout's cells, then an empty HEAD and DEPREL if it lacks them, then any further cells."""
    width = layout.width
    has_too_many = len(cells) > width and _filled(cells) > width and not layout.allows_more
    if len(cells) < width or has_too_many:
        if len(cells) == 1:
            raise InputError(f"{place}: no tabs in {cells[0][:40]!r}; tabs must separate the columns")
        expected = expected or f"the {width} of {layout.name}"
        raise InputError(f"{place}: {len(cells)} tab-separated columns, not {expected}; {_REMEDY}")
    further = cells[width:] if layout.allows_more else []
    return cells[:width] + [EMPTY] * len(layout.added) + further


def _is_word(row: list[str], layout: Layout, expected: int, place: str) -> bool:
    """False for a multiword token's range and for an empty node. `expected` is the next word's number."""
    found = row[layout.positions["id"]].strip(" ") if "id" in layout.positions else str(expected)
    if found != str(expected):
        if _RANGE_OR_EMPTY_NODE.fullmatch(found):
            return False
        hint = "; a blank line may be missing before it" if found == "1" else ""
        raise InputError(f"{place}: ID is {found[:40]!r}, where {expected} was expected{hint}")
    if not row[layout.positions["form"]]:
        raise InputError(f"{place}: the word's form is empty")
    return True
