"""Each claim at each short length, as a test, so that pytest can run claims and tests alike."""

from collections.abc import Callable

import pytest

# By this name the claims come from the copy of the tree, as the mutant does.
from refparse.bundle.verify.harness import claim as claims  # type: ignore[import-not-found]
from refparse.bundle.verify.harness import runner

LONGEST = 5  # words


def _test_of(claim: claims.Claim) -> Callable[[int], None]:
    lengths = [length for length in range(1, claim.usual + 1) if length not in claim.skipped]
    short = [length for length in lengths if length <= LONGEST]

    @pytest.mark.parametrize("length", short or lengths[:1])
    def test(length: int) -> None:
        found = claim.check(length)
        evidence = found if isinstance(found, claims.Evidence) else claims.Evidence(sum(found))
        is_false = claim.refuted_at is not None and length >= claim.refuted_at
        assert bool(evidence.counterexample) == is_false
        assert evidence.cases > 0 or length == 1

    return test


for name, claim in runner.CLAIMS.items():
    if not name.startswith("proofs"):  # which spend their time in Coq
        globals()[f"test_{name}"] = _test_of(claim)
