"""Which words a score leaves out. Every rule looks at the gold sentence alone."""

import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from refparse.corpus.sentences import Sentence


class PunctuationRule(NamedTuple):
    name: str
    description: str  # follows "the rule ..." in a sentence
    left_out: Callable[[Sentence], list[bool]]  # for each word
    tags: Sequence[str] = ()  # those that it looks for, if it goes by tags


def rule_of_tags(
    tags: Sequence[str], name: str = "tags", columns: Sequence[str] = ("upos", "xpos")
) -> PunctuationRule:
    """Leaves out each word that has one of the tags in any of the columns."""

    def left_out(sentence: Sentence) -> list[bool]:
        by_column = [sentence.tags(column) for column in columns]
        return [any(tag in tags for tag in tags_of_word) for tags_of_word in zip(*by_column)]

    return PunctuationRule(name, f"leaves out the gold tags {' '.join(tags)}", left_out, tags)


def _are_punctuation(sentence: Sentence) -> list[bool]:
    return [all(map(_is_punctuation_mark, word)) for word in sentence.words]


def _is_punctuation_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("P")


KEEP = PunctuationRule("keep", "scores every word", lambda sentence: [False] * len(sentence))
# The coarse column counts only where the fine one is empty: a coarse `.` also covers brackets.
PTB = rule_of_tags([",", ".", ":", "``", "''"], "ptb", ["xpos"])
CTB = rule_of_tags(["PU"], "ctb", ["xpos"])
UNICODE = PunctuationRule("unicode", "leaves out words made only of Unicode punctuation", _are_punctuation)
WITHOUT_PUNCT = rule_of_tags(["PUNCT"])  # for UD, since work on PTB and CTB leaves punctuation out
RULES = {rule.name: rule for rule in (KEEP, PTB, CTB, UNICODE)}
