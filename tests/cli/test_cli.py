"""What the commands share: their kinds of argument, and their exit statuses."""

import argparse
import json
import os
from concurrent.futures import BrokenExecutor
from pathlib import Path

import pytest
from tiny_models import PAPER
from treebank_text import saved

import refparse
from refparse import __main__, cli, convert, explain, train, verify
from refparse.runtime.errors import InputError


@pytest.mark.parametrize(
    ("kind", "taken", "refused"),
    [
        (cli.natural, [0, 7], ["-1", "1.5"]),
        (cli.positive, [1], ["0"]),
        (cli._beta, [0, 0.5, 1], ["-0.1", "1.1", "x"]),
    ],
)
def test_a_number_is_taken_up_to_its_limits(kind, taken, refused):
    assert [kind(str(value)) for value in taken] == taken
    for text in refused:
        with pytest.raises(argparse.ArgumentTypeError):
            kind(text)


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (InputError("bad"), 2, "bad"),
        (OSError(2, "gone", "file"), 2, "file: gone"),
        (OSError("full"), 2, "output: full"),
        (MemoryError(), 2, "out of memory; free some, or try fewer --jobs"),
        (BrokenExecutor(), 2, "a worker died, perhaps out of memory; free some, or try fewer --jobs"),
        (KeyboardInterrupt(), 130, None),
    ],
)
def test_an_error_becomes_a_status_and_one_line(capsys, error, status, message):
    def run(options):
        raise error

    assert cli.run_command(cli.Arguments("x", None), run, []) == status
    assert capsys.readouterr().err == (f"refparse x: {message}\n" if message else "")


def test_a_command_runs_on_one_thread(monkeypatch):
    monkeypatch.setenv("MKL_NUM_THREADS", "8")
    assert cli.run_command(cli.Arguments("x", None), lambda options: None, []) == 0
    assert os.environ["MKL_NUM_THREADS"] == "1"


def test_a_flag_cannot_be_shortened_and_the_help_closes_with_the_second_paragraph():
    arguments = cli.Arguments("x", "Opens.\n\nCloses.")
    arguments.add_columns()
    assert (arguments.description, arguments.epilog) == ("Opens.", "Closes.")
    with pytest.raises(SystemExit, match="2"):
        arguments.parse_args(["--col", "form"])


@pytest.mark.parametrize(("count", "cores"), [(6, 6), (None, 1)])
def test_a_system_with_no_affinities_counts_its_cores(monkeypatch, count, cores):
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: count)
    assert cli.all_cores() == cores


def test_the_model_in_this_folder_comes_before_the_bundled_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli.default_model() == cli.ENGLISH
    Path("model").mkdir()
    Path("model/model.json").touch()
    assert cli.default_model() == Path("model")
    assert cli.model_files("model") == cli.model_files(None)[:1] == [Path("model/model.json")]


@pytest.mark.parametrize(
    ("words", "status", "start"),
    [
        (["--version"], 0, f"refparse {refparse.__version__}"),
        (["-h"], 0, "usage"),
        (["!"], 2, ""),
        (["z"], 2, ""),
        ([], 2, ""),
    ],
)
def test_refparse_alone(capsys, words, status, start):
    assert __main__.main(words) == status
    assert capsys.readouterr().out.split(":")[0].strip() == start


def test_the_help_of_train_gives_each_default(capsys):
    with pytest.raises(SystemExit):
        train.main(["--help"])
    text = " ".join(capsys.readouterr().out.split())
    assert "cores to use (default: all)" in text
    assert "of every random draw (default: 1)" in text
    assert "None" not in text


def test_convert_needs_its_rules_and_names_three_empty_files(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        convert.main(["a"])
    for name in "abcd":
        Path(name).touch()
    assert convert.main([*"abcd", "--rules=ptb-ym"]) == 2
    assert capfd.readouterr().err.endswith("refparse convert: a, b, c: no tree has a word\n")
    saved(Path("a"), "(NN cat)")
    assert convert.main(["a", "--rules=ptb-ym"]) == 0


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (["a " * 201], "a sentence of 201 words is past explain's limit of 200"),
        (["a " * 200, "--with-tags=X"], "there are 200 words but 1 tags"),
        (["a", "--with-tags=X Y"], "there are 1 words but 2 tags"),
        (["a", "--html=x", "-o", "y"], "name the file with --html or with -o, not both"),
        (["a", "--system=scorer"], "scorer is not one"),
        (["a", "--system=nivre"], "nivre is not one"),
        (["--html=x"], "give a sentence"),
    ],
    ids=range(7),
)
def test_what_explain_refuses(tmp_path, monkeypatch, capsys, flags, says):
    monkeypatch.chdir(tmp_path)
    assert explain.main([f"--model={PAPER}", "--system=ch", *flags]) == 2
    assert says in capsys.readouterr().err


def test_ctrl_c_in_training_says_how_to_go_on(monkeypatch, capsys):
    def interrupted(options):
        raise KeyboardInterrupt

    monkeypatch.setattr("refparse.training.run.run_training", interrupted)
    assert train.main([]) == 130
    assert "--resume" in capsys.readouterr().err


def test_verify_prints_text_or_json(capsys):
    flags = ["--claim=charts", "--max-length=1", "--jobs=1"]
    assert verify.main([*flags, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["ok"]
    assert verify.main(flags) == 0
    assert not capsys.readouterr().out.startswith("{")


def test_only_a_short_run_of_verify_leaves_out_the_proofs(monkeypatch):
    were_quick = []

    def runnable(claims, named, quick):
        were_quick.append(quick)
        raise InputError("that is all")

    monkeypatch.setattr(f"{verify.HARNESS}.coq.runnable", runnable)
    for flags in ([], ["--max-length=3"], ["--max-length=4"], ["--max-length=5"]):
        verify.main(flags)
    assert were_quick == [False, True, True, False]
