"""Sentences of about one length, which go through the networks together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from refparse.charts.scores import Scores
from refparse.corpus.sentences import Analysis
from refparse.models.network import ColumnLogits, Network
from refparse.models.pretrained import encoded
from refparse.models.vocabulary import Inputs, Tokens, Vocabulary
from refparse.runtime.batching import batches_by_length, keep_freed_memory

_Result = TypeVar("_Result")
BATCH_WORDS = 3000  # with many more, the system must find new memory for each batch


class Batch(NamedTuple):
    sentences: Sequence[Analysis]  # as the networks read them
    vocabulary: Vocabulary
    tokens: Sequence[Tokens]  # each sentence's rows in the networks' tables
    inputs: Inputs  # the same, end to end
    scores: Sequence[Scores] = ()  # the scorer's, for each sentence, if the system has a scorer
    columns: ColumnLogits | None = None  # the scorer's predictions of tags and FEATS, if it makes any

    @staticmethod
    def of(sentences: Sequence[Analysis], vocabulary: Vocabulary, reader: Network) -> "Batch":
        """As this network reads them: by whole words, or by their spelling."""
        if vocabulary.encoder and any(sentence.contextual is None for sentence in sentences):
            vectors = encoded(vocabulary.encoder, [sentence.words for sentence in sentences])
            sentences = [sentence._replace(contextual=its) for sentence, its in zip(sentences, vectors)]
        tokens = [vocabulary.tokens(sentence, reader.spelling) for sentence in sentences]
        return Batch(sentences, vocabulary, tokens, vocabulary.inputs(tokens))

    def copies(self, row: int, sentences: Sequence[Analysis]) -> "Batch":
        """A batch of these versions of one of its sentences, which differ only in their heads."""
        tokens = [self.tokens[row]] * len(sentences)
        scores = [self.scores[row]] * len(sentences)
        return Batch(sentences, self.vocabulary, tokens, self.vocabulary.inputs(tokens), scores)


def batches(sentences: Sequence[Analysis], width: int = 1) -> list[list[int]]:
    """The sentences' indices, in batches. A beam holds each sentence `width` times, so its are smaller."""
    lengths = [len(sentence.words) for sentence in sentences]
    return batches_by_length(lengths, BATCH_WORDS / width, copies=width)


def in_batches(
    function: Callable[[list[Analysis]], Sequence[_Result]], sentences: Sequence[Analysis], width: int = 1
) -> list[_Result]:
    """`function` of one batch at a time, with its results back in the sentences' order."""
    keep_freed_memory()
    results: dict[int, _Result] = {}
    for rows in batches(sentences, width):
        results.update(zip(rows, function([sentences[row] for row in rows])))
    return [results[row] for row in range(len(sentences))]
