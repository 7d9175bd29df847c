from math import log
from types import SimpleNamespace

import numpy as np
import pytest
from tiny_models import BEST

from refparse import InputError
from refparse.corpus.sentences import Analysis
from refparse.models.best.scorer import BiaffineScorer
from refparse.models.duan.pair_svm import Examples
from refparse.models.systems import READINGS
from refparse.models.vocabulary import Vocabulary
from refparse.models.zhou.scorer import Scorer
from refparse.training import beta_search, epoch, svm
from refparse.training.beta_search import Trial
from refparse.training.plan import make_plan
from refparse.training.run import TrainingRun
from refparse.training.treebank import Treebank


@pytest.mark.parametrize(("cost", "step"), [(1, 1 / 6), (0.125, 0.125)])
def test_one_visit_moves_the_mass_that_balances_two_classes_or_all_that_there_is(cost, step):
    examples = Examples(
        np.array([[[0, 2, 4]]]), np.array([0]), np.ones((1, 2), bool)
    )  # the pairs are 2, 4 and 6
    table = np.zeros(10, np.float32)
    mass = examples.initial_mass(cost)
    assert svm.dual_pass(table, mass, examples, np.array([0])) == 1
    assert mass[0] == pytest.approx([cost - step, step])
    assert table[2:8] == pytest.approx([step, -step] * 3)
    assert svm.dual_pass(table, mass, examples, np.array([0])) == pytest.approx(1 - 6 * step, abs=1e-6)


@pytest.mark.parametrize(
    ("margin", "sharpness"), [(99, 0.25), (log(3) / 2 ** (7 / 6), 2 ** (7 / 6)), (0.01, 16)]
)
def test_the_sharpness_is_one_of_six_steps_an_octave_from_a_quarter_to_16(margin, sharpness):
    held_out = Examples(None, np.array([0, 0, 0, 1]), np.ones((4, 2), bool))
    assert svm.calibrated_sharpness(np.tile([margin, 0], (4, 1)), held_out) == pytest.approx(sharpness)


@pytest.mark.parametrize(
    ("draw", "hidden"), [(0.49, ("tags", "feats")), (0.5, ("feats",)), (0.74, ("feats",)), (0.75, ())]
)
def test_a_share_of_sentences_hide_both_columns_and_half_the_others_hide_feats(draw, hidden):
    tokens = Vocabulary([], [], [], [], []).tokens(Analysis(["a"]))
    assert epoch._with_hidden_tags(tokens, 0.5, SimpleNamespace(random=lambda: draw)).hidden_columns == hidden


def test_the_sentences_to_parse_come_in_two_parts_a_worker_with_the_longest_first():
    parts = SimpleNamespace(lengths=[4, 2, 4, 2, 2, 2], workers=SimpleNamespace(jobs=2))
    assert epoch.Epoch._parts_to_parse(parts, list(range(6))) == [[2], [0], [4, 5], [1, 3]]


@pytest.mark.parametrize(
    ("given", "networks", "jackknifes"),
    [
        ({}, "ch scorer tagger", False),
        ({"tags": "predicted"}, "ch scorer tagger", True),
        ({"preset": "best"}, "ch scorer tagger", False),
        ({"preset": "best", "tags": "predicted"}, "ch scorer", False),
        ({"preset": "best", "encoder": "bert", "tags": "gold"}, "ch scorer", False),
        ({"preset": "best", "tags": "predicted", "system": "base-global"}, "base scorer tagger", True),
        ({"system": "n-phase"}, "labeller n-phase tagger yamada", False),
        ({"system": "nivre"}, "labeller nivre tagger", False),
        ({"system": "yamada", "arc_check": True}, "arc-check labeller tagger yamada", False),
        ({"source": str(BEST), "system": "ch", "tags": "gold"}, "ch", False),
    ],
    ids=range(10),
)
def test_which_networks_a_run_trains(given, networks, jackknifes):
    plan = make_plan(given, resumed=None)
    assert (sorted(plan.networks), plan.jackknifes) == (networks.split(), jackknifes)


@pytest.mark.parametrize(
    "given",
    [
        {"system": "nivre", "preset": "best"},
        {"system": "nivre", "multi_root": True},
        {"arc_check": True},
        {"encoder": "bert"},
    ],
    ids=str,
)
def test_an_option_that_would_do_nothing_is_refused(given):
    with pytest.raises(InputError):
        make_plan(given, resumed=None)


def model_after_trials(monkeypatch, trials, scorer):
    monkeypatch.setattr(beta_search, "_trials", lambda task, state: trials)
    networks = {"scorer": SimpleNamespace(network=scorer)}
    model = SimpleNamespace(networks=networks, mixings={}, beam_mixings={}, betas={})
    beta_search.choose_mixing(SimpleNamespace(name="ch", model=model), None)
    return model


@pytest.mark.parametrize(("scorer", "beta"), [(Scorer(), 1), (BiaffineScorer(), 0.5)])
def test_las_chooses_beta_only_where_the_scorer_has_labels(monkeypatch, scorer, beta):
    trials = [
        Trial("log", 0.2, uas=88, las=86),
        Trial("log", 0.5, uas=89, las=86),
        Trial("log", 1, uas=90, las=85),
    ]
    assert model_after_trials(monkeypatch, trials, scorer).mixings["ch"] == ("log", beta)


@pytest.mark.parametrize("end", [0, 1])
def test_either_end_of_beta_serves_every_reading_that_does_worse(monkeypatch, end):
    inner = [Trial(reading, 0.5, 90 if reading == "raw" else 70, 0) for reading in READINGS]
    model = model_after_trials(monkeypatch, [*inner, Trial("log", end, 80, 0)], Scorer())
    assert model.betas["ch"] == {"raw": 0.5, "softmax": end, "log": end, "log-sum": end}
    assert (model.mixings["ch"], model.beam_mixings["ch"]) == (("raw", 0.5), ("log", end))


@pytest.mark.parametrize(
    ("crossing", "non_projective", "is_advised"), [(2, False, False), (3, False, True), (3, True, False)]
)
def test_non_projective_is_advised_if_over_a_tenth_of_the_trees_cross(crossing, non_projective, is_advised):
    trees = [[2, 0, 1]] * crossing + [[2, 0, 2]] * (20 - crossing)
    train = Treebank(trees, [Analysis(list("abc"), heads=heads) for heads in trees])
    run = SimpleNamespace(train=train, dev=train, options=SimpleNamespace(non_projective=non_projective))
    assert TrainingRun._summary(run).endswith("give --non-projective") == is_advised
