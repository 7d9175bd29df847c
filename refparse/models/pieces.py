"""Cuts text into pieces, the smallest parts from which the tokenizer builds words.

A word seldom ends between two letters, so most letters stay together.
"""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from refparse.corpus.abbreviations import ABBREVIATION
from refparse.corpus.addresses import address_pattern
from refparse.corpus.line_breaks import CERTAIN, WRAPPED, Line
from refparse.corpus.spacing import composed

# `re` lacks these classes of characters, so one character stands in for each while the text is matched.
_UNSEEN = "\0"  # control and format characters
_MARK = "\1"  # what belongs to the character before it, as an accent does
_JOINER = "\u200d"  # it makes one emoji of two
_SKIN_TONES = range(0x1F3FB, 0x1F400)
_HANGUL_VOWELS_AND_FINALS = range(0x1160, 0x1200)
_FLAG = r"[\U0001f1e6-\U0001f1ff]{2}"

WHOLE_WORDS = ("address", "abbreviation", "ellipsis", "dash")  # the kinds of piece that are always one word


@dataclass(slots=True)
class Piece:
    text: str
    kind: str  # the name of the pattern that found it
    line: int
    start: int  # in characters from the start of the text
    spaces: str = ""  # after it
    break_after: float = WRAPPED  # what the layout adds to the log-odds that it ends a sentence
    is_marker: bool = False  # whether it is in the bullet, number or speaker's name that starts an item
    is_set_apart: bool = False  # as its line is

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@cache
def _pattern(cuts_anywhere: bool) -> re.Pattern[str]:
    # Where no space ends an address, a letter of another script must.
    address_letters = r"A-Za-z0-9_\xc0-\u024f" if cuts_anywhere else r"\w"
    # Most words are letters and then a space. The two long patterns need punctuation, so they pass those by.
    unless_plain_word = r"(?![A-Za-z]{1,40}+\s)"  # the limit keeps the time linear in the text
    kinds = {
        "address": rf"{unless_plain_word}(?:{address_pattern(address_letters + _MARK)})",
        "abbreviation": unless_plain_word + ABBREVIATION,
        "ellipsis": r"[.…]{2,}|…",
        "dash": r"-{2,}|[—―]+",
    }
    if not cuts_anywhere:
        kinds["letters"] = rf"[^\W\d_]+(?:[{_UNSEEN}{_MARK}]+[^\W\d_]*)*"
        kinds["digits"] = r"\d+"
    kinds["character"] = rf"{_FLAG}|\S"
    attached = rf"(?:[{_UNSEEN}{_MARK}]|{_JOINER}\S?)*"
    choices = [f"(?P<{kind}>(?:{pattern}){attached})" for kind, pattern in kinds.items()]
    spaces = rf"[\s{_UNSEEN}{_JOINER}]*+"
    return re.compile(rf"{spaces}(?:{'|'.join(choices)}|\Z)")  # any spaces, then a piece or the line's end


def _stand_in(character: str) -> str:
    if character in "´’ʼ":
        return "'"
    category = unicodedata.category(character)
    if category in ("Cc", "Cf") and character != _JOINER:
        is_space = character.isspace() or character == "\u200b"
        return " " if is_space else _UNSEEN
    if category[0] == "M" or ord(character) in _SKIN_TONES or ord(character) in _HANGUL_VOWELS_AND_FINALS:
        return _MARK
    return character


def _spans(line: str, cuts_anywhere: bool, seams: Container[str]) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each piece of a line. Only spaces lie between them."""
    marked = line.translate({ord(character): _stand_in(character) for character in set(line)})
    is_composed = unicodedata.is_normalized("NFC", line)
    for match in _pattern(cuts_anywhere).finditer(marked):
        kind = match.lastgroup
        if kind is None:  # the line has ended
            return
        start, end = match.span(kind)
        places_to_cut = range(start + 1, end) if kind == "letters" else ()
        for cut in places_to_cut:
            if is_composed:
                is_seam = marked[cut - 1 : cut + 2].lower() in seams
            else:
                is_seam = marked[cut] != _MARK and _composed_seam(line, cut) in seams
            if is_seam:
                yield kind, start, cut
                start = cut
        yield kind, start, end  # what is left after the last cut


def _composed_seam(line: str, cut: int) -> str:
    """The letter before a cut and the two characters after it, had their accents not been saved apart."""
    reach = 8  # enough for two letters with three accents each
    before = composed(line[max(cut - reach, 0) : cut])
    after = composed(line[cut : cut + reach])
    return "".join(map(_stand_in, before[-1] + after[:2])).lower()


def pieces_of(lines: Iterable[Line], cuts_anywhere: bool, seams: Container[str]) -> Iterator[Piece]:
    """All of the text. The first piece is empty, and has the spaces that the text starts with."""
    piece = Piece("", "spaces", line=1, start=0)
    spaces: list[str] = []  # those after `piece`, which may span many lines
    line_start = 0
    for number, line in enumerate(lines, 1):
        piece.break_after = max(piece.break_after, line.break_before)
        previous_end = 0
        for kind, start, end in _spans(line.text, cuts_anywhere, seams):
            spaces.append(line.text[previous_end:start])
            piece.spaces = "".join(spaces)
            if "\u2029" in piece.spaces:  # Unicode's paragraph separator
                piece.break_after = CERTAIN
            yield piece
            piece = Piece(line.text[start:end], kind, number, line_start + start)
            piece.is_marker = end <= line.marker_end
            piece.is_set_apart = line.is_set_apart
            spaces = []
            previous_end = end
        spaces.append(line.text[previous_end:])
        line_start += len(line.text)
    piece.spaces = "".join(spaces)
    piece.break_after = CERTAIN
    yield piece
