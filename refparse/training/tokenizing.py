"""Trains the tokenizer on a treebank's text, in which each piece is tagged with what it ends."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.corpus.spacing import composed
from refparse.models.network import Trained
from refparse.models.pieces import Piece
from refparse.models.privacy import has_address, storable
from refparse.models.tokenizer import ENDINGS, SENTENCE, Tokenizer, Window, windows_of
from refparse.nn.autodiff import Weights
from refparse.runtime.errors import log
from refparse.runtime.workers import Workers
from refparse.training.fine_tuning import inherited
from refparse.training.lesson import DevScores, Draws, Example, Lesson
from refparse.training.loop import train_network
from refparse.training.task import Task, agreement
from refparse.training.treebank_text import Part, TreebankText

MOST_KEPT = 30_000  # features, and seams


def train_tokenizer(task: Task, recipe: Any, no_spaces: bool, path: Path) -> Trained | None:
    """Where the treebank has nothing to teach, it returns that of the model being fine-tuned, or None."""
    source = task.source.networks.get(task.name) if task.source else None
    train = TreebankText.of(task.train.sentences, no_spaces)
    dev = TreebankText.of(task.dev.sentences, no_spaces)
    if not train.records_spacing:
        if not train.words_with_spaces:
            _say_that_none_is_learned(len(task.train.every("words")), keeps_one=source is not None)
            return source
        train = train.with_punctuation_attached()

    start: Tokenizer = recipe.network
    tokenizer = _fitted(start, train)
    windows = list(windows_of(train.pieces(tokenizer)))
    tokenizer = replace(tokenizer, features=_with_commonest(start.features, _features(tokenizer, windows)))
    _say_what_cannot_be_found(tokenizer, train)

    vocabulary = tokenizer.vocabulary
    weights = tokenizer.initial_weights(Draws(task.seed, task.name).for_initial_weights(), vocabulary)
    if source:
        weights = inherited(weights, source.weights, start.vocabulary, vocabulary)
    examples = [_example(tokenizer, window, train) for window in windows]
    score = partial(_score_on_dev, tokenizer, dev)
    lesson = Lesson(task.name, vocabulary, examples, weights, score, task.seed)
    *_, best = train_network(lesson, recipe._replace(network=tokenizer), path)
    return best


def _fitted(start: Tokenizer, text: TreebankText) -> Tokenizer:
    """With the settings that let it cut this text into its words."""
    spaced = sum(bool(part.spaces) for part in text.parts)
    cuts_anywhere = spaced < len(text.parts) / 2
    return replace(
        start,
        cuts_anywhere=cuts_anywhere,
        seams=_with_commonest(start.seams, Counter() if cuts_anywhere else _seams(text.parts)),
        spelled_out=start.spelled_out | _spelled_out(text.parts),
        spaces_in_words=start.spaces_in_words or text.words_with_spaces,
    )


def _with_commonest(known: Sequence[str], counts: Counter[str]) -> list[str]:
    """What is new goes last, so that a tokenizer that is being fine-tuned keeps its rows."""
    commonest = storable(dict(counts.most_common()))[:MOST_KEPT]
    return list(dict.fromkeys([*known, *commonest]))


def _seams(parts: Sequence[Part]) -> Counter[str]:
    """Where one word meets the next between two letters: the letter before, and two characters after."""
    seams: Counter[str] = Counter()
    for before, after in pairwise(parts):
        if not before.spaces and before.text[-1].isalpha() and after.text[0].isalpha():
            seam = before.text[-1] + (after.text + after.spaces)[:2]
            seams[seam.lower().replace("’", "'")] += 1
    return seams


def _spelled_out(parts: Sequence[Part]) -> dict[str, list[str]]:
    """The commonest words of each token that stands for others."""
    counts = Counter(tuple(composed(each).lower() for each in (p.text, *p.words)) for p in parts if p.words)
    spelled_out: dict[str, list[str]] = {}
    for (token, *words), count in counts.most_common():
        if count > 1 and not any(map(has_address, [token, *words])):
            spelled_out.setdefault(token, words)
    return spelled_out


def _features(tokenizer: Tokenizer, windows: Sequence[Window]) -> Counter[str]:
    """For each feature, how many pieces have it. The margins are left out, as they would count twice."""
    counts: Counter[str] = Counter()
    for window in windows:
        readings = [composed(tokenizer.reading(piece)) for piece in window.pieces]
        for features in tokenizer.vocabulary.spelling(readings)[window.own]:
            counts.update(dict.fromkeys(features, 1))
    # A pair with an @ is half of an address that the patterns missed, such as one with no domain.
    return Counter({name: count for name, count in counts.items() if not (name[0] == "+" and "@" in name)})


def _example(tokenizer: Tokenizer, window: Window, text: TreebankText) -> Example:
    readings = [tokenizer.reading(piece) for piece in window.pieces]
    endings = [text.ending_of(piece) for piece in window.pieces]
    return Example(tokenizer.vocabulary.tokens(Analysis(readings, endings), spelling=True))


def _score_on_dev(tokenizer: Tokenizer, dev: TreebankText, weights: Weights, _: Workers) -> DevScores:
    """The share of the pieces whose ending is found."""
    found = []
    gold: list[str] = []
    for pieces, logits in tokenizer.scored(weights, dev.pieces(tokenizer)):
        found += [ENDINGS[column] for column in np.argmax(logits, axis=1)]
        gold += map(dev.ending_of, pieces)
    return {"endings": agreement(found, gold)}


def _say_that_none_is_learned(words: int, keeps_one: bool) -> None:
    cause = f"all {words:,} training words have a space after them, so no tokenizer can be learned"
    result = "the model keeps the one it had" if keeps_one else "parse --raw will refuse this model"
    log.info("%s, and %s; for a language without spaces, give --no-spaces", cause, result)


def _say_what_cannot_be_found(tokenizer: Tokenizer, text: TreebankText) -> None:
    """Counts the words that the tokenizer would miss even if its network made no mistake."""
    pieces = list(text.pieces(tokenizer))
    can_end = {0, *(piece.end + len(piece.spaces) for piece in pieces)}
    can_end |= {piece.end - 1 for piece in pieces if _has_final_stop(piece, text)}
    must_end = {
        piece.end + len(piece.spaces)
        for piece, following in pairwise(pieces)
        if not tokenizer.may_join(piece, following)
    }
    missed: list[Part] = []
    for part, start, end in text.spans():
        is_cut_out = start in can_end and end in can_end and must_end.isdisjoint(range(start + 1, end))
        is_spelled_out = not part.words or composed(part.text).lower() in tokenizer.spelled_out
        if not (is_cut_out and is_spelled_out):
            missed.append(part)
    if missed:
        count = sum(len(part.words) or 1 for part in missed)
        total = sum(len(part.words) or 1 for part in text.parts)
        place = Path(missed[0].place).name  # the log is kept with the model, so it has no word and no path
        share = f"{count:,} of the {total:,} training words"
        log.info("tokenizer: it has no way to find %s, the first in the sentence at %s", share, place)


def _has_final_stop(piece: Piece, text: TreebankText) -> bool:
    return piece.kind == "abbreviation" and text.ending_of(piece).startswith(SENTENCE)
