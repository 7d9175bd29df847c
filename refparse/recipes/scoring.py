"""Scores the experiments' parses of the test set, in a form from which differences get their intervals."""

from collections.abc import Iterable, Sequence

import numpy as np

from refparse.corpus.dependency_files import read_treebank
from refparse.metrics.attachment import LENGTH_BINS, OUTCOMES, Attachment, scored, scores_by_length
from refparse.metrics.bootstrap import Estimate, estimates
from refparse.metrics.punctuation import PunctuationRule
from refparse.metrics.scorecard import attachments_of_file
from refparse.recipes.experiment import Experiment

MEASURES = (*OUTCOMES, *LENGTH_BINS)  # an arc length's measure is its F1
Key = tuple[str, str]  # a table's row, and a measure
Fraction = tuple[np.ndarray, np.ndarray]  # a score is Σ parts / Σ wholes; both are (seeds, sentences)


def fractions_on_test(
    seeds: Sequence[Experiment], rows: Iterable[str], rule: PunctuationRule
) -> dict[Key, Fraction]:
    gold = read_treebank(seeds[0].split("test"))
    fractions = {}
    for row in rows:
        parses = [attachments_of_file(gold, experiment.parsed(row), rule) for experiment in seeds]
        counts = np.array([[_shares(words) for words in parse] for parse in parses])
        parts = counts[..., 0]  # (seeds, sentences, measures)
        wholes = counts[..., 1]
        for index, measure in enumerate(MEASURES):
            fractions[row, measure] = (parts[..., index], wholes[..., index])
    return fractions


def scores_on_test(
    seeds: Sequence[Experiment], rows: Iterable[str], rule: PunctuationRule
) -> dict[Key, Estimate]:
    fractions = fractions_on_test(seeds, rows, rule)
    parts, wholes = zip(*fractions.values())
    return dict(zip(fractions, estimates(np.array(parts), np.array(wholes))))


def _shares(words: Sequence[Attachment]) -> list[tuple[int, int]]:
    """What one sentence adds to the numerator and to the denominator of each of MEASURES."""
    shares = []
    for outcomes_of in OUTCOMES.values():
        outcomes = outcomes_of(words)
        shares.append((sum(outcomes), len(outcomes)))
    for arcs in scores_by_length(scored(words)).values():
        shares.append((2 * arcs.correct, arcs.gold + arcs.predicted))
    return shares
