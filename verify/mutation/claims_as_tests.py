"""Each claim at each short length, as a test, so that pytest can run claims and tests alike."""

from collections.abc import Callable
from importlib import import_module

import pytest

from ..harness.claim import Claim, Evidence

LONGEST = 5  # words


def _test_of(claim: Claim) -> Callable[[int], None]:
    lengths = [length for length in range(1, claim.usual + 1) if length not in claim.skipped]
    short = [length for length in lengths if length <= LONGEST]

    @pytest.mark.parametrize("length", short or lengths[:1])
    def test(length: int) -> None:
        found = claim.check(length)
        evidence = found if isinstance(found, Evidence) else Evidence(sum(found))
        is_false = claim.refuted_at is not None and length >= claim.refuted_at
        assert bool(evidence.counterexample) == is_false
        assert evidence.cases > 0 or length == 1

    return test


def as_tests(module: str) -> dict[str, Callable[[int], None]]:
    """By name, a test for each claim in this module of verify/claims, but for those that wait for Coq."""
    members = vars(import_module(f"..claims.{module}", __package__)).values()
    claims = [each for each in members if isinstance(each, Claim) and not each.name.startswith("proofs")]
    return {f"test_{claim.name}": _test_of(claim) for claim in claims}
