"""The command, with targets in processes of their own."""

import itertools
import json
import os
import shlex
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from refparse import audit
from refparse.auditing.running import progress

pytestmark = pytest.mark.slow
SHORT = ["--max-length", "2"]
SOUND = "import refparse\ndef right(scores):\n    return refparse.best_tree(scores).heads\n"
SERVER = """\
import json, sys
import numpy as np
from auditing import audit_targets

for line in sys.stdin:
    request = json.loads(line)
    if request["kind"] == "oracle":
        answer = audit_targets.goldberg_nivre(request["gold_heads"], request["actions"], *sys.argv[1:])
    else:
        answer = audit_targets.eisner(np.array(request["scores"], float), multi_root=len(sys.argv) > 1)
    print(json.dumps({"id": request["id"], "answer": answer}), flush=True)
"""


@pytest.fixture
def run(capfd, tmp_path, monkeypatch, pytestconfig):
    """The exit status, the JSON report or None, and standard error."""
    top = pytestconfig.rootpath
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTHONPATH", f"{top}{os.pathsep}{top / 'tests'}")

    def run(*arguments):
        try:
            status = audit.main([*map(str, arguments), "--json"])
        except SystemExit as usage:
            status = usage.code
        out, err = capfd.readouterr()
        return status, json.loads(out) if out else None, err

    return run


def python(*arguments):
    return shlex.join([sys.executable, *arguments])


def run_saved_case(path):
    source = f"import runpy; [f() for n, f in runpy.run_path({str(path)!r}).items() if n.startswith('test_')]"
    return subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)


def test_prints_and_reads_do_not_disturb_the_audit(run, tmp_path):
    noisy = "import os, sys\nprint('x')\ndef f(s):\n"
    noisy += "    print('{}' * 999); os.write(1, b'\\xff'); sys.stdin.read()\n"
    (tmp_path / "mine.py").write_text(SOUND + noisy + "    return right(s)\n")
    status, report, _ = run("best-tree", *SHORT, "mine.py:f")
    assert (status, report["passed"], report["longest"]) == (0, True, 2)


@pytest.mark.parametrize(
    ("fault", "problem", "says"),
    [
        ("raise KeyError('\\x1b[2J')", "exception", "mine.py:6"),
        ("sys.exit(0)", "exception", "SystemExit"),
        ("os._exit(3)", "crash", "status 3"),
        ("os.kill(os.getpid(), signal.SIGTERM)", "crash", "signal 15"),
        ("return object()", "malformed", "object"),
    ],
)
def test_a_misbehaving_function_is_a_finding(run, tmp_path, fault, problem, says):
    source = f"import os, signal, sys, time\ndef f(s):\n    if len(s) > 2: {fault}\n    return [0]\n"
    (tmp_path / "mine.py").write_text("\n" * 3 + source)
    status, report, err = run("best-tree", "mine.py:f", *SHORT)
    finding = report["finding"]
    assert (status, finding["problem"], finding["words"]) == (1, problem, 2)
    assert says in finding["message"]
    assert "Traceback" not in err


def test_a_function_that_never_returns_leaves_the_audit_incomplete(run, tmp_path):
    hangs = "import time\ndef f(s):\n    time.sleep(600 if len(s) > 3 else 0)\n    return right(s)\n"
    (tmp_path / "mine.py").write_text(SOUND + hangs)
    status, report, _ = run("best-tree", "mine.py:f", "--timeout", 2, "--pytest", "case.py")
    assert (status, report["verdict"], report["passed"], report["findings"]) == (3, "incomplete", False, [])
    assert (report["stopped"]["passed_up_to"], report["stopped"]["unanswered"]["words"]) == (2, 3)
    assert "dump_traceback_later" in (tmp_path / "case.py").read_text()
    assert run("best-tree", "mine.py:f", *report["stopped"]["flags_to_finish"][-1].split())[0] == 0


@pytest.mark.parametrize("how", [["code/mine.py:f"], ["--program", "./code/run code/server.py"]])
def test_a_saved_case_moves_with_its_project(run, tmp_path, monkeypatch, how):
    project = tmp_path / "project"
    (project / "tests").mkdir(parents=True)
    (project / "code").mkdir()
    (project / "code/mine.py").write_text("from auditing.audit_targets import eisner as f\n")
    (project / "code/server.py").write_text(SERVER)
    (project / "code/run").write_text(f'#!/bin/sh\nexec {python()} "$1"\n')
    (project / "code/run").chmod(0o755)
    monkeypatch.chdir(project)
    assert run("best-tree", *how, "--multi-root", *SHORT, "--pytest", "tests/case.py")[0] == 1
    monkeypatch.chdir(tmp_path)
    project.rename(tmp_path / "moved")
    assert "is better" in run_saved_case("moved/tests/case.py").stderr


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_goes_only_to_a_terminal(run, monkeypatch, is_terminal):
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=itertools.count(step=2).__next__))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    _, _, err = run("best-tree", "refparse:best_tree", "--max-length", 1)
    assert ("cases" in err) if is_terminal else not err


def test_state_left_by_an_earlier_call_is_part_of_the_case(run, tmp_path):
    cached = "seen = {}\ndef f(s):\n    return seen.setdefault(len(s), right(s))\n"
    (tmp_path / "mine.py").write_text(SOUND + cached)
    _, report, _ = run("best-tree", "mine.py:f", *SHORT, "--pytest", "case.py")
    assert len(report["finding"]["earlier_inputs"]) == 1
    assert "is better" in run_saved_case("case.py").stderr


def test_the_saved_case_fails_until_the_function_is_mended(run, tmp_path):
    path = tmp_path / 'it\'s {a} "name".py'
    path.write_text("from auditing.audit_targets import eisner\nf = lambda s: eisner(s, multi_root=True)\n")
    _, report, _ = run("best-tree", f"{path}:f", *SHORT, "--pytest", "case.py")
    assert report["convention"]["add"] == ["--multi-root"]
    assert "several children" in run_saved_case("case.py").stderr
    path.write_text("from auditing.audit_targets import eisner as f\n")
    assert run_saved_case("case.py").returncode == 0


def test_a_module_in_batches(run):
    assert run("marginals", "refparse.batch:marginals", "--batched", *SHORT)[0] == 0


def test_a_program_and_its_saved_case(run, tmp_path):
    (tmp_path / "server.py").write_text(SERVER)
    assert run("best-tree", "--program", python("server.py"), *SHORT)[0] == 0
    assert run("best-tree", "--program", python("server.py", "x"), *SHORT, "--pytest", "case.py")[0] == 1
    assert "several children" in run_saved_case("case.py").stderr


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        ("pass", "crash"),
        ("print('hello')", "malformed"),
        ("print('[' * 99999)", "malformed"),
        ("""print('{"id": 7, "answer": [0]}')""", "malformed"),
        ("""print('{"id": 1, "answer": [[0], {}]}')""", "malformed"),
        ("while True: print('x' * 99999, end='')", "malformed"),
    ],
)
def test_a_broken_program_is_a_finding(run, source, problem):
    status, report, _ = run("best-tree", "--program", python("-S", "-c", source), "--max-length", 1)
    assert (status, report["finding"]["problem"]) == (1, problem)


def test_a_program_that_does_not_flush(run):
    _, report, _ = run(
        "best-tree", "--program", python("-c", "import sys; sys.stdin.read()"), "--timeout", 0.2
    )
    assert "flush" in report["stopped"]["message"]


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
def test_the_c_example(run, pytestconfig):
    subprocess.run(["cc", "-o", "eisner", pytestconfig.rootpath / "docs/examples/best_tree.c"], check=True)
    assert (
        run("best-tree", "--program", "./eisner", "--multi-root", "--strict-no-tree", "--max-length", 4)[0]
        == 0
    )


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
@pytest.mark.parametrize(
    ("old", "new"),
    [("", ""), ("total > arc[", "total < arc["), ("heads[dependent] = head;", "heads[dependent] = end;")],
)
def test_the_c_example_that_replays_exported_cases(run, tmp_path, pytestconfig, old, new):
    examples = pytestconfig.rootpath / "docs/examples"
    shutil.copy(examples / "replay_cases.c", tmp_path)
    (tmp_path / "best_tree.c").write_text((examples / "best_tree.c").read_text().replace(old, new))
    subprocess.run(["cc", "-o", "replay", "replay_cases.c"], check=True)
    _, written, _ = run("best-tree", "--multi-root", "--max-length", 3, "--export", "cases")
    with open("cases") as cases:
        replay = subprocess.run(["./replay"], stdin=cases, capture_output=True, text=True)
    assert replay.returncode == (1 if old else 0)
    assert replay.stdout.endswith(f"{written['requests']} cases, 0 failed\n") == (not old)


@pytest.mark.parametrize(("kind", "bug"), [("best-tree", "several roots"), ("oracle", "free reduce")])
def test_export_and_judge(run, tmp_path, kind, bug):
    def judged(*arguments):
        with open("cases") as cases, open("answers", "w") as answers:
            command = [sys.executable, "-c", SERVER, *arguments]
            subprocess.run(command, stdin=cases, stdout=answers, check=True)
        return run(kind, "--judge", "cases", "answers")

    assert run(kind, "--export", "cases", "--max-length", 3)[0] == 0
    assert judged(bug)[0] == 1
    assert judged()[0] == 0
    lines = (tmp_path / "answers").read_text().splitlines(keepends=True)
    for damaged, problem in [(lines[:2], "crash"), (["oops\n", *lines[1:]], "malformed")]:
        (tmp_path / "answers").write_text("".join(damaged))
        finding = run(kind, "--judge", "cases", "answers")[1]["finding"]
        assert finding["problem"] == problem
        assert finding["message"].startswith("answers")
    assert "cases:1: exported with KIND" in run("marginals", "--judge", "cases", "answers")[2]
    assert "answers:1: not a request" in run(kind, "--judge", "answers", "cases")[2]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("best-tree", "give one of"),
        ("best-tree mine", "FILE.py:function"),
        ("best-tree missing.py:f", "missing.py: no such file"),
        ("best-tree mine.py:g", "no attribute 'g'"),
        ("best-tree mine.py:f", "not a function"),
        ("best-tree broken.py:f", "broken.py, line 1"),
        ("best-tree no.such.module:f", "No module named"),
        ("best-tree --program ./missing", "cannot run ./missing"),
        ("best-tree mine.py:f --unsupported maths", "not one of ties"),
        ("best-tree mine.py:f --budget nan", "above 0"),
        ("oracle mine.py:f --batched", "not for oracle"),
        ("oracle mine.py:f --precision float32", "--precision is not for oracle"),
        ("oracle mine.py:f --strict-no-tree", "--strict-no-tree is not for oracle"),
        ("oracle mine.py:f --unsupported masks", "masks does nothing"),
        ("best-tree mine.py:f --moves arc-eager", "--moves is not for best-tree"),
        ("best-tree mine.py:f --reward log-sum", "--reward is not for best-tree"),
        ("best-tree mine.py:f --model .", "--model is not for best-tree"),
        ("best-tree mine.py:f --unsupported large-k", "large-k does nothing"),
        ("best-tree mine.py:f --batched --unsupported nan-padding", "nan-padding does nothing"),
        ("best-tree mine.py:f --strict-no-tree --unsupported masks", "--strict-no-tree does nothing"),
        ("best-tree --export cases --pytest case.py", "--pytest does nothing with --export"),
        ("best-tree --judge cases answers --budget 9", "--budget does nothing with --judge"),
        ("trace mine.py --seed 0", "--seed is not for trace"),
        ("trace mine.py --data mine.py", "--data is not for trace"),
        ("trace mine.py --tolerance 0", "above 0"),
        ("best-tree mine.py:f --tolerance 1", "--tolerance is not for best-tree"),
        ("gradients port.npz", "give --data"),
        ("gradients --export mine.py --data mine.py", "need different files"),
        ("gradients --export ours.npz --data trees --precision float16", "does nothing with --export"),
        ("gradients --export ours.npz --data trees", "--preset paper"),
        ("oracle supar", "has no oracle"),
        ("trace", "give the trace"),
        ("trace mine.py --model . --batched", "not for trace"),
    ],
)
def test_bad_usage(run, tmp_path, arguments, says):
    (tmp_path / "mine.py").write_text("f = 1\n")
    (tmp_path / "broken.py").write_text("def f(:\n")
    status, report, err = run(*arguments.split())
    assert (status, report["verdict"], report["passed"]) == (2, "error", False)
    assert says in report["error"] and says in err
    assert err.count("\n") == 1


def test_the_audit_needs_only_numpy(command, tmp_path, pytestconfig):
    (tmp_path / "autograd.py").write_text("raise ImportError\n")
    path = f"{tmp_path}{os.pathsep}{pytestconfig.rootpath}"
    result = command("audit", "future-rewards", "refparse:future_rewards", *SHORT, PYTHONPATH=path)
    assert result.stdout.startswith("PASS"), result.stderr
