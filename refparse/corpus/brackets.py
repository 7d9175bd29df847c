"""Reads bracketed trees as the Penn Treebank and the Chinese Treebank lay them out.

A tree is `(S (NP (NNS Cats)) (VP (VBP purr)))`. It may run over several lines, and stand inside SGML.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from refparse.corpus.text_files import BAD_BYTE, name_of, numbered_lines
from refparse.runtime.errors import InputError, log

MAX_DEPTH = 2000
MAX_TOKENS = 1_000_000  # brackets, labels and words, in one tree

# Only ASCII white space separates: an ideographic space can be a word.
_TOKEN = re.compile(r"[()]|[^()\s]+", re.ASCII)
_LEADING_MARKUP = re.compile(r"[\s\0]*+(?:<[^<>]*>[\s\0]*)+")
_TRAILING_MARKUP = re.compile(r"</\w+>[\s\0]*$")
_SENTENCE_MARKUP = re.compile(r"<(/?)S\b", re.IGNORECASE)
_STRAY = "".join(map(chr, range(33)))  # spaces, control characters and BAD_BYTE
_COPYRIGHT_BANNER = "*x*"


@dataclass(eq=False)
class Bracket:
    """A tag over a word, or a phrase over children. An outer bracket has no label."""

    line: int
    label: str = ""
    word: str = ""
    children: list["Bracket"] = field(default_factory=list)


def read_trees(path: str | Path, encoding: str = "UTF-8") -> Iterator[Bracket]:
    reader = _BracketReader(name_of(path), encoding)
    for number, line in numbered_lines(path, encoding, allows_bad_bytes=True):
        yield from reader.read_line(number, line)
    reader.finish()


class _BracketReader:
    def __init__(self, source: str, encoding: str) -> None:
        self.source = source
        self.encoding = encoding
        self.unclosed: list[Bracket] = []  # outermost first
        self.tokens_in_tree = 0
        self.has_markup = False
        self.is_in_sentence = False  # between <S> and </S>
        self.first_bad_line: int | None = None

    def read_line(self, number: int, line: str) -> Iterator[Bracket]:
        """The trees that end on this line."""
        if BAD_BYTE in line and self.first_bad_line is None:
            self.first_bad_line = number
        line = self._after_markup(number, line)
        if self._is_prose(line):
            return
        for token in _TOKEN.findall(_TRAILING_MARKUP.sub("", line)):
            is_stray = not self.unclosed and not token.strip(_STRAY)
            if is_stray:
                continue
            self.tokens_in_tree = self.tokens_in_tree + 1 if self.unclosed else 0
            fault = self._fault(token)
            if fault:
                raise InputError(f"{self.source}:{number}: {fault}")
            tree = self._take(token, number)
            if tree:
                yield tree

    def finish(self) -> None:
        if self.first_bad_line is not None:
            place = f"{self.source}:{self.first_bad_line}"
            log.warning("warning: %s: skipped bytes that are not %s, in no tree", place, self.encoding)
        if self.unclosed:
            raise self._unclosed_tree("is never closed")

    def _unclosed_tree(self, cause: str) -> InputError:
        return InputError(f"{self.source}:{self.unclosed[0].line}: the tree that starts here {cause}")

    def _after_markup(self, number: int, line: str) -> str:
        """Notes the SGML tags that open the line, and returns the rest of it."""
        markup = _LEADING_MARKUP.match(line)
        if not markup:
            return line
        if self.unclosed:
            raise self._unclosed_tree(f"is still open at the markup on line {number}")
        self.has_markup = True
        for slash in _SENTENCE_MARKUP.findall(markup[0]):
            self.is_in_sentence = not slash
        return line[markup.end() :]

    def _is_prose(self, line: str) -> bool:
        """Whether the line is a banner, or text that SGML encloses, such as a date or a document's id."""
        starts_with_bracket = line.lstrip(_STRAY).lstrip().startswith(("(", ")"))
        if self.unclosed or starts_with_bracket:
            return False
        if line.startswith(_COPYRIGHT_BANNER):
            return True
        ends_like_a_tree = line.rstrip().endswith("))")
        return self.has_markup and not self.is_in_sentence and not ends_like_a_tree

    def _take(self, token: str, line: int) -> Bracket | None:
        """Adds the token to the tree that is being read, and returns the tree if that completes it."""
        if token == "(":
            self.unclosed.append(Bracket(line))
        elif token == ")":
            closed = self.unclosed.pop()
            if not self.unclosed:
                return closed
            self.unclosed[-1].children.append(closed)
        elif self.unclosed[-1].label:
            self.unclosed[-1].word = token
        else:
            self.unclosed[-1].label = token
        return None

    def _fault(self, token: str) -> str | None:
        """Why this token cannot come next, if it cannot."""
        if BAD_BYTE in token:
            remedy = "give the right --encoding (ENCODING= for make), or name gzip .gz"
            return f"not {self.encoding} text; {remedy}"
        if self.unclosed:
            return self._fault_inside_a_tree(token)
        if token == "(":
            return None
        if token == ")":
            return "a ')' closes nothing"
        return f"{token[:40]!r} is outside any bracket"

    def _fault_inside_a_tree(self, token: str) -> str | None:
        tree = f"the tree of line {self.unclosed[0].line}"
        if len(self.unclosed) > MAX_DEPTH:
            return f"brackets are nested more than {MAX_DEPTH:,} deep"
        if self.tokens_in_tree > MAX_TOKENS:
            return f"{tree} has more than {MAX_TOKENS:,} brackets, labels and words"

        innermost = self.unclosed[-1]
        has_content = innermost.word or innermost.children
        if token == "(":
            if innermost.word:
                return f"a '(' follows the word {innermost.word[:40]!r}; a ')' may be missing"
            is_inside_a_phrase = len(self.unclosed) > 1 and self.unclosed[-2].label
            if is_inside_a_phrase and not innermost.label:
                return f"a bracket with no label inside {tree}, which may lack a ')'"
        elif token == ")":
            if innermost.label and not has_content:
                return f"({innermost.label[:40]}) lacks a tag or a word"
        elif has_content:
            return f"{token[:40]!r} has no tag of its own; each word must be (TAG word)"
        return None
