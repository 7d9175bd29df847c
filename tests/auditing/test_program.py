"""How a program is started, asked and stopped."""

import os
import sys
from pathlib import Path

import pytest
from auditing.small_cases import ONE_WORD, call, case

from refparse import InputError
from refparse.auditing.cases.calls import Reply
from refparse.auditing.settings import Settings
from refparse.auditing.targets import adapters, program
from refparse.auditing.targets.program import ChildProcess, Program, Worker

SETTINGS = Settings("log-partition")


@pytest.fixture
def child(monkeypatch):
    """Stands in for every child process. It gives its `replies`, and notes what is done to it."""

    class Child:
        replies = []  # noqa: RUF012
        events = []  # noqa: RUF012

        def __init__(self, command, environment):
            self.events.append("start")

        def exchange(self, request, number, timeout):
            self.events.append((number, timeout))
            return self.replies.pop(0)

        def end(self, grace):
            self.events.append(f"end in {grace}")

    monkeypatch.setattr(program, "ChildProcess", Child)
    return Child


def test_a_program_s_first_call_has_twice_the_time_and_a_hang_starts_it_again(child):
    child.replies += [
        Reply(),
        Reply(failure="exception"),
        Reply(failure="timeout"),
        Reply(failure="timeout"),
        Reply(),
    ]
    target = Program("decoder", SETTINGS, {})
    details = [target.ask(call(case(ONE_WORD)), 5).detail for _ in range(5)]
    target.stop()
    assert details == ["", "", "", "; does it flush its output after each line?", ""]
    assert child.events[:5] == ["start", (1, 10), (2, 5), (3, 5), "end in 0"]
    assert child.events[5:] == ["start", (1, 10), "end in 0", "start", (1, 10), "end in 0.5"]


@pytest.mark.parametrize(("timeout", "to_load"), [(1, 120), (100, 400)])
def test_a_python_target_is_loaded_once_and_has_time_for_that(child, timeout, to_load):
    child.replies.append(Reply("ready"))
    target = Worker("module:f", Settings("log-partition", timeout=timeout), {})
    target.start()
    target.start()
    assert child.events == ["start", (0, to_load)]
    assert Path(target.command[-1], "refparse").is_dir()


@pytest.mark.parametrize(("name", "advice"), [("module:f", ""), ("supar", "; install supar")])
def test_a_target_that_cannot_be_loaded_is_bad_input(child, name, advice):
    child.replies.append(Reply(failure="exception", detail="no\n  such module"))
    with pytest.raises(InputError, match=f"^cannot load {name}: no such module{advice}$"):
        Worker(name, SETTINGS, {}).start()
    assert child.events[-1] == "end in 0"


@pytest.mark.parametrize(
    ("target", "name", "says"),
    [
        (Program, "", "is empty"),
        (Program, "'' x", "is empty"),
        (Program, "'x", "No closing quotation"),
        (Worker, ":f", "not FILE.py:function"),
        (Worker, "module:", "not FILE.py:function"),
        (Worker, "missing.py:f", "no such file"),
    ],
)
def test_a_bad_name_is_refused(target, name, says):
    with pytest.raises(InputError, match=says):
        target(name, SETTINGS, {})


def test_a_saved_test_finds_the_project_s_files_from_its_own_folder(child, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table").touch()
    child.replies.append(Reply())
    target = Program("./decoder table --fast /dev/null", SETTINGS, {})
    target.ask(call(case(ONE_WORD)), 5)
    assert "command = ['./decoder', './table', '--fast', '/dev/null']" in target.source()
    assert "[Path(__file__).resolve().parent / '../decoder', " in target.source(tmp_path / "tests")
    assert "{'id': 0, " in target.source()


@pytest.mark.parametrize(
    ("code", "reply"),
    [
        ("""print('\\n {"id": 1, "answer": %s}' % input())""", (7, None, "", "")),
        (
            "sys.stderr.write('a' + 'b' * 1500); sys.exit(0)",
            (None, "crash", "no reply: it exited with status 0", "b" * 1500),
        ),
        ("sys.stderr.write('ab'); sys.exit(3)", (None, "crash", "no reply: it exited with status 3", "ab")),
        ("import os; os.kill(os.getpid(), 9)", (None, "crash", "no reply: killed by signal 9", "")),
    ],
    ids=["an answer", "a flood", "an exit", "a signal"],
)
def test_a_real_child_s_reply_or_its_last_words(code, reply):
    process = ChildProcess([sys.executable, "-S", "-c", f"import sys; {code}"], os.environ)
    found = process.exchange("7\n", 1, timeout=600)
    process.end(grace=0)
    assert (found.answer, found.failure, found.detail, found.printed) == reply


def test_an_adapter_s_batch_is_padded_and_its_answers_are_cut_back():
    batch = [case(ONE_WORD).values, case([[1] * 3] * 3).values]
    trees = adapters.unpadded(lambda scores, lengths: [[0, 9], [2, 0]], "best-tree", True, batch)
    assert trees == [[0], [2, 0]]
    matrices = adapters.unpadded(lambda scores, lengths: scores, "marginals", True, batch)
    assert [each.tolist() for each in matrices] == [each.tolist() for each in batch]
    assert adapters.unpadded(lambda scores, lengths: lengths, "entropy", False, batch[1]) == 2


def test_an_adapter_is_told_the_tree_set_and_refuses_what_its_library_lacks():
    source = adapters.source("supar", Settings("marginals", padded=True, non_projective=True))
    assert source.endswith("target = partial(supar, *('marginals', 'float64', False, False))\n")
    assert adapters.source("supar", Settings("k-best")).endswith("unpadded, target, 'k-best', False)\n")
    with pytest.raises(InputError, match="supar has no oracle"):
        adapters.source("supar", Settings("oracle"))
    with pytest.raises(InputError, match="supar has no non-projective k-best"):
        adapters.source("supar", Settings("k-best", non_projective=True))


def test_a_program_that_is_not_there_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cannot run"):
        ChildProcess([str(tmp_path / "absent")], {})
