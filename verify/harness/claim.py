"""What a claim is, and what its check can call. docs/verification.md shows how to add one."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..truth.trees import count_projective


class Mismatch(Exception):
    """Raised by a check at its first failing case. The message describes that case in full."""


class Evidence(NamedTuple):
    """What a check found at one length."""

    cases: int
    tallies: Mapping[str, int] = {}  # other counts that are worth reporting
    counterexample: str | None = None  # the first, for a check that goes on to count them all


# A check takes a number of words. It returns its evidence or, more simply, yields counts of cases as it goes.
Check = Callable[[int], Evidence | Iterator[int]]


class Claim(NamedTuple):
    name: str  # GROUP or GROUP-DETAIL; --claim takes either
    statement: str
    paper: str  # the equation or algorithm that it is about
    check: Check  # looks at sentences of this many words, the same way every time
    unit: str  # what a case is, in the plural
    usual: int  # by default, it runs on each length from 1 word to this many
    longest: int  # the most words that --max-length can ask of it
    exhaustive: bool = True  # whether it tries every case of a length, or only a sample
    refuted_at: int | None = None  # for a false statement, the length of its smallest counterexample
    size: Callable[[int], int] = count_projective  # a lower bound on the cases to enumerate at a length
    skipped: frozenset[int] = frozenset()  # lengths that it passes over
    proved: bool = False  # for every length, so the check ignores the one that it is given


def claim(name: str, paper: str, unit: str, **reach: Any) -> Callable[[Check], Claim]:
    """Makes a claim of a check, whose docstring is the statement. `reach` sets the other fields of Claim."""

    def from_check(check: Check) -> Claim:
        statement = str(check.__doc__).removesuffix(".")
        return Claim(name, statement, paper, check, unit, **reach)

    return from_check


sampled = partial(claim, exhaustive=False)

ROOT_MODES = (True, False)  # the values of `single_root`


def root_mode(single_root: bool) -> str:
    return "a single root" if single_root else "any number of roots"


@contextmanager
def case(description: str) -> Iterator[None]:
    """Says which case a mismatch inside is about."""
    try:
        yield
    except Mismatch as mismatch:
        raise Mismatch(f"{description}\n{mismatch}") from None


def expect_equal(what: str, found: object, expected: object) -> None:
    if found != expected:
        raise Mismatch(f"{what}: {found}, not {expected}")


def expect_close(what: str, found: ArrayLike, expected: ArrayLike, tolerance: float = 1e-11) -> None:
    """The tolerance is relative to the largest finite entry, or to 1."""
    found = np.asarray(found)
    expected = np.asarray(expected)
    expect_equal(f"the shape of {what}", found.shape, expected.shape)
    scale = np.abs(expected).max(initial=1, where=np.isfinite(expected))
    wrong = ~np.isclose(found, expected, rtol=0, atol=tolerance * scale)
    if wrong.any():
        index = tuple(np.argwhere(wrong)[0].tolist())  # empty for a single number
        where = f", at {index}" if index else ""
        raise Mismatch(f"{what} is {found[index]}, not {expected[index]}{where}")
