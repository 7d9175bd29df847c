from math import inf, nan

import numpy as np
import pytest
from auditing.small_cases import NO_TREE, ONE_WORD, TWO_WORDS, call, case, gold, kind, level

from refparse.auditing.cases import shrinking
from refparse.auditing.cases.calls import Finding, ReplyProblem
from refparse.auditing.cases.shrinking import Shrinker, oddities

PROBLEM = ReplyProblem("wrong-answer", "")


@pytest.mark.parametrize(
    ("given", "flags", "odd"),
    [
        (call(level(2, 25), padding=25), {}, set()),
        (call(level(2, -25.5)), {}, {"large scores"}),
        (call(gold([0]), case(NO_TREE)), {}, {"scores of -inf"}),
        (call(level(1), padding=nan), {}, {"NaN in the padding"}),
        (call(level(1), padding=-25.5), {}, {"large values in the padding"}),
        (call(case([[1, 1e20], [0, 1]])), {"weights": True}, {"weights of 0", "extreme weights"}),
        (call(case([[-inf, 1], [-inf, -inf]])), {}, {"scores of -inf"}),
        (call(case([[-inf, 1], [-inf, -inf]])), {"unsupported": ["ignored-cells"]}, set()),
        (call(case(NO_TREE)), {"unsupported": ["ignored-cells"]}, {"scores of -inf"}),
    ],
)
def test_what_is_out_of_the_ordinary(given, flags, odd):
    assert oddities(given, kind("best-tree", **flags)) == odd


def test_a_call_s_size_counts_words_then_arguments_then_padding_then_digits():
    assert shrinking._size(call(case(ONE_WORD, k=4, arcs=[1, 2]), case(ONE_WORD))) == (2, 6, False, 0, 6)
    assert [shrinking._size(call(level(1), padding=junk))[2] for junk in (-1, 0, 1)] == [True, False, True]
    digits = [shrinking._size(call(case([[0, 16.0**-power], [0, 0]])))[3] for power in range(8)]
    assert digits == [0, 1, 2, 3, 3, 4, 4, 5]
    assert shrinking._size(call(case([[0, -inf], [0, 0]])))[4] == pytest.approx(np.log2(1e20) + 1)


def test_chunks_halve_and_those_of_many_items_lie_at_the_ends():
    def chunks(count):
        return [(chunk.start, chunk.stop) for chunk in shrinking._chunks(count)]

    assert chunks(1) == []
    assert chunks(3) == [(1, 3), (2, 3), (1, 2), (0, 1)]
    assert chunks(20)[-20:] == [(item, item + 1) for item in reversed(range(20))]
    assert chunks(21)[::2] == [(10, 21), (15, 21), (18, 21), (19, 21), (20, 21)]
    assert chunks(21)[1::2] == [(0, 11), (0, 6), (0, 3), (0, 2), (0, 1)]


def test_a_word_is_left_out_with_its_row_and_column_unless_it_is_the_last():
    whole = case(TWO_WORDS)
    assert shrinking._without(whole, range(1), kind("best-tree")).values.tolist() == [[0, 2], [0, 0]]
    assert shrinking._without(whole, range(2), kind("best-tree")) is whole


def test_a_gold_word_that_loses_its_head_goes_to_the_nearest_ancestor():
    assert shrinking._without(gold([0, 1, 2, 3]), range(1, 3), kind("oracle")).values.tolist() == [0, 1]
    assert shrinking._without(gold([2, 0, 2]), range(1, 2), kind("oracle")).values.tolist() == [0, 0]


def test_one_cell_becomes_zero_its_sign_its_first_digit_its_half_or_whole():
    smaller = [values[0, 1] for values in shrinking._with_one_cell_smaller(np.array([[0, 27.4]]))]
    assert smaller == [0, 1, 30, 14, 27]
    smaller = [values[0, 1] for values in shrinking._with_one_cell_smaller(np.array([[0, -inf]]))]
    assert smaller == [0, -1, -9, -4, -9]


def test_digits_are_lost_by_centring_by_scaling_and_by_rounding():
    value = 1000 + 1 / 3
    simpler = [values[0] for values in shrinking._with_fewer_digits(np.array([value, 0, 0, -inf]))]
    assert simpler[:5] == [2, 4, 8, 18, 198]
    assert simpler[5:12] == [1, 100, 500, 1000, 2001, 10003, 100033]
    assert simpler[12:] == [1000 + 5 / 16, 1000 + 85 / 16**2, 1000 + 21845 / 16**4, 1000 + 5592405 / 16**6]


@pytest.mark.parametrize("values", [[5.0, 5.0], [-inf, -inf]])
def test_scores_with_no_spread_are_centred_without_dividing_by_zero(values):
    assert next(shrinking._with_fewer_digits(np.array(values)))[0] == (0 if values[0] == 5 else -inf)


def test_a_matrix_loses_all_its_scores_then_the_ignored_ones_then_its_infinities():
    values = np.array([[1, -inf], [2, 3]])
    simpler = [each.tolist() for each in shrinking._simpler_matrices(values, transposed=False)]
    assert simpler[:4] == [[[0, 0], [0, 0]], [[0, -inf], [0, 0]], [[1, 0], [2, 3]], [[1, -9], [2, 3]]]
    assert simpler[20:22] == [[[1, -inf], [0, 0]], [[1, 0], [2, 0]]]
    _, without_ignored, *_ = shrinking._simpler_matrices(values, transposed=True)
    assert without_ignored.tolist() == [[0, 0], [2, 0]]


def test_single_cells_are_tried_only_where_there_are_at_most_400():
    def tries(cells):
        values = (np.arange(21 * 21) < cells).reshape(21, 21).astype(float)
        return sum(1 for _ in shrinking._simpler_matrices(values, transposed=False))

    assert tries(400) == tries(401) + 5 * 400


def test_a_batch_is_cut_to_the_blamed_sentence_first_and_then_in_milder_ways():
    batch = call(level(2, 1), level(2, 2), padding=5.0)
    finding = Finding(batch, PROBLEM._replace(sentence=1))
    simpler = list(shrinking._simpler_calls(finding, kind("best-tree", padded=True)))
    assert [each.padding for each in simpler[:2]] == [0, 5]
    found = [[(one.words, one.values[0, 0]) for one in each.cases] for each in simpler]
    assert found[1:4] == [[(2, 2)], [(2, 1)], [(2, 2)]]
    assert found[4:8] == [[(1, 1), (1, 2)], [(1, 1), (1, 2)], [(2, 0), (2, 2)], [(2, 1), (1, 2)]]


def test_only_the_blamed_sentence_and_the_first_four_are_simplified_alone():
    cases = [level(1, 3) for _ in range(6)]
    finding = Finding(call(*cases), PROBLEM._replace(sentence=5))
    changed_rows = []
    for simpler in shrinking._simpler_calls(finding, kind("best-tree", batched=True)):
        rows = [row for row, each in enumerate(simpler.cases) if each not in cases]
        if len(rows) == 1 and len(simpler.cases) == 6:
            changed_rows += rows
    assert list(dict.fromkeys(changed_rows)) == [5, 0, 1, 2, 3]


def shrunk(start, fails, **flags):
    """The call that shrinking ends with, and all those that it asked."""
    asked = []

    def problem_of(simpler):
        asked.append(simpler)
        return PROBLEM if fails(simpler) else None

    shrinker = Shrinker(kind("best-tree", **flags), problem_of, seconds=inf)
    return shrinker.shrink(Finding(start, PROBLEM)).call, asked


def test_a_failure_shrinks_to_the_one_score_that_it_needs_and_no_call_is_asked_twice():
    start = call(case(np.arange(16).reshape(4, 4) + 0.3))
    smallest, asked = shrunk(start, lambda simpler: simpler.cases[0].values[0, 1:].max() >= 1)
    assert smallest.cases[0].values.tolist() == [[0, 1], [0, 0]]
    assert len({each.key for each in asked}) == len(asked)


def test_shrinking_brings_in_no_new_oddity():
    _, asked = shrunk(call(case([[0, 0.3], [0, 0]])), lambda simpler: False)
    assert 1 < max(each.cases[0].values.max() for each in asked) <= 25


def test_a_failure_that_needs_its_padding_keeps_its_mixed_lengths():
    smallest, _ = shrunk(call(level(1), level(2), padding=9.0), lambda each: each.padding, padded=True)
    assert (smallest.padding, smallest.mixes_lengths) == (9, True)


@pytest.mark.parametrize("unsupported", [[], ["mixed-lengths"]])
def test_lengths_are_mixed_only_for_a_target_that_takes_that(unsupported):
    _, asked = shrunk(call(level(2), level(2)), lambda each: False, batched=True, unsupported=unsupported)
    assert any(each.mixes_lengths for each in asked) == (not unsupported)


@pytest.mark.parametrize(("scores_a_try", "calls"), [(2000, 6), (4, 3), (2, 2)])
def test_shrinking_stops_after_so_many_tries_and_a_large_call_counts_for_more(
    monkeypatch, scores_a_try, calls
):
    monkeypatch.setattr(shrinking, "MOST_TRIES", 6)
    monkeypatch.setattr(shrinking, "SCORES_A_TRY", scores_a_try)
    _, asked = shrunk(call(case([[1.1, 2.2], [3.3, 4.4]])), lambda simpler: False)
    assert len(asked) == calls


def test_nothing_is_asked_after_the_deadline():
    finding = Finding(call(case(TWO_WORDS)), PROBLEM)
    assert Shrinker(kind("best-tree"), lambda simpler: PROBLEM, seconds=-1).shrink(finding) is finding
