"""What runs inside the copy of the tree: pytest, with plugins that choose, record and speed up the checks.

Nothing here may import refparse, since that must come from the copy.
"""

import json
import os
import resource
import runpy
import shutil
import sys
import tempfile
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import coverage
import pytest

from .lines import Line, source_files

GIGABYTE = 2**30
Hook = Generator[None, Any, Any]


def run_pytest(tree: Path, files: list[str], plugins: list[object], seconds: int) -> None:
    """Becomes pytest, in the copy. It and each of its children may use this much processor time."""
    os.setpgid(0, 0)  # so that all of them can be stopped together
    limits = {
        resource.RLIMIT_CPU: seconds,
        resource.RLIMIT_DATA: 6 * GIGABYTE,
        resource.RLIMIT_FSIZE: GIGABYTE,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        resource.setrlimit(kind, (limit, limit))
    with open(tree / "pytest.log", "w") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())

    os.chdir(tree)
    sys.path.insert(0, str(tree))
    for name in list(os.environ):
        if name.startswith("REFPARSE_") or name.lower().endswith("_proxy"):  # no outside data is used
            del os.environ[name]
    os.environ["PYTHONPATH"] = str(tree)
    os.environ["TMPDIR"] = str(tree / "tmp")
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ["HF_HUB_OFFLINE"] = "1"  # or Transformers would retry the blocked hub for minutes
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    tempfile.tempdir = None
    runpy.run_path("sitecustomize.py")

    flags = ["-q", "--tb=line", "--assert=plain", "-p", "no:cacheprovider", f"--basetemp={tree}/tmp/pytest"]
    sys.exit(pytest.main([*flags, *files], plugins))


class Chosen:
    """Runs just these checks, in this order, until one fails. `progress` names the one that it reached."""

    def __init__(self, checks: list[str], progress: Path) -> None:
        self.checks = checks
        self.progress = progress

    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.maxfail = 1

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        by_name = {item.nodeid: item for item in items}
        items[:] = [by_name[name] for name in self.checks if name in by_name]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.progress.write_text(nodeid, "utf-8")


def _fixture_name(fixture: Any) -> str:
    return f"{fixture.baseid}::{fixture.argname}"


class SavedFixtures:
    """Spares the work of a shared fixture that only makes files, such as a trained model.

    Its files are saved from a run on the unchanged source. They serve every mutant that it does not reach.
    """

    def __init__(self, store: Path, reused: dict[str, str], saves: bool) -> None:
        self.store = store  # which has the saved files, and an index of the path that each fixture returned
        self.reused = reused  # those of the index's entries that this run may use
        self.saves = saves

    @staticmethod
    def index(store: Path) -> dict[str, str]:
        path = store / "index.json"
        return json.loads(path.read_bytes()) if path.exists() else {}

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: pytest.FixtureRequest) -> Hook:
        name = _fixture_name(fixturedef)
        if name in self.reused:
            fixturedef.func = lambda **_: self._restored(Path(self.reused[name]))
        value = yield
        base = Path(request.config.option.basetemp)
        is_only_files = isinstance(value, Path) and base in value.parents and fixturedef.scope != "function"
        index = self.index(self.store) if self.saves and is_only_files else None
        if index is not None and name not in index:
            saved = Path(str(len(index)), value.relative_to(base))
            top = saved.parts[1]  # the whole of the fixture's temporary folder
            shutil.copytree(base / top, self.store / saved.parts[0] / top)
            (self.store / "index.json").write_text(json.dumps(index | {name: str(saved)}))
        return value

    def _restored(self, saved: Path) -> Path:
        folder = Path(tempfile.mkdtemp())
        shutil.copytree(self.store / saved.parts[0], folder / saved.parts[0])
        return folder / saved


def _empty_the_caches() -> None:
    """Otherwise only the first check that calls a cached function would be seen to run its lines."""
    for name, module in list(sys.modules.items()):
        if name.startswith("refparse.") and not name.startswith("refparse.bundle."):
            for value in vars(module).values():
                if hasattr(value, "cache_clear"):
                    value.cache_clear()


class Tracer:
    """Appends to a file the footprint of each check that passes, and of each shared fixture."""

    def __init__(self, tree: Path, output: Path, versions: dict[str, int]) -> None:
        self.package = tree / "refparse"
        self.of_children = tree / "tmp" / "coverage"
        self.output = output
        self.versions = versions  # of the test files

    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.continue_on_collection_errors = True
        self.files = source_files(self.package)
        self.of_children.mkdir()
        settings = self.of_children.with_suffix(".ini")
        settings.write_text(
            f"[run]\ninclude = {self.package}/*\ndata_file = {self.of_children}/lines\nparallel = true\n"
            "patch = _exit\ndisable_warnings = no-data-collected\n"
        )
        os.environ["COVERAGE_PROCESS_START"] = str(settings)
        self.coverage = coverage.Coverage(data_file=None, include=f"{self.package}/*", config_file=False)
        self.coverage.set_option("run:disable_warnings", ["no-data-collected"])
        self.coverage.start()
        self.measuring: list[dict[str, Any]] = []  # a check, and then any fixture that it is waiting for
        self.clock = 0.0
        self.shared: dict[str, str] = {}  # the full name of each shared fixture, by its argument's name

    def _lines_in(self, store: coverage.CoverageData) -> set[Line]:
        lines = set()
        for file in store.measured_files():
            source = self.files[Path(file).relative_to(self.package).as_posix()]
            lines |= source.lines(store.lines(file) or [])
        return lines

    def _lines_since_last_time(self) -> set[Line]:
        own = self.coverage.get_data()
        lines = self._lines_in(own)
        own.erase()
        for path in self.of_children.iterdir():
            store = coverage.CoverageData(path)
            with suppress(coverage.CoverageException):  # a child may be killed while it writes its file
                store.read()
                lines |= self._lines_in(store)
            store.erase()
        return lines

    def _settle(self) -> None:
        """Credits all that has happened since the last call to what is being measured."""
        seconds = sum(os.times()[:4]) - self.clock
        lines = self._lines_since_last_time()
        if self.measuring:
            self.measuring[-1]["seconds"] += seconds
            self.measuring[-1]["lines"] |= lines
        self.clock = sum(os.times()[:4])

    @contextmanager
    def _measured(self, kind: str, name: str) -> Iterator[dict[str, Any]]:
        if self.measuring:
            self._settle()
        entry = {"kind": kind, "name": name, "seconds": 0.0, "lines": set()}
        self.measuring.append(entry)
        self.clock = sum(os.times()[:4])
        try:
            yield entry
        finally:
            self._settle()
            self.measuring.pop()
            self._write(entry)

    def _write(self, entry: dict[str, Any]) -> None:
        with self.output.open("a") as output:
            print(json.dumps(entry, default=list), file=output)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Hook:
        if not isinstance(collector, pytest.Module):
            return (yield)
        with self._measured("fixture", collector.nodeid):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Hook:
        if fixturedef.scope == "function":
            return (yield)
        self.shared[fixturedef.argname] = _fixture_name(fixturedef)
        with self._measured("fixture", _fixture_name(fixturedef)):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Function, nextitem: pytest.Item | None) -> Hook:
        file = item.nodeid.split("::")[0]
        _empty_the_caches()
        with self._measured("check", item.nodeid) as self.check:
            result = yield
            self.check["fixtures"] = [file, *(self.shared[x] for x in item.fixturenames if x in self.shared)]
            self.check["version"] = self.versions[file]
        if nextitem is None or nextitem.path != item.path:
            self._write({"kind": "file", "name": file, "version": self.versions[file]})
        return result

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            self.check["kind"] = report.outcome
