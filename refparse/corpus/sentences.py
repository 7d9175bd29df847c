"""A sentence of a dependency file. It keeps its lines, so that it can be written back unchanged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from refparse.corpus.trees import NO_HEAD, word_on_cycle
from refparse.runtime.errors import InputError

NAMES = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
HEADER = "# global.columns"
EMPTY = "_"


class Layout(NamedTuple):
    name: str  # for messages
    width: int
    positions: dict[str, int]  # of the columns, by CoNLL-U's names in lower case
    added: tuple[str, ...] = ()  # HEAD and DEPREL, if the file lacks them: they follow its `width` columns
    allows_more: bool = False  # further columns are passed over


CONLL = Layout("CoNLL-U or CoNLL-X", 10, {name: index for index, name in enumerate(NAMES)})
MALT = Layout("Penn2Malt", 4, {"form": 0, "upos": 1, "xpos": 1, "head": 2, "deprel": 3})


@dataclass
class Sentence:
    source: str  # the file's name, for messages
    first_line: int
    layout: Layout = CONLL
    lines: list[str] = field(default_factory=list)  # words, comments, ranges and empty nodes
    rows: list[list[str]] = field(default_factory=list)  # the columns of each word
    offsets: list[int] = field(default_factory=list)  # where in `lines` each word is
    line_numbers: list[int] = field(default_factory=list)  # where in the file each word is

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, word: int = 1) -> str:
        """`file:line` of a word, counted from 1."""
        return f"{self.source}:{self.line_numbers[word - 1] if self.line_numbers else self.first_line}"

    def has(self, name: str) -> bool:
        """Whether the layout has this column. Every one has `form`, `head` and `deprel`."""
        return name in self.layout.positions

    def column(self, name: str) -> list[str]:
        """Each word's cell, without spaces around it. An empty cell or a missing column reads as `_`."""
        index = self.layout.positions.get(name)
        return [EMPTY] * len(self) if index is None else [row[index].strip(" ") or EMPTY for row in self.rows]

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

    def multiword_tokens(self, column: str = "form") -> dict[int, tuple[int, str]]:
        """By the number of its first word: the number of each one's last word, and its cell."""
        found, at = {}, self.layout.positions
        for row in (line.split("\t") for line in self.lines if "id" in at and line[0] != "#"):
            first, dash, last = row[at["id"]].partition("-")
            if dash:
                found[int(first)] = int(last), (column in at and row[at[column]].strip(" ")) or EMPTY
        return found

    def heads(self, allow_cycles: bool = False, allow_gaps: bool = False) -> list[int]:
        """The heads, refused by line unless they form a tree. ROOT may have several children.

        With `allow_gaps`, part of a tree will do: a HEAD of `_` is NO_HEAD.
        """
        heads = []
        for word, text in enumerate(self.column("head"), 1):
            if allow_gaps and text == EMPTY:
                text = str(NO_HEAD)
            elif not (text.isascii() and text.isdecimal() and len(text) < 10):
                raise InputError(f"{self.place(word)}: HEAD is {text[:40]!r}, not a word's number or 0")
            if int(text) > len(self):
                cause = f"HEAD {text} is out of range for {len(self)} words; a blank line ends a sentence"
                raise InputError(f"{self.place(word)}: {cause}")
            heads.append(int(text))
        if not allow_cycles and (cyclic := word_on_cycle(heads)) is not None:
            cause = "is its own head" if heads[cyclic - 1] == cyclic else "is on a cycle of heads"
            raise InputError(f"{self.place(cyclic)}: word {cyclic} {cause}")
        return heads

    def set_column(self, name: str, values: Sequence[object]) -> None:
        """Does nothing if the layout has no such column."""
        if self.has(name):
            for row, offset, value in zip(self.rows, self.offsets, values, strict=True):
                row[self.layout.positions[name]] = str(value)
                self.lines[offset] = "\t".join(row)

    def set_tree(self, heads: Sequence[int], labels: Sequence[str]) -> None:
        self.set_column("head", heads)
        self.set_column("deprel", labels)
        self.set_column("deps", [EMPTY] * len(self))  # it described the tree that is replaced

    def set_misc(self, name: str, values: Sequence[str]) -> None:
        """Sets one attribute in MISC, and keeps the others."""
        cells = []
        for old, value in zip(self.column("misc"), values, strict=True):
            others = [each for each in old.split("|") if old != EMPTY and not each.startswith(f"{name}=")]
            cells.append("|".join([*others, f"{name}={value}"]))
        self.set_column("misc", cells)

    def text(self, comments: Mapping[str, object] = {}) -> str:
        """`comments` come first but for the header, in place of any that have their names."""
        added = [f"# {name} = {value}" for name, value in comments.items()]
        replaced = tuple(f"# {name} = " for name in comments)
        lines = [line for line in self.lines if not line.startswith(replaced)]
        start = int(bool(lines) and lines[0].startswith(HEADER))
        return "\n".join(lines[:start] + added + lines[start:]) + "\n\n"


def sentence_of(words: Sequence[str], source: str, line: int) -> Sentence:
    """A CoNLL-U sentence with nothing but these words, which all come from one line."""
    rows = [[str(number), word, *EMPTY * 8] for number, word in enumerate(words, 1)]
    return Sentence(source, line, CONLL, ["\t".join(row) for row in rows], rows, list(range(len(rows))))


def write_sentences(sentences: Iterable[Sentence], output: IO[str]) -> tuple[int, int]:
    """Returns how many sentences and words were written."""
    count = words = 0
    for sentence in sentences:
        output.write(sentence.text())
        count, words = count + 1, words + len(sentence)
    return count, words


class Analysis(NamedTuple):
    words: Sequence[str]  # at least one
    tags: Sequence[str] = ()
    heads: Sequence[int] = ()  # on the way in, those to keep: no cycle, and NO_HEAD where the parser is free
    labels: Sequence[str] = ()  # likewise, with `_`
    feats: Sequence[str] = ()
    contextual: Any = None  # a pretrained encoder's vectors, indexed [word, unit]
    confidences: list[float] | None = None  # the scorer's probability of each word's head
    probability: float | None = None  # the scorer's, of the whole tree
    place: str = "words"  # for messages

    @staticmethod
    def of(sentence: Sentence, tag_column: str) -> "Analysis":
        """Its words, and its tags and FEATS if it has any."""
        columns = sentence.tags(tag_column), sentence.column("feats")
        tags, feats = ([] if set(column) == {EMPTY} else column for column in columns)
        return Analysis(sentence.words, tags, feats=feats, place=sentence.place())
