"""At the ends of its range, each control is one of the parsers that it is made of."""

from pathlib import Path

import numpy as np
import pytest

from refparse.bundle import DATA, ENGLISH
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.recipes import experiment
from refparse.recipes.controls import (
    ENSEMBLES,
    ArcMixing,
    Control,
    CurrentArcParses,
    Networks,
    best_on_dev,
    log_odds,
    trees_by_setting,
)
from refparse.recipes.experiment import Experiment
from refparse.recipes.settings import RecipeSettings
from refparse.search.mixing import GREEDY, Mixing
from refparse.training.beta_search import CANDIDATES
from refparse.training.treebank import Treebank

pytestmark = pytest.mark.slow

WEAK_MODEL = Path(__file__).parents[1] / "stored" / "format-2" / "model"
DEV = Treebank.read(DATA / "sample" / "dev.conllu", "upos").part(range(10))


@pytest.fixture(scope="module")
def networks():
    """The other scorer is far better than the two networks of the weak model."""
    weak = load_model(WEAK_MODEL)
    scorer = Request(system="scorer")
    return Networks(
        build(weak, Request(system="ch")), build(weak, scorer), build(load_model(ENGLISH), scorer)
    )


def trees_of(pipeline):
    return [list(parse.heads) for parse in pipeline.parse(DEV.unparsed())]


def under(name, networks, *settings):
    return trees_by_setting(ENSEMBLES[name]._replace(settings=settings), networks, DEV.unparsed())


def test_the_vote_goes_from_the_scorer_to_ch(networks):
    assert trees_of(networks.scorer) != trees_of(networks.ch)
    assert under("vote", networks, 0, 1000) == [trees_of(networks.scorer), trees_of(networks.ch)]


def test_two_scorers_go_from_one_to_the_other(networks):
    assert under("two scorers", networks, 0, 1) == [
        trees_of(networks.scorer),
        trees_of(networks.other_scorer),
    ]


def test_the_current_arc_is_ch_at_beta_1_and_not_below(networks):
    greedy, mixed = under(
        "current arc", networks, ArcMixing("score", GREEDY), ArcMixing("log-odds", Mixing("log", 0.2))
    )
    assert greedy == trees_of(networks.ch) != mixed


def test_the_current_arc_follows_the_arc_at_hand_and_cannot_look_ahead(networks):
    def heads(*arcs):
        matrix = np.full((4, 4), -1.0)
        for head, dependent, score in arcs:
            matrix[head, dependent] = score
        batch = networks.ch.scored(
            [DEV.unparsed()[0]._replace(words=["a", "b", "c"], tags=["X"] * 3, feats=())]
        )
        parser = networks.ch.parser
        policy = parser.network.live(parser.weights, batch.inputs, batch.vocabulary.actions)
        (tree,) = CurrentArcParses(policy, [matrix], Mixing("log", 0)).greedy()
        return tree.heads

    assert heads((0, 1, 1), (1, 2, 1), (2, 3, 1)) == [0, 1, 2]
    assert heads((2, 1, 1), (3, 2, 1), (0, 3, 1)) == [2, 3, 0]
    assert heads((2, 1, 1), (3, 2, 1), (0, 3, 1), (3, 1, 100)) == [2, 3, 0]  # future reward would wait for 3


def test_log_odds_compare_an_arc_with_its_words_other_heads():
    matrix = np.log([[1, 3, 5], [1, 9, 5], [1, 1, 9]])
    assert log_odds(matrix)[[0, 2, 0, 1], [1, 1, 2, 2]] == pytest.approx(np.log([3, 1 / 3, 1, 1]))


def test_dev_chooses_among_as_many_settings_as_beta_has(networks):
    assert all(len(set(control.settings)) >= len(CANDIDATES) for control in ENSEMBLES.values())
    assert best_on_dev(Control(ENSEMBLES["two scorers"].decode, [0, 1, 0]), networks, DEV) == 1


def test_a_parse_is_made_again_once_the_code_or_an_input_has_changed(tmp_path, monkeypatch):
    run = Experiment(tmp_path, tmp_path, RecipeSettings())
    run.model.mkdir()
    for path in (run.manifest, run.split("test"), tmp_path / "input"):
        path.write_text("first")
    written = []

    def make():
        run.make("row", lambda path: written.append(path.touch()), [tmp_path / "input"])
        return len(written)

    assert [make(), make()] == [1, 1]
    (tmp_path / "input").write_text("second")
    assert [make(), make()] == [2, 2]
    monkeypatch.setattr(experiment, "_code_digest", lambda: b"another release")
    assert make() == 3
