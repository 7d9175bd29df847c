import numpy as np
import pytest
from auditing.small_cases import ONE_WORD, TWO_WORDS, case, kind, level

from refparse.auditing.cases import plan
from refparse.auditing.cases.plan import CasePlan


def test_only_a_padded_batch_of_mixed_lengths_takes_the_next_junk():
    mixed = [case(ONE_WORD), case(TWO_WORDS)]
    padded = CasePlan(kind("best-tree", padded=True))
    assert [padded._call("ties", mixed).padding for _ in range(2)] == [0, 1000]
    assert padded._call("ties", mixed[:1]).padding == 0
    listed = CasePlan(kind("best-tree", batched=True))
    assert [listed._call("ties", mixed).padding for _ in range(2)] == [0, 0]


@pytest.mark.parametrize(("words", "head", "dependent"), [(1, 0, 1), (2, 0, 2), (9, 3, 5), (65, 31, 33)])
def test_two_calls_differ_in_one_score_in_the_middle(words, head, dependent):
    first, second = CasePlan(kind("best-tree"))._one_score_apart(words)
    difference = second.cases[0].values - first.cases[0].values
    assert np.argwhere(difference).tolist() == [[head, dependent]]
    assert difference[head, dependent] == pytest.approx(8)


def test_long_sentences_and_gold_trees_get_no_such_pair():
    assert CasePlan(kind("best-tree"))._one_score_apart(66) == []
    assert CasePlan(kind("oracle"))._one_score_apart(3) == []


def test_the_short_calls_take_turns_to_be_repeated_twice():
    cases = CasePlan(kind("best-tree"))
    cases.to_repeat.extend(cases._call("ties", [level(words)]) for words in (1, 2, 3, 4, 5))
    assert [call.words for call in cases._repeats()] == [1, 1, 2, 2]
    assert [call.words for call in cases._repeats()] == [3, 3, 4, 4]


def test_six_calls_of_each_length_up_to_six_are_kept_to_repeat(monkeypatch):
    monkeypatch.setattr(plan, "CALLS_UP_TO", {7: 8})
    cases = CasePlan(kind("best-tree", max_length=7))
    cases.kind.systematic = lambda rng, words: {}
    assert [stage.words for stage in cases.stages()] == [1, 2, 3, 4, 5, 6, 7]
    assert sorted(call.words for call in cases.to_repeat) == sorted([1, 2, 3, 4, 5, 6] * 6)


def test_past_18_words_a_stage_starts_with_three_families_that_show_long_bugs(monkeypatch):
    monkeypatch.setattr(plan, "CALLS_UP_TO", {20: 4})

    def families(words):
        return [call.family for call in CasePlan(kind("best-tree"))._random_calls(words)]

    assert families(18) == ["gaussian", "peaked", "chains-and-long-arcs", "decoys"]
    assert families(19) == ["peaked", "gaussian", "chains-and-long-arcs", "gaussian"]


def test_the_systematic_cases_come_in_batches_of_eight():
    calls = CasePlan(kind("best-tree", batched=True))._systematic_calls(4)  # which has 30 trees
    assert [len(call.cases) for call in calls] == [8, 8, 8, 6]


def test_a_large_batch_is_dealt_from_a_few_sentences_and_mixes_lengths_if_it_is_odd():
    batches = CasePlan(kind("best-tree", batched=True))._large_batches(40)
    found = [(len(call.cases), len(set(call.cases)), call.mixes_lengths) for call in batches]
    assert found == [(8, 8, False), (33, 12, True), (128, 12, False)]
