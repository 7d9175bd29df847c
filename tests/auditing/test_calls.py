from math import inf, nan

import pytest
from auditing.small_cases import ONE_WORD, TWO_WORDS, call, case, gold

from refparse.auditing.cases.calls import Call, Finding, Reply, ReplyProblem
from refparse.auditing.settings import Settings


def test_a_case_counts_its_words_without_root():
    assert (case(TWO_WORDS).has_scores, case(TWO_WORDS).words) == (True, 2)
    assert (gold([2, 0, 2]).has_scores, gold([2, 0, 2]).words) == (False, 3)


def test_a_case_equals_only_itself_but_calls_with_equal_input_share_a_key():
    assert case(ONE_WORD) != case(ONE_WORD)
    assert call(case(ONE_WORD), padding=nan).key == call(case(ONE_WORD), padding=nan).key
    assert call(case(ONE_WORD, k=1)).key != call(case(ONE_WORD, k=2)).key


def test_a_batch_mixes_lengths_only_if_two_differ():
    assert call(case(ONE_WORD), case(TWO_WORDS)).mixes_lengths
    assert not call(case(ONE_WORD), case(ONE_WORD)).mixes_lengths


def test_a_padded_batch_has_its_junk_around_the_shorter_sentences():
    batch = call(case(ONE_WORD), case(TWO_WORDS), padding=7.0)
    arguments = batch.arguments(Settings("best-tree", padded=True))
    assert arguments["scores"].tolist() == [[[0, 3, 7], [0, 0, 7], [7, 7, 7]], TWO_WORDS]
    assert arguments["lengths"].tolist() == [1, 2]


def test_what_is_not_said_of_a_call_or_its_reply_is_the_plainest():
    assert Call("ties", ()).padding == 0
    assert Reply() == (None, None, "", False, "", inf)
    assert ReplyProblem("crash", "") == ("crash", "", {}, 1, "", 0)
    assert Finding(None, None).repeatable


@pytest.mark.parametrize(
    ("problem", "symptom"),
    [
        (ReplyProblem("wrong-answer", "log Z: wrong"), ("wrong-answer", False, None)),
        (ReplyProblem("crash", "it exited", error=inf), ("crash", True, None)),
        (ReplyProblem("exception", "KeyError: 3"), ("exception", False, "KeyError")),
        (ReplyProblem("exception", "x" * 30), ("exception", False, "x" * 20)),
    ],
)
def test_a_symptom_ignores_the_details_of_a_message(problem, symptom):
    assert problem.symptom == symptom
