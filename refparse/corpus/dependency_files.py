"""Reads CoNLL-U, CoNLL-X and Penn2Malt's four columns. The first word row picks the format."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from refparse.corpus.sentences import CONLL, MALT, Layout, Sentence, sentence_of
from refparse.corpus.text_files import name_of, numbered_lines
from refparse.errors import InputError

_RANGE_OR_EMPTY_NODE = re.compile(r"\d+[-.]\d+")


def read_sentences(path: str | Path) -> Iterator[Sentence]:
    """Each block of lines in turn. A block of comments alone is a sentence of no words."""
    source, layout = name_of(path), None
    for is_blank, block in groupby(numbered_lines(path), lambda line: not line[1].strip()):
        if is_blank:
            continue
        numbered = list(block)
        sentence = Sentence(source, numbered[0][0])
        for number, line in numbered:
            row = line.split("\t")
            if not _is_comment(row, layout):
                layout = sentence.layout = layout or _layout_of(row, f"{source}:{number}")
                if _is_word(row, sentence, f"{source}:{number}"):
                    sentence.rows.append(row)
                    sentence.offsets.append(len(sentence.lines))
            sentence.lines.append(line)
        yield sentence


def read_treebank(path: str | Path) -> list[Sentence]:
    """The sentences that have words. There must be at least one."""
    sentences = [sentence for sentence in read_sentences(path) if len(sentence)]
    if not sentences:
        raise InputError(f"{name_of(path)}: has no sentences")
    return sentences


def read_tokenised_text(path: str | Path) -> Iterator[Sentence]:
    """One sentence a line, with spaces between its words."""
    for number, line in numbered_lines(path):
        if words := line.split():
            yield sentence_of(words, name_of(path), number)


def _is_comment(row: list[str], layout: Layout | None) -> bool:
    # In Penn2Malt's columns the word comes first, and `#` is a word of the Penn Treebank.
    return row[0].startswith("#") and (layout is CONLL or len(row) != MALT.columns)


def _layout_of(row: list[str], place: str) -> Layout:
    for layout in (CONLL, MALT):
        if len(row) == layout.columns:
            return layout
    raise InputError(f"{place}: {len(row)} tab-separated columns, not CoNLL's 10 or Penn2Malt's 4")


def _is_word(row: list[str], sentence: Sentence, place: str) -> bool:
    layout, expected = sentence.layout, str(len(sentence) + 1)
    if len(row) != layout.columns:
        raise InputError(f"{place}: {len(row)} tab-separated columns, not {layout.name}'s {layout.columns}")
    if layout is MALT or row[0] == expected:
        return True
    if _RANGE_OR_EMPTY_NODE.fullmatch(row[0]):
        return False
    hint = "; a blank line may be missing before it" if row[0] == "1" else ""
    raise InputError(f"{place}: ID is {row[0]!r}, where {expected} was expected{hint}")
