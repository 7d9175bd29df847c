import numpy as np
import pytest

from refparse.metrics.bootstrap import estimates
from refparse.recipes.claims import ZHOU, Lead, MeasuredLead
from refparse.recipes.pooling import Gains, against_all, pooled
from refparse.recipes.splits import corpus_named


@pytest.mark.parametrize(
    ("seeds", "low", "high", "in_paper", "verdict"),
    [
        ([0.4, 0.6], 0.1, 0.9, 2, "holds"),
        ([0.4, 0.4], -0.1, 0.891, 2, "smaller than 0.90"),
        ([0.4, 0.4], -0.1, 0.891, 0.5, "inconclusive"),  # the interval holds both 0 and the paper's figure
        ([0.4, 0.4], -0.1, 0.891, None, "inconclusive"),
        ([1.2, -0.2], 0.1, 0.9, 2, "inconclusive"),  # the seeds disagree
        ([-0.4, -0.6], -0.9, -0.1, 2, "does not hold"),
        ([0], 0, 0, None, "does not hold"),  # as when dev chooses β = 1
    ],
)
def test_verdicts(seeds, low, high, in_paper, verdict):
    assert MeasuredLead(np.array(seeds), low, high).verdict(in_paper) == verdict


def test_look_ahead_must_beat_every_control():
    assert against_all(["holds", "holds"]) == "holds"
    assert against_all(["holds", "inconclusive"]) == "inconclusive"
    assert against_all(["holds", "inconclusive", "does not hold"]) == "does not hold"


@pytest.mark.parametrize(("corpus", "context", "long_arcs"), [("ptb", 0.45, 1.99), ("ctb", 0.59, 1.05)])
def test_the_papers_own_figures_point_the_way_of_every_claim(corpus, context, long_arcs):
    published = corpus_named(corpus).scores_in_paper
    assert all(lead.of(published) > 0 for leads in ZHOU.values() for lead in leads)
    assert Lead("ch", "base").of(published) == pytest.approx(context)
    assert Lead("base-global", "base", "7+", "1").of(published) == pytest.approx(long_arcs)


@pytest.mark.parametrize(("of_seeds", "of_sentences"), [(0, 0), (0, 1), (0.08, 0), (0.08, 1)])
def test_the_pooled_interval_covers_the_luck_of_seeds_and_of_sentences(of_seeds, of_sentences):
    normal, words = np.random.default_rng(0).normal, np.full(300, 20)

    def treebank():
        heads = normal(0.1, 1, (3, 300)) + normal(0, of_seeds, (3, 1)) + normal(0, of_sentences, 300)
        return Gains(heads, words)

    intervals = [pooled([treebank() for _ in range(3)])[1:] for _ in range(1000)]
    assert 0.92 < np.mean([low < 100 * 0.1 / 20 < high for low, high in intervals]) < 0.985


def test_a_steady_lead_has_a_tight_interval_however_much_the_sentences_differ():
    right = np.random.default_rng(0).integers(8, size=50)
    parts = np.array([[right + 1, right + 3], [right, right]])  # two systems, each with two seeds
    better, worse = estimates(parts, np.full_like(parts, 10))
    assert np.ptp(worse.interval) > 5
    assert (better - worse).by_seed == pytest.approx([10, 30])
    assert (better - worse).interval == pytest.approx([20, 20])
