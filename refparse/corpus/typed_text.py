"""Typed text: one sentence a line, with spaces between its words."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from refparse.corpus.abbreviations import ABBREVIATION
from refparse.corpus.spacing import BYTE_ORDER_MARK, Token, WrittenSentence
from refparse.runtime.errors import MAX_WORDS, InputError, log

_WORD = re.compile(r"\S+")
_OPENING_MARK = r"[(\[\"“]+\w.*"
_CLOSING_MARK = r".*\w[.,;:!?)\]\"”]+"
_CLITIC = r".*\w(?i:n['’]t|['’](?:s|d|m|re|ve|ll))"
_GLUED = re.compile(rf"(?!(?:{ABBREVIATION}|[A-Z]\.)$)(?:{_OPENING_MARK}|{_CLOSING_MARK}|{_CLITIC})")
_LONGEST_WORD = 100  # that is looked at for glued punctuation


def split_at_spaces(lines: Iterable[str], source: str) -> Iterator[WrittenSentence]:
    """A sentence for each line that has words. `lines` have their endings."""
    count = 0
    line_start = 0
    for number, line in enumerate(lines, 1):
        start = 1 if line.startswith(BYTE_ORDER_MARK) else 0
        words = islice(_WORD.finditer(line, start), MAX_WORDS + 1)
        tokens = [Token(word[0], " ", line=number, start=line_start + word.start()) for word in words]
        check_line_length(len(tokens), f"{source}:{number}")
        if tokens:
            count += 1
            yield WrittenSentence(tokens, count)
        line_start += len(line)


def check_line_length(words: int, place: str) -> None:
    if words > MAX_WORDS:
        cause = f"a sentence of {MAX_WORDS + 1:,} words or more is past the limit of {MAX_WORDS:,}"
        raise InputError(f"{place}: {cause}; a line break must end each sentence")


def warn_of_glued_punctuation(words: Iterable[str], is_known: Callable[[str], bool]) -> None:
    for word in words:
        if len(word) < _LONGEST_WORD and _GLUED.fullmatch(word) and not is_known(word):
            log.warning("warning: words are split at spaces, so %r is one; try --split-punctuation", word)
            return
