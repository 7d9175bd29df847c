"""Runs docs/guide-training.md as it is printed, for one epoch. The output must match but for its numbers."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from recipes.small_corpora import write_ptb

pytestmark = pytest.mark.slow

TOP = Path(__file__).parents[2]
BRIEF_REFPARSE = f"""refparse() {{
    case $1 in train) set -- "$@" --epochs 1 --jobs 1;; parse) set -- "$@" --jobs 1;; esac
    "{sys.executable}" -m refparse "$@"
}}"""


def examples():
    """Each command that follows a `$`, and the output that is shown under it."""
    page = (TOP / "docs" / "guide-training.md").read_text("utf-8")
    for block in re.findall(r"^```\n(\$ .*?)^```", page, re.MULTILINE | re.DOTALL):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            yield example.split("\n", 1)


def without_what_training_decides(output):
    output = re.sub(r"\S+ reading", "a reading", output)
    output = re.sub(r"^(\d+\t[^\t]+)\t.*", r"\1", output, flags=re.MULTILINE)  # a word's annotation
    return re.sub(r"\d+(\.\d+)?", "0", output)


def test_each_command_prints_what_the_guide_shows(tmp_path):
    shutil.copytree(TOP / "data" / "sample", tmp_path / "data" / "sample")
    sections = shutil.move(write_ptb(tmp_path / "ldc") / "parsed" / "mrg" / "wsj", tmp_path / "wsj")
    shutil.copytree(Path(sections, "02"), Path(sections, "10"))
    commands = list(examples())
    assert len(commands) > 10
    for command, shown in commands:
        result = subprocess.run(
            ["bash", "-c", f"{BRIEF_REFPARSE}; {command}"],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(TOP)},
        )
        assert result.returncode == 0, (command, result.stdout)
        expected, found = map(without_what_training_decides, (shown, result.stdout))
        expected = re.sub(r"\s*\.\.\.\s*", "...", expected)  # so that it may stand for no line at all
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, found, flags), (command, result.stdout)
