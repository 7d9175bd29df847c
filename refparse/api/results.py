"""What a `Parser` returns."""

from dataclasses import dataclass, field

from refparse.corpus.sentences import Analysis
from refparse.display.tree_picture import tree_svg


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

    def _repr_svg_(self) -> str | None:
        return tree_svg(self.words, self.tags, self.heads, self.labels) if self.words else None


def parse_of(found: Analysis) -> Parse:
    return Parse(
        words=list(found.words),
        heads=list(found.heads),
        labels=list(found.labels),
        tags=list(found.tags),
        feats=list(found.feats),
        lemmas=list(found.lemmas),
        confidences=found.confidences,
        probability=found.probability,
    )
