"""Typographic marks, and the plain forms that a keyboard has for them."""

from collections.abc import Callable

_APOSTROPHES = dict.fromkeys("‘’‚‛´ʼ", "'")
_QUOTES = dict.fromkeys("“”„‟", '"')
_UNSEEN = dict.fromkeys("\xad\u2060\ufeff", "")  # a soft hyphen, and two marks that forbid a line break
_HYPHENS = dict.fromkeys("\u2010\u2011", "-")
_PLAIN_FORMS = str.maketrans(_APOSTROPHES | _QUOTES | _UNSEEN | _HYPHENS | {"…": "..."})


def with_plain_marks(text: str) -> str:
    if text.isascii():  # as most words are, and this is far quicker to find out
        return text
    return text.translate(_PLAIN_FORMS) or text


def as_known(word: str, is_known: Callable[[str], bool]) -> str:
    """The word for a parser to read: with plain marks, unless its treebank had only the typographic ones."""
    plain = with_plain_marks(word)
    if plain != word and is_known(word) and not is_known(plain):
        return word
    return plain
