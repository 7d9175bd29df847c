"""A lemma is predicted as a rule that edits its word: a change of case, and then a change of ending.

"Cities" becomes "city" by the rule (lower, "ies", "y"). One rule serves many words, so a network can choose
among the rules as it does among tags.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from refparse.corpus.sentences import EMPTY
from refparse.models.privacy import storable

# Of two that need the same change of ending, a rule takes the earlier.
CASES: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "same": str,
    "capital": str.capitalize,
    "upper": str.upper,
}


class LemmaRule(NamedTuple):
    case: str
    old_ending: str
    new_ending: str

    @staticmethod
    def named(name: str) -> "LemmaRule":
        return LemmaRule(*name.split("\t"))

    @property
    def name(self) -> str:
        """As a vocabulary lists it. No cell of a treebank can hold a tab."""
        return "\t".join(self)

    def lemma(self, word: str) -> str | None:
        """None if the rule does not fit this word."""
        cased = CASES[self.case](word)
        if not cased.endswith(self.old_ending):
            return None
        return cased.removesuffix(self.old_ending) + self.new_ending or None


@lru_cache(100_000)
def rule_name(word: str, lemma: str) -> str:
    """That of the rule which makes the lemma with the least change, or `_` if there is no lemma."""
    if lemma == EMPTY:
        return EMPTY
    rules = []
    for case, change_case in CASES.items():
        cased = change_case(word)
        stem = commonprefix([cased, lemma])  # noqa: RUF071 (these are not paths)
        rules.append(LemmaRule(case, cased.removeprefix(stem), lemma.removeprefix(stem)))
    return min(rules, key=lambda rule: len(rule.old_ending)).name


def rules_of(words: Iterable[str], lemmas: Iterable[str]) -> list[str]:
    """The names of a treebank's rules. An irregular word's rule spells it out, so rare rules are dropped."""
    counts = Counter(map(rule_name, words, lemmas))
    del counts[EMPTY]
    return sorted(storable(counts))


def likeliest_lemma(word: str, logits: np.ndarray, best: int, rules: Sequence[LemmaRule]) -> str:
    """By the likeliest rule that fits the word. `best` is the likeliest of all, which nearly always does."""
    lemma = rules[best].lemma(word)
    if lemma:
        return lemma
    by_likelihood = (rules[rule].lemma(word) for rule in np.argsort(-logits))
    return next(filter(None, by_likelihood), word)
