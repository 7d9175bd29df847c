from math import inf, log, nan

import numpy as np
import pytest

import refparse
from refparse import InputError
from refparse.charts import eisner, nonprojective_sum, scores
from refparse.charts.semirings import LOG_SUM, MAX, finite_or_zero


@pytest.mark.parametrize("shape", [(2,), (2, 2, 2), (2, 3), (3, 2), (0, 0)])
def test_a_matrix_is_square_and_has_root(shape):
    with pytest.raises(InputError, match="must have shape"):
        scores.checked_matrix(np.zeros(shape))


@pytest.mark.parametrize(
    ("given", "kept"),
    [("float16", "float64"), ("float32", "float32"), ("int8", "float64"), ("float64", "float64")],
)
def test_only_float32_stays_as_it_is(given, kept):
    assert scores.checked_matrix(np.zeros((1, 1), given)).dtype == kept


@pytest.mark.parametrize("error", [TypeError, ValueError, RuntimeError])
def test_what_cannot_become_an_array_is_bad_input(error):
    class Tensor:
        def __array__(self, *_, **__):
            raise error("it needs a gradient")

    with pytest.raises(InputError, match="needs a gradient"):
        scores.checked_matrix(Tensor())


def test_a_matrix_may_have_as_many_words_as_the_limit(monkeypatch):
    monkeypatch.setenv("REFPARSE_MAX_MATRIX_WORDS", "6")
    scores.checked_matrix(np.zeros((7, 7)))
    with pytest.raises(InputError, match="a matrix of 7 words is past the limit of 6"):
        scores.checked_matrix(np.zeros((8, 8)))


@pytest.mark.parametrize("value", [inf, nan])
def test_only_an_ignored_cell_may_hold_what_is_no_score(value):
    scores.checked_matrix([[value, -inf], [value, value]])
    with pytest.raises(InputError, match=r"scores\[0, 1\] is"):
        scores.checked_matrix([[0, value], [0, 0]])


@pytest.mark.parametrize("arc", [(-1, 1), (0, 7), (8, 0)])
def test_an_arc_joins_two_of_the_nodes(arc):
    assert scores.checked_arcs([(0, 6)], nodes=7) == [(0, 6)]
    with pytest.raises(InputError, match="out of range for a sentence of 6 words"):
        scores.checked_arcs([arc], nodes=7)


@pytest.mark.parametrize("k", [0, 10_001, 2.0])
def test_from_1_to_10000_trees_can_be_asked_for(k):
    assert [scores.checked_count(1), scores.checked_count(np.int64(10_000))] == [1, 10_000]
    with pytest.raises(InputError):
        scores.checked_count(k)


def test_a_labelled_arc_has_its_best_label_s_score_or_the_sum_of_all():
    labels = np.tile([-2.0, -1.0, -3.0], (2, 2, 1))
    labelled = scores.Scores(np.full((2, 2), 5.0), labels)
    assert (labelled.matrix(MAX)[0, 1], labelled.matrix(LOG_SUM)[0, 1], labelled.best_labels([0])) == (
        4,
        5,
        [1],
    )


def test_centring_takes_each_word_s_best_score_off_and_spares_a_word_with_none():
    f, _ = eisner.pad([np.array([[0, 1, 2], [0, 0, 4], [0, 8, 0.0]])])
    centred, offsets = scores.centred(f)
    assert (centred[0, :, 0].tolist(), offsets.tolist()) == ([-inf, -7, -2], [12])
    assert finite_or_zero(np.array([-inf, 3])).tolist() == [0, 3]


def test_a_required_arc_forbids_its_dependent_s_other_heads_and_one_into_root_forbids_all():
    assert np.argwhere(eisner.f_pen(3, [(1, 2)], [(0, 1)])).tolist() == [[0, 1], [0, 2], [2, 2]]
    assert eisner.f_pen(3, [(1, 0)], []).all()


@pytest.mark.parametrize(
    ("score", "is_safe"), [(299.5, True), (-299.5, True), (300.5, False), (-300.5, False)]
)
def test_weights_are_used_in_place_of_logarithms_only_within_300_nats(score, is_safe):
    (log_z,), _ = nonprojective_sum.eliminate_batch(*eisner.pad([np.full((2, 2), score)]), single_root=True)
    assert log_z == pytest.approx(score if is_safe else nan, nan_ok=True)


def test_the_quick_elimination_serves_a_padded_batch_with_no_help_from_the_slow_one():
    f, lengths = eisner.pad([np.zeros((2, 2)), np.zeros((4, 4))])
    log_z, probabilities = nonprojective_sum.eliminate_batch(f, lengths, single_root=True)
    assert log_z == pytest.approx([0, log(9)])
    assert probabilities[0, 1] == pytest.approx([1, 1 / 3])


def test_one_float64_matrix_makes_every_batch_float64():
    scores = [np.zeros((201, 201)), np.zeros((3, 3), np.float32)]  # too unlike to share a batch
    assert [each.dtype for each in refparse.batch.marginals(scores)] == [np.float64, np.float64]
