"""The papers' findings, each as a difference that must be above zero, and the verdict on it."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from refparse.metrics.attachment import LENGTH_BINS
from refparse.metrics.bootstrap import Estimate
from refparse.recipes.markdown import markdown_table

Score = TypeVar("Score", Estimate, float)
ScoreTable = Mapping[tuple[str, str], Score]  # by system and measure: this run's or the paper's
RERANKED = {"base-global": "base", "ch-global": "ch"}  # and the parser that each reranks

HOLDS = "holds"
FAILS = "does not hold"
INCONCLUSIVE = "inconclusive"
VERDICT_RULE = (
    "A claim holds if its interval, and each seed's difference, is above 0, and does not hold if none of its"
    " interval is. If the interval holds 0 but ends below the paper's figure, the verdict says where it ends."
    " Anything else is inconclusive."
)


class Lead(NamedTuple):
    """One system's score less another's. With `shorter`, less the same lead on arcs of that length."""

    system: str
    other: str
    measure: str = "uas"
    shorter: str = ""

    def of(self, scores: ScoreTable[Score]) -> Score:
        lead = scores[self.system, self.measure] - scores[self.other, self.measure]
        if self.shorter:
            return lead - Lead(self.system, self.other, self.shorter).of(scores)
        return lead

    def in_paper(self, published: ScoreTable[float]) -> float | None:
        """None if the paper does not give both scores."""
        if (self.system, self.measure) in published and (self.other, self.measure) in published:
            return self.of(published)
        return None

    @property
    def name(self) -> str:
        measure = f"{self.measure} − {self.shorter}" if self.shorter else self.measure
        return f"`{self.system}` − `{self.other}`, {measure.upper()}"


def _gains_of_reranking(measures: tuple[str, ...]) -> list[Lead]:
    return [Lead(system, greedy, measure) for system, greedy in RERANKED.items() for measure in measures]


ZHOU = {
    "Context enhancement helps": [Lead("ch", "base"), Lead("ch-global", "base-global")],
    "Future reward helps": _gains_of_reranking(("uas", "las")),
    # β is chosen on dev. On test it must beat both ends, which are the greedy parser and the scorer.
    "The best β is above 0": [Lead(system, "scorer") for system in RERANKED],
    "Every arc length gains": _gains_of_reranking(LENGTH_BINS[1:]),
    "Long arcs gain most": [
        Lead(system, greedy, "7+", shorter)
        for system, greedy in RERANKED.items()
        for shorter in ("1", "2", "3-6")
    ],
}
DUAN = {
    "Ungreedy beats greedy": [Lead(row, "Yamada", "da") for row in ("PAPM", "PACM", "n-phase")],
    "PAPM is best": [Lead("PAPM", other, "da") for other in ("PACM", "n-phase", "Nivre")],
    "PAPM gains in roots and in whole trees": [Lead("PAPM", "Yamada", measure) for measure in ("ra", "cm")],
    "Yamada beats Nivre": [Lead("Yamada", "Nivre", measure) for measure in ("da", "ra")],
}


class MeasuredLead(NamedTuple):
    """A measured difference, in points, with its 95% interval."""

    by_seed: np.ndarray  # (seeds,)
    low: float
    high: float

    @staticmethod
    def of(estimate: Estimate) -> "MeasuredLead":
        low, high = estimate.interval
        return MeasuredLead(estimate.by_seed, low, high)

    def __str__(self) -> str:
        return f"{self.by_seed.mean():+.2f} ({self.low:+.2f} to {self.high:+.2f})"

    def verdict(self, in_paper: float | None) -> str:
        """By VERDICT_RULE. `in_paper` is the paper's figure for the difference, if it gives one."""
        if self.low > 0 and self.by_seed.min() > 0:
            return HOLDS
        if self.high <= 0:
            return FAILS
        if self.low <= 0 and in_paper is not None and self.high < in_paper:
            rounded_up = math.ceil(100 * self.high) / 100
            return f"smaller than {rounded_up:.2f}"
        return INCONCLUSIVE


def verdicts(
    claims: dict[str, list[Lead]], ours: ScoreTable[Estimate], published: ScoreTable[float]
) -> Iterator[str]:
    rows = []
    for claim, leads in claims.items():
        for lead in leads:
            in_paper = lead.in_paper(published)
            finding = MeasuredLead.of(lead.of(ours))
            papers_cell = "above 0" if in_paper is None else f"{in_paper:+.2f}"
            rows.append([lead.name, claim, papers_cell, str(finding), finding.verdict(in_paper)])
    yield from markdown_table(["difference", "claim", "the paper's", "here", "verdict"], rows)
    yield "In brackets: 95% intervals, by a paired bootstrap over sentences."
    yield VERDICT_RULE
    yield ""
