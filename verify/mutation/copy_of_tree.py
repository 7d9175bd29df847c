"""A copy of the checkout, in which a mutant can be planted and checks can be run."""

import multiprocessing
import os
import shutil
import signal
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import cache_from_source
from pathlib import Path

from .nearest import CLAIMS_AS_TESTS
from .plugins import run_pytest

COPIED = [
    "refparse",
    "verify",
    "tests",
    "data",
    "docs",
    "README.md",
    "Makefile",
    "pyproject.toml",
    "setup.py",
]
PATIENCE = 20  # a run that hangs without computing is stopped after this many times its processor's limit

# Each run is forked from a process that has imported these already, which halves the cost of a short one.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["autograd.numpy", "hypothesis.strategies", run_pytest.__module__])


class CopyOfTree:
    def __init__(self, checkout: Path, top: Path) -> None:
        self.top = top.resolve()
        self.package = self.top / "refparse"
        for name in COPIED:
            if (checkout / name).is_dir():
                shutil.copytree(checkout / name, top / name)
            elif (checkout / name).exists():
                shutil.copy(checkout / name, top)
        shutil.copy(Path(__file__).with_name("sitecustomize.py"), top)
        for module in top.glob("verify/claims/[a-z]*.py"):
            checksum = zlib.crc32(
                module.read_bytes()
            )  # so that an edit to the claims is an edit to this file
            (top / f"{CLAIMS_AS_TESTS}{module.name}").write_text(
                "from refparse.bundle.verify.mutation.claims_as_tests import as_tests\n"
                f"globals().update(as_tests({module.stem!r}))  # {checksum}\n"
            )

    def _write(self, path: str, source: str) -> None:
        file = self.package / path
        file.write_text(source, "utf-8")
        # Python would trust the old bytecode if the new source had the same size and the same second.
        Path(cache_from_source(str(file))).unlink(missing_ok=True)

    @contextmanager
    def changed(self, path: str, source: str) -> Iterator[None]:
        original = (self.package / path).read_text("utf-8")
        self._write(path, source)
        try:
            yield
        finally:
            self._write(path, original)

    def pytest(self, files: list[str], plugins: list[object], seconds: int) -> int | None:
        """pytest's exit status. It is negative or None if the run was stopped, as for taking too long."""
        (self.top / "tmp").mkdir(exist_ok=True)
        process = _PROCESSES.Process(target=run_pytest, args=(self.top, files, plugins, seconds))
        process.start()
        assert process.pid
        try:
            process.join(PATIENCE * seconds)
            return process.exitcode
        finally:
            with suppress(ProcessLookupError):  # the run, or whatever it has left behind
                os.killpg(process.pid, signal.SIGKILL)
            process.join()
            shutil.rmtree(self.top / "tmp", ignore_errors=True)
