"""Groups tokens into sentences, by the network's odds, the layout of the lines, and a few rules."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from refparse.corpus.abbreviations import SENTENCE_OPENERS, leads_on
from refparse.corpus.line_breaks import CERTAIN, WRAPPED
from refparse.corpus.spacing import Token
from refparse.corpus.typography import with_plain_marks
from refparse.inference.tokens import FoundToken
from refparse.models.pieces import Piece
from refparse.runtime.errors import log

# What a rule adds to the log-odds that a sentence ends, or takes from them.
WEAK = 2.0
STRONG = 8.0
NEVER = -math.inf

_CLOSING_MARKS = frozenset(",;)]")  # no sentence starts with one
_INNER_MARKS = ",;:-–—>|"
_DAY_OR_ZONE = re.compile(r"[A-Z][a-z]+day|[A-Z]{1,3}T|UTC|Eastern|Central|Pacific")
_SMILEY = re.compile(r"[:;]-?[()DP]|[\u2600-\u27bf\U0001f300-\U0001faff].*")  # typed, or an emoji


def sentences_of(tokens: Iterable[FoundToken], source: str, longest: int) -> Iterator[list[Token]]:
    """A stretch that reaches `longest` words is cut, with a warning."""
    held: list[FoundToken] = []  # the sentence so far
    words = 0
    has_warned = False  # of this paragraph
    for found in _with_rules(tokens):
        held.append(found)
        words += len(found.token.all_words)
        while words >= longest:
            if not has_warned:
                _warn_of_cut(f"{source}:{held[0].token.line}", longest)
                has_warned = True
            cut = _likeliest_cut(held)
            yield [each.token for each in held[:cut]]
            held = held[cut:]
            words = sum(len(each.token.all_words) for each in held)
        if found.log_odds > 0:
            yield with_final_stop(held)
            held = []
            words = 0
        if has_warned and found.token.ends_paragraph:  # which is too slow to ask of every token
            has_warned = False


def _warn_of_cut(place: str, longest: int) -> None:
    cause = f"no sentence ends within {longest} words of here"
    log.warning("warning: %s: %s, so the text is cut where an end is likeliest", place, cause)


def _likeliest_cut(held: list[FoundToken]) -> int:
    """How many tokens to cut off. The end of a line is favoured, and of equals the last."""

    def merit(count: int) -> tuple[float, int]:
        last = held[count - 1]
        ends_line = held[count].token.line > last.token.line
        return last.log_odds + (WEAK if ends_line else 0), count

    return max(range(1, len(held)), key=merit)


def with_final_stop(sentence: list[FoundToken]) -> list[Token]:
    """Its tokens. Where it ends in an abbreviation, the full stop is the sentence's own, as UD has it."""
    tokens = [each.token for each in sentence]
    last = tokens[-1]
    if sentence[-1].last_piece.kind != "abbreviation" or last.words or not last.text.endswith("."):
        return tokens
    word = last._replace(text=last.text[:-1], spaces="")
    stop = last._replace(text=".", start=word.end)
    return [*tokens[:-1], word, stop]


def _with_rules(tokens: Iterable[FoundToken]) -> Iterator[FoundToken]:
    for found, following in pairwise(chain(tokens, [None])):
        assert found
        found.log_odds = _log_odds(found, following.token) if following else CERTAIN
        yield found


def _log_odds(found: FoundToken, following: Token) -> float:
    """That a sentence ends between these two."""
    piece = found.last_piece
    if piece.break_after == CERTAIN:
        return CERTAIN
    if piece.kind == "abbreviation" and leads_on(piece.text):
        return NEVER
    if piece.break_after != WRAPPED:
        return found.log_odds + piece.break_after
    if piece.is_marker or following.text in _CLOSING_MARKS:
        return NEVER
    if not piece.spaces:
        return found.log_odds
    return found.log_odds + _evidence(found.token.text, piece, with_plain_marks(following.all_words[0]))


def _evidence(token: str, piece: Piece, next_word: str) -> float:
    """What the words on both sides of a space add to the network's log-odds."""
    if piece.kind == "abbreviation":
        return _after_abbreviation(token, next_word)
    if _SMILEY.fullmatch(token):
        return CERTAIN if next_word in SENTENCE_OPENERS else 0
    if piece.kind == "ellipsis":
        return -WEAK if next_word[0].islower() else 0
    if token in ("–", "—") or (token == "--" and not next_word[0].isupper()):
        return -STRONG
    if token[-1] in ".!?":
        return WEAK if next_word[0].isupper() else 0

    # A treebank has sentences with no final mark, mostly where its text has lost a line break.
    ends_in_word = token[-1].isalnum()
    if piece.is_set_apart and (ends_in_word or token[-1] in _INNER_MARKS):
        return -STRONG  # this text has kept its line breaks
    if token == ":" or (ends_in_word and next_word not in SENTENCE_OPENERS):
        return -WEAK
    return 0


def _after_abbreviation(abbreviation: str, next_word: str) -> float:
    if next_word in SENTENCE_OPENERS:
        return CERTAIN
    first = next_word[0]
    if first.islower() or first.isdigit() or first in "(&":
        return -STRONG
    if abbreviation.lower() in ("a.m.", "p.m.") and _DAY_OR_ZONE.fullmatch(next_word):
        return -STRONG
    starts_name = len(abbreviation) == 2 or abbreviation == "St."  # as an initial does
    return -STRONG if starts_name else 0
