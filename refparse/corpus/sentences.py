"""A sentence in its two forms: the lines of a file, and what the networks read and predict."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import IO, Any, NamedTuple

from refparse.corpus.trees import NO_HEAD, word_on_cycle
from refparse.runtime.errors import InputError

NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
HEADER = "# global.columns"
EMPTY = "_"
# `# sent_id = 7` is named sent_id. `# newpar` and `# newpar id = 3` are both named newpar.
_COMMENT_NAME = re.compile(r"#\s*([\w.]+)(?:\s+id)?\s*(?:=|$)")


class Layout(NamedTuple):
    """Which columns a file has."""

    name: str  # for messages
    width: int
    positions: dict[str, int]  # of the columns, by CoNLL-U's names in lower case
    added: tuple[str, ...] = ()  # HEAD and DEPREL, if the file lacks them: they follow its `width` columns
    allows_more: bool = False  # further columns are passed over


CONLL = Layout("CoNLL-U or CoNLL-X", 10, {name: index for index, name in enumerate(NAMES)})
MALT = Layout("Penn2Malt", 4, {"form": 0, "upos": 1, "xpos": 1, "head": 2, "deprel": 3})


@dataclass
class Sentence:
    """A sentence of a dependency file. It keeps its lines, so that it can be written back unchanged."""

    source: str  # the file's name, for messages
    first_line: int
    layout: Layout = CONLL
    lines: list[str] = field(default_factory=list)  # words, comments, ranges and empty nodes
    rows: list[list[str]] = field(default_factory=list)  # the columns of each word
    offsets: list[int] = field(default_factory=list)  # where in `lines` each word is
    line_numbers: list[int] = field(default_factory=list)  # where in the file each word is

    def __len__(self) -> int:
        return len(self.rows)

    def copy(self) -> "Sentence":
        rows = [row.copy() for row in self.rows]
        return replace(self, lines=self.lines.copy(), rows=rows, offsets=self.offsets.copy())

    def text(self) -> str:
        return "\n".join(self.lines) + "\n\n"

    def place(self, word: int = 1) -> str:
        """`file:line` of a word, counted from 1."""
        line = self.line_numbers[word - 1] if self.line_numbers else self.first_line
        return f"{self.source}:{line}"

    # The words' columns.

    def has(self, name: str) -> bool:
        """Whether the layout has this column. Every one has `form`, `head` and `deprel`."""
        return name in self.layout.positions

    def column(self, name: str) -> list[str]:
        """Each word's cell, without spaces around it. An empty cell or a missing column reads as `_`."""
        if not self.has(name):
            return [EMPTY] * len(self)
        index = self.layout.positions[name]
        return [row[index].strip(" ") or EMPTY for row in self.rows]

    @property
    def words(self) -> list[str]:
        return self.column("form")

    @property
    def labels(self) -> list[str]:
        return self.column("deprel")

    def tags(self, column: str = "upos") -> list[str]:
        """The tags in the column `upos` or `xpos`, or in the other wherever that one is empty."""
        others = self.column("xpos" if column == "upos" else "upos")
        return [other if tag == EMPTY else tag for tag, other in zip(self.column(column), others)]

    def heads(self, allow_cycles: bool = False, allow_gaps: bool = False) -> list[int]:
        """The heads, refused by line unless they form a tree. ROOT may have several children.

        With `allow_gaps`, part of a tree will do: a HEAD of `_` is NO_HEAD.
        """
        heads = [
            NO_HEAD if allow_gaps and cell == EMPTY else self._checked_head(word, cell)
            for word, cell in enumerate(self.column("head"), 1)
        ]
        cyclic = None if allow_cycles else word_on_cycle(heads)
        if cyclic is not None:
            cause = "is its own head" if heads[cyclic - 1] == cyclic else "is on a cycle of heads"
            raise InputError(f"{self.place(cyclic)}: word {cyclic} {cause}")
        return heads

    def _checked_head(self, word: int, cell: str) -> int:
        if not (cell.isascii() and cell.isdecimal() and len(cell) < 10):
            raise InputError(f"{self.place(word)}: HEAD is {cell[:40]!r}, not a word's number or 0")
        if int(cell) > len(self):
            cause = f"HEAD {cell} is out of range for {len(self)} words; a blank line ends a sentence"
            raise InputError(f"{self.place(word)}: {cause}")
        return int(cell)

    def set_column(self, name: str, values: Sequence[object]) -> None:
        """Does nothing if the layout has no such column."""
        if self.has(name):
            index = self.layout.positions[name]
            for row, offset, value in zip(self.rows, self.offsets, values, strict=True):
                row[index] = str(value)
                self.lines[offset] = "\t".join(row)

    def set_tree(self, heads: Sequence[int], labels: Sequence[str]) -> None:
        self.set_column("head", heads)
        self.set_column("deprel", labels)

    def set_misc(self, name: str, values: Sequence[str]) -> None:
        """Sets one attribute in MISC, and keeps the others."""
        others = self._misc_without(name)
        self.set_column("misc", ["|".join([*kept, f"{name}={new}"]) for kept, new in zip(others, values)])

    def remove_misc(self, name: str) -> None:
        if any(f"{name}=" in cell for cell in self.column("misc")):
            self.set_column("misc", ["|".join(kept) or EMPTY for kept in self._misc_without(name)])

    def _misc_without(self, name: str) -> list[list[str]]:
        """Each word's other attributes."""
        return [
            [each for each in cell.split("|") if cell != EMPTY and not each.startswith(f"{name}=")]
            for cell in self.column("misc")
        ]

    # The lines that are not words: comments, the ranges of multiword tokens, and empty nodes.

    def _other_lines(self) -> dict[int, str]:
        """By their places in `lines`."""
        of_words = set(self.offsets)
        return {offset: line for offset, line in enumerate(self.lines) if offset not in of_words}

    def _other_rows(self) -> dict[int, list[str]]:
        return {offset: line.split("\t") for offset, line in self._other_lines().items() if line[0] != "#"}

    def multiword_tokens(self, column: str = "form") -> dict[int, tuple[int, str]]:
        """By the number of its first word: the number of each one's last word, and its cell."""
        positions = self.layout.positions
        found = {}
        for row in self._other_rows().values():
            first, dash, last = row[positions["id"]].partition("-")
            if dash:
                cell = row[positions[column]].strip(" ") if self.has(column) else EMPTY
                found[int(first)] = int(last), cell or EMPTY
        return found

    def empty_nodes(self) -> list[int]:
        """Their places in `lines`."""
        return [
            offset for offset, row in self._other_rows().items() if "." in row[self.layout.positions["id"]]
        ]

    def remove_empty_nodes(self) -> int:
        """Returns how many there were."""
        nodes = self.empty_nodes()
        self._remove_lines(nodes)
        return len(nodes)

    def _comments(self, names: Collection[str]) -> list[int]:
        matches = {offset: _COMMENT_NAME.match(line) for offset, line in self._other_lines().items()}
        return [offset for offset, match in matches.items() if match and match[1] in names]

    def remove_comments(self, *names: str) -> None:
        self._remove_lines(self._comments(names))

    def extend_comment(self, name: str, suffix: str) -> None:
        for offset in self._comments([name]):
            self.lines[offset] += suffix

    def add_comments(self, values: Mapping[str, object]) -> None:
        """They come first, unless there is a header, which must."""
        start = 1 if 0 in self._comments(["global.columns"]) else 0
        self.lines[start:start] = [f"# {name} = {value}" for name, value in values.items()]
        self.offsets = [offset + len(values) for offset in self.offsets]

    def _remove_lines(self, offsets: Collection[int]) -> None:
        if offsets:
            kept = sorted(set(range(len(self.lines))) - set(offsets))
            new_offset = {old: new for new, old in enumerate(kept)}
            self.lines = [self.lines[old] for old in kept]
            self.offsets = [new_offset[old] for old in self.offsets]


def sentence_of(words: Sequence[str], source: str, line: int) -> Sentence:
    """A CoNLL-U sentence with nothing but these words, which all come from one line."""
    rows = [[str(number), word] + [EMPTY] * 8 for number, word in enumerate(words, 1)]
    lines = ["\t".join(row) for row in rows]
    return Sentence(source, line, CONLL, lines, rows, offsets=list(range(len(rows))))


def write_sentences(sentences: Iterable[Sentence], output: IO[str]) -> tuple[int, int]:
    """Returns how many sentences and words were written."""
    count = 0
    words = 0
    for sentence in sentences:
        output.write(sentence.text())
        count += 1
        words += len(sentence)
    return count, words


class Analysis(NamedTuple):
    """What is known of a sentence so far. Each step of a pipeline takes one, and returns it with more.

    A column that is not known at all is empty. Otherwise it has one entry for each word.
    """

    words: Sequence[str]  # at least one
    tags: Sequence[str] = ()  # `_` where one word's is missing
    heads: Sequence[int] = ()  # on the way in, those to keep: no cycle, and NO_HEAD where the parser is free
    labels: Sequence[str] = ()  # likewise, with `_`
    feats: Sequence[str] = ()
    lemmas: Sequence[str] = ()  # networks predict them, and never read them
    contextual: Any = None  # a pretrained encoder's vectors, indexed [word, unit]
    confidences: list[float] | None = None  # the scorer's probability of each word's head
    probability: float | None = None  # the scorer's, of the whole tree, if it is one of the k best
    runners_up: Sequence["Analysis"] = ()  # the rest of the k best, in order
    trace: Any = None  # an `inference.tracing.Trace`, if one was asked for
    place: str = "words"  # for messages
