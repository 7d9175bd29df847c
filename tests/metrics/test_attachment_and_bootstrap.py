import numpy as np
import pytest

from refparse.metrics import bootstrap
from refparse.metrics.attachment import Attachment, scores_by_label, scores_by_length, scores_of

RIGHT = Attachment(1, 0, 0, "root", "root", left_out=False)
WRONG = RIGHT._replace(predicted_head=2)


def test_each_measure_counts_its_own_words():
    wrong_label = Attachment(2, 1, 1, "obj", "obl", left_out=False)
    wrong_head = Attachment(3, 1, 2, "obj", "obj", left_out=False)
    sentences = [[RIGHT, wrong_label, wrong_head._replace(left_out=True)], [WRONG, wrong_label, wrong_head]]
    assert scores_of(sentences) == pytest.approx((60, 20, 200 / 3, 50, 50, 2, 5, 1))
    assert scores_of([])[:5] == (0, 0, 0, 0, 0)


def test_arcs_are_binned_by_length_and_a_missing_arc_is_in_no_bin():
    words = [Attachment(10, 10 + length, -1, "obj", "", False) for length in (0, -1, 2, 3, 6, 7, -8, -10)]
    by_length = scores_by_length(words)
    assert {name: row.gold for name, row in by_length.items()} == {
        "root": 1,
        "1": 2,
        "2": 1,
        "3-6": 2,
        "7+": 2,
    }
    assert {row.predicted for row in by_length.values()} == {0}
    assert list(scores_by_label(words)) == ["obj"]


def test_precision_recall_and_f1_of_a_label():
    words = [RIGHT, WRONG, *[RIGHT._replace(gold_label="obj")] * 2]
    assert scores_by_label(words)["root"] == pytest.approx((2, 4, 1, 25, 50, 100 / 3))


def test_a_p_value_counts_the_resamples_that_are_as_far_from_the_lead_as_it_is_from_zero(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 5)
    monkeypatch.setattr(bootstrap, "resampled", lambda parts, wholes: np.array([0.5, 1e-12, 50, 99.5, 110]))
    found = bootstrap.paired_bootstrap([[RIGHT], [RIGHT], []], [[RIGHT], [WRONG], []], ["uas"])["uas"]
    assert (found.difference, found.p_value) == (50, 3 / 6)


def test_the_interval_leaves_out_a_fortieth_at_each_end():
    assert bootstrap.central_95(np.arange(41)) == pytest.approx([1, 39])


def test_whole_sentences_are_drawn_from_the_seed_0(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 4)
    parts = np.array([1, 0, 5])
    wholes = np.array([1, 3, 7])
    rng = np.random.default_rng(0)
    draws = [rng.integers(3, size=3) for _ in range(4)]
    expected = [100 * parts[drawn].sum() / wholes[drawn].sum() for drawn in draws]
    assert bootstrap.resampled(parts, wholes) == pytest.approx(expected)
    assert bootstrap.percentages(np.array([0, 1]), np.array([0, 1])).tolist() == [0, 100]


def test_an_estimate_has_each_seed_s_score_and_the_resamples_of_their_mean(monkeypatch):
    monkeypatch.setattr(bootstrap, "RESAMPLES", 3)
    parts = np.array([[[1] * 4, [3] * 4], [[1] * 4, [2] * 4]])
    first, second = bootstrap.estimates(parts, np.full(parts.shape, 4))
    assert (first.by_seed.tolist(), first.resamples.tolist()) == ([25, 75], [50] * 3)
    assert ((first - second).by_seed.tolist(), (first - second).interval) == ([0, 25], [12.5, 12.5])
