import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from treebank_text import conllu, saved

from refparse.__main__ import main

TREE = conllu([("Geese", "NOUN", "NNS", 0, "dep"), ("honk", "VERB", "VBP", 1, "dep")])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("m", "model", "package"):
        (tmp_path / name).mkdir()
    for name in ("a", "b", "f.py", "package/f.py", "m/model.json", "m/ch-0.npz", "model/model.json"):
        saved(tmp_path / name, TREE)
    (tmp_path / "soft").symlink_to("a")
    (tmp_path / "dangling").symlink_to("new")
    os.link(tmp_path / "a", tmp_path / "hard")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "line",
    [
        *(f"parse a --trace {name} -o b" for name in ("a", "./a", "m/../a", "soft", "hard", "./b")),
        "parse a --trace dangling -o new",
        "parse a --model m -o m/model.json",
        "parse a --model m --trace m/ch-0.npz",
        "parse a -o model/model.json",
        "explain Hello --model m --html m/model.json",
        "audit best-tree f.py:decode --pytest f.py",
        "audit best-tree package.f:decode --pytest package/f.py",
        "audit best-tree --program 'python f.py' --pytest f.py",
        "audit best-tree --judge a b --pytest b",
    ],
)
def test_an_output_that_names_another_file_of_the_command_is_refused(folder, capsys, line):
    assert main(shlex.split(line)) == 2
    assert "need different files" in capsys.readouterr().err
    assert {path.read_text() for path in folder.rglob("*") if path.is_file()} == {TREE}


def test_standard_input_counts_as_its_file(folder):
    with open("a") as file:
        arguments = [sys.executable, "-m", "refparse.parse", "--trace", folder / "a"]
        result = subprocess.run(arguments, stdin=file, capture_output=True, cwd=Path(__file__).parents[2])
    assert result.returncode == 2 and b"--trace and INPUT need different files" in result.stderr
    assert (folder / "a").read_text() == TREE
