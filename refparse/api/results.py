"""What a `Parser` returns."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from refparse.corpus.sentences import Analysis
from refparse.corpus.spacing import WrittenSentence, form_of, sentence_of_words
from refparse.display.tree_picture import tree_svg
from refparse.inference.output import write_tree
from refparse.runtime.errors import InputError


class Origin(NamedTuple):
    """What it takes to write a parse, besides its columns."""

    tag_column: str = "upos"
    number: int = 1  # among the sentences that were given together
    rank: int = 1  # among the k best
    written: WrittenSentence | None = None  # if it was found in a text


@dataclass(frozen=True)
class Parse:
    """One sentence and its tree. Each list has an entry for each word. In a notebook, it draws itself."""

    words: list[str]
    heads: list[int]  # heads[i] is the head of word i + 1, and 0 is ROOT
    labels: list[str]
    tags: list[str] = field(default_factory=list, repr=False)
    feats: list[str] = field(default_factory=list, repr=False)  # empty unless the model predicts them
    lemmas: list[str] = field(default_factory=list, repr=False)  # likewise

    # Rounding in these two depends on the other sentences in a batch, so `==` does not compare them.
    # The scorer's probability of each word's head, or None if the system has no scorer.
    confidences: list[float] | None = field(default=None, repr=False, compare=False)
    # The scorer's probability of the whole tree, or None unless it is one of the k best.
    probability: float | None = field(default=None, repr=False, compare=False)

    _origin: Origin = field(default=Origin(), repr=False, compare=False)

    @cached_property
    def text(self) -> str | None:
        """The sentence as the text has it, if the parse came from `parse_text`."""
        written = self._origin.written
        return written.text if written else None

    @cached_property
    def spans(self) -> list[tuple[int, int]] | None:
        """Each word's start and end in the whole text, if the parse came from `parse_text`."""
        written = self._origin.written
        return written.spans if written else None

    def to_conllu(self, *, offsets: bool = False, confidence: bool = False) -> str:
        """What `refparse parse` writes for this sentence, with `--offsets` or `--confidence` if asked."""
        origin = self._origin
        if offsets and origin.written is None:
            raise InputError("offsets need a text to count in, so only a parse from parse_text has them")
        if confidence and self.confidences is None:
            raise InputError("confidences come from the scorer, which this parse's system lacks")
        if not self.words:
            return ""
        written = origin.written or sentence_of_words(self.words, origin.number)
        sentence = written.as_conllu("text", offsets)
        for column, cells in {
            origin.tag_column: self.tags,
            "feats": self.feats,
            "lemma": self.lemmas,
        }.items():
            if cells:
                sentence.set_column(column, [form_of(cell) for cell in cells])
        tree = Analysis(self.words, heads=self.heads, labels=self.labels, probability=self.probability)
        if confidence:
            tree = tree._replace(confidences=self.confidences)
        write_tree(sentence, tree, origin.rank)
        return sentence.text()

    def _repr_svg_(self) -> str | None:
        return tree_svg(self.words, self.tags, self.heads, self.labels) if self.words else None


def parse_of(found: Analysis, origin: Origin) -> Parse:
    written = origin.written
    return Parse(
        words=written.words if written else list(found.words),
        heads=list(found.heads),
        labels=list(found.labels),
        tags=list(found.tags),
        feats=list(found.feats),
        lemmas=list(found.lemmas),
        confidences=found.confidences,
        probability=found.probability,
        _origin=origin,
    )
