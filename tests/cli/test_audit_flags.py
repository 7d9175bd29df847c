"""What `refparse audit` refuses before it starts a target."""

import json

import pytest

from refparse import audit


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("best-tree", "give one of TARGET"),
        ("best-tree m:f --program p", "give one of TARGET"),
        ("best-tree --export cases --budget 1", "--budget does nothing with --export"),
        ("best-tree --export -", "cannot share standard output"),
        ("best-tree pack.mine:f --pytest pack/mine.py", "--pytest and TARGET need different files"),
        ("best-tree --program ./p --pytest p", "--pytest and --program need different files"),
        ("best-tree --judge a b --pytest b", "--pytest and --judge need different files"),
        ("gradients --data a --export a", "--export and --data need different files"),
        ("trace", "give the trace"),
        ("trace t --seed 0", "--seed is not for trace"),
        ("trace t --tolerance 0", "must be a number above 0"),
        ("trace t --tolerance -1", "must be a number above 0"),
        ("trace t --tolerance inf", "must be a number above 0"),
        ("gradients g", "give --data TREEBANK"),
        ("gradients --data d", "give --data TREEBANK"),
        ("gradients g --data d --export e", "give --data TREEBANK"),
        ("gradients --data d --export -", "needs a file's name"),
        ("gradients --data d --export e --tolerance 1", "--tolerance does nothing with --export"),
        (
            "gradients g --data d --tolerance 1 --precision float16",
            "--precision does nothing with --tolerance",
        ),
    ],
)
def test_a_refusal_is_a_report_too(tmp_path, monkeypatch, capsys, flags, says):
    monkeypatch.chdir(tmp_path)
    assert audit.main([*flags.split(), "--json"]) == 2
    report = json.loads(capsys.readouterr().out)
    assert (report["verdict"], report["passed"]) == ("error", False)
    assert says in report["error"]


def test_an_error_names_the_target_and_without_json_prints_no_report(capsys):
    assert audit.main(["best-tree", "--program", "'", "--json"]) == 2
    assert json.loads(capsys.readouterr().out)["target"] == "'"
    assert audit.main(["best-tree"]) == 2
    assert capsys.readouterr().out == ""


def test_an_export_says_how_many_requests_it_wrote(tmp_path, capsys):
    path = tmp_path / "cases"
    assert audit.main(["oracle", "--export", str(path), "--max-length=1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"kind": "oracle", "file": str(path), "requests": 1}
    assert audit.main(["oracle", "--export", str(path), "--max-length=1"]) == 0
    assert capsys.readouterr() == ("", f"wrote 1 requests to {path}\n")
