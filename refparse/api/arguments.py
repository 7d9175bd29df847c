"""Checks the words, tags and heads that a caller gives a `Parser`."""

from collections.abc import Iterable
from numbers import Integral
from typing import TypeVar

from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import NO_HEAD, word_on_cycle
from refparse.runtime.errors import InputError, check_length

_Item = TypeVar("_Item")
Strings = Iterable[str]
Heads = Iterable[int | None]


def checked_sentence(words: Strings, tags: Strings | None = None, heads: Heads | None = None) -> Analysis:
    sentence = Analysis(_strings(words, "words"))
    count = len(sentence.words)
    check_length(count, "words")
    if tags is not None:
        sentence = sentence._replace(tags=_one_each(_strings(tags, "tags"), "tags", count))
    if heads is not None:
        listed = _listed(heads, "heads", "numbers or None")
        sentence = sentence._replace(heads=_checked_heads(_one_each(listed, "heads", count)))
    return sentence


def checked_sentences(
    sentences: Iterable[Strings], tags: Iterable[Strings | None] | None, heads: Iterable[Heads | None] | None
) -> list[Analysis]:
    sentences = _listed(sentences, "sentences", "lists of words")
    all_tags = _for_each_sentence(tags, "tags", len(sentences))
    all_heads = _for_each_sentence(heads, "heads", len(sentences))
    checked = []
    for number, words in enumerate(sentences):
        try:
            checked.append(checked_sentence(words, all_tags[number], all_heads[number]))
        except InputError as error:
            raise InputError(f"sentences[{number}]: {error}") from None
    return checked


def _listed(items: Iterable[_Item], name: str, content: str) -> list[_Item]:
    if not isinstance(items, Iterable) or isinstance(items, str):
        raise InputError(f"{name} must be a list of {content}")
    return list(items)


def _strings(items: Strings, name: str) -> list[str]:
    listed = _listed(items, name, "strings, one for each word")
    if not all(isinstance(item, str) for item in listed):
        raise InputError(f"{name} must be a list of strings, one for each word")
    return listed


def _one_each(items: list[_Item], name: str, words: int) -> list[_Item]:
    if len(items) != words:
        raise InputError(f"there are {words} words but {len(items)} {name}")
    return items


def _for_each_sentence(given: Iterable[_Item | None] | None, name: str, sentences: int) -> list[_Item | None]:
    if given is None:
        return [None] * sentences
    listed = _listed(given, name, "lists")
    if len(listed) != sentences:
        raise InputError(f"there are {sentences} sentences but {len(listed)} lists of {name}")
    return listed


def _checked_heads(given: list[int | None]) -> list[int]:
    for word, head in enumerate(given, 1):
        if head is not None and not (isinstance(head, Integral) and 0 <= head <= len(given)):
            raise InputError(f"the head of word {word} is {head!r}, not None or from 0 to {len(given)}")
    heads = [NO_HEAD if head is None else int(head) for head in given]
    cyclic = word_on_cycle(heads)
    if cyclic is not None:
        raise InputError(f"word {cyclic} is on a cycle of heads")
    return heads
