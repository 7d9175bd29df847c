import numpy as np
import pytest

from refparse.metrics.bootstrap import estimates
from refparse.recipes.claims import ZHOU, Lead, judged
from refparse.recipes.context import pooled
from refparse.recipes.splits import corpus_named


@pytest.mark.parametrize(
    ("seeds", "low", "high", "verdict"),
    [
        ([0.4, 0.6], 0.1, 0.9, "holds"),
        ([0.4, 0.4], -0.1, 0.891, "smaller than 0.90"),
        ([1.2, -0.2], 0.1, 0.9, "smaller than 0.90"),
        ([-0.4, -0.6], -0.9, -0.1, "does not hold"),
        ([0], 0, 0, "does not hold"),  # as when dev chooses β = 1
    ],
)
def test_verdicts(seeds, low, high, verdict):
    assert judged(np.array(seeds), low, high)[1] == verdict


@pytest.mark.parametrize(("corpus", "context", "long_arcs"), [("ptb", 0.45, 1.99), ("ctb", 0.59, 1.05)])
def test_the_papers_own_figures_point_the_way_of_every_claim(corpus, context, long_arcs):
    published = {(s, m): x for s, row in corpus_named(corpus).published.items() for m, x in row.items()}
    assert all(lead.of(published) > 0 for leads in ZHOU.values() for lead in leads)
    assert Lead("ch", "base").of(published) == pytest.approx(context)
    assert Lead("base-global", "base", "7+", "1").of(published) == pytest.approx(long_arcs)


@pytest.mark.parametrize(("of_seeds", "of_sentences"), [(0, 0), (0, 1), (0.08, 0), (0.08, 1)])
def test_the_pooled_interval_covers_the_luck_of_seeds_and_of_sentences(of_seeds, of_sentences):
    normal, words = np.random.default_rng(0).normal, np.full(300, 20)

    def treebank():
        return normal(0.1, 1, (3, 300)) + normal(0, of_seeds, (3, 1)) + normal(0, of_sentences, 300), words

    intervals = [pooled([treebank() for _ in range(3)])[1:] for _ in range(1000)]
    assert 0.92 < np.mean([low < 100 * 0.1 / 20 < high for low, high in intervals]) < 0.985


def test_a_steady_lead_has_a_tight_interval_however_much_the_sentences_differ():
    right = np.random.default_rng(0).integers(8, size=50)
    parts = np.array([[right + 1, right + 3], [right, right]])  # two systems, each with two seeds
    better, worse = estimates(parts, np.full_like(parts, 10))
    assert np.ptp(worse.interval) > 5
    assert (better - worse).by_seed == pytest.approx([10, 30])
    assert (better - worse).interval == pytest.approx([20, 20])
