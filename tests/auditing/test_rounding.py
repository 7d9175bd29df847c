from math import exp, inf, log, nan

import numpy as np
import pytest
from auditing.small_cases import TWO_WORDS

from refparse.auditing.settings import Settings
from refparse.auditing.truth import rounding


def settings(**flags):
    return Settings("log-partition", **flags)


def test_a_matrix_is_sent_in_the_target_s_conventions_and_read_back():
    flags = settings(weights=True, transposed=True, unsupported=["ignored-cells"])
    sent = rounding.as_sent(np.array([[5.0, 1.0], [5.0, 5.0]]), flags)
    assert sent == pytest.approx(np.array([[0, 0], [exp(1), 0]]))
    assert rounding.as_meant(sent, flags) == pytest.approx(np.array([[-inf, 1], [-inf, -inf]]))


def test_ignored_cells_are_blanked_with_zero_only_for_scores_that_cannot_be_masked():
    assert rounding.blank(settings()) == -inf
    assert rounding.blank(settings(unsupported=["masks"])) == 0
    assert rounding.blank(settings(unsupported=["masks"], weights=True)) == -inf


@pytest.mark.parametrize(("precision", "bits"), [("bfloat16", 8), ("float16", 11), ("float32", 24)])
def test_a_precision_holds_so_many_bits_and_no_negative_zero(precision, bits):
    values = rounding.rounded(np.array([2.0**bits - 1, 2.0**bits + 0.75, -0.0]), precision)
    assert values.tolist() == [2**bits - 1, 2**bits, 0]
    assert not np.signbit(values[2])


def test_the_bounds_on_a_tree_s_score_and_on_the_number_of_trees():
    assert rounding.largest_sum(-np.array(TWO_WORDS, float)) == 12
    assert rounding.largest_sum(np.array([[99, -inf], [99, 99]])) == 0
    assert rounding.log_count(3) == pytest.approx(log(4**3))


@pytest.mark.parametrize(
    ("flags", "largest"),
    [
        ({"precision": "bfloat16"}, 2e3),
        ({"precision": "float16"}, 2e3),
        ({"precision": "float32"}, 5e8),
        ({"linear": True, "precision": "bfloat16"}, 70 - log(2)),
        ({"linear": True, "precision": "float16"}, 8.8 - log(2)),
        ({"linear": True, "precision": "float32"}, 70 - log(2)),
        ({"linear": True}, 567 - log(2)),
    ],
    ids=str,
)
def test_a_score_suits_a_precision_up_to_its_limit(flags, largest):
    assert rounding.suits(np.array([[0, largest - 1e-6], [0, 0]]), settings(**flags))
    assert not rounding.suits(np.array([[0, largest + 1e-6], [0, 0]]), settings(**flags))


def test_a_long_sentence_of_ordinary_scores_suits_half_precision():
    assert rounding.suits(np.full((131, 131), 16.0), settings(precision="float16"))
    assert not rounding.suits(np.full((131, 131), 16.1), settings(precision="float16"))


@pytest.mark.parametrize(
    ("scores", "unsupported", "suits"),
    [
        ([[0, inf], [0, 0]], [], False),
        ([[0, nan], [0, 0]], [], False),
        ([[0, -inf], [0, 0]], [], True),
        ([[0, -inf], [0, 0]], ["masks"], False),
        ([[-inf, 1], [0, 0]], ["masks", "ignored-cells"], True),
        ([[-inf, 1], [0, 0]], ["ignored-cells"], False),
    ],
)
def test_what_is_declared_unsupported_does_not_suit(scores, unsupported, suits):
    assert rounding.suits(np.array(scores), settings(unsupported=unsupported)) == suits


def test_equal_infinities_are_no_distance_apart_and_nan_is_infinitely_far():
    assert rounding.distance([1, -inf, nan, inf], [3, -inf, 0, -inf]).tolist() == [2, 0, inf, inf]
