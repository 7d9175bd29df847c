"""Which words a score leaves out. Every rule looks at the gold sentence alone."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from refparse.corpus.sentences import Sentence


class PunctuationRule(NamedTuple):
    name: str
    description: str
    left_out: Callable[[Sentence], list[bool]]
    tags: Sequence[str] = ()


def _treebank_rule(name: str, *tags: str) -> PunctuationRule:
    # The coarse column counts only where the fine one is empty: a coarse `.` also covers brackets.
    return PunctuationRule(
        name,
        f"leaves out the gold tags {' '.join(tags)}",
        lambda sentence: [tag in tags for tag in sentence.tags("xpos")],
        tags,
    )


def rule_of_tags(tags: Sequence[str]) -> PunctuationRule:
    """The user's own tags, from either tag column."""
    wanted = frozenset(tags)
    return PunctuationRule(
        "tags",
        f"leaves out the gold tags {' '.join(tags)}",
        lambda sentence: [
            not wanted.isdisjoint(pair) for pair in zip(sentence.tags("upos"), sentence.tags("xpos"))
        ],
        tags,
    )


def _is_unicode_punctuation(word: str) -> bool:
    return all(unicodedata.category(character).startswith("P") for character in word)


KEEP = PunctuationRule("keep", "scores every word", lambda sentence: [False] * len(sentence))
PTB = _treebank_rule("ptb", ",", ".", ":", "``", "''")
CTB = _treebank_rule("ctb", "PU")
UNICODE = PunctuationRule(
    "unicode",
    "leaves out words made only of Unicode punctuation",
    lambda sentence: [_is_unicode_punctuation(word) for word in sentence.words],
)
RULES = {rule.name: rule for rule in (KEEP, PTB, CTB, UNICODE)}
