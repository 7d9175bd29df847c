import inspect

import numpy as np
import pytest
from tiny_models import PAPER

import refparse
from refparse import InputError, NoTreeError, batch
from refparse.api.arguments import checked_sentence, checked_sentences

SCORES = np.array([[0, 1, 2], [0, 0, 4], [0, 8, 0.0]])
NO_TREE = np.full((2, 2), -np.inf)


def test_heads_run_from_root_to_the_last_word():
    assert checked_sentence(list("abc"), heads=[3, 0, None]).heads == [3, 0, -1]


def after_a_shift(matrices):
    rewards = batch.FutureRewards(matrices)
    rewards.advance(["shift"] * len(matrices))
    return rewards


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: checked_sentence(["a"], heads=[2]), "the head of word 1 is 2, not None or from 0 to 1"),
        (lambda: checked_sentence(["a"], heads=[-1]), "the head of word 1 is -1, not None or from 0 to 1"),
        (lambda: checked_sentence(["a"], heads=[0.0]), "the head of word 1 is 0.0, not None or from 0 to 1"),
        (lambda: checked_sentence(["a"], []), "there are 1 words but 0 tags"),
        (lambda: checked_sentence([], ["X"]), "there are 0 words but 1 tags"),
        (lambda: checked_sentences([["a"]], [], None), "there are 1 sentences but 0 lists of tags"),
        (lambda: checked_sentences([], None, [[0]]), "there are 0 sentences but 1 lists of heads"),
        (lambda: batch.best_trees([NO_TREE]), "no tree satisfies the constraints"),
        (lambda: batch.best_trees([SCORES, NO_TREE]), "no tree satisfies the constraints of matrix 1"),
        (
            lambda: batch.marginals([SCORES], required=[[], []]),
            "give one collection of arcs for each matrix: 1, not 2",
        ),
        (
            lambda: batch.marginals([SCORES] * 2, required=[[]]),
            "give one collection of arcs for each matrix: 2, not 1",
        ),
        (lambda: after_a_shift([SCORES]).advance([]), "give a list of 1 actions, one for each sentence"),
        (
            lambda: after_a_shift([SCORES]).advance([None] * 2),
            "give a list of 1 actions, one for each sentence",
        ),
        (
            lambda: after_a_shift([np.ones((7, 7))]).advance(["reduce"]),
            "reduce cannot be taken with stack [0, 1] and 5 words in the buffer",
        ),
        (
            lambda: after_a_shift([SCORES] * 2).advance([None, "x"]),
            "sentence 1: 'x' is not one of shift, reduce, left-arc, right-arc",
        ),
        (lambda: refparse.sample_trees(SCORES, -1), "count must be a whole number of at least 0, not -1"),
        (lambda: refparse.rerank(SCORES, dict, beta=-0.5), "beta must be from 0 to 1, not -0.5"),
        (lambda: refparse.rerank(SCORES, dict, beta=1.5), "beta must be from 0 to 1, not 1.5"),
    ],
)
def test_a_refusal_names_the_cause(call, message):
    with pytest.raises((InputError, NoTreeError)) as refusal:
        call()
    assert str(refusal.value) == message


@pytest.mark.parametrize(
    "answer", [{"shift": -0.1}, {"shift": 1.002}, {"jump": 1}, {"shift": "x"}, {"shift": None}, []], ids=str
)
def test_a_policy_gives_probabilities_of_actions(answer):
    with pytest.raises(InputError, match="the policy must map"):
        refparse.rerank(SCORES, lambda actions: answer, beta=1)


def test_a_policy_may_round_up_and_an_action_that_it_leaves_out_is_impossible():
    assert refparse.rerank(SCORES, lambda actions: {"right-arc": 1.001}, beta=1) == ([0, 1], 5)
    assert refparse.rerank(SCORES, lambda actions: dict.fromkeys(refparse.ACTIONS, 0), beta=0) == ([2, 0], 10)


def test_no_samples_and_a_seed_of_0_can_be_asked_for():
    assert refparse.sample_trees(SCORES, 0, seed=0) == []


def test_a_sentence_is_finished_once_its_buffer_is_empty():
    assert after_a_shift([np.ones((2, 2)), SCORES]).finished.tolist() == [True, False]


def test_parses_are_numbered_and_ranked_from_1_and_no_words_have_one_score():
    parser = refparse.load(PAPER, system="scorer")
    assert parser.parse(["a"]).to_conllu().startswith("# sent_id = 1\n")
    assert parser.parse_many([["a"], ["a"]])[1].to_conllu().startswith("# sent_id = 2\n")
    assert [each.to_conllu()[:10] for each in parser.k_best(["a", "a"], 2)] == ["# rank = 1", "# rank = 2"]
    assert parser.scores([]).tolist() == [[0]]


def test_every_decoder_is_projective_and_has_one_root_by_default():
    functions = [getattr(module, name) for module in (refparse, batch) for name in module.__all__]
    for function in filter(inspect.isfunction, [*functions, batch.FutureRewards.__init__, batch.k_best]):
        for name, parameter in inspect.signature(function).parameters.items():
            if name in ("single_root", "projective"):
                assert parameter.default in (True, parameter.empty), function
