from dataclasses import replace

import numpy as np
import pytest
from tiny_models import PAPER
from treebank_text import saved

from refparse import InputError
from refparse.corpus.sentences import Analysis
from refparse.models.model import load_model
from refparse.models.vocabulary import Vocabulary
from refparse.training import fine_tuning, pretraining
from refparse.training.lesson import Draws, improves
from refparse.training.options import TrainingOptions, checked_options
from refparse.training.task import agreement
from refparse.training.treebank import Treebank, nearest_decodable
from refparse.transitions.arc_eager import GoldTree


def treebank(*trees, labels="abc"):
    analyses = [Analysis(list("xyz"), list("XYZ"), heads, list(labels)) for heads in trees]
    return Treebank([None] * len(trees), analyses)


def test_a_treebank_s_summary_counts_its_odd_trees():
    whole = "2 sentences, 6 words; all are used, 1 non-projective and 0 with several roots among them"
    assert treebank([2, 0, 2], [2, 0, 1]).summary() == whole
    assert treebank([0, -1, 0]).summary().endswith("1 with several roots among them; 1 words have no head")


def test_a_lifted_arc_is_marked_only_if_the_mark_is_seen_twice_and_a_partial_tree_stays():
    twice = treebank([2, 0, 1], [2, 0, 1], [3, 0, -1])
    twice.lift()
    assert (twice.every("heads"), twice.analyses[0].labels) == (
        [2, 0, 2, 2, 0, 2, 3, 0, -1],
        ["a", "b", "c↑a"],
    )
    once = treebank([2, 0, 1])
    once.lift()
    assert once.every("labels") == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("heads", "labels", "known"),
    [
        ([2, 0, 2], "_bc", ["_", "b", "c"]),
        ([2, 0, -1], "_Bc", [None, "B", None]),
        ([2, 0, -1], "___", ["_", "_", None]),
    ],
)
def test_an_empty_label_is_a_gap_only_in_a_partly_annotated_treebank_with_labels(heads, labels, known):
    assert list(treebank(heads, labels=labels)._known_labels()) == [known]


@pytest.mark.parametrize(
    ("heads", "flags", "nearest"),
    [
        ([2, 0, 1], {"single_root": True, "projective": False}, [2, 0, 1]),
        ([0, 0], {"single_root": False}, [0, 0]),
        ([0, 1, 2, 3, 3, 4], {"single_root": True}, [0, 1, 2, 3, 3, 3]),
        ([2, -1, 2], {"single_root": True}, [2, -1, 2]),
        ([-1, 1, 2, 2, 3], {"single_root": True}, [-1, 1, 2, 2, 2]),
    ],
)
def test_a_word_that_must_move_goes_to_its_nearest_ancestor(heads, flags, nearest):
    assert nearest_decodable(GoldTree(np.array(heads), None), **flags).heads.tolist() == nearest


def test_word_vectors_are_scaled_to_a_mean_length_of_5_and_their_coverage_is_told(caplog):
    caplog.set_level("INFO", "refparse")
    known = Vocabulary([], [], [], [], [])
    dev = Treebank([], [Analysis(["X", "Q", "q", "q"])])
    pretraining.add_word_vectors(known, (["x", "Q"], np.array([[0, 1.0], [3, 0]])), "f", treebank([]), dev)
    assert known.vectors.tolist() == [[0, 0], [0, 0], [0, 2.5], [7.5, 0]]
    assert caplog.messages == ["f: covers 33.3% of the training words", "f: covers 50.0% of the dev words"]
    with pytest.raises(InputError, match="none of the training words"):
        pretraining.add_word_vectors(known, (["Q"], np.ones((1, 1))), "f", treebank([]), dev)


def test_past_the_common_vectors_only_those_of_words_seen_twice_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(pretraining, "COMMON_VECTORS", 2)
    path = saved(tmp_path / "f", "a@b.org 1\nthe 2\nrare 3\ncat 4\nCat 5")
    keys, vectors = pretraining.storable_vectors(path, Treebank([], [Analysis(["rare", "cat", "Cat"])]))
    assert (keys, vectors.tolist()) == (["the", "cat"], [[2], [4]])


def test_an_encoder_s_units_are_measured_on_a_share_of_the_sentences(monkeypatch):
    monkeypatch.setattr(pretraining, "SENTENCES_FOR_STATISTICS", 3)
    analyses = [Analysis(["a"], contextual=np.array([[value / 3, 1]])) for value in (0, 9, 2, 9)]
    found = pretraining._statistics(Treebank([None] * 4, analyses))
    assert found == {"mean": [0.3333, 1], "deviation": [0.3343, 0.001]}


def test_the_last_measure_picks_the_epoch_and_a_tie_goes_to_the_later():
    best = {"uas": 9, "las": 5}
    assert [improves({"uas": 1, "las": las}, best) for las in (4, 5, 6)] == [False, True, True]
    assert improves({}, best) and improves({"las": 0}, {})
    assert agreement("abcd", "abXz") == 50


def test_each_place_in_a_run_has_its_own_draws():
    draws = Draws(7, "A")
    assert draws.for_exploration(2, 3, 4).random() == np.random.default_rng([7, 65, 2, 0, 3, 4]).random()
    assert draws.for_dropout(2, 3, 4).random() == np.random.default_rng([7, 65, 2, 3, 4]).random()


def test_the_options_have_their_defaults_and_their_least_values():
    assert [name for name, value in vars(TrainingOptions()).items() if value is True] == []
    assert (TrainingOptions().seed, TrainingOptions().jobs) == (1, 1)
    for name, least in [("epochs", 1), ("jobs", 1), ("seed", 0)]:
        assert checked_options({name: least}) == {name: least}
        with pytest.raises(InputError, match=f"at least {least}"):
            checked_options({name: least - 1})


@pytest.mark.parametrize(
    "given",
    [
        {"train": "a"},
        {"dev": "a"},
        {"resume": True, "overwrite": True},
        {"columns": "form"},
        {"model": ""},
        {"model": 1},
        {"resume": 1},
    ],
    ids=str,
)
def test_options_that_cannot_be_used_are_refused(given):
    with pytest.raises(InputError):
        checked_options(given)


def test_fine_tuning_keeps_what_is_built_into_the_weights():
    source = replace(load_model(PAPER), system="ch")
    fine_tuning.refuse_changes(source, {"preset": "paper", "multi_root": False, "non_projective": True})
    for given in ({"preset": "best"}, {"multi_root": True}, {"embeddings": "f"}):
        with pytest.raises(InputError):
            fine_tuning.refuse_changes(source, given)
    source.vocabulary.lifts = True
    fine_tuning.refuse_changes(source, {})
    with pytest.raises(InputError, match="cannot undo"):
        fine_tuning.refuse_changes(source, {"non_projective": False})


def test_a_word_goes_to_an_ancestor_even_beside_a_word_with_no_head():
    tree = GoldTree(np.array([2, 0, -1, 2, 2, 4]), None)  # the arc 4 → 6 passes over word 5
    assert nearest_decodable(tree, single_root=True).heads.tolist() == [2, 0, -1, 2, 2, 2]
