"""Fills in the tags that sentences lack, from a network's predictions. A tag that was given stays."""

from collections.abc import Sequence

import numpy as np

from refparse.corpus.sentences import EMPTY, Analysis
from refparse.inference.batches import Batch
from refparse.models.network import ColumnLogits, Trained
from refparse.models.vocabulary import Vocabulary


def lacks_tags(sentence: Analysis) -> bool:
    return not sentence.tags or EMPTY in sentence.tags


def tagged(tagger: Trained, vocabulary: Vocabulary, sentences: Sequence[Analysis]) -> list[Analysis]:
    """One batch of sentences, after the tagger has read those that lack a tag."""
    rows = [row for row, sentence in enumerate(sentences) if lacks_tags(sentence)]
    found = list(sentences)
    if rows:
        batch = Batch.of([sentences[row] for row in rows], vocabulary, tagger.network)
        logits = tagger.network.column_logits(tagger.weights, batch.inputs)
        for row, sentence in zip(rows, with_predictions(batch, batch.sentences, logits)):
            found[row] = sentence
    return found


def with_predictions(batch: Batch, sentences: Sequence[Analysis], logits: ColumnLogits) -> list[Analysis]:
    """The batch's sentences, in which each word that had no tag has the likeliest one.

    Such a word gets its likeliest FEATS too, if the network predicts FEATS and the sentence had none.
    """
    vocabulary = batch.vocabulary
    tags = _likeliest(batch, logits["tags"], vocabulary.tags)
    predicts_feats = "feats" in logits and vocabulary.can_predict("feats")
    feats = _likeliest(batch, logits["feats"], vocabulary.feats) if predicts_feats else []

    found = []
    for row, sentence in enumerate(sentences):
        given = sentence.tags or [EMPTY] * len(sentence.words)
        if predicts_feats and lacks_tags(sentence) and not sentence.feats:
            of_untagged = [own if tag == EMPTY else EMPTY for tag, own in zip(given, feats[row])]
            sentence = sentence._replace(feats=of_untagged)
        filled = [own if tag == EMPTY else tag for tag, own in zip(given, tags[row])]
        found.append(sentence._replace(tags=filled))
    return found


def _likeliest(batch: Batch, logits: np.ndarray, values: Sequence[str]) -> list[list[str]]:
    """For each word of each sentence."""
    return batch.inputs.by_sentence(np.array(values, object)[logits.argmax(axis=1)])
