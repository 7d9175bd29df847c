"""Pairs the words of two files that hold one text, however each cuts it, as the official UD scorer does.

A token is a stretch of the text. Most tokens are one word, but a multiword token, such as the French `du`,
stands for several (`de` and `le`).
"""

import unicodedata
from collections import deque
from collections.abc import Iterator
from itertools import pairwise, zip_longest
from typing import NamedTuple

from refparse.corpus.sentences import Sentence
from refparse.runtime.errors import InputError

Span = tuple[int, int]  # start and end, in a passage's text


class PlacedWord(NamedTuple):
    """A word's annotation, and its place in a passage."""

    sentence: int  # in its passage, from 0
    number: int  # in its sentence, from 1
    form: str
    head: int
    label: str
    upos: str
    feats: str
    lemma: str
    start: int  # of its token, in the passage's text
    end: int
    is_multiword: bool


WordPair = tuple[PlacedWord, PlacedWord]  # gold, predicted


class Passage:
    """Consecutive sentences of one file. Their text has no spaces."""

    def __init__(self, first: Sentence, reads_multiwords: bool = True) -> None:
        self.text = ""
        self.sentences: list[Sentence] = []
        self.words: list[PlacedWord] = []
        self.add(first, reads_multiwords)

    def add(self, sentence: Sentence, reads_multiwords: bool = True) -> None:
        multiwords = sentence.multiword_tokens() if reads_multiwords else {}
        heads = sentence.heads(allow_cycles=True)
        columns = [sentence.column(name) for name in ("form", "deprel", "upos", "feats", "lemma")]
        last_of_token = 0
        for number, (form, label, upos, feats, lemma) in enumerate(zip(*columns), 1):
            if number > last_of_token:
                is_multiword = number in multiwords
                last_of_token, token = multiwords[number] if is_multiword else (number, form)
                start = len(self.text)
                self.text += _comparable(token)
            word = PlacedWord(
                sentence=len(self.sentences),
                number=number,
                form=form,
                head=heads[number - 1],
                label=label,
                upos=upos,
                feats=feats,
                lemma=lemma,
                start=start,
                end=len(self.text),
                is_multiword=is_multiword,
            )
            self.words.append(word)
        self.sentences.append(sentence)

    def token_spans(self) -> set[Span]:
        return {(word.start, word.end) for word in self.words}

    def sentence_spans(self) -> set[Span]:
        starts = [word.start for word in self.words if word.number == 1]
        return set(pairwise([*starts, len(self.text)]))

    def quote(self, position: int) -> str:
        """Names the word at this position in the text, with its file and line, for a message."""
        word = next(word for word in self.words if word.end > position)
        place = self.sentences[word.sentence].place(word.number)
        return f"{place} has {word.form[:40]!r}"


def _comparable(token: str) -> str:
    """Without its spaces, unless it has nothing else, and with every accent apart from its letter."""
    without_spaces = "".join(token.split())
    return unicodedata.normalize("NFD", without_spaces or token)


def passages(gold: Iterator[Sentence], predicted: Iterator[Sentence]) -> Iterator[tuple[Passage, Passage]]:
    """Each pair of passages reaches as far as the next place where both files end a sentence."""
    for gold_sentence, predicted_sentence in zip_longest(gold, predicted):
        if gold_sentence is None or predicted_sentence is None:
            raise _past_the_end(Passage(gold_sentence or predicted_sentence), 0)
        gold_passage = Passage(gold_sentence)
        predicted_passage = Passage(predicted_sentence)

        # Few formats record multiword tokens, so two sentences of the same words match without them.
        if gold_passage.text != predicted_passage.text and gold_sentence.words == predicted_sentence.words:
            gold_passage = Passage(gold_sentence, reads_multiwords=False)
            predicted_passage = Passage(predicted_sentence, reads_multiwords=False)

        while gold_passage.text != predicted_passage.text:
            if predicted_passage.text.startswith(gold_passage.text):
                _catch_up(gold_passage, gold, ahead=predicted_passage)
            elif gold_passage.text.startswith(predicted_passage.text):
                _catch_up(predicted_passage, predicted, ahead=gold_passage)
            else:
                raise _different_texts(gold_passage, predicted_passage)
        yield gold_passage, predicted_passage


def _catch_up(behind: Passage, its_sentences: Iterator[Sentence], ahead: Passage) -> None:
    sentence = next(its_sentences, None)
    if sentence is None:
        raise _past_the_end(ahead, len(behind.text))
    behind.add(sentence)


def _past_the_end(longer: Passage, position: int) -> InputError:
    return InputError(f"{longer.quote(position)}, past the end of the other file")


def _different_texts(gold: Passage, predicted: Passage) -> InputError:
    position = 0
    while gold.text[position] == predicted.text[position]:
        position += 1
    return InputError(f"the texts differ: {predicted.quote(position)}, but {gold.quote(position)}")


def aligned(gold_passage: Passage, predicted_passage: Passage) -> Iterator[WordPair]:
    """Words pair up by their spans, but within and around a multiword token by their forms."""
    gold = deque(gold_passage.words)
    predicted = deque(predicted_passage.words)
    while gold and predicted:
        if gold[0].is_multiword or predicted[0].is_multiword:
            gold_words, predicted_words = _take_multiword_span(gold, predicted)
            yield from _longest_common_subsequence(gold_words, predicted_words)
        elif gold[0].start == predicted[0].start and gold[0].end == predicted[0].end:
            yield gold.popleft(), predicted.popleft()
        elif gold[0].start <= predicted[0].start:
            gold.popleft()
        else:
            predicted.popleft()


def _take_multiword_span(
    gold: deque[PlacedWord], predicted: deque[PlacedWord]
) -> tuple[list[PlacedWord], list[PlacedWord]]:
    """Takes from each side the words of the shortest stretch of text that cuts no multiword token."""
    opener = gold[0] if gold[0].is_multiword else predicted[0]
    other_side = predicted if gold[0].is_multiword else gold
    if not other_side[0].is_multiword and other_side[0].start < opener.start:
        other_side.popleft()

    end = opener.end
    gold_words = []
    predicted_words = []
    while _next_is_within(gold, end) or _next_is_within(predicted, end):
        if gold and (not predicted or gold[0].start <= predicted[0].start):
            word = gold.popleft()
            gold_words.append(word)
        else:
            word = predicted.popleft()
            predicted_words.append(word)
        if word.is_multiword:
            end = max(end, word.end)
    return gold_words, predicted_words


def _next_is_within(words: deque[PlacedWord], end: int) -> bool:
    """Whether the next word belongs to the stretch that ends here. A multiword token need only overlap it."""
    if not words:
        return False
    if words[0].is_multiword:
        return words[0].start < end
    return words[0].end <= end


def _longest_common_subsequence(gold: list[PlacedWord], predicted: list[PlacedWord]) -> Iterator[WordPair]:
    """As many pairs of equal forms as can be made in order. Case is ignored."""

    def is_match(g: int, p: int) -> bool:
        return gold[g].form.lower() == predicted[p].form.lower()

    # longest[g][p] is the number of pairs that gold[g:] and predicted[p:] can make.
    longest = [[0] * (len(predicted) + 1) for _ in range(len(gold) + 1)]
    for g in reversed(range(len(gold))):
        for p in reversed(range(len(predicted))):
            if is_match(g, p):
                longest[g][p] = 1 + longest[g + 1][p + 1]
            else:
                longest[g][p] = max(longest[g + 1][p], longest[g][p + 1])

    g = 0
    p = 0
    while g < len(gold) and p < len(predicted):
        if is_match(g, p):
            yield gold[g], predicted[p]
            g += 1
            p += 1
        elif longest[g + 1][p] >= longest[g][p + 1]:
            g += 1
        else:
            p += 1
