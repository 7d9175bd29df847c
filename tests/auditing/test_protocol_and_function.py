import json
import signal
from fractions import Fraction
from math import inf, nan

import numpy as np
import pytest
from auditing.small_cases import ONE_WORD, call, case, gold

from refparse import Tree
from refparse.auditing.settings import Settings
from refparse.auditing.targets import protocol
from refparse.auditing.targets.function import Function, described, outcome


def test_a_request_has_its_header_and_then_the_arguments():
    settings = Settings("future-rewards")
    request = protocol.request_of(7, call(case([[0, -inf], [nan, 0]], actions=[])), settings)
    assert protocol.line_of(request) == (
        '{"id":7,"version":1,"kind":"future-rewards","precision":"float64","single_root":true,'
        '"projective":true,"reward":"max","family":"gaussian","words":1,'
        '"scores":[[0.0,"-inf"],["nan",0.0]],"actions":[]}\n'
    )


@pytest.mark.parametrize(
    ("name", "further"), [("oracle", ["moves", "root"]), ("best-tree", []), ("sample", [])]
)
def test_only_an_oracle_is_told_its_system(name, further):
    assert list(protocol.header(1, call(gold([0])), Settings(name)))[6:-2] == further


def test_the_arguments_are_read_back_without_the_header_or_the_answers():
    request = {"id": 1, "words": 1, "required": [[0, 1]], "k": 2, "expected": 3}
    assert protocol.arguments_of(request) == {"required": [(0, 1)], "k": 2}


@pytest.mark.parametrize(
    ("line", "detail"),
    [
        ("{", "the reply is not JSON: '{'"),
        ("[" * 9999, "the reply is not JSON: '" + "[" * 116 + "..."),
        ("[]", """the reply has no "answer" or "error": '[]'"""),
        ('{"id": 2}', """the reply has no "answer" or "error": '{"id": 2}'"""),
        ('{"id": 1, "answer": 0}', """the reply's "id" is 1, not 2"""),
        ('{"id": 3, "answer": 0}', """the reply's "id" is 3, not 2"""),
    ],
    ids=lambda text: text[:24],
)
def test_a_malformed_reply(line, detail):
    assert protocol.reply_of(line, 2)[1:3] == ("malformed", detail)


def test_a_reply_s_optional_fields_count_only_in_their_own_types():
    reply = protocol.reply_of(
        json.dumps({"id": 2, "answer": 5, "error": "", "seconds": "1", "changed_input": 1}), 2
    )
    assert (reply.answer, reply.failure, reply.seconds, reply.changed_input) == (5, None, inf, False)
    reply = protocol.reply_from({"answer": 5, "seconds": 0.5, "changed_input": True})
    assert (reply.seconds, reply.changed_input) == (0.5, True)
    assert protocol.reply_from({"error": "x" * 2000})[1:3] == ("exception", "x" * 1000)


def test_numbers_have_a_shape_and_may_be_spelled():
    assert protocol.numbers([1, "-inf"], (2,)).tolist() == [1, -inf]
    for answer in ([1], [1, 2, 3], [1, True], [1, "2"], [1, 10**400]):
        assert protocol.numbers(answer, (2,)) is None


def test_what_json_lacks_is_spelled_at_any_depth():
    assert protocol.spelled({"a": (np.array([1.5, -inf]), nan, "b")}) == {"a": [[1.5, "-inf"], "nan", "b"]}


def test_a_value_is_cut_to_120_characters():
    assert protocol.brief("x" * 118) == repr("x" * 118)
    assert protocol.brief("x" * 119) == "'" + "x" * 116 + "..."


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (np.float64(1.5), "1.5"),
        (np.array([1.5], np.longdouble), "[1.5]"),
        (np.array([1], np.uint8), "[1]"),
        (np.array([0], object), "[0]"),
        (Tree([2, 0], 1.0), "[2, 0]"),
        ({1: (None, "a")}, "{'1': [None, 'a']}"),
        (Fraction(1, 2), "0.5"),
        ({1}, "'{1}'"),
        (b"a", "\"b'a'\""),
    ],
)
def test_an_answer_is_put_in_json_s_types(answer, text):
    assert repr(outcome(lambda: answer, [])["answer"]) == text


def test_a_change_to_the_input_is_noticed():
    assert outcome(list.clear, [[1]])["changed_input"]
    assert not outcome(len, [[1]])["changed_input"]


def test_an_exception_is_described_with_the_innermost_line_of_the_target():
    names = {}
    exec(compile("def f():\n    g()\ndef g():\n    raise SystemExit", "theirs.py", "exec"), names)
    assert outcome(names["f"], []) == {"error": "SystemExit (theirs.py:4)"}
    assert outcome(int, ["x"])["error"].endswith("'x'")
    assert described(KeyError(3)) == "KeyError: 3"


def test_ctrl_c_is_not_the_target_s_fault():
    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        outcome(interrupted, [])


def test_a_function_gets_its_own_copy_of_each_row():
    def spoil(batch):
        batch[0][0, 1] = 9
        return batch[1][0, 1]

    sentence = case(ONE_WORD)
    reply = Function(spoil, Settings("log-partition", batched=True)).ask(call(sentence, sentence), inf)
    assert (reply.answer, reply.changed_input, sentence.values[0, 1]) == (3, True, 3)


@pytest.mark.skipif(not hasattr(signal, "SIGALRM"), reason="there are no alarms here")
def test_an_alarm_is_a_timeout_and_none_is_left_set():
    def ring(scores):
        assert signal.getitimer(signal.ITIMER_REAL)[0] > 0
        signal.raise_signal(signal.SIGALRM)

    reply = Function(ring, Settings("log-partition")).ask(call(case(ONE_WORD)), 500)
    assert reply[1:3] == ("timeout", "no reply in 500 seconds")
    assert (signal.getitimer(signal.ITIMER_REAL)[0], signal.getsignal(signal.SIGALRM)) == (0, signal.SIG_DFL)
