"""Joins pieces of text into tokens, as the tokenizer's network says, within what the text allows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from refparse.corpus.spacing import Token, composed
from refparse.models.pieces import Piece
from refparse.models.tokenizer import ENDINGS, NOTHING, SENTENCE, SPELLED_OUT, TOKEN, WORD, Tokenizer
from refparse.nn.autodiff import Weights

MOST_WORDS_IN_TOKEN = 20  # so that any sentence can be cut between tokens
_LINKS = frozenset("-/,:")
# A treebank of web text splits these where they are slips for `it's` and the like. As a rule they are not.
_RIGHT_AS_SPELLED = frozenset(["its", "lets", "your", "whose", "their", "were", "well"])
_REPEATED_SIGNS = frozenset("$*=+#_~")  # a run of one of these is one word


@dataclass(slots=True)
class FoundToken:
    token: Token
    last_piece: Piece
    log_odds: float  # that a sentence ends with it. The network sets them, and `sentence_ends` amends them.


@dataclass(slots=True)
class _Verdict:
    """What the network says of one piece."""

    piece: Piece
    joins: float  # the log-odds that its word goes on
    ending: str  # WORD or TOKEN, if its word ends; what ends a sentence ends a token
    is_spelled_out: bool  # if its token ends
    log_odds: float  # that a sentence ends


def found_tokens(tokenizer: Tokenizer, weights: Weights, pieces: Iterable[Piece]) -> Iterator[FoundToken]:
    verdicts = _with_links_settled(_verdicts(tokenizer, weights, pieces))
    first: Piece | None = None  # the first piece of the token so far
    words: list[str] = []  # its finished words
    parts: list[str] = []  # the text of its unfinished word
    for verdict, following in pairwise(chain(verdicts, [None])):
        assert verdict
        piece = verdict.piece
        first = first or piece
        parts.append(piece.text)
        ending = _allowed_ending(tokenizer, verdict, following.piece) if following else TOKEN
        if ending == NOTHING:
            parts.append(piece.spaces)
            continue
        words.append("".join(parts))
        parts = []
        if ending == WORD and len(words) < MOST_WORDS_IN_TOKEN:
            continue
        token = _token_of(words, first, piece)
        if verdict.is_spelled_out:
            token = _spelled_out(tokenizer, token)
        yield FoundToken(token, piece, verdict.log_odds)
        first = None
        words = []


def _verdicts(tokenizer: Tokenizer, weights: Weights, pieces: Iterable[Piece]) -> Iterator[_Verdict]:
    for batch, logits in tokenizer.scored(weights, pieces):
        # Each of these is indexed [piece].
        nothing = _total(logits, NOTHING)
        word = _total(logits, WORD)
        token = _total(logits, TOKEN, TOKEN + SPELLED_OUT)
        sentence = _total(logits, SENTENCE, SENTENCE + SPELLED_OUT)
        token_or_sentence = np.logaddexp(token, sentence)

        joins = nothing - np.logaddexp(word, token_or_sentence)
        endings = np.where(word > token_or_sentence, WORD, TOKEN)
        spelled_out = _total(logits, TOKEN + SPELLED_OUT, SENTENCE + SPELLED_OUT)
        are_spelled_out = spelled_out > _total(logits, TOKEN, SENTENCE)
        log_odds = sentence - np.logaddexp.reduce([nothing, word, token])
        columns = [each.tolist() for each in (joins, endings, are_spelled_out, log_odds)]
        yield from map(_Verdict, batch, *columns)


def _with_links_settled(verdicts: Iterable[_Verdict]) -> Iterator[_Verdict]:
    """A link, as in `e-mail` or `1,000`, joins both its sides or neither. The network judges each alone."""
    held: list[_Verdict] = []
    for verdict in verdicts:
        held.append(verdict)
        if len(held) == 3:
            before, link, after = held
            if link.piece.text in _LINKS and _meet(before.piece, link.piece, after.piece):
                both = before.joins + link.joins
                before.joins = both
                link.joins = both
            yield held.pop(0)
    yield from held


def _meet(before: Piece, link: Piece, after: Piece) -> bool:
    return composed(before.text + after.text).isalnum() and not (before.spaces or link.spaces)


def _total(logits: np.ndarray, *endings: str) -> np.ndarray:
    """For each piece, the score of its having any of these endings."""
    columns = [ENDINGS.index(ending) for ending in endings]
    return np.logaddexp.reduce(logits[:, columns], axis=1)


def _allowed_ending(tokenizer: Tokenizer, verdict: _Verdict, following: Piece) -> str:
    piece = verdict.piece
    is_repeated = piece.text == following.text and piece.text in _REPEATED_SIGNS and not piece.spaces
    if is_repeated:
        return NOTHING
    if verdict.joins > 0:
        return NOTHING if tokenizer.may_join(piece, following) else TOKEN
    if piece.spaces:  # a multiword token holds none
        return TOKEN
    return verdict.ending


def _token_of(words: list[str], first: Piece, last: Piece) -> Token:
    text = "".join(words)
    is_one_word = len(words) == 1 or text.lower() in _RIGHT_AS_SPELLED
    return Token(text, last.spaces, () if is_one_word else words, first.line, first.start)


def _spelled_out(tokenizer: Tokenizer, token: Token) -> Token:
    """With the words that it stands for, if training saw them."""
    words = tokenizer.spelled_out.get(composed(token.text).lower())
    if not words:
        return token
    first = words[0].capitalize() if token.text[0].isupper() else words[0]
    return token._replace(words=[first, *words[1:]])
