"""Tokens and the spaces between them, as a text has them and as CoNLL-U records them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import NamedTuple

from refparse.corpus.sentences import EMPTY, Sentence

BYTE_ORDER_MARK = "\ufeff"
_TEXT_LINE = re.compile(r"#\s*text\s*=\s*")  # not every treebank has the usual spaces
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_BLANK_LINE = re.compile(r"(?:\n|\r(?!\n))[^\r\n]*[\r\n]|\u2029")
composed = partial(unicodedata.normalize, "NFC")  # an accent is the same whether it was saved apart or not


class Token(NamedTuple):
    text: str
    spaces: str  # after it
    words: Sequence[str] = ()  # of a multiword token
    line: int = 0
    start: int = 0  # in characters from the start of the text

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def all_words(self) -> Sequence[str]:
        return self.words or [self.text]

    @property
    def ends_paragraph(self) -> bool:
        return _BLANK_LINE.search(self.spaces) is not None

    def spans(self) -> list[tuple[int, int]]:
        """Each word's start and end. Words that are no slices of the token all have the token's."""
        if "".join(self.words) != self.text:
            return [(self.start, self.end)] * len(self.all_words)
        edges = accumulate(map(len, self.words), initial=self.start)
        return list(pairwise(edges))


class WrittenSentence(NamedTuple):
    """A sentence as it stands in a text."""

    tokens: Sequence[Token]
    number: int  # from 1
    spaces_before: str = ""  # only the text's first sentence has any
    starts_paragraph: bool = False

    @property
    def words(self) -> list[str]:
        """With the text's own characters."""
        return [word for token in self.tokens for word in token.all_words]

    @property
    def spans(self) -> list[tuple[int, int]]:
        return [span for token in self.tokens for span in token.spans()]

    @property
    def text(self) -> str:
        """The slice of the text from its first word to its last."""
        *others, last = self.tokens
        return "".join(token.text + token.spaces for token in others) + last.text

    def as_conllu(self, source: str, offsets: bool = False) -> Sentence:
        """With nothing but its words and their spacing. `offsets` adds each token's `TokenRange`."""
        sentence = Sentence(source, self.tokens[0].line)
        if self.starts_paragraph:
            sentence.lines.append("# newpar")
        text = "".join(form_of(token.text) + (" " if token.spaces else "") for token in self.tokens)
        sentence.lines += [f"# sent_id = {self.number}", f"# text = {composed(text).rstrip()}"]
        spaces_before = self.spaces_before
        for token in self.tokens:
            _add_token(sentence, token, _misc(token, spaces_before, offsets))
            spaces_before = ""
        return sentence


def sentence_of_words(words: Sequence[str], number: int) -> WrittenSentence:
    """As if they had been typed with a space after each."""
    return WrittenSentence([Token(word, " ") for word in words], number)


def form_of(word: str) -> str:
    """As CoNLL-U must have it: in NFC, and with one plain space wherever it holds any."""
    return composed(" ".join(word.split())) or EMPTY


def _add_token(sentence: Sentence, token: Token, misc: str) -> None:
    def row_of(number: object, word: str, misc: str) -> list[str]:
        return [str(number), form_of(word), *[EMPTY] * 7, misc]

    if token.words:
        numbers = f"{len(sentence) + 1}-{len(sentence) + len(token.words)}"
        sentence.lines.append("\t".join(row_of(numbers, token.text, misc)))
        misc = EMPTY
    for word in token.all_words:
        row = row_of(len(sentence) + 1, word, misc)
        sentence.rows.append(row)
        sentence.offsets.append(len(sentence.lines))
        sentence.lines.append("\t".join(row))


def _misc(token: Token, spaces_before: str, offsets: bool) -> str:
    """What it takes to rebuild the text. A byte-order mark is no part of that."""
    spaces_before = spaces_before.replace(BYTE_ORDER_MARK, "")
    spaces_after = token.spaces.replace(BYTE_ORDER_MARK, "")
    attributes = []
    if spaces_before:
        attributes.append(f"SpacesBefore={_escaped(spaces_before)}")
    if not spaces_after:
        attributes.append("SpaceAfter=No")
    elif spaces_after != " ":
        attributes.append(f"SpacesAfter={_escaped(spaces_after)}")
    if form_of(token.text) != token.text:
        attributes.append(f"Typed={_escaped(token.text)}")
    if offsets:
        attributes.append(f"TokenRange={token.start}:{token.end}")
    return "|".join(attributes) or EMPTY


def _escaped(text: str) -> str:
    return "".join(map(_escape, text))


def _escape(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if "!" <= character <= "~":
        return character
    code = ord(character)
    return rf"\u{code:04X}" if code <= 0xFFFF else rf"\U{code:08X}"


def recorded_text(sentence: Sentence) -> str:
    """What its `# text` line says, or nothing."""
    for line in sentence.lines:
        if match := _TEXT_LINE.match(line):
            return line[match.end() :]
    return ""


def tokens_of(sentence: Sentence) -> Iterator[Token]:
    """A treebank's tokens, spaced as its `# text` is, or failing that as `SpaceAfter=No` says."""
    text = recorded_text(sentence)
    words = sentence.words
    multiword_forms = sentence.multiword_tokens()
    multiword_miscs = sentence.multiword_tokens("misc")
    last = 0
    for first, (word, misc) in enumerate(zip(words, sentence.column("misc")), 1):
        if first <= last:  # its multiword token is done
            continue
        last, form = multiword_forms.get(first, (first, word))
        _, misc = multiword_miscs.get(first, (first, misc))
        rest = text.removeprefix(form) if text.startswith(form) else ""
        is_spaced = rest[0].isspace() if rest else "SpaceAfter=No" not in misc
        text = rest.lstrip()
        spaces = " " if is_spaced else ""
        is_multiword = last > first
        its_words = words[first - 1 : last] if is_multiword else ()
        yield Token(form, spaces, its_words)
