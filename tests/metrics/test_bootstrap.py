from itertools import product

import pytest

from refparse.metrics.attachment import Attachment
from refparse.metrics.bootstrap import paired_bootstrap

LENGTHS, OURS, THEIRS = [5, 3, 8, 2, 6], [5, 1, 7, 2, 6], [3, 2, 7, 1, 4]


def output(right_heads):
    return [
        [Attachment(word, 0, int(word > right), "x", "x", False) for word in range(1, length + 1)]
        for length, right in zip(LENGTHS, right_heads)
    ]


def test_agrees_with_every_possible_resample():
    def lead(drawn):
        return 100 * sum(OURS[i] - THEIRS[i] for i in drawn) / sum(LENGTHS[i] for i in drawn)

    observed = lead(range(5))
    leads = sorted(lead(drawn) for drawn in product(range(5), repeat=5))
    exact_p = sum(abs(value - observed) >= observed - 1e-9 for value in leads) / len(leads)
    result = paired_bootstrap(output(OURS), output(THEIRS))["uas"]
    assert result.difference == pytest.approx(observed)
    assert result.p_value == pytest.approx(exact_p, abs=0.01)
    assert leads[int(0.015 * len(leads))] <= result.low <= leads[int(0.035 * len(leads))]
    assert leads[int(0.965 * len(leads))] <= result.high <= leads[int(0.985 * len(leads))]


def test_swapping_the_parsers_changes_only_the_sign():
    forward = paired_bootstrap(output(OURS), output(THEIRS))["las"]
    backward = paired_bootstrap(output(THEIRS), output(OURS))["las"]
    assert backward == pytest.approx((-forward.difference, -forward.high, -forward.low, forward.p_value))


def test_equal_outputs_do_not_differ_even_beside_a_sentence_of_punctuation():
    sentences = [*output(OURS)[:1], [Attachment(1, 0, 0, "x", "x", True)]]
    assert paired_bootstrap(sentences, sentences)["uas"] == (0, 0, 0, 1)
