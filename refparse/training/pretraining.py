"""What a run may start from: a file of word vectors, a pretrained encoder, or a trained model."""

from dataclasses import replace
from typing import Any

import numpy as np

from refparse.corpus.sentences import Analysis
from refparse.corpus.word_vectors import read_word_vectors
from refparse.inference.batches import in_batches
from refparse.models.pretrained import encoded
from refparse.models.vocabulary import FIRST_ROW, Vocabulary
from refparse.nn.autodiff import Weights
from refparse.runtime.errors import InputError, log
from refparse.training.progress import Progress
from refparse.training.treebank import Treebank

VECTORS_KEPT = 100_000  # the first of the file, besides those of the training and dev words


def add_word_vectors(vocabulary: Vocabulary, path: str, train: Treebank, dev: Treebank) -> None:
    forms = {*train.every("words"), *dev.every("words")}
    keys, vectors = read_word_vectors(path, forms | {form.lower() for form in forms}, VECTORS_KEPT)
    known = set(keys)
    for name, treebank in (("training", train), ("dev", dev)):
        covered = [word in known or word.lower() in known for word in treebank.every("words")]
        if treebank is train and not any(covered):
            raise InputError(f"{path}: has a vector for none of the training words")
        log.info("%s: covers %.1f%% of the %s words", path, 100 * np.mean(covered), name)
    # Files differ widely in scale. This gives a vector about the length of a tag's embedding.
    vectors *= 5 / max(float(np.linalg.norm(vectors, axis=1).mean()), 1e-12)
    vocabulary.pretrained, vocabulary.vectors = keys, np.pad(vectors, ((FIRST_ROW, 0), (0, 0)))


def add_contextual_vectors(vocabulary: Vocabulary, train: Treebank, dev: Treebank) -> None:
    """Once, for all the epochs. Units are standardised, since a few of them dwarf the rest."""
    progress = Progress("encoder", 1, len(train.every("words") + dev.every("words")), 0)

    def of_batch(sentences: list[Analysis]) -> list[np.ndarray]:
        progress.advance(1, sum(len(each.words) for each in sentences))
        return encoded(vocabulary.encoder, [each.words for each in sentences])

    log.info("reading the sentences with %s", vocabulary.encoder["name"])
    for treebank in (train, dev):
        treebank.set("contextual", in_batches(of_batch, treebank.analyses))
    some = train.analyses[:: 1 + len(train) // 1000]
    sample = np.concatenate([each.contextual for each in some], dtype=float)
    mean, deviation = sample.mean(axis=0).round(4), (sample.std(axis=0) + 0.001).round(4)
    vocabulary.encoder = {"mean": mean.tolist(), "deviation": deviation.tolist()} | vocabulary.encoder


def extended(old: Vocabulary, new: Vocabulary) -> Vocabulary:
    """New items go last, so that the old keep their rows. The new data's root label leads."""

    def joined(name: str, first: Vocabulary = old, then: Vocabulary = new) -> list[str]:
        return list(dict.fromkeys(getattr(first, name) + getattr(then, name)))

    names = "words", "features", "tags", "feats", "word_labels"
    lists: dict[str, Any] = {name: joined(name) for name in names}
    return replace(old, **lists, root_labels=joined("root_labels", new, old), lifts=old.lifts or new.lifts)


def inherited(initial: Weights, source: Weights, old: Vocabulary, new: Vocabulary) -> Weights:
    """The source's weights, set into arrays that have room for an `extended` vocabulary."""
    labels = np.searchsorted(new.labels, old.labels)  # which are sorted, so they move, and actions with them
    actions = np.r_[0, 1, 2 + labels, 2 + len(new.labels) + labels]
    for name, array in source.items():
        places = [np.arange(size) for size in array.shape]
        if name in ("actions", "relations"):
            places[1] = actions
        if name.startswith("output.") and "actions" in source:
            places[-1] = actions
        if name.endswith((".label.matrix", ".label.bias")):
            places[-1] = np.arange(initial[name].shape[-1]).reshape(len(new.labels), -1)[labels].ravel()
        initial[name][np.ix_(*places)] = array
    return initial
