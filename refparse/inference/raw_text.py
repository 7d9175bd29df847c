"""From text to sentences, by a model's tokenizer. The text is read as it is needed, so it may be endless.

Its way is: lines (`corpus.line_breaks`), pieces (`models.pieces`), tokens, and sentences.
"""

from collections.abc import Iterable, Iterator

from refparse.bundle import ENGLISH
from refparse.corpus.line_breaks import CERTAIN, Line, judged_lines
from refparse.corpus.spacing import Token, WrittenSentence
from refparse.corpus.typed_text import check_line_length
from refparse.inference.sentence_ends import sentences_of, with_final_stop
from refparse.inference.tokens import FoundToken, found_tokens
from refparse.models.model import Model, load_model
from refparse.models.systems import TOKENIZER
from refparse.models.tokenizer import Tokenizer
from refparse.runtime.errors import InputError, log, most_words

LONGEST_SENTENCE = 200  # in words, of those that it finds: parsing takes time in the cube of the length


def split_running_text(
    model: Model, lines: Iterable[str], source: str, beam: int = 1
) -> Iterator[WrittenSentence]:
    """The tokenizer finds the sentences and their words. `lines` have their endings."""
    if TOKENIZER not in model.networks:
        raise InputError(
            "this model has no tokenizer for raw text; repeat its train command with --resume, on a treebank "
            "that records spaces or with --no-spaces, or give it one sentence a line"
        )
    spaces_before, tokens = _tokenized(model, judged_lines(lines))
    longest = min(LONGEST_SENTENCE, most_words(beam))
    starts_paragraph = True
    for number, sentence in enumerate(sentences_of(tokens, source, longest), 1):
        yield WrittenSentence(sentence, number, spaces_before, starts_paragraph)
        spaces_before = ""
        starts_paragraph = sentence[-1].ends_paragraph


def split_each_line(model: Model, lines: Iterable[str], source: str) -> Iterator[WrittenSentence]:
    """Each line is a sentence, and the tokenizer finds its words. `lines` have their endings."""
    if TOKENIZER not in model.networks:
        log.warning("warning: this model has no tokenizer, so the bundled English one splits the words")
        model = load_model(ENGLISH)
    _, tokens = _tokenized(model, (Line(text, CERTAIN) for text in lines))
    held: list[FoundToken] = []
    count = 0
    for found in tokens:
        held.append(found)
        check_line_length(len(held), f"{source}:{found.token.line}")
        if found.last_piece.break_after == CERTAIN:
            count += 1
            *others, last = map(_plainly_spaced, with_final_stop(held))
            yield WrittenSentence([*others, last._replace(spaces=" ")], count)  # even if no line feed follows
            held = []


def _plainly_spaced(token: Token) -> Token:
    return token._replace(spaces=" ") if token.spaces else token


def _tokenized(model: Model, lines: Iterable[Line]) -> tuple[str, Iterator[FoundToken]]:
    """The spaces that the text starts with, and its tokens."""
    tokenizer, weights, _ = model.networks[TOKENIZER]
    assert isinstance(tokenizer, Tokenizer)
    pieces = tokenizer.pieces(lines)
    return next(pieces).spaces, found_tokens(tokenizer, weights, pieces)
