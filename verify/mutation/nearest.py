"""Which checks to run against a mutant, and in what order. A check is a test, or a claim at one length."""

from collections import Counter
from collections.abc import Container, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from .lines import Line

CLAIMS_AS_TESTS = "verify/test_"  # in the copy of the tree, each module of claims has a file of tests
OVERHEAD = 0.03  # seconds that any check is taken to cost, besides its own
FAR = 4  # a check is tried as if it cost this many times more, for each step that it is from the mutant
FIRST_BATCH = 1.5  # seconds; each batch is three times the one before


class Footprint(NamedTuple):
    """What a check, or a fixture that checks share, did on the unchanged source."""

    seconds: float  # of processor time
    lines: frozenset[Line]
    fixtures: tuple[str, ...] = ()  # the shared ones that a check needs; importing its file counts as one


class Batch(NamedTuple):
    """Checks for one run of pytest, which stops at the first that fails."""

    checks: list[str]
    seconds: float  # that they are expected to take


def reaching(
    checks: dict[str, Footprint], fixtures: dict[str, Footprint], lines: set[Line]
) -> dict[str, Footprint]:
    """The checks that run any of these lines, by themselves or through a fixture."""
    through = {name for name, fixture in fixtures.items() if not lines.isdisjoint(fixture.lines)}
    return {
        name: check
        for name, check in checks.items()
        if not lines.isdisjoint(check.lines) or through.intersection(check.fixtures)
    }


def module_of(path: str) -> str:
    """The last part of the name by which this file is imported."""
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else file.stem


def _steps_away(check: str, path: str) -> int:
    """0 for a file of tests that is named after the module, 1 for its folder's and the claims, or else 2.

    tests/ mirrors the package, and tests/cli/ has the commands' tests.
    """
    folder = path.split("/")[0] if "/" in path else "cli"
    if not check.startswith((CLAIMS_AS_TESTS, f"tests/{folder}/")):
        return 2
    file = PurePosixPath(check.split("::")[0])
    return 0 if module_of(path) in file.stem else 1


def _likeliest_first(
    checks: dict[str, Footprint], fixture_costs: dict[str, float], path: str, first: Container[str]
) -> list[str]:
    """The cheap and near come first. Each further case of one test or claim comes later than the last."""
    costs = {}
    for name, check in checks.items():
        costs[name] = OVERHEAD + check.seconds + sum(fixture_costs[each] for each in check.fixtures)
    cases: Counter[str] = Counter()
    priorities = {}
    for name in sorted(checks, key=costs.__getitem__):
        test = name.split("[")[0]
        cases[test] += 1
        steps = 0 if name in first else _steps_away(name, path)
        priorities[name] = costs[name] * cases[test] * FAR**steps
    return sorted(checks, key=priorities.__getitem__)


def batches(
    checks: dict[str, Footprint],
    fixture_costs: dict[str, float],
    path: str,
    budget: float,
    first: Container[str] = (),
) -> Iterator[Batch]:
    """Ever longer batches of these checks, for a mutant in this file, until the budget of seconds is spent.

    The first check is run whatever it costs. Most mutants fail the first batch, and so cost little.
    The checks in `first` count as the nearest, wherever they are.
    """
    names: list[str] = []
    paid: set[str] = set()  # the fixtures that this batch has already
    seconds = 0.0
    spent = 0.0
    size = FIRST_BATCH
    for name in _likeliest_first(checks, fixture_costs, path, first):
        check = checks[name]
        cost = OVERHEAD + check.seconds + sum(fixture_costs[each] for each in set(check.fixtures) - paid)
        if spent > 0 and spent + cost > budget:
            continue
        names.append(name)
        paid.update(check.fixtures)
        seconds += cost
        spent += cost
        if seconds >= size:
            yield Batch(names, seconds)
            names = []
            paid = set()
            seconds = 0.0
            size *= 3
    if names:
        yield Batch(names, seconds)
