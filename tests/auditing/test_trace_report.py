import json

import pytest

from refparse.auditing.traces.replay import Measurement, TraceDifference
from refparse.auditing.traces.report import ComparedSentence, TraceReport


def sentence(text, *differences, number=1, steps=2):
    """Each difference is a quantity and its step."""
    found = {name: TraceDifference("trace:5", step, name, "it", 1 / 3, [2]) for name, step in differences}
    compared = {"scores": Measurement(0.5 * number, 2, 0.25), "choice": None}
    return ComparedSentence(number, text.split(), steps, compared, found)


def test_a_sentence_s_first_difference_is_the_earliest_and_then_the_most_basic():
    assert sentence("a", ("scorer/token", 0), ("length", None)).first_difference.quantity == "length"
    assert sentence("a", ("rewards", 1), ("state", 0), ("choice", 0)).first_difference.quantity == "choice"


@pytest.mark.parametrize(
    ("differing", "others", "clues"),
    [
        (["a1", "2"], ["a", "b", "3"], ["Each of them has a digit, as do 1 of the 3 others."]),
        (["a1", "2", "4"], ["a", "3"], []),
        (["A", "B"], ["a"], ["Each of them has a capital letter, as do 0 of the 1 others."]),
        (["é", "ß"], ["a"], ["Each of them has a character outside ASCII, as do 0 of the 1 others."]),
        (["a b", "a b c"], ["a"], ["Each of them has at least 2 words, and no other sentence has."]),
        (["a", "b"], ["a b"], []),
        (["1"], ["a"], []),
        (["1", "2"], [], []),
    ],
)
def test_what_the_sentences_that_differ_have_in_common(differing, others, clues):
    sentences = [*(sentence(text, ("scores", None)) for text in differing), *map(sentence, others)]
    assert TraceReport("trace", sentences).clues() == clues


@pytest.mark.parametrize(("count", "more"), [(9, []), (10, []), (11, ["1"]), (23, ["13"])])
def test_ten_sentences_are_listed(count, more):
    lines = TraceReport("trace", [sentence("a", ("choice", 0))] * count).as_text().splitlines()
    assert lines.count("  sentence 1, step 0: choice, it") == min(count, 10)
    assert [line.split()[1] for line in lines if line.endswith("more, which --json lists")] == more


def test_a_failure_leads_with_the_most_basic_difference_of_any_sentence():
    report = TraceReport("port", [sentence("a", ("choice", 1)), sentence("b c", ("scores", None), number=2)])
    assert report.as_text().splitlines() == [
        "FAIL: trace port",
        "trace:5: sentence 2, before step 0: the first difference is in scores.",
        "For it, the trace has 0.3333333 and refparse has [2].",
        "words: b c",
        "",
        "2 of 2 sentences differ.",
        "  sentence 1, step 1: choice, it",
        "  sentence 2, before step 0: scores, it",
        "",
        "compared  sentences  that differ  largest error  its tolerance",
        "scores            2            1              1              2",
        "choice            2            1",
    ]
    assert json.loads(report.as_json())["passed"] is False


@pytest.mark.parametrize(
    ("steps", "line"), [(0, "1 sentences agree."), (2, "1 sentences and 2 steps agree.")]
)
def test_a_pass_counts_its_steps_if_it_has_any(steps, line):
    report = TraceReport("port", [sentence("a", steps=steps)])
    assert report.as_text().splitlines()[:2] == ["PASS: trace port", line]
    assert json.loads(report.as_json())["passed"] is True
