"""What the tokenizer learns from: a treebank's text, in which each piece is tagged with what it ends."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any

from refparse.corpus.sentences import Analysis, Sentence
from refparse.corpus.spacing import Token, tokens_of
from refparse.inference.batches import in_batches
from refparse.models.network import Trained
from refparse.models.privacy import storable
from refparse.models.tokenizer import NOTHING, SENTENCE, SPELLED_OUT, TOKEN, WORD, Tokenizer, windows
from refparse.nn.autodiff import Weights
from refparse.runtime.workers import Workers
from refparse.training.fine_tuning import inherited
from refparse.training.lesson import DevScores, Draws, Example, Lesson
from refparse.training.loop import train_network
from refparse.training.task import Task, agreement

MOST_KEPT = 14_000
_Parts = list[tuple[Token, str]]  # each word as it is written, and what it ends


def train_tokenizer(task: Task, recipe: Any, no_spaces: bool, path: Path) -> Trained | None:
    """None if the treebank does not say where its spaces are."""
    start, train = recipe.network, _parts(task.train.sentences, no_spaces)
    if all(part.spaces or ending == WORD for part, ending in train) and not no_spaces:
        return task.source.networks.get(task.name) if task.source else None
    cuts_anywhere = 2 * sum(bool(part.spaces) for part, _ in train) < len(train)
    seams = Counter(
        (a.text[-1] + (b.text + b.spaces)[:2]).lower()
        for (a, _), (b, _) in pairwise(train)
        if not (cuts_anywhere or a.spaces) and (a.text[-1] + b.text[0]).isalpha()
    )
    network = replace(start, cuts_anywhere=cuts_anywhere, seams=_with_commonest(start.seams, seams))
    examples, dev = _examples(network, train), _examples(network, _parts(task.dev.sentences, no_spaces))
    features = Counter(f for each in examples for f in chain(*start.vocabulary.spelling(each.words)))
    multiwords = Counter(tuple(map(str.lower, [part.text, *part.words])) for part, _ in train if part.words)
    spelled_out = start.spelled_out | {text: words for (text, *words), _ in multiwords.most_common()[::-1]}
    network = replace(network, features=_with_commonest(start.features, features), spelled_out=spelled_out)
    vocabulary = network.vocabulary
    weights = network.initial_weights(Draws(task.seed, task.name).for_initial_weights(), vocabulary)
    if task.source and task.name in task.source.networks:
        weights = inherited(weights, task.source.networks[task.name].weights, start.vocabulary, vocabulary)
    numbered = [Example(vocabulary.tokens(each, spelling=True)) for each in examples]
    score = partial(_score_on_dev, network, dev)
    lesson = Lesson(task.name, vocabulary, numbered, weights, score, task.seed)
    *_, best = train_network(lesson, recipe._replace(network=network), path)
    return best


def _score_on_dev(tokenizer: Tokenizer, dev: list[Analysis], weights: Weights, _: Workers) -> DevScores:
    """The share of the pieces whose ending is found."""
    vocabulary = tokenizer.vocabulary

    def endings(some: list[Analysis]) -> list[list[int]]:
        inputs = vocabulary.inputs([vocabulary.tokens(each, spelling=True) for each in some])
        return inputs.by_sentence(tokenizer.logits(weights, inputs).argmax(axis=1))

    found = (vocabulary.tags[number] for number in chain(*in_batches(endings, dev)))
    return {"tags": agreement(found, [tag for each in dev for tag in each.tags])}


def _with_commonest(known: Sequence[str], counts: Counter[str]) -> list[str]:
    return list(dict.fromkeys([*known, *storable(dict(counts.most_common(MOST_KEPT)))]))


def _parts(sentences: Sequence[Sentence], no_spaces: bool) -> _Parts:
    """A token that is spelled out is one part."""
    parts: _Parts = []
    for sentence in sentences:
        if parts and any(line.startswith(("# newpar", "# newdoc")) for line in sentence.lines):
            parts[-1] = parts[-1][0]._replace(spaces="\n\n"), parts[-1][1]
        for token in tokens_of(sentence):
            if "".join(token.words) == token.text:
                parts += [(Token(word, ""), WORD) for word in token.words[:-1]]
                token = Token(token.words[-1], token.spaces)
            ending = TOKEN + SPELLED_OUT * bool(token.words)
            parts.append((token._replace(spaces="") if no_spaces else token, ending))
        parts[-1] = parts[-1][0], parts[-1][1].replace(TOKEN, SENTENCE)
    return parts


def _examples(tokenizer: Tokenizer, parts: _Parts) -> list[Analysis]:
    """Each window's pieces, tagged with what they end."""
    ends = accumulate(len(part.text + part.spaces) for part, _ in parts)
    endings = {end: ending for end, (_, ending) in zip(ends, parts)}
    pieces = list(tokenizer.pieces(["".join(part.text + part.spaces for part, _ in parts)]))
    ends = accumulate(len(piece.text + piece.spaces) for piece in pieces)
    tagged = [piece._replace(words=[endings.get(end, NOTHING)]) for piece, end in zip(pieces, ends)]
    return [Analysis(read, [piece.words[0] for piece in window]) for window, read, _ in windows(tagged[1:])]
