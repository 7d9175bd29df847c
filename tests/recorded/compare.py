"""Figures that no definition fixes, but that the manual's measurements rest on, as they were last recorded.

A test that uses them shows that something has changed, not that it is wrong. If you meant the change, run
that test with REFPARSE_RECORD=1, commit the new file, and see whether a figure in the manual is now stale.
"""

import json
import os
from pathlib import Path

import pytest


def expect_recorded(file, key, found, rel=1e-6, abs=0):
    """`found` is a flat dict, which is kept under `key` in FILE.json."""
    path = Path(__file__).with_name(f"{file}.json")
    recorded = json.loads(path.read_text("utf-8")) if path.exists() else {}
    if os.environ.get("REFPARSE_RECORD"):
        recorded[key] = found
        path.write_text(json.dumps(recorded, indent=1, sort_keys=True) + "\n", "utf-8")
    advice = "if the change is meant, run this test again with REFPARSE_RECORD=1"
    expected = {
        name: pytest.approx(value, rel=rel, abs=abs) if isinstance(value, float) else value
        for name, value in recorded[key].items()
    }
    assert found == expected, advice


def expect_recorded_text(file, key, text):
    """A whole output, which is kept a line at a time so that a change to it can be read."""
    expect_recorded(file, key, {"text": text.split("\n")})
