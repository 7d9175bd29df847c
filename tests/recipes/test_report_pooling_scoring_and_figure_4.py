"""The figures in the recipes' tables, from parses whose errors are known."""

from math import sqrt
from types import SimpleNamespace

import numpy as np
import pytest
from recorded.compare import expect_recorded
from tiny_models import PAPER
from treebank_text import conllu, saved, with_heads

from refparse.metrics import bootstrap
from refparse.metrics.punctuation import KEEP, WITHOUT_PUNCT
from refparse.recipes import figure_4, pooling, report, table_1
from refparse.recipes.claims import DUAN, HOLDS, INCONCLUSIVE, ZHOU, Lead, MeasuredLead
from refparse.recipes.experiment import Experiment
from refparse.recipes.figure_4 import DevCurve, dev_curve
from refparse.recipes.pooling import Gains, pooled
from refparse.recipes.scoring import fractions_on_test
from refparse.recipes.settings import RecipeSettings
from refparse.recipes.splits import corpus_named

RIGHT = [("Owls", "NOUN", "_", 2, "nsubj"), ("hunt", "VERB", "_", 0, "root"), (".", "PUNCT", "_", 2, "punct")]
WRONG = with_heads(RIGHT, [3, 0, 2])
TRIALS = [
    ("raw", 1, 60),
    ("log", 0, 50),
    *((name, 0.5, 55) for name in ("raw", "softmax", "log-sum")),
    ("log", 0.5, 70),
]


@pytest.fixture
def seeds(tmp_path, monkeypatch):
    """Two experiments on five sentences. `ch-global` has all right, and any other row has `seed` wrong."""
    monkeypatch.setattr(bootstrap, "RESAMPLES", 20)
    monkeypatch.setattr(Experiment, "model", PAPER)
    monkeypatch.setattr(Experiment, "note", lambda self, row: f"{row} {self.seed}")
    monkeypatch.setattr(
        Experiment, "parsed", lambda self, row: tmp_path / str(0 if row == "ch-global" else self.seed)
    )
    searches = {"dev": [(*trial, 0) for trial in TRIALS]}
    record = SimpleNamespace(mixings={"ch-global": searches, "base-global": searches})
    monkeypatch.setattr(figure_4, "RunState", lambda *_, **__: SimpleNamespace(resumed=record))
    saved(tmp_path / "test.conllu", conllu(*[RIGHT] * 5))
    for wrong in range(3):
        saved(tmp_path / str(wrong), conllu(*[WRONG] * wrong, *[RIGHT] * (5 - wrong)))
    return [Experiment(tmp_path, tmp_path, RecipeSettings(), seed) for seed in (1, 2)]


def rows_of(lines):
    return [line[2:-2].split(" | ") for line in lines if line.startswith("| ")]


def test_each_sentence_adds_to_the_numerator_and_the_denominator_of_each_measure(seeds):
    fractions = fractions_on_test(seeds, ["ch"], KEEP)
    parts, wholes = fractions["ch", "uas"]
    assert (parts.tolist(), wholes.tolist()) == ([[2, 3, 3, 3, 3], [2, 2, 3, 3, 3]], [[3] * 5] * 2)
    parts, wholes = fractions["ch", "1"]
    assert (parts[0, :2].tolist(), wholes[0, :2].tolist()) == ([2, 4], [3, 4])


def test_a_reading_s_curve_has_its_own_trials_and_both_ends(seeds):
    betas, uas = dev_curve(seeds, "ch-global", "log")
    assert (betas.tolist(), uas.tolist()) == ([0, 0.5, 1], [50, 70, 60])
    assert dev_curve(seeds, "ch-global", "softmax").uas.tolist() == [50, 55, 60]


@pytest.mark.parametrize("best", [1, 2, 3])
def test_the_best_inner_beta_is_neither_end(best):
    uas = np.array([9, 0, 0, 0, 9])
    uas[best] = 1
    assert DevCurve(np.arange(5) / 4, uas).best_inner_beta == best / 4


def test_a_treebank_s_tables_have_our_scores_beside_the_paper_s(seeds, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "find_spec", lambda name: None)
    monkeypatch.setattr(report, "time", SimpleNamespace(process_time=iter(range(1, 99, 2)).__next__))
    lines = list(report.TreebankReport("toy", seeds, corpus_named("ctb"), WITHOUT_PUNCT).lines([], tmp_path))
    rows = rows_of(lines)
    assert "10 words scored, 5 left out" in "".join(lines)
    assert "had none" in "".join(lines) and "as in the preset" in "".join(lines)
    assert ["`scorer`", "85.00", "87.73", "400.0", "11", "90.00 / 80.00"] in rows
    assert ["`ch-global`", "100.00 / 100.00", "88.89 / 87.58", "400.0", "235", "100.00 / 100.00"] in rows
    assert [row[0] for row in rows if row[1].startswith("100.00 / 8")] == [
        "`base`",
        "`ch`",
        "`base-global`",
        "`ch-global`",
    ]
    assert ["`ch-global`, `log`", "50.00", "70.00", "60.00"] in [row[:4] for row in rows]
    assert ["`log-sum`", *["+0.00 (+0.00 to +0.00)"] * 3] in rows
    (gain,) = (row for row in rows if row[0] == "`ch-global` − `ch`, UAS")
    assert (gain[2], gain[3].split()[0]) == ("+1.07", "+15.00")


def test_the_controls_are_pooled_over_the_treebanks(seeds):
    rows = {row[0]: row for row in rows_of(pooling.controls_report({"a": seeds, "b": seeds}))}
    assert [cell.split()[0] for cell in rows["`ch-global` − `ch`, UAS"][3:7]] == ["+0.75", *["+15.00"] * 3]
    assert rows["`ch` − `wide`, UAS"][3:5] == ["not tested", "+0.00 (+0.00 to +0.00)"]
    assert rows["b, seed 2"][1:] == ["vote 2", "two scorers 2", "current arc 2"]


def test_duan_s_table_has_each_score_with_its_interval(seeds):
    rows = rows_of(table_1._report(seeds[1], "toy", KEEP))
    assert [cell.split()[0] for cell in rows[2]] == ["Yamada", "80.00", "100.00", "60.00"]
    assert [row[2] for row in rows[9:12]] == ["+1.54", "above 0", "above 0"]


@pytest.mark.parametrize(
    ("heads", "of_sentences", "of_seeds", "of_interaction"),
    [
        ([[4, 0], [0, 0], [2, 0]], 4.5, 4 / 3, 4 / 3),
        ([[3, 5], [0, 2], [0, 2]], 0, 4, 2),
        ([[2, 0], [0, 4], [1, 2]], 0.125, 1 / 3, 5 / 3),
    ],
)
def test_the_pooled_interval_is_student_s_on_both_variances(heads, of_sentences, of_seeds, of_interaction):
    variance = of_sentences + max(of_seeds - of_interaction, 0)
    x = of_seeds**2 / 2 / variance**2
    t = 1.96 + 2.37 * x + 2.82 * x**2 + 2.56 * x**3 + 1.59 * x**4
    by_seed, low, high = pooled([Gains(np.array(heads), np.array([10, 30]))])
    assert by_seed == pytest.approx(2.5 * np.sum(heads, axis=1))
    assert [by_seed.mean() - low, high - by_seed.mean()] == pytest.approx([2.5 * t * sqrt(variance)] * 2)


@pytest.mark.parametrize(
    ("seeds", "low", "in_paper", "verdict"),
    [
        ([1], 0, None, INCONCLUSIVE),
        ([1, 0], 0.1, None, INCONCLUSIVE),
        ([1], 0, 1.5, INCONCLUSIVE),
        ([1], 0, 2, "smaller than 1.50"),
        ([1], 0.1, 2, HOLDS),
    ],
)
def test_a_verdict_at_its_limits(seeds, low, in_paper, verdict):
    assert MeasuredLead(np.array(seeds), low, 1.5).verdict(in_paper) == verdict


def test_a_lead_is_in_the_paper_only_if_both_scores_are():
    published = {("a", "uas"): 5, ("b", "uas"): 3}
    assert [Lead(*pair).in_paper(published) for pair in ("ab", "ac", "cb")] == [2, None, None]
    assert Lead("a", "b", "7+", "1").name == "`a` − `b`, 7+ − 1"
    assert [len(leads) for leads in [*ZHOU.values(), *DUAN.values()]] == [2, 4, 2, 8, 6, 3, 3, 2, 2]


def test_recorded_look_of_figure_4(tmp_path, monkeypatch):
    figures = pytest.importorskip("matplotlib.figure")
    drawn = []
    monkeypatch.setattr(figures.Figure, "savefig", lambda figure, *_, **__: drawn.append(figure))
    curves = {"raw": DevCurve(np.array([0, 0.5, 1]), np.array([50, 70, 60]))}
    figure_4.draw_figure_4({"base-global": curves, "ch-global": curves}, "toy", tmp_path / "figure.svg")
    left, right = drawn[0].axes
    curve, best = right.lines
    assert (best.get_xydata().tolist(), left.get_ylabel()) == ([[0.5, 70]], "dev UAS")
    assert left.get_shared_y_axes().joined(left, right)
    sizes = [
        *drawn[0].get_size_inches().tolist(),
        curve.get_markersize(),
        curve.get_linewidth(),
        best.get_markersize(),
    ]
    expect_recorded("display", "figure 4", {"sizes": sizes, "grid": right.get_xgridlines()[0].get_alpha()})


def test_a_curve_comes_from_the_checkpoint_of_a_finished_model(monkeypatch):
    monkeypatch.setattr(Experiment, "model", PAPER)
    curve = dev_curve([Experiment(None, None, None)], "ch-global", "log")
    assert (curve.betas[0], curve.betas[-1]) == (0, 1)
