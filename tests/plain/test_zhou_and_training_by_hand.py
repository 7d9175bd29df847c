from math import inf, log

import numpy as np
import pytest
from tiny_models import BEST, PAPER

from refparse.plain import training, zhou
from refparse.plain.zhou import LEFT_ARC, REDUCE, RIGHT_ARC, SHIFT, State


def test_the_printed_sets_forbid_a_reversed_arc_and_never_a_required_one():
    state = State.initial(3).after(SHIFT).after(LEFT_ARC).after(RIGHT_ARC)
    assert zhou.printed_theorem(state) == ({(2, 1), (0, 2)}, {(1, 2), (2, 0)})
    assert zhou.corrected_theorem(state)[1] == {(1, 2), (2, 0), (0, 1), (1, 0), (1, 3), (3, 1)}


def test_with_an_empty_buffer_only_reduce_is_permitted_even_of_root_s_child():
    state = State.initial(1).after(RIGHT_ARC)
    assert [move for move in zhou.MOVES if state.permits(move)] == [REDUCE]
    assert state.is_legal(REDUCE, single_root=True)


def test_log_sum_exp_of_huge_and_of_impossible_terms():
    assert zhou.log_sum_exp([1000, 1000, -inf]) == pytest.approx(1000 + log(2))
    assert zhou.log_sum_exp([-inf]) == -inf


@pytest.mark.parametrize(
    ("reading", "beta", "total"),
    [("log-sum", 0.1, zhou.log_sum_exp), ("log-sum", 0, max), ("log", 0.5, max), ("raw", 0.5, max)],
)
def test_only_log_sum_sums_over_trees_and_not_at_beta_0(reading, beta, total):
    assert zhou.reward_total(beta, reading) is total


def test_what_the_paper_does_not_define_is_refused():
    with pytest.raises(ValueError, match="no reading called"):
        zhou.predict({}, {}, 0.5, "loud")
    with pytest.raises(ValueError, match="not paper"):
        zhou.load(BEST)
    with pytest.raises(ValueError):
        zhou.embeddings(zhou.load(PAPER)["networks"]["ch"], ["a", "b"], ["X"])


def test_the_scorer_labels_its_root_with_the_commonest_label():
    model = zhou.load(PAPER) | {"system": "scorer"}
    model["networks"]["scorer"]["known root_labels"] = ["top", "rare"]
    heads, labels = zhou.parse(model, ["a", "b"], ["X", "X"])
    assert (labels[heads.index(0)], sorted(labels)) == ("top", ["dep", "top"])


def test_a_packed_array_is_its_numbers_times_its_step(tmp_path):
    np.savez(tmp_path / "a.npz", **{"packed": np.int8([3]), "packed/step": [0.5], "plain": [3]})
    arrays = zhou.load_arrays(tmp_path / "a.npz")
    assert (arrays["packed"], arrays["plain"]) == (1.5, 3)


def test_a_batch_has_a_two_hundredth_of_the_words_within_its_limits():
    assert [training.batch_words(words) for words in (1, 100_199, 10**6)] == [200, 500, 1000]


@pytest.mark.parametrize(("length", "clipped"), [(4.5, 4.5), (5, 5), (5.5, 5)])
def test_a_gradient_is_clipped_to_a_length_of_5(length, clipped):
    found = training.clipped({"a": np.array([0.6 * length]), "b": np.array([0.8 * length])})
    assert found["b"] == pytest.approx([0.8 * clipped])


def test_the_rate_rises_for_thirty_steps_and_halves_in_ten_epochs():
    assert [training.learning_rate(6, *when) for when in [(15, 1), (30, 1), (99, 11)]] == [3, 6, 3]


def test_the_last_of_the_best_epochs_is_kept_and_both_ends_of_beta_serve_every_reading():
    assert training.best_epoch([5, 7, 7, 6]) == 3
    assert training.best_candidate(lambda each: each.beta, ["raw"]) == ("log", 1)
    assert training.best_candidate(lambda each: -each.beta, ["raw"]) == ("log", 0)
