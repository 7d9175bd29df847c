"""Finds words and sentences: a tagger of the characters at which a word could end.

A word seldom ends between two letters, so the text is read in pieces that keep most letters together.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import numpy as np

from refparse.corpus.spacing import Token
from refparse.models.tagger import Tagger
from refparse.models.vocabulary import Vocabulary, spelling_features
from refparse.nn.autodiff import Weights

# What a piece ends. With SPELLED_OUT, its token stands for other words, as French `du` does for `de le`.
NOTHING, WORD, TOKEN, SENTENCE, SPELLED_OUT = "nothing", "word", "token", "sentence", "+"
ENDINGS = [NOTHING, WORD, TOKEN, SENTENCE, TOKEN + SPELLED_OUT, SENTENCE + SPELLED_OUT]
WINDOW, MARGIN = 80, 8  # in pieces: a paragraph is read in windows, whose margins are context alone
_BLANK_LINE = re.compile(r"(?:\n|\r(?!\n))[^\r\n]*[\r\n]|\u2029")
_UNSEEN, _MARK = "\0", "\1"  # they stand in for classes of characters that `re` lacks
_SPACES = rf"(?P<spaces>[\s{_UNSEEN}\u200d]+)"
_RUN = rf"(?P<letters>[^\W\d_]+(?:[{_UNSEEN}{_MARK}]+[^\W\d_]*)*)|\d+"
_ADDRESS = r"(?:https?://|www\.)[!-~]*[A-Za-z0-9/]|(?a:\b\w[\w.+-]{,63}@[\w-]+(?:\.[\w-]+)+)"
_INITIALS = r"\b[A-Za-z]{1,2}\.(?:[A-Za-z]\.)+"
_CHARACTER = r"[\U0001f1e6-\U0001f1ff]{2}|\S"  # a flag is two
_ATTACHED = rf"(?:[{_UNSEEN}{_MARK}]|\u200d\S?)*"  # a zero-width joiner makes one emoji of two


@dataclass(frozen=True)
class Tokenizer(Tagger):
    """Its settings hold its own vocabulary, so it serves in any model."""

    feature: int = 24
    lstm: int = 48
    cuts_anywhere: bool = False  # as a language without spaces needs
    seams: list[str] = field(default_factory=list)  # else it cuts letters only after the first of a seam
    features: list[str] = field(default_factory=list)
    spelled_out: dict[str, list[str]] = field(default_factory=dict)  # by token, in lower case

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return _PieceVocabulary([], self.features, ENDINGS, ["root"], ["dep"])

    def initial_weights(self, rng: np.random.Generator, vocabulary: Vocabulary) -> Weights:
        return super().initial_weights(rng, self.vocabulary)

    def pieces(self, lines: Iterable[str]) -> Iterator[Token]:
        """All of the text. The first piece is empty, and has the spaces that the text starts with."""
        kept_whole = [_ADDRESS, _INITIALS, *[_RUN] * (not self.cuts_anywhere), _CHARACTER]
        pattern = re.compile(f"{_SPACES}|(?:{'|'.join(kept_whole)}){_ATTACHED}")
        text, spaces, place, seams = "", list[str](), 1, set(self.seams)
        for number, line in enumerate(lines, 1):
            marked = line.translate({ord(c): _stand_in(c) for c in set(line)})
            for match in pattern.finditer(marked):
                first, last = match.span()
                if match.lastgroup == "spaces":
                    spaces.append(line[first:last])
                    continue
                inner = range(first + 1, last) if match.lastgroup == "letters" else ()
                cuts = [i for i in inner if marked[i - 1 : i + 2].lower() in seams]
                for start, end in pairwise([first, *cuts, last]):
                    yield Token(text, "".join(spaces), (), place)
                    text, spaces, place = line[start:end], [], number
        yield Token(text, "".join(spaces), (), place)


def _stand_in(character: str) -> str:
    if character in "´’":
        return "'"
    kind = unicodedata.category(character)
    if kind in ("Cc", "Cf") and character != "\u200d":
        return " " if character.isspace() or character == "\u200b" else _UNSEEN
    is_part = "\U0001f3fb" <= character <= "\U0001f3ff" or "\u1160" <= character <= "\u11ff"
    return _MARK if kind[0] == "M" or is_part else character  # of an emoji, or of a Hangul syllable


def plain(word: str) -> str:
    """As it is meant: an acute accent is an apostrophe, and a soft hyphen is nothing."""
    return word.replace("´", "'").replace("\xad", "")


def windows(pieces: Iterable[Token]) -> Iterator[tuple[list[Token], list[str], slice]]:
    """Each window's pieces, those as the network reads them, and the part that is no margin."""
    window, read, start = list[Token](), list[str](), 0
    for piece, following in pairwise(chain(pieces, [None])):
        assert piece
        ends = not following or _BLANK_LINE.search(piece.spaces)
        window.append(piece)
        read.append(plain(piece.text[:40]).replace("’", "'") + ("\n" if ends else " " * bool(piece.spaces)))
        if ends or len(window) == WINDOW:
            yield window, read, slice(start, None if ends else -MARGIN)
            start = 0 if ends else MARGIN
            window, read = window[len(window) - 2 * start :], read[len(read) - 2 * start :]


_spelling = lru_cache(20_000)(spelling_features)


class _PieceVocabulary(Vocabulary):
    def spelling(self, words: Sequence[str]) -> list[list[str]]:
        """Of each piece: its spelling, its shape with the next one's, and what is written against it."""
        found, own = [], [_spelling(piece.rstrip()) for piece in (*words, "", "")]
        for piece, (word, shape, *_, two, three, _), after, third in zip(words, own, own[1:], own[2:]):
            space = piece[len(piece.rstrip()) :]
            pair, size = "" if space else word + after[0], min(len(word), 7)
            joined = [f"{shape}{space}{after[1]}", f"+{pair}", f"+{pair}:{pair and third[1][:3]}"]
            found.append([word, two, three, f"{size}{shape}{space}", *joined])
        return found
