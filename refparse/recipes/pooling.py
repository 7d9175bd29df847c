"""Why do context enhancement and future reward gain? Each is set against its controls, over all the runs."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from refparse.metrics.punctuation import WITHOUT_PUNCT
from refparse.recipes.claims import FAILS, HOLDS, INCONCLUSIVE, VERDICT_RULE, Lead, MeasuredLead
from refparse.recipes.controls import ENSEMBLES
from refparse.recipes.experiment import Experiment
from refparse.recipes.markdown import markdown_table
from refparse.recipes.scoring import fractions_on_test
from refparse.recipes.splits import corpus_named

LOOK_AHEAD = "By look-ahead, not by ensembling"


class PooledClaim(NamedTuple):
    claim: str
    lead: Lead
    against: str  # what `lead.other` is, in plain words


CLAIMS = [
    PooledClaim("Context enhancement helps", Lead("ch", "base"), "the parser without it"),
    PooledClaim("By context, not by size", Lead("ch", "wide"), "a parser without it, but of the same size"),
    PooledClaim("Future reward helps", Lead("ch-global", "ch"), "the same parser, greedy"),
    PooledClaim(
        LOOK_AHEAD, Lead("ch-global", "vote"), "the scorer, with a bonus for the arcs of `ch`'s tree"
    ),
    PooledClaim(LOOK_AHEAD, Lead("ch-global", "two scorers"), "the mean of two scorers of different seeds"),
    PooledClaim(LOOK_AHEAD, Lead("ch-global", "current arc"), "`ch`, with only the current arc's score"),
]


class Gains(NamedTuple):
    """On one treebank, how many more heads one system has right than another."""

    heads: np.ndarray  # (seeds, sentences)
    words: np.ndarray  # (sentences,): how many are scored


def pooled(treebanks: Sequence[Gains]) -> MeasuredLead:
    """The gain in UAS over all the treebanks' words, with an interval that covers seeds and sentences.

    The two are crossed random effects. Their interaction is in both variances, and is counted once.
    """
    variance = 0.0  # of the summed gain, in heads²
    doubt = 0.0  # Σ (a part of the variance)² / (its degrees of freedom); only the seeds have few
    for heads, words in treebanks:
        seeds = len(heads)
        by_sentence = heads.mean(axis=0)
        expected = words * by_sentence.sum() / words.sum()  # if every word gained alike
        of_sentences = np.square(by_sentence - expected).sum()
        of_seeds = heads.sum(axis=1).var(ddof=1) / seeds
        of_interaction = heads.var(axis=0, ddof=1).sum() / seeds
        variance += of_sentences + max(of_seeds - of_interaction, 0)
        doubt += of_seeds**2 / (seeds - 1)

    # Few seeds call for Student's t. This is Fisher's series for it, in Satterthwaite's degrees of freedom.
    inverse_freedom = doubt / variance**2 if variance else 0
    t = np.polyval([1.59, 2.56, 2.82, 2.37, 1.96], inverse_freedom)

    points_a_head = 100 / sum(each.words.sum() for each in treebanks)
    by_seed = points_a_head * np.sum([each.heads.sum(axis=1) for each in treebanks], axis=0)
    margin = float(t * points_a_head * np.sqrt(variance))
    return MeasuredLead(by_seed, by_seed.mean() - margin, by_seed.mean() + margin)


def against_all(verdicts: Sequence[str]) -> str:
    """The verdict on a claim that must beat each of several controls."""
    if FAILS in verdicts:
        return FAILS
    return HOLDS if set(verdicts) == {HOLDS} else INCONCLUSIVE


def controls_report(treebanks: Mapping[str, Sequence[Experiment]]) -> Iterator[str]:
    """`treebanks` has the experiment of each seed, by the treebank's name."""
    systems = {system for _, lead, _ in CLAIMS for system in (lead.system, lead.other)}
    fractions = [fractions_on_test(seeds, systems, WITHOUT_PUNCT) for seeds in treebanks.values()]
    rows = []
    look_ahead_verdicts = []
    for claim, lead, against in CLAIMS:
        gains = []
        for of_treebank in fractions:
            right, words = of_treebank[lead.system, "uas"]
            right_in_other, _ = of_treebank[lead.other, "uas"]
            gains.append(Gains(right - right_in_other, words[0]))
        in_paper = _least_in_paper(lead)
        finding = pooled(gains)
        verdict = finding.verdict(in_paper)
        if claim == LOOK_AHEAD:
            look_ahead_verdicts.append(verdict)
        papers_cell = "not tested" if in_paper is None else f"{in_paper:+.2f}"
        alone = [str(pooled([each])) for each in gains]
        rows.append([lead.name, claim, against, papers_cell, *alone, str(finding), verdict])

    yield "## The controls"
    yield ""
    heading = ["difference", "claim", "against", "the paper's", *treebanks, "pooled", "verdict"]
    yield from markdown_table(heading, rows)
    yield f"**{LOOK_AHEAD}, against all three controls: {against_all(look_ahead_verdicts)}.**"
    yield ""
    yield "Scores are on test, less PUNCT. Pooling weighs each word alike."
    yield "The 95% intervals cover both sentences and seeds."
    yield "The paper's figure is the smaller of those for PTB and CTB."
    yield VERDICT_RULE
    yield ""
    yield from _settings_chosen(treebanks)


def _least_in_paper(lead: Lead) -> float | None:
    figures = [lead.in_paper(corpus_named(name).scores_in_paper) for name in ("ptb", "ctb")]
    return min((figure for figure in figures if figure is not None), default=None)


def _settings_chosen(treebanks: Mapping[str, Sequence[Experiment]]) -> Iterator[str]:
    rows = []
    for name, seeds in treebanks.items():
        for experiment in seeds:
            rows.append([f"{name}, seed {experiment.seed}", *map(experiment.note, ENSEMBLES)])
    heading = ["chosen on dev", "the vote's bonus", "the second scorer's share", "the current arc's mixing"]
    return markdown_table(heading, rows)
