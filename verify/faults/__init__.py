"""Faults planted in a copy of the real source, to show that the claims can fail."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

import refparse

from ..harness.runner import FAILED

PRODUCT, VERIFY = Path(refparse.__file__).parent, Path(__file__).parents[1]
TIME_LIMIT = 180  # seconds


class Fault(NamedTuple):
    name: str
    path: str  # under refparse/
    old: str  # which is in that file exactly once
    new: str
    claims: str  # the claim, or group of claims, that must catch it
    max_length: int = 4

    def planted(self) -> str:
        source = (PRODUCT / self.path).read_text("utf-8")
        if source.count(self.old) != 1:
            raise LookupError(f"{self.path} has {self.old!r} {source.count(self.old)} times, not once")
        return source.replace(self.old, self.new)


def report_on_a_copy(fault: Fault, folder: str) -> list[dict[str, Any]]:
    """The report's claims, on a copy of the source in this folder. A crash or a hang leaves none."""
    for source in (PRODUCT, VERIFY):
        shutil.copytree(source, Path(folder, source.name))
    Path(folder, PRODUCT.name, fault.path).write_text(fault.planted(), "utf-8")
    flags = ["--json", "--jobs", "1", "--claim", fault.claims, "--max-length", str(fault.max_length)]
    command, environment = [sys.executable, "-m", "refparse.verify", *flags], {"PYTHONPATH": folder}
    try:
        run = subprocess.run(
            command, cwd=folder, env=os.environ | environment, capture_output=True, timeout=TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        return []
    return json.loads(run.stdout)["claims"] if run.stdout else []


def catchers(fault: Fault) -> dict[str, int]:
    """The claims that report a failing case, each with its length."""
    with tempfile.TemporaryDirectory() as folder:
        claims = report_on_a_copy(fault, folder)
    return {each["name"]: each["counterexample"]["length"] for each in claims if each["verdict"] == FAILED}


_LISTED = tomllib.loads(Path(__file__).with_name("faults.toml").read_text("utf-8"))
FAULTS = [Fault(**entry) for entry in _LISTED["fault"]]
