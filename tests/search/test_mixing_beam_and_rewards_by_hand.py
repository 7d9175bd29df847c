from math import inf, log

import numpy as np
import pytest

from refparse.charts.semirings import LOG_SUM, MAX
from refparse.search import beam
from refparse.search.mixing import GREEDY, Mixing
from refparse.search.rewards import Rewards
from refparse.transitions.arc_eager import Actions

LOG_P = np.log([[0.5, 0.25, 0.25]])
REWARDS = np.array([[0, log(3), -inf]])


@pytest.mark.parametrize(
    ("reading", "first_term", "second_term"),
    [
        ("raw", 0.25, log(3)),
        ("softmax", 0.25, 0.75),
        ("log", log(0.25), log(3)),
        ("log-sum", log(0.25), log(3)),
    ],
)
def test_each_reading_of_eq_12(reading, first_term, second_term):
    scores = Mixing(reading, 0.2).scores(LOG_P, REWARDS)
    assert scores[0, 1:] == pytest.approx([0.2 * first_term + 0.8 * second_term, -inf])
    assert Mixing(reading, 0).scores(LOG_P, REWARDS).tolist() == REWARDS.tolist()
    assert Mixing(reading, 1).scores(LOG_P, REWARDS)[0].tolist() == [*LOG_P[0, :2], -inf]
    assert Mixing(reading, 0.2).semiring is (LOG_SUM if reading == "log-sum" else MAX)
    assert Mixing(reading, 0).semiring is MAX


def test_a_softmax_may_be_over_other_rewards_and_a_tie_goes_to_the_likelier():
    assert Mixing("softmax", 0.5).scores(LOG_P[:, :1], REWARDS[:, :1], REWARDS)[0] == pytest.approx([0.375])
    assert Mixing("log", 0).predict(LOG_P[:, ::-1], np.ones((1, 3))).tolist() == [2]
    assert GREEDY == ("log", 1)


def test_an_action_s_reward_is_its_move_s_plus_its_label_s():
    rewards = Rewards(np.arange(12).reshape(3, 4), np.arange(18).reshape(3, 6) * 100)
    actions = Actions(np.ones(2, bool), np.ones(2, bool))
    assert rewards.of_row(1).of_actions(actions).tolist() == [[604, 705, 806, 906, 1007, 1107]]
    assert Rewards(rewards.of_moves, None).of_row(0).of_actions(actions).tolist() == [[0, 1, 2, 2, 3, 3]]


def test_a_beam_keeps_its_best_whole_phrases_and_as_many_partial_ones_ahead_of_them():
    in_phrase = np.array([1, 1, 1, 0, 0, 0, 0, 1, 0, 1], bool)
    sentence = np.repeat([0, 1], [6, 4])
    rivals = beam.Rivals(sentence, None, None, np.zeros(10), -np.arange(10), in_phrase)
    assert beam._best(rivals, width=2).tolist() == [0, 1, 3, 4, 6, 7, 8]
    tied = rivals._replace(score=np.zeros(10), log_probability=np.arange(10), in_phrase=np.zeros(10, bool))
    assert beam._best(tied, width=1).tolist() == [5, 9]
