"""What was learned elsewhere, and stays fixed: a file of word vectors, or a pretrained encoder's vectors."""

from collections import Counter
from pathlib import Path

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.corpus.word_vectors import read_word_vectors
from refparse.inference.batches import in_batches
from refparse.models.pretrained import encoded
from refparse.models.privacy import COMMON_VECTORS, has_address, storable
from refparse.models.vocabulary import FIRST_ROW, Vocabulary
from refparse.runtime.errors import InputError, log
from refparse.training.progress import Progress
from refparse.training.treebank import Treebank

VECTOR_LENGTH = 5  # the mean that a file is scaled to, which is about the length of a tag's embedding
SENTENCES_FOR_STATISTICS = 1000

WordVectors = tuple[list[str], np.ndarray]  # the keys, and [key, unit]


def storable_vectors(path: str, train: Treebank) -> WordVectors:
    """The file's first vectors, and those of the training words that a model may store."""
    words = train.every("words")
    wanted = {*storable(Counter(words)), *storable(Counter(word.lower() for word in words))}
    keys, vectors = read_word_vectors(path, wanted, COMMON_VECTORS)
    rows = [row for row, key in enumerate(keys) if not has_address(key)]
    return [keys[row] for row in rows], vectors[rows]


def add_word_vectors(
    vocabulary: Vocabulary, found: WordVectors, path: str, train: Treebank, dev: Treebank
) -> None:
    keys, vectors = found
    known = set(keys)
    for name, treebank in (("training", train), ("dev", dev)):
        covered = [word in known or word.lower() in known for word in treebank.every("words")]
        if treebank is train and not any(covered):
            raise InputError(f"{path}: has a vector for none of the training words")
        log.info("%s: covers %.1f%% of the %s words", path, 100 * np.mean(covered), name)
    mean_length = float(np.linalg.norm(vectors, axis=1).mean())
    vectors *= VECTOR_LENGTH / max(mean_length, 1e-12)  # files differ widely in scale
    vocabulary.pretrained = keys
    vocabulary.vectors = np.pad(vectors, ((FIRST_ROW, 0), (0, 0)))


def add_contextual_vectors(vocabulary: Vocabulary, train: Treebank, dev: Treebank) -> None:
    """Runs the encoder once, for all the epochs."""
    progress = Progress("encoder", 1, train.word_count + dev.word_count)

    def of_batch(sentences: list[Analysis]) -> list[np.ndarray]:
        progress.advance(1, sum(len(each.words) for each in sentences))
        return encoded(vocabulary.encoder, [each.words for each in sentences])

    log.info("reading the sentences with %s", Path(vocabulary.encoder["name"]).name)
    for treebank in (train, dev):
        treebank.set("contextual", in_batches(of_batch, treebank.analyses))
    if "mean" not in vocabulary.encoder:  # a fine-tuned model keeps its source's
        vocabulary.encoder = vocabulary.encoder | _statistics(train)


def _statistics(train: Treebank) -> dict[str, list[float]]:
    """Each unit's mean and deviation. Units are standardised, since a few of them dwarf the rest."""
    stride = 1 + len(train) // SENTENCES_FOR_STATISTICS
    sentences = train.analyses[::stride]
    sample = np.concatenate([each.contextual for each in sentences], dtype=float)  # [word, unit]
    deviation = sample.std(axis=0) + 0.001  # a constant unit must not be divided by 0
    return {"mean": sample.mean(axis=0).round(4).tolist(), "deviation": deviation.round(4).tolist()}
