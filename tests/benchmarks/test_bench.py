"""`make bench` runs, and says what is missing. No time is judged here."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


def bench(*flags):
    command = [sys.executable, Path(__file__).parent / "bench", *flags]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_a_missing_peer_is_shown_as_missing(tmp_path):
    result = bench("--only=decoders", f"--peers={tmp_path / 'python'}")
    assert result.returncode == 0, result.stderr
    rows = [line.split(" | ")[1] for line in result.stdout.splitlines() if "words" in line]
    assert rows == ["SuPar: missing", "torch-struct: missing", "SuPar: missing"] * 8


def test_a_missing_treebank_is_named(tmp_path):
    result = bench(f"--treebanks={tmp_path}")
    assert result.returncode and "make data downloads it" in result.stderr
