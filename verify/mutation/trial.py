"""Runs the nearest checks against one mutant, until one catches it or the budget is spent."""

import re
from difflib import ndiff
from pathlib import Path
from typing import NamedTuple

from .copy_of_tree import CopyOfTree
from .lines import source_files, telling_lines, telling_names
from .mutants import Mutant
from .nearest import Batch, Footprint, batches, module_of, reaching
from .plugins import Chosen, SavedFixtures

PASSED = 0
NO_SUCH_CHECKS = 5  # pytest's status when it has nothing to run


class Outcome(NamedTuple):
    name: str  # the mutant's
    path: str
    line: int
    old: str  # the lines that it changes
    new: str
    caught_by: str | None  # a check; None if it survived
    checks_run: int
    checks_near: int  # that the budget could have been spent on
    is_run: bool  # whether any check runs the changed line, or one that mentions the changed constant


class Failure(NamedTuple):
    checks: tuple[str, ...]  # to be run again on the unchanged source, where they must pass
    description: str


def _difference(old: str, new: str) -> tuple[str, str]:
    lines = list(ndiff(old.splitlines(), new.splitlines()))
    removed = [line[2:].strip() for line in lines if line.startswith("- ")]
    added = [line[2:].strip() for line in lines if line.startswith("+ ")]
    return " ".join(removed), " ".join(added)


class Trials:
    def __init__(
        self,
        tree: CopyOfTree,
        checks: dict[str, Footprint],
        fixtures: dict[str, Footprint],
        saved_fixtures: Path,
        budget: float,
    ) -> None:
        self.tree = tree
        self.checks = checks
        self.fixtures = fixtures
        self.budget = budget
        self.files = source_files(tree.package)
        check_files = {tree.top / check.split("::")[0] for check in checks}
        self.words_of_files = {
            file.relative_to(tree.top).as_posix(): set(re.findall(r"\w+", file.read_text("utf-8")))
            for file in check_files
        }
        self.saved_fixtures = saved_fixtures
        self.controls: dict[object, bool] = {}  # whether each set of checks passes on the unchanged source

    def outcome(self, mutant: Mutant) -> Outcome:
        source = (self.tree.package / mutant.path).read_text("utf-8")
        changed = mutant.applied_to(source)
        widening = telling_lines(self.files, mutant.path, mutant.line)
        for lines in widening:
            near = reaching(self.checks, self.fixtures, lines)
            if near:
                break
        is_run = lines is widening[0]
        naming = self._naming(mutant)
        near |= naming

        reused = {}
        for name, saved in SavedFixtures.index(self.saved_fixtures).items():
            if name in self.fixtures and lines.isdisjoint(self.fixtures[name].lines):
                reused[name] = saved
        costs = {name: 0 if name in reused else fixture.seconds for name, fixture in self.fixtures.items()}

        caught_by = None
        checks_run = 0
        for batch in batches(near, costs, mutant.path, self.budget, first=naming):
            checks_run += len(batch.checks)
            caught_by = self._catcher(mutant.path, changed, batch, reused)
            if caught_by:
                break
        old, new = _difference(source, changed)
        return Outcome(
            mutant.name, mutant.path, mutant.line, old, new, caught_by, checks_run, len(near), is_run
        )

    def _naming(self, mutant: Mutant) -> dict[str, Footprint]:
        """The checks whose file names a changed constant and its module. They may only read it."""
        names = telling_names(self.files, mutant.path, mutant.line)
        module = module_of(mutant.path)
        files = set()
        for file, words in self.words_of_files.items():
            if names & words and (module in words or file.endswith(f"/test_{module}.py")):
                files.add(file)
        return {name: check for name, check in self.checks.items() if name.split("::")[0] in files}

    def _catcher(self, path: str, changed: str, batch: Batch, reused: dict[str, str]) -> str | None:
        """A check counts only if it fails with the mutant and passes without it."""
        checks = batch.checks
        seconds = round(5 + 2 * batch.seconds)
        while checks:
            with self.tree.changed(path, changed):
                failure = self._run(checks, reused, seconds, is_control=False)
            if failure is None:
                return None
            if self._passes_unchanged(failure.checks, reused, seconds):
                return failure.description
            checks = checks[checks.index(failure.checks[-1]) + 1 :]
        return None

    def _passes_unchanged(self, checks: tuple[str, ...], reused: dict[str, str], seconds: int) -> bool:
        fixtures = {fixture for check in checks for fixture in self.checks[check].fixtures}
        key = checks, frozenset(fixtures.intersection(reused))
        if key not in self.controls:
            self.controls[key] = self._run(list(checks), reused, seconds, is_control=True) is None
        return self.controls[key]

    def _run(
        self, checks: list[str], reused: dict[str, str], seconds: int, is_control: bool
    ) -> Failure | None:
        progress = self.tree.top / "progress"
        progress.write_text("")
        files = list(dict.fromkeys(check.split("::")[0] for check in checks))
        plugins = [Chosen(checks, progress), SavedFixtures(self.saved_fixtures, reused, saves=is_control)]
        status = self.tree.pytest(files, plugins, seconds)
        if status in (PASSED, NO_SUCH_CHECKS):
            return None
        reached = progress.read_text("utf-8")
        if not reached:
            return Failure(tuple(checks), "an import")
        if status is None or status < 0:  # so all that ran before it must be shown to fit the limit too
            return Failure(tuple(checks[: checks.index(reached) + 1]), f"{reached}, which did not finish")
        return Failure((reached,), reached)
