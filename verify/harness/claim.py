"""What a claim is. To add one, put `claim` or `sampled` on a check, in a module that `runner` names."""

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


Check = Callable[[int], Evidence | Iterator[int]]  # with only cases to report, it yields counts as it goes


class Claim(NamedTuple):
    name: str  # GROUP or GROUP-DETAIL; --claim takes either
    statement: str
    paper: str  # the equation or algorithm that it is about
    check: Check  # looks at sentences of this many words, the same way every time
    unit: str  # what a case is, in the plural
    usual: int  # it runs from 1 word to this many,
    longest: int  # or to at most this many under --max-length
    exhaustive: bool = True
    refuted_at: int | None = None  # for a false statement, the length of its smallest counterexample
    size: Callable[[int], int] = count_projective  # a lower bound on the cases to enumerate at a length
    skipped: frozenset[int] = frozenset()  # lengths that it passes over
    proved: bool = False  # for every length, so the check ignores the one that it is given


def claim(name: str, paper: str, unit: str, **reach: Any) -> Callable[[Check], Claim]:
    """Makes a claim of a check, whose docstring is the statement."""
    return lambda check: Claim(name, str(check.__doc__).removesuffix("."), paper, check, unit, **reach)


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
    found, expected = np.asarray(found), np.asarray(expected)
    expect_equal(f"the shape of {what}", found.shape, expected.shape)
    scale = np.abs(expected).max(initial=1, where=np.isfinite(expected))
    wrong = ~np.isclose(found, expected, rtol=0, atol=tolerance * scale)
    for index in map(tuple, np.argwhere(wrong).tolist()):
        raise Mismatch(f"{what} is {found[index]}, not {expected[index]}" + f", at {index}" * bool(index))
