"""Fills in the tags, FEATS and lemmas that sentences lack, from a network's predictions."""

from collections.abc import Sequence

import numpy as np

from refparse.corpus.sentences import EMPTY, Analysis
from refparse.corpus.spacing import composed
from refparse.inference.batches import Batch
from refparse.models.lemma_rules import likeliest_lemma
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

    If the network predicts FEATS and lemmas, a sentence that had none gets those too.
    """
    vocabulary = batch.vocabulary
    found = list(sentences)
    for row, tags in enumerate(_likeliest(batch, logits["tags"], vocabulary.tags)):
        given = found[row].tags or [EMPTY] * len(tags)
        found[row] = found[row]._replace(tags=[own if tag == EMPTY else tag for tag, own in zip(given, tags)])
    if "feats" in logits and vocabulary.can_predict("feats"):
        for row, feats in enumerate(_likeliest(batch, logits["feats"], vocabulary.feats)):
            found[row] = found[row]._replace(feats=found[row].feats or feats)
    if "lemmas" in logits and vocabulary.can_predict("lemmas"):
        for row, lemmas in enumerate(_lemmas(batch, logits["lemmas"])):
            found[row] = found[row]._replace(lemmas=lemmas)
    return found


def _lemmas(batch: Batch, logits: np.ndarray) -> list[list[str]]:
    """For each word of each sentence. `logits` is [token, rule]."""
    rules = batch.vocabulary.lemma_rules
    best = logits.argmax(axis=1).tolist()
    return [
        [
            likeliest_lemma(composed(word), logits[token], best[token], rules)
            for token, word in enumerate(sentence.words, root + 1)
        ]
        for sentence, root in zip(batch.sentences, batch.inputs.roots.tolist())
    ]


def _likeliest(batch: Batch, logits: np.ndarray, values: Sequence[str]) -> list[list[str]]:
    """For each word of each sentence."""
    return batch.inputs.by_sentence(np.array(values, object)[logits.argmax(axis=1)])
