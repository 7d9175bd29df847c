"""`make mutate`, on a small checkout of its own whose survivors are known."""

import json
import runpy
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("cosmic_ray")
pytest.importorskip("coverage")

from refparse.bundle.verify.mutation.lines import source_files, telling_lines
from refparse.bundle.verify.mutation.mutants import in_seeded_order
from refparse.bundle.verify.mutation.nearest import Footprint, batches

pytestmark = pytest.mark.slow

TOP = Path(__file__).parents[2]
SOURCE = """\
LIMIT = 3


def is_small(x: int | None):
    return x in range(LIMIT)


def untested():
    return True


def in_a_child():
    return False


def tested_by_what_always_fails():
    return True
"""
TESTS = """\
import subprocess, sys
from refparse import toy

def test_small():
    assert [toy.is_small(x) for x in (2, 3)] == [True, False]

def test_child():
    code = "from refparse import toy; raise SystemExit(toy.in_a_child())"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

def test_always_fails():
    assert toy.tested_by_what_always_fails() is None
"""


@pytest.fixture
def checkout(tmp_path):
    for path, text in {
        "refparse/__init__.py": "",
        "refparse/toy.py": SOURCE,
        "tests/test_toy.py": TESTS,
    }.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text)
    (tmp_path / "pyproject.toml").write_text("[tool.pytest.ini_options]\n")
    return tmp_path


def mutate(checkout, *flags):
    places = ["--checkout", checkout, "--run", checkout / "run", "--checks", "tests"]
    command = [sys.executable, "-m", "verify.mutation", *places, *flags]
    return subprocess.run(command, cwd=TOP, capture_output=True, text=True)


def test_it_lists_the_survivors_resumes_and_tries_them_again(checkout):
    assert mutate(checkout, "--count", "1").stderr.count(" of 1: ") == 1
    run = mutate(checkout)
    assert run.stderr.count(" of 4: ") == 3
    assert run.returncode == 1
    assert "refparse/toy.py:9 " in run.stdout and "  - return True\n  + return False\n" in run.stdout
    assert run.stdout.endswith("2 of 4 mutants caught (50.0%)\n")
    outcomes = map(json.loads, (checkout / "run" / "seed-1.jsonl").read_text().splitlines())
    assert {each["line"]: each["caught_by"] for each in outcomes} == {
        1: "tests/test_toy.py::test_small",
        9: None,
        13: "tests/test_toy.py::test_child",
        17: None,
    }
    assert (checkout / "refparse" / "toy.py").read_text() == SOURCE

    more = "def test_both():\n    assert toy.untested() and toy.tested_by_what_always_fails()\n"
    (checkout / "tests" / "test_toy.py").write_text(TESTS + more)
    again = mutate(checkout, "--again")
    assert again.stderr.count(" of 4: ") == 2
    assert (again.returncode, again.stdout.splitlines()[-1]) == (0, "4 of 4 mutants caught (100.0%)")


def test_a_folder_with_nothing_in_it_is_refused(checkout):
    run = mutate(checkout, "--only", "nowhere")
    assert run.returncode == 2
    assert "nothing to mutate in refparse/nowhere" in run.stderr


def test_the_seed_fixes_the_order_whatever_else_is_edited(checkout):
    def names(seed):
        return [mutant.name for mutant in in_seeded_order(checkout / "refparse", ["toy"], seed)]

    before = names(1)
    assert len({tuple(names(seed)) for seed in range(5)}) > 1
    (checkout / "refparse" / "toy.py").write_text("import os\n" + SOURCE)
    shutil.copy(checkout / "refparse" / "toy.py", checkout / "refparse" / "other.py")
    assert names(1) == before


def test_a_constant_is_felt_where_it_is_mentioned(checkout):
    files = source_files(checkout / "refparse")
    assert telling_lines(files, "toy.py", 1)[0] == files["toy.py"].lines([5])


def test_a_constant_is_felt_through_the_constants_that_are_made_from_it(checkout):
    lines = ["def doubled(x):", "    return 2 * x", "A = 1", "B = doubled(A)", "def f():", "    return B"]
    (checkout / "refparse" / "chain.py").write_text("\n".join(lines))
    files = source_files(checkout / "refparse")
    assert telling_lines(files, "chain.py", 3)[0] == files["chain.py"].lines([6])
    assert telling_lines(files, "chain.py", 2)[0] == files["chain.py"].lines([2, 6])


def test_the_variable_of_a_comprehension_is_no_constant(checkout):
    (checkout / "refparse" / "sizes.py").write_text("SIZES = [x for x in (1, 2)]\n")
    assert telling_lines(source_files(checkout / "refparse"), "sizes.py", 1)[0] == set()


def test_a_test_that_only_reads_a_constant_meets_its_mutant(checkout):
    (checkout / "refparse" / "sizes.py").write_text("WIDTH = 3\n")
    test = "from refparse import sizes\ndef test_width():\n    assert sizes.WIDTH == 3\n"
    (checkout / "tests" / "test_toy.py").write_text(test)
    assert mutate(checkout, "--only", "sizes.py").stdout.endswith("1 of 1 mutants caught (100.0%)\n")


def test_tracing_outlasts_a_child_that_was_killed_while_it_wrote_its_lines(checkout):
    test = "def test_killed():\n    open('tmp/coverage/lines.half', 'w').write('half')\n"
    (checkout / "tests" / "test_killed.py").write_text(test)
    assert mutate(checkout, "--count", "1").stdout.count("of 1 mutants caught") == 1


def test_a_module_s_own_tests_come_before_those_of_its_folder():
    seconds = {"tests/nn/test_lstm.py::a": 1, "tests/nn/test_adam.py::a": 2}
    checks = {name: Footprint(cost, frozenset()) for name, cost in seconds.items()}
    assert next(batches(checks, {}, "nn/adam.py", 10)).checks == ["tests/nn/test_adam.py::a"]
    first = next(batches(checks, {}, "nn/adam.py", 10, first={"tests/nn/test_lstm.py::a"}))
    assert first.checks[0] == "tests/nn/test_lstm.py::a"


def test_cheap_and_near_checks_come_first_and_the_budget_holds():
    seconds = {"tests/nn/a::slow": 3, "tests/nn/a::quick": 1, "tests/cli/b::far": 0.9, "tests/nn/a::huge": 40}
    checks = {name: Footprint(cost, frozenset()) for name, cost in seconds.items()}
    order = [name for batch in batches(checks, {}, "nn/adam.py", 10) for name in batch.checks]
    assert order == ["tests/nn/a::quick", "tests/nn/a::slow", "tests/cli/b::far"]


def test_a_mutant_can_look_up_only_this_machine(monkeypatch):
    asked = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, port: asked.append(host))
    runpy.run_path(str(TOP / "verify" / "mutation" / "sitecustomize.py"))
    socket.getaddrinfo("127.0.0.1", 80)
    with pytest.raises(OSError, match="may not reach"):
        socket.getaddrinfo("elsewhere.invalid", 80)
    assert asked == ["127.0.0.1"]
