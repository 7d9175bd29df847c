"""A count of the words that are done, which a terminal shows on one line while a long job runs."""

import sys
import time
from typing import Self

REDRAW_SECONDS = 0.5
_ERASE_LINE = "\r\x1b[K"


class WordCounter:
    """A pipe or a log gets nothing. The line is erased at the end, and by `erase` before other output."""

    def __init__(self, verb: str) -> None:
        self.verb = verb
        self.words = 0
        self.started = time.monotonic()
        self.drawn = self.started
        self.is_showing = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.erase()

    def add(self, words: int) -> None:
        self.words += words
        now = time.monotonic()
        if sys.stderr.isatty() and now - self.drawn >= REDRAW_SECONDS:
            pace = self.words / max(now - self.started, 1e-6)
            line = f"{self.verb} {self.words:,} words, {pace:,.0f} a second"
            # The cursor goes back to the start, so that a message which comes next begins there.
            print(_ERASE_LINE + line, end="\r", file=sys.stderr, flush=True)
            self.drawn = now
            self.is_showing = True

    def erase(self) -> None:
        if self.is_showing:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
            self.is_showing = False
