"""With `--non-projective` and no scorer, a parser builds lifted trees. Lowering lets their arcs cross."""

from collections.abc import Sequence

from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import NO_HEAD, restored
from refparse.models.vocabulary import Vocabulary


def lowered(parse: Analysis, vocabulary: Vocabulary, kept_heads: Sequence[int] = ()) -> Analysis:
    """A word whose head was given stays where it is."""
    if not vocabulary.lifts:
        return parse
    kept = [word for word, head in enumerate(kept_heads, 1) if head != NO_HEAD]
    heads, labels = restored(parse.heads, parse.labels, kept)
    return parse._replace(heads=heads, labels=labels)
