import json
import shutil
from math import inf, log
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from tiny_models import PAPER, TREES

from refparse.corpus.dependency_files import read_treebank
from refparse.models.model import load_model
from refparse.models.zhou.stack_parser import StackParser
from refparse.recipes import controls, download, pack
from refparse.recipes.experiment import Experiment
from refparse.recipes.settings import RecipeSettings
from refparse.training.treebank import Treebank

OWN = np.array([[0, 1, 2], [0, 0, 4], [0, 8, 0.0]])


@pytest.fixture
def decoded_matrices(monkeypatch):
    """A control's networks are matrices here, and it gives the matrices that it would decode."""
    monkeypatch.setattr(controls, "_matrices", lambda scorer, sentences: [scorer])
    monkeypatch.setattr(controls, "_best_trees", lambda matrices: matrices[0].tolist())


def test_the_vote_adds_its_bonus_to_each_of_ch_s_arcs(decoded_matrices):
    ch = SimpleNamespace(parse_batch=lambda sentences: [SimpleNamespace(heads=[0, 1])])
    assert list(controls.vote(controls.Networks(ch, OWN, None), [], [10])) == [
        [[0, 11, 2], [0, 0, 14], [0, 8, 0]]
    ]


def test_two_scorers_are_averaged_by_the_other_s_share(decoded_matrices):
    assert list(controls.two_scorers(controls.Networks(None, OWN, 5 * OWN), [], [0.25])) == [
        (2 * OWN).tolist()
    ]


def test_a_sure_arc_s_log_odds_stay_finite():
    found = controls.log_odds(np.array([[-inf, 0], [-inf, 0]]))
    assert found[:, 1] == pytest.approx([log(1e12), -log(1e12)], rel=1e-4)


def test_dev_chooses_the_setting_with_the_most_right_heads():
    def decode(networks, sentences, settings):
        return ([[head] * len(each.words) for each in sentences] for head in settings)

    dev = Treebank.read(TREES, "upos").part([0])  # whose heads are 2, 0, 4, 2, 6, 2, 2
    assert controls.best_on_dev(controls.Control(decode, [4, 2, 7]), None, dev) == 2


@pytest.fixture
def run(tmp_path):
    shutil.copytree(PAPER, tmp_path / "model")
    for split in ("train", "dev", "test"):
        shutil.copy(TREES, tmp_path / f"{split}.conllu")
    return Experiment(tmp_path, tmp_path, RecipeSettings(epochs=1))


def test_each_ensemble_notes_its_setting_and_writes_unlabelled_trees(run, monkeypatch):
    for name, control in controls.ENSEMBLES.items():
        monkeypatch.setitem(controls.ENSEMBLES, name, control._replace(settings=control.settings[:1]))
    controls.run_ensembles(run, run)
    assert list(map(run.note, controls.ENSEMBLES)) == ["0.0", "0.5", "score, raw, β 0.2"]
    first, *_ = read_treebank(run.parsed("vote"))
    assert (first.labels, first.heads().count(0)) == (["_"] * 7, 1)


def test_the_wide_parser_is_trained_beside_the_model_s_checkpoints(run, monkeypatch):
    monkeypatch.setattr(controls, "WIDE", StackParser(abstractors=1, word=2, tag=2, lstm=2, hidden=2))
    controls.run_wide(run)
    with np.load(run.model / "checkpoint/wide.npz") as stored:
        assert json.loads(stored["progress"].item())["epochs"] == 1
    assert len(read_treebank(run.parsed("wide"))) == 4


def test_a_packed_copy_has_whole_numbers_and_replaces_a_model_only_on_request(tmp_path):
    def status(*flags):
        return pack.main([str(PAPER), str(tmp_path), *flags])

    assert [status(), status(), status("--overwrite")] == [0, 2, 0]
    with np.load(next(tmp_path.glob("scorer-*.npz"))) as stored:
        assert stored["tags"].dtype == np.int8
    assert load_model(tmp_path).systems == load_model(PAPER).systems


def test_the_download_command_takes_the_pinned_list_from_upstream_or_a_mirror(monkeypatch):
    asked = []
    monkeypatch.setattr(download, "download_treebanks", lambda *given: asked.append(given))
    assert download.main(["here"]) == download.main(["here", "--mirror=near"]) == 0
    assert [given[1:] for given in asked] == [(download.UPSTREAM, Path("here")), ("near", Path("here"))]
    assert "en_ewt" in asked[0][0]
