"""Traces each check once on the unchanged source, and keeps what it found for later runs."""

import json
import zlib
from pathlib import Path
from typing import Any

from refparse.runtime.errors import InputError, log

from .copy_of_tree import CopyOfTree
from .nearest import CLAIMS_AS_TESTS, Footprint
from .plugins import SavedFixtures, Tracer

# These read the source as text, plant faults of their own, wait for Coq, or measure speed.
LEFT_OUT = (
    "verify/test_proofs",
    "tests/project/",
    "tests/verify/test_faults",
    "tests/verify/test_mutation",
    "tests/verify/test_proofs",
    "tests/benchmarks/",
)
TRACING_LIMIT = 3600  # seconds of processor time


def check_files(tree: CopyOfTree, prefixes: list[str]) -> list[str]:
    paths = [*sorted(tree.top.glob(f"{CLAIMS_AS_TESTS}*.py")), *sorted(tree.top.glob("tests/**/test_*.py"))]
    files = [path.relative_to(tree.top).as_posix() for path in paths]
    return [file for file in files if file.startswith(tuple(prefixes)) and not file.startswith(LEFT_OUT)]


def _entries(store: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in store.read_text().splitlines()] if store.exists() else []


def footprints(
    tree: CopyOfTree, files: list[str], store: Path, saved_fixtures: Path, retrace: bool = True
) -> tuple[dict[str, Footprint], dict[str, Footprint]]:
    """Those of the checks in these files, and those of their shared fixtures.

    A file is traced if it is new or, with `retrace`, if it has changed. A footprint that is out of date can
    let a mutant survive, but can never make one seem caught.
    """
    versions = {file: zlib.crc32((tree.top / file).read_bytes()) for file in files}
    traced = {entry["name"]: entry["version"] for entry in _entries(store) if entry["kind"] == "file"}
    stale = [file for file in files if file not in traced or (retrace and traced[file] != versions[file])]
    if stale:
        log.info("Tracing %d files of checks, to learn which lines each check runs.", len(stale))
        saved = SavedFixtures.index(saved_fixtures)
        plugins = [Tracer(tree.top, store, versions), SavedFixtures(saved_fixtures, saved, saves=True)]
        status = tree.pytest(stale, plugins, TRACING_LIMIT)
        if status not in (0, 1, 5):  # all passed, some failed, or there were none
            raise InputError(
                f"pytest could not trace the checks:\n{(tree.top / 'pytest.log').read_text()[-2000:]}"
            )
        traced |= {file: versions[file] for file in stale}

    checks = {}
    fixtures = {}
    for entry in _entries(store):
        name = entry["name"]
        file = name.split("::")[0]
        if entry["kind"] == "fixture":
            if name in fixtures and not entry["lines"]:  # this time its saved files were used
                continue
            fixtures[name] = Footprint(entry["seconds"], frozenset(entry["lines"]))
        elif entry["kind"] == "check" and file in files and entry["version"] == traced[file]:
            checks[name] = Footprint(entry["seconds"], frozenset(entry["lines"]), tuple(entry["fixtures"]))
    return checks, fixtures
