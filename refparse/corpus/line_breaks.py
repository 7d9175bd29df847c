"""Tells a line break that ends a sentence from one that only wraps a paragraph, by the lines around it."""

import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, takewhile
from typing import NamedTuple

from refparse.corpus.spacing import composed

# What a line break adds to the log-odds that a sentence ends there.
WRAPPED = 0.0
POSSIBLE = 3.0
LIKELY = 12.0
CERTAIN = math.inf

NEARBY = 6  # the lines on each side that are looked at
NARROWEST_WRAP = 40  # in characters: shorter lines are taken as wrapped only if one starts in lower case
WIDEST_WRAP = 130
FULL = 0.8  # of the width: a wrapped line and the word that did not fit on it are at least this long

_QUOTATION = re.compile(r"[\s\ufeff]*(?:>\s*)*")  # as a reply quotes a mail
_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[AaPp][Mm])?[\])]?"
_NAME = r"[^\W\d_][\w.'’-]{,20}(?: [^\W_a-z][\w.'’-]{,20}){,3}(?: \([^()]{1,30}\))?"
# What may start an item, by kind. Wrapping can bring any but a bullet to the start of a line by chance.
_MARKERS = {
    "bullet": r"[•◦▪▫■□●○‣⁃∙·▶►▸➢➤→✓✔✅❌☐☑☒★☆◆◇\uf0b7\uf0a7]|#{1,6}(?=\s)|(?:[-*] )?\[[ xX]\](?=\s)",
    "dash": r"[-*+–—](?=\s)|[-*](?=[^\W\d_])",
    "number": r"(?:\d{1,3}(?:\.\d{1,2})*[.)]|\d{1,2}(?:\.\d{1,2})+(?=\s+[A-Z])|[(\[]\d{1,3}[)\]])(?=\s)",
    "letter": r"\(?(?:[A-Za-z]|[ivx]{2,4}|[IVX]{2,4})[.)](?=\s)",
    "label": rf"(?:{_TIME}\s+)?(?:{_NAME}(?: {_TIME})?:|<\w{{1,20}}>)(?=\s|$)|{_TIME}(?=\s|$)",
}
_MARKER = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _MARKERS.items()))
_STANDS_ALONE = re.compile(r"[-=_*~]{2,}$|[-=_*]{3,}.*[-=_*]{3}$|#{1,6}\s|\|.*\|$|```|\[[^\[\]]*\]$")
_COLUMNS = re.compile(r"\S\t|[^\s.!?:\"”)] {3,}\S")
_FINAL_MARK = re.compile(r"[.!?…。！？][\"'”’)\]]*$")
_SENTENCE_END = re.compile(r"(?:[^\W\d_]{3}\.|\w[!?…])[\"'”’)\]]*(?!\S)|\.[\"'”’)\]]*$|[。！？।؟]")
_ADDRESS = re.compile(r"\w{1,64}[.@]\w|https?:")
_GREETING = re.compile(r"(?:\S+ ){,3}\S+,$")
_JOINING_WORD = re.compile(r"(?<!\S)(?:a|an|the|of|to|in|on|at|by|for|from|with|and|or|but|that|as|is|was)$")


class Line(NamedTuple):
    text: str  # with its ending
    break_before: float = WRAPPED  # what the break before it adds to the log-odds that a sentence ends
    marker_end: int = 0  # of the marks that quote it, and of any bullet, number or speaker's name
    is_set_apart: bool = False  # whether it is parted from a line of its own paragraph on purpose


class _Shape(NamedTuple):
    """What the rules read of a line."""

    text: str
    content: str  # without the spaces around it, or the marks that quote it
    margin: int  # where the content starts
    depth: int  # how many times it is quoted
    marker: str  # a key of _MARKERS, or nothing
    marker_end: int
    starts_in_lower_case: bool  # with a word, and not with an address or a marker
    has_sentence_end: bool  # anywhere in it
    has_final_mark: bool  # a sentence's, at its end

    @property
    def width(self) -> int:
        return self.margin + len(composed(self.content))


def _shape_of(text: str) -> _Shape:
    quotation = _QUOTATION.match(text)
    assert quotation  # it may be empty
    margin = quotation.end()
    content = text[margin:].rstrip()
    marker = _MARKER.match(content)
    # A script with one case has no capital to show a new start.
    is_small = content[:1].isalpha() and not content[:1].isupper()
    return _Shape(
        text,
        content,
        margin,
        depth=text.count(">", 0, margin),
        marker=str(marker.lastgroup) if marker else "",
        marker_end=margin + (marker.end() if marker else 0),
        starts_in_lower_case=is_small and not marker and not _ADDRESS.match(content),
        has_sentence_end=_SENTENCE_END.search(content) is not None,
        has_final_mark=_FINAL_MARK.search(content[-10:]) is not None,
    )


def judged_lines(texts: Iterable[str]) -> Iterator[Line]:
    """Each line, with what its layout says. It reads only a few lines ahead."""
    for line, following in pairwise(chain(_with_breaks(texts), [Line("")])):
        yield line._replace(is_set_apart=line.is_set_apart or following.is_set_apart)


def _with_breaks(texts: Iterable[str]) -> Iterator[Line]:
    blank = _shape_of("")
    earlier = deque([blank], maxlen=NEARBY)  # the nearest first
    coming: deque[_Shape] = deque()
    for shape in chain(map(_shape_of, texts), [blank] * NEARBY):
        coming.append(shape)
        if len(coming) > NEARBY:
            line = coming.popleft()
            yield _judged(_in_paragraph(earlier), line, _in_paragraph(coming))
            earlier.appendleft(line)


def _in_paragraph(lines: Iterable[_Shape]) -> list[_Shape]:
    return list(takewhile(lambda line: line.content, lines))


def _judged(above: list[_Shape], line: _Shape, below: list[_Shape]) -> Line:
    """`above` and `below` are the nearby lines of its paragraph, the nearest first."""
    if not above or not line.content:
        return Line(line.text, CERTAIN, line.marker_end)
    nearby = [*above, line, *below]
    if line.marker and _starts_item(above[0], line, nearby):
        return Line(line.text, CERTAIN, line.marker_end, is_set_apart=True)
    break_before = _break_before(line, above, nearby)
    return Line(line.text, break_before, line.margin, is_set_apart=break_before >= LIKELY)


def _break_before(line: _Shape, above: list[_Shape], nearby: list[_Shape]) -> float:
    """For a line that starts no marked item."""
    previous = above[0]
    if line.depth != previous.depth or _stands_alone(previous) or _stands_alone(line):
        return CERTAIN
    if _is_bare_list(nearby):
        return CERTAIN
    is_indented_under_item = previous.marker and line.margin > previous.margin
    if is_indented_under_item or _JOINING_WORD.search(previous.content[-10:]):
        return WRAPPED

    if not _is_full(previous, line, nearby):
        return _after_short_line(line, above, nearby)
    if line.depth and previous.has_final_mark:  # the marks that quote it hide its capital from the network
        return POSSIBLE if line.starts_in_lower_case else LIKELY
    if not line.content[0].isupper() or any(each.starts_in_lower_case for each in nearby):
        return WRAPPED
    return POSSIBLE if _has_sentences(nearby) else LIKELY


def _after_short_line(line: _Shape, above: list[_Shape], nearby: list[_Shape]) -> float:
    if not line.starts_in_lower_case:
        is_over_half = 2 * above[0].width > max(each.width for each in nearby)
        is_ragged_prose = len(above) > 1 and above[0].starts_in_lower_case and is_over_half
        return POSSIBLE if is_ragged_prose and _has_sentences(nearby) else LIKELY
    if len(above) == 1 and _GREETING.match(above[0].content) and line.width > NARROWEST_WRAP:
        return CERTAIN
    # Mail that was wrapped twice has short lines in the midst of its sentences.
    return POSSIBLE if _has_sentences(nearby) else LIKELY


def _starts_item(previous: _Shape, line: _Shape, nearby: list[_Shape]) -> bool:
    """Whether its marker is meant as one."""
    if line.marker == "bullet" or previous.has_final_mark or previous.content.endswith(":"):
        return True
    siblings = [each for each in nearby if each.marker == line.marker]
    return len(siblings) > 1 or not _is_full(previous, line, nearby)


def _stands_alone(line: _Shape) -> bool:
    """Whether it is a rule, a marked heading or a table's row."""
    if line.width > 2 * WIDEST_WRAP:
        return False
    return bool(_STANDS_ALONE.match(line.content) or _COLUMNS.search(line.text, line.marker_end))


def _is_bare_list(lines: list[_Shape]) -> bool:
    """Whether these are several short lines, with no sentence among them."""
    are_short = all(line.width < NARROWEST_WRAP for line in lines)
    return len(lines) > 2 and are_short and not _has_sentences(lines) and not _looks_wrapped(lines)


def _has_sentences(lines: list[_Shape]) -> bool:
    return any(line.has_sentence_end for line in lines)


def _looks_wrapped(lines: list[_Shape]) -> bool:
    """Whether one starts in lower case, and they are prose or have an even edge."""
    if not any(line.starts_in_lower_case for line in lines):
        return False
    width = max(line.width for line in lines)
    are_even = all(_fills(width, line, following) for line, following in pairwise(lines))
    return _has_sentences(lines) or (are_even and width >= NARROWEST_WRAP / 2)


def _is_full(previous: _Shape, line: _Shape, nearby: list[_Shape]) -> bool:
    """Whether `previous` may have ended for want of room."""
    width = max(each.width for each in nearby)
    may_be_wrapped = NARROWEST_WRAP <= width <= WIDEST_WRAP or _looks_wrapped(nearby)
    return may_be_wrapped and _fills(min(width, WIDEST_WRAP), previous, line)


def _fills(width: int, line: _Shape, following: _Shape) -> bool:
    next_word = following.content[:WIDEST_WRAP].split()[0]
    return line.width + 1 + len(next_word) >= FULL * width
