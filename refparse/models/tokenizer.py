"""The network that finds words and sentences. It tags each piece of a text with what that piece ends."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from refparse.corpus.line_breaks import CERTAIN, LIKELY, Line
from refparse.corpus.sentences import Analysis
from refparse.corpus.typography import with_plain_marks
from refparse.models.pieces import WHOLE_WORDS, Piece, pieces_of
from refparse.models.tagger import Tagger
from refparse.models.vocabulary import WORDS_REMEMBERED, Spelling, Vocabulary, spelling_features
from refparse.nn.autodiff import Weights

# What a piece may end. A token is what is written as one, and may be several words, as `don't` is.
NOTHING = "nothing"
WORD = "word"  # but not its token
TOKEN = "token"
SENTENCE = "sentence"
SPELLED_OUT = "+"  # added where the token stands for other words, as French `du` does for `de le`
ENDINGS = [NOTHING, WORD, TOKEN, SENTENCE, TOKEN + SPELLED_OUT, SENTENCE + SPELLED_OUT]

WINDOW = 80  # pieces that are read together
MARGIN = 8  # pieces at a window's edge that are context alone, since the next window has them too
PIECES_TOGETHER = 8000  # in one batch of windows
LONGEST_READ = 40  # characters of a piece
ANY_ADDRESS = "<address>"  # all are read alike, so no model learns or stores one
_DASHES = str.maketrans({"–": "-", "—": "--", "―": "--"})


class Window(NamedTuple):
    pieces: list[Piece]
    own: slice  # the part that is no margin


@dataclass(frozen=True)
class Tokenizer(Tagger):
    """Its settings hold its own vocabulary, so it serves in any model."""

    feature: int = 24
    lstm: int = 48
    cuts_anywhere: bool = False  # between any two letters, as a language without spaces needs
    # Else letters are cut only at a seam: three characters, after the first of which training saw a word end.
    seams: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    spelled_out: dict[str, list[str]] = field(default_factory=dict)  # each such token's words, in lower case
    spaces_in_words: bool = False  # whether a word may go on past a space, as in Vietnamese

    @cached_property
    def vocabulary(self) -> Vocabulary:
        kind = _SyllableVocabulary if self.spaces_in_words else _PieceVocabulary
        return kind([], self.features, ENDINGS, ["root"], ["dep"])

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return super().initial_weights(rng, self.vocabulary)

    def pieces(self, lines: Iterable[Line]) -> Iterator[Piece]:
        return pieces_of(lines, self.cuts_anywhere, set(self.seams))

    def reading(self, piece: Piece) -> str:
        """The piece as the network reads it, then any space, or a line feed where a sentence must end."""
        text = piece.text[:LONGEST_READ]
        if piece.kind == "address":
            text = ANY_ADDRESS
        elif not text.isascii() and not self.cuts_anywhere:
            # Not for a language without spaces: there only a quote's shape shows whether it opens.
            text = with_plain_marks(text).translate(_DASHES)
        if piece.break_after == CERTAIN:
            return text + "\n"
        return text + " " if piece.spaces else text

    def may_join(self, piece: Piece, following: Piece) -> bool:
        """Whether two pieces can be in one word."""
        if piece.kind in WHOLE_WORDS or following.kind in WHOLE_WORDS:
            return False
        return not piece.spaces or (self.spaces_in_words and piece.break_after < LIKELY)

    def scored(self, weights: Weights, pieces: Iterable[Piece]) -> Iterator[tuple[list[Piece], np.ndarray]]:
        """The pieces a batch at a time, with their logits, indexed [piece, ending]."""
        for windows in _in_batches(windows_of(pieces)):
            readings = [Analysis([self.reading(piece) for piece in window.pieces]) for window in windows]
            inputs = self.vocabulary.inputs([self.vocabulary.tokens(r, spelling=True) for r in readings])
            by_window = np.split(self.logits(weights, inputs), inputs.roots[1:])
            own_rows = [rows[1:][window.own] for rows, window in zip(by_window, windows)]  # row 0 is ROOT's
            own_pieces = [piece for window in windows for piece in window.pieces[window.own]]
            yield own_pieces, np.concatenate(own_rows)


def windows_of(pieces: Iterable[Piece]) -> Iterator[Window]:
    """Each piece is in the `own` part of one window. None goes past a place where a sentence must end."""
    window: list[Piece] = []
    start = 0
    for piece in pieces:
        window.append(piece)
        if piece.break_after == CERTAIN:
            yield Window(window, slice(start, None))
            window = []
            start = 0
        elif len(window) == WINDOW:
            yield Window(window, slice(start, -MARGIN))
            window = window[-2 * MARGIN :]
            start = MARGIN


def _in_batches(windows: Iterable[Window]) -> Iterator[list[Window]]:
    batch = []
    pieces = 0
    for window in windows:
        batch.append(window)
        pieces += len(window.pieces)
        if pieces >= PIECES_TOGETHER:
            yield batch
            batch = []
            pieces = 0
    if batch:
        yield batch


class _Reading(NamedTuple):
    """What the features need to know of one piece."""

    word: str
    shape: str
    space: str  # after it
    own_features: Spelling


@lru_cache(WORDS_REMEMBERED)
def _analysed(reading: str) -> _Reading:
    text = reading.rstrip()
    space = reading[len(text) :]
    word, shape, *_, last_two, last_three, _ = spelling_features(text)
    size = min(len(word), 7)
    return _Reading(word, shape, space, (word, last_two, last_three, f"{size}{shape}{space}"))


class _PieceVocabulary(Vocabulary):
    pairs_across_spaces = False

    def spelling(self, words: Sequence[str]) -> list[Spelling]:
        """The features of each piece's reading: its own spelling, and how it meets the next two."""
        readings = [_analysed(reading) for reading in (*words, "", "")]
        features: list[Spelling] = []
        for (word, shape, space, own_features), second, third in zip(readings, readings[1:], readings[2:]):
            shapes = shape + space + second.shape
            if space and not self.pairs_across_spaces:
                features.append((*own_features, shapes, "+", "+:"))  # as for an empty pair
            else:
                pair = word + space + second.word
                features.append((*own_features, shapes, f"+{pair}", f"+{pair}:{third.shape[:3]}"))
        return features


class _SyllableVocabulary(_PieceVocabulary):
    """Where words hold spaces, the pair on both sides of a space tells most."""

    pairs_across_spaces = True
