"""Joins pieces of text into tokens, as the tokenizer's network says, within what the text allows."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from refparse.corpus.spacing import Token, composed
from refparse.models.pieces import Piece
from refparse.models.tokenizer import ENDINGS, NOTHING, SENTENCE, SPELLED_OUT, TOKEN, WORD, Tokenizer
from refparse.nn.autodiff import Weights

MOST_WORDS_IN_TOKEN = 20  # so that any sentence can be cut between tokens


class FoundToken(NamedTuple):
    token: Token
    last_piece: Piece
    log_odds: float  # the network's, that a sentence ends with it


class _Verdict(NamedTuple):
    """What the network says of one piece."""

    piece: Piece
    ending: str  # NOTHING, WORD or TOKEN; what ends a sentence ends a token
    is_spelled_out: bool  # if a token ends here
    log_odds: float  # that a sentence ends here


def found_tokens(tokenizer: Tokenizer, weights: Weights, pieces: Iterable[Piece]) -> Iterator[FoundToken]:
    words: list[list[Piece]] = [[]]  # of the token so far
    for verdict, following in pairwise(chain(_verdicts(tokenizer, weights, pieces), [None])):
        assert verdict
        words[-1].append(verdict.piece)
        ending = _allowed_ending(tokenizer, verdict, following.piece) if following else TOKEN
        if ending == WORD and len(words) < MOST_WORDS_IN_TOKEN:
            words.append([])
        elif ending != NOTHING:
            token = _token_of(words)
            if verdict.is_spelled_out:
                token = _spelled_out(tokenizer, token)
            yield FoundToken(token, verdict.piece, verdict.log_odds)
            words = [[]]


def _verdicts(tokenizer: Tokenizer, weights: Weights, pieces: Iterable[Piece]) -> Iterator[_Verdict]:
    for batch, logits in tokenizer.scored(weights, pieces):
        token_ends = _total(logits, TOKEN, TOKEN + SPELLED_OUT)
        sentence_ends = _total(logits, SENTENCE, SENTENCE + SPELLED_OUT)
        scores = [_total(logits, NOTHING), _total(logits, WORD), np.logaddexp(token_ends, sentence_ends)]
        endings = np.array([NOTHING, WORD, TOKEN])[np.argmax(scores, axis=0)]
        spelled_out = _total(logits, TOKEN + SPELLED_OUT, SENTENCE + SPELLED_OUT)
        are_spelled_out = spelled_out > _total(logits, TOKEN, SENTENCE)
        log_odds = sentence_ends - np.logaddexp(token_ends, _total(logits, NOTHING, WORD))
        yield from map(_Verdict, batch, endings.tolist(), are_spelled_out.tolist(), log_odds.tolist())


def _total(logits: np.ndarray, *endings: str) -> np.ndarray:
    """For each piece, the score of its having any of these endings."""
    columns = [ENDINGS.index(ending) for ending in endings]
    return np.logaddexp.reduce(logits[:, columns], axis=1)


def _allowed_ending(tokenizer: Tokenizer, verdict: _Verdict, following: Piece) -> str:
    if verdict.ending == NOTHING and not tokenizer.may_join(verdict.piece, following):
        return TOKEN
    if verdict.ending == WORD and verdict.piece.spaces:  # a multiword token holds none
        return TOKEN
    return verdict.ending


def _token_of(words: list[list[Piece]]) -> Token:
    texts = [_text_of(pieces) for pieces in words]
    first = words[0][0]
    last = words[-1][-1]
    return Token("".join(texts), last.spaces, texts if len(texts) > 1 else (), first.line, first.start)


def _text_of(pieces: list[Piece]) -> str:
    return "".join(piece.text + piece.spaces for piece in pieces[:-1]) + pieces[-1].text


def _spelled_out(tokenizer: Tokenizer, token: Token) -> Token:
    """With the words that it stands for, if training saw them."""
    words = tokenizer.spelled_out.get(composed(token.text).lower())
    if not words:
        return token
    first = words[0].capitalize() if token.text[0].isupper() else words[0]
    return token._replace(words=[first, *words[1:]])
