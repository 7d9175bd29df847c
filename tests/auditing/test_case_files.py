import json

import pytest
from auditing.small_cases import NO_TREE, ONE_WORD, TWO_WORDS, call, case, gold, kind

from refparse import InputError
from refparse.auditing.running import case_files
from refparse.auditing.settings import Settings
from refparse.auditing.targets.protocol import line_of, request_of

SETTINGS = Settings("best-tree")
CALLS = [call(case(ONE_WORD)), call(case(TWO_WORDS), family="offsets")]
RIGHT = ['{"id": 1, "answer": [0]}', '{"id": 2, "answer": [2, 0]}']


@pytest.fixture
def judge(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(replies, settings=SETTINGS, calls=CALLS, exported_with=SETTINGS, **changes):
        requests = [request_of(number, each, exported_with) | changes for number, each in enumerate(calls, 1)]
        (tmp_path / "cases").write_text("".join(map(line_of, requests)))
        (tmp_path / "answers").write_text("\n".join(replies))
        return case_files.judge("cases", "answers", settings)

    return run


def test_a_batch_is_exported_with_a_list_of_each_answer():
    batch = call(case(TWO_WORDS), case(NO_TREE))
    assert case_files._answers(batch, kind("best-tree", batched=True))["has_tree"] == [True, False]
    assert case_files._answers(CALLS[1], kind("best-tree"))["expected"] == 10


def test_requests_are_numbered_from_one(tmp_path):
    count = case_files.export(str(tmp_path / "cases"), Settings("oracle", max_length=2))
    numbers = [json.loads(line)["id"] for line in (tmp_path / "cases").read_text().splitlines()]
    assert numbers == list(range(1, count + 1))


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        (Settings("best-tree", padded=True), call(case(TWO_WORDS), case(ONE_WORD), padding=7.0)),
        (Settings("best-tree", padded=True), call(case([[1, 2], [3, 4]]))),
        (Settings("best-tree", batched=True), call(case(ONE_WORD), case(TWO_WORDS))),
        (Settings("k-best"), call(case(TWO_WORDS, k=2))),
        (Settings("oracle"), call(gold([2, 0], ["shift"]))),
    ],
)
def test_a_request_is_read_back_as_the_call_that_it_was(settings, sent):
    number, read = case_files._read_request(
        line_of(request_of(4, sent, settings)), "", case_files.kind_of(settings)
    )
    assert (number, read.key) == (4, sent.key)


@pytest.mark.parametrize(
    ("flags", "cases"), [({}, 2), ({"max_length": 1}, 1), ({"unsupported": ["offsets"]}, 1)]
)
def test_only_the_cases_that_fit_the_flags_are_judged(judge, flags, cases):
    report = judge(RIGHT, Settings("best-tree", **flags))
    assert (report.verdict, report.session.cases.total()) == ("pass", cases)


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        (RIGHT[:1], "answers: it ends before the reply to request 2"),
        (["hello", *RIGHT], "answers:1: the reply is not JSON: 'hello'"),
    ],
)
def test_a_missing_or_stray_reply_is_a_fault_with_its_place(judge, replies, message):
    assert judge(replies).findings[0].problem.message == message


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"calls": []}, "cases: no requests"),
        ({"calls": CALLS[:1]}, "answers:2: more replies than the 1 requests"),
        ({"version": 0}, "cases:1: exported with version 0, not 1"),
        ({"version": 2}, "cases:1: exported with version 2, not 1"),
        ({"kind": "entropy"}, "exported with KIND 'entropy', but judged with 'best-tree'"),
        ({"precision": "float16"}, "exported with --precision 'float16', but judged with 'float64'"),
        ({"root": "last"}, "exported with --root 'last'"),
        ({"scores": [[0]]}, "cases:1: not a request that --export wrote"),
        ({"scores": [[0, 1, 2], [0, 1, 2]]}, "cases:1: not a request that --export wrote"),
        ({"scores": {}}, "cases:1: not a request that --export wrote"),
        ({"scores": [[10**400]]}, "cases:1: not a request that --export wrote"),
        ({"family": "ties", "settings": Settings("best-tree", unsupported=["ties"])}, "no case fits"),
    ],
)
def test_files_that_do_not_fit_are_bad_input(judge, arguments, says):
    with pytest.raises(InputError, match=says):
        judge(RIGHT, **arguments)


def test_an_oracle_s_walk_needs_every_state(judge):
    settings = Settings("oracle")
    replies = ['{"id": 1, "answer": {"shift": 1, "right-arc": 0}}']
    assert judge(replies, settings, [call(gold([0]))], settings).passed
    with pytest.raises(InputError, match="states are missing"):
        judge(replies, settings, [call(gold([2, 0]))], settings)
