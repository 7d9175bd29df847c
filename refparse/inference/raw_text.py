"""Sentences from running text, by a model's tokenizer, a batch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from refparse.corpus.sentences import Analysis, Sentence
from refparse.corpus.spacing import Token, sentence_of_tokens
from refparse.inference.one_network import annotated
from refparse.models.model import Model
from refparse.models.systems import TOKENIZER
from refparse.models.tokenizer import NOTHING, SENTENCE, SPELLED_OUT, WORD, Tokenizer, windows
from refparse.runtime.errors import InputError, check_length

WINDOWS_TOGETHER = 500


def raw_sentences(model: Model, lines: Iterable[str], source: str) -> Iterator[Sentence]:
    """`lines` have their endings."""
    if not (trained := model.networks.get(TOKENIZER)) or not isinstance(trained.network, Tokenizer):
        raise InputError(
            "this model has no tokenizer for raw text; repeat its train command with --resume, on a treebank "
            "that records spaces or with --no-spaces, or give it words that are split already"
        )
    pieces = trained.network.pieces(lines)
    before, number, tokens, words, count = next(pieces).spaces, 0, list[Token](), [""], 0
    for piece, read, ending in _endings(replace(model, vocabulary=trained.network.vocabulary), pieces):
        words[-1] += piece.text
        if ending == WORD and read == read.rstrip():
            words.append("")
        elif ending != NOTHING or read != read.rstrip():
            text = "".join(words)
            if ending.endswith(SPELLED_OUT) and (known := trained.network.spelled_out.get(text.lower())):
                words = [known[0].capitalize() if text[0].isupper() else known[0], *known[1:]]
            tokens.append(Token(text, piece.spaces, words if len(words) > 1 else (), piece.line))
            words, count = [""], count + len(words)
            check_length(count, f"{source}:{tokens[0].line}")
        if ending.startswith(SENTENCE) or read.endswith("\n"):
            yield sentence_of_tokens(tokens, number := number + 1, source, before)
            before, tokens, count = "", [], 0


def _endings(model: Model, pieces: Iterable[Token]) -> Iterator[tuple[Token, str, str]]:
    """Each piece, as it was read, and what the tokenizer says that it ends."""
    remaining = windows(pieces)
    while some := list(islice(remaining, WINDOWS_TOGETHER)):
        found = annotated(model, model.networks[TOKENIZER], [Analysis(read) for _, read, _ in some])
        for (window, read, part), each in zip(some, found):
            yield from zip(window[part], read[part], each.tags[part])
