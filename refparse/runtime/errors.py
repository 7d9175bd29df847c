"""How refparse refuses and reports: its errors, the limits on its input, and its one logger."""

import logging

log = logging.getLogger("refparse")


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the line and the cause."""


class NoTreeError(ValueError):
    """No tree satisfies the constraints."""


MAX_WORDS = 1000  # in a sentence: the charts take n² memory and n³ time
MAX_LINES = 100_000  # in a sentence that is only read, as for scoring
MAX_MATRIX_WORDS = 3000  # in a caller's own score matrix, by default
MAX_TREES = 10_000  # in a list of the k best
USUAL_BEAM = 8
MAX_BEAM = 1024


def most_words(beam: int = 1) -> int:
    """In a sentence. Each hypothesis of a beam holds its own charts, so a wide beam lowers the limit."""
    return min(MAX_WORDS, round(MAX_WORDS * (USUAL_BEAM / beam) ** 0.5))


def check_length(words: int, place: str, beam: int = 1) -> None:
    limit = most_words(beam)
    if words > limit:
        when = f" at --beam {beam}" if limit < MAX_WORDS else ""
        raise InputError(f"{place}: a sentence of {words:,} words is past the limit of {limit:,}{when}")
