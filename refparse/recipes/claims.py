"""The papers' findings, each as a difference that must be above zero, and the verdict on it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from refparse.metrics.attachment import LENGTH_BINS
from refparse.metrics.bootstrap import Estimate

Score = TypeVar("Score", Estimate, float)
Scores = Mapping[tuple[str, str], Score]  # by system and measure: this run's or the paper's
RERANKED = {"base-global": "base", "ch-global": "ch"}  # and the parser that each reranks


class Lead(NamedTuple):
    """One system's score less another's. With `shorter`, less the same lead on arcs of that length."""

    system: str
    other: str
    measure: str = "uas"
    shorter: str = ""

    def of(self, scores: Scores[Score]) -> Score:
        lead = scores[self.system, self.measure] - scores[self.other, self.measure]
        return lead - Lead(self.system, self.other, self.shorter).of(scores) if self.shorter else lead


ZHOU = {
    "Context enhancement helps": [Lead("ch", "base"), Lead("ch-global", "base-global")],
    "Future reward helps": [Lead(*pair, measure) for pair in RERANKED.items() for measure in ("uas", "las")],
    # β is chosen on dev. On test it must beat both ends, which are the greedy parser and the scorer.
    "The best β is above 0": [Lead(system, "scorer") for system in RERANKED],
    "Every arc length gains": [Lead(*pair, bin) for pair in RERANKED.items() for bin in LENGTH_BINS[1:]],
    "Long arcs gain most": [Lead(*pair, "7+", bin) for pair in RERANKED.items() for bin in LENGTH_BINS[1:-1]],
}
DUAN = {
    "Ungreedy beats greedy": [Lead(row, "Yamada", "da") for row in ("PAPM", "PACM", "n-phase")],
    "PAPM is best": [Lead("PAPM", other, "da") for other in ("PACM", "n-phase", "Nivre")],
    "PAPM gains in roots and in whole trees": [Lead("PAPM", "Yamada", measure) for measure in ("ra", "cm")],
    "Yamada beats Nivre": [Lead("Yamada", "Nivre", measure) for measure in ("da", "ra")],
}


def judged(by_seed: np.ndarray, low: float, high: float) -> list[str]:
    """A difference with its interval, and the verdict. Each seed must agree for a claim to hold."""
    otherwise = f"smaller than {math.ceil(100 * high) / 100:.2f}" if high > 0 else "does not hold"
    verdict = "holds" if min(low, *by_seed) > 0 else otherwise
    return [f"{by_seed.mean():+.2f} ({low:+.2f} to {high:+.2f})", verdict]


def verdicts(claims: dict[str, list[Lead]], ours: Scores[Estimate], papers: Scores[float]) -> Iterator[str]:
    rows = []
    for claim, leads in claims.items():
        for lead in leads:
            measure = " − ".join(filter(None, lead[2:])).upper()
            is_published = all(key in papers for key in product(lead[:2], [lead.measure]))
            published, found = f"{lead.of(papers):+.2f}" if is_published else "above 0", lead.of(ours)
            name = f"`{lead.system}` − `{lead.other}`, {measure}"
            rows.append([name, claim, published, *judged(found.by_seed, *found.interval)])
    yield from markdown_table(["difference", "claim", "the paper's", "here", "verdict"], rows)
    yield from ["In brackets: 95% intervals, by a paired bootstrap over sentences.", ""]


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    yield from (f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))
    yield ""
