"""A treebank's running text, and the places in it where a word, a token or a sentence ends."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from refparse.corpus.line_breaks import CERTAIN, Line
from refparse.corpus.sentences import Sentence
from refparse.corpus.spacing import tokens_of
from refparse.models.pieces import Piece
from refparse.models.tokenizer import NOTHING, SENTENCE, SPELLED_OUT, TOKEN, WORD, Tokenizer

_PARAGRAPH_END = "\n"


class Part(NamedTuple):
    """A word as it is written, or a whole token that stands for other words."""

    text: str
    spaces: str  # after it
    ending: str
    place: str  # of its sentence, for messages
    words: Sequence[str] = ()  # that it stands for


@dataclass
class TreebankText:
    parts: list[Part]

    @staticmethod
    def of(sentences: Sequence[Sentence], no_spaces: bool) -> "TreebankText":
        parts: list[Part] = []
        for sentence in sentences:
            if parts and any(line.startswith(("# newpar", "# newdoc")) for line in sentence.lines):
                parts[-1] = parts[-1]._replace(spaces=_PARAGRAPH_END)
            parts += _parts_of(sentence, no_spaces)
        parts[-1] = parts[-1]._replace(spaces=_PARAGRAPH_END)
        return TreebankText(parts)

    @property
    def records_spacing(self) -> bool:
        """Whether any token is written against the next."""
        return any(not part.spaces and part.ending != WORD for part in self.parts)

    @property
    def words_with_spaces(self) -> bool:
        """Whether it has any."""
        return any(len(part.text.split()) > 1 for part in self.parts)

    def with_punctuation_attached(self) -> "TreebankText":
        """For a treebank with a space after every word: every other sentence as people would type it."""
        parts = []
        is_typed = False
        is_in_quotes = False
        for part, following in pairwise(self.parts):
            is_in_quotes ^= part.text == '"'
            opens = _category(part) in ("Ps", "Pi") or (part.text == '"' and is_in_quotes)
            closes = _category(following) in ("Pe", "Pf") or (following.text == '"' and is_in_quotes)
            is_stop = not following.text.strip(".,:;!?…")
            ends_sentence = part.ending.startswith(SENTENCE)
            is_attached = is_typed and not ends_sentence and (opens or closes or is_stop)
            parts.append(part._replace(spaces="") if is_attached else part)
            if ends_sentence:
                is_typed = not is_typed
                is_in_quotes = False
        return TreebankText([*parts, self.parts[-1]])

    def spans(self) -> Iterator[tuple[Part, int, int]]:
        """Each part, where it starts, and where the spaces after it end."""
        start = 0
        for part in self.parts:
            end = start + len(part.text) + len(part.spaces)
            yield part, start, end
            start = end

    def pieces(self, tokenizer: Tokenizer) -> Iterator[Piece]:
        text = "".join(part.text + part.spaces for part in self.parts)
        paragraphs = (Line(each + _PARAGRAPH_END, CERTAIN) for each in text.split(_PARAGRAPH_END)[:-1])
        return islice(tokenizer.pieces(paragraphs), 1, None)  # the first is empty

    def ending_of(self, piece: Piece) -> str:
        return self._endings.get(piece.end, NOTHING)

    @cached_property
    def _endings(self) -> dict[int, str]:
        return {start + len(part.text): part.ending for part, start, _ in self.spans()}


def _parts_of(sentence: Sentence, no_spaces: bool) -> list[Part]:
    parts = []
    place = sentence.place()
    for token in tokens_of(sentence):
        spaces = "" if no_spaces else token.spaces
        if "".join(token.all_words) == token.text:
            *firsts, last = token.all_words
            parts += [Part(word, "", WORD, place) for word in firsts]
            parts.append(Part(last, spaces, TOKEN, place))
        else:
            parts.append(Part(token.text, spaces, TOKEN + SPELLED_OUT, place, token.words))
    parts[-1] = parts[-1]._replace(ending=parts[-1].ending.replace(TOKEN, SENTENCE))
    return parts


def _category(part: Part) -> str:
    """Unicode's, of a part that is one character."""
    return unicodedata.category(part.text) if len(part.text) == 1 else ""
