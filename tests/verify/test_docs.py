"""The pages about verification name only what exists."""

import pkgutil
import re
from pathlib import Path

from refparse.bundle.verify.faults import Fault, report_on_a_copy
from refparse.bundle.verify.harness.coq import PUBLISHED
from refparse.bundle.verify.harness.runner import CLAIMS, chosen

DOCS = Path(__file__).parents[2] / "docs"


def names_in(page, heading):
    """The names in code font in each cell of the table under a heading, as [row][column]."""
    section = (DOCS / page).read_text("utf-8").split(f"## {heading}\n")[1].split("\n#")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")][2:]
    assert rows
    return [[re.findall("`(.+?)`", cell) for cell in row] for row in rows]


def test_the_map_points_at_real_code_and_real_claims():
    equations = names_in("paper-map.md", "Equations and algorithms")
    plain = [f"plain.zhou.{name}" for row in equations for name in row[1]]
    training = names_in("paper-map.md", "Training")
    plain += [f"plain.training.{name}" for row in training for name in row[1]]
    equations += training
    fast = [name for row in equations for name in row[2]]
    experiments = [name for row in names_in("paper-map.md", "Tables and figures") for name in row[1]]
    assert all(pkgutil.resolve_name(f"refparse.{name}") for name in plain + fast + experiments)
    assert all(chosen([name]) for *_, claims in equations for name in claims)
    for _, plain, fast, claims in names_in("paper-map.md", "Duan et al."):
        assert all(pkgutil.resolve_name(f"refparse.{name}") for name in plain + fast) and chosen(claims)


def test_the_manual_describes_every_group_of_claims():
    described = [name for row in names_in("verification.md", "The claims") for name in row[0]]
    assert {claim.name for claim in chosen(described)} == set(CLAIMS)


def test_the_theorem_page_lists_every_statement():
    assert [name for (name,), _ in names_in("theorem.md", "What is proved")] == list(PUBLISHED)


def test_the_theorem_page_has_the_counts_that_the_claims_find():
    rows = re.findall(r"^\| `(\S+)` \| ([\d,]+ of [\d,]+) ", (DOCS / "theorem.md").read_text("utf-8"), re.M)
    assert len(rows) == len(names_in("theorem.md", "As printed"))
    for name, counts in rows:
        found = CLAIMS[name].check(6).tallies
        failures, states = found["failures in states that have a tree"], found["states that have a tree"]
        assert counts == f"{failures:,} of {states:,}"


def test_the_theorem_page_lists_every_tie_to_the_python():
    listed = [name for (name,), _, _ in names_in("theorem.md", "From Coq to the Python")]
    assert listed == [claim.name for claim in chosen(["proofs"]) if not claim.proved]


def test_the_guide_breaks_the_code_as_it_says(tmp_path):
    guide = (DOCS / "guide-checking.md").read_text("utf-8")
    old, new = re.search(r"Change\s+`(.+?)` to `(.+?)`", guide).groups()
    (entry,) = report_on_a_copy(
        Fault("the guide's", "plain/zhou.py", old, new, "theorem-corrected"), tmp_path
    )
    assert entry["verdict"] == "failed"
    length, case = entry["counterexample"]["length"], entry["counterexample"]["case"].splitlines()[0]
    assert f"FAILED. Smallest counterexample, of length {length}:\n      {case}\n" in guide


def test_the_guide_shows_what_make_prove_prints():
    guide = (DOCS / "guide-checking.md").read_text("utf-8")
    proofs = CLAIMS["proofs-theorems"]
    assert f"(1 of {len(chosen(['proofs']))} claims)" in guide
    assert f"{proofs.name} ({proofs.paper}; {len(PUBLISHED)} statements)\n    {proofs.statement}." in guide


def test_the_example_of_a_new_claim_holds():
    (code,) = re.findall(r"```python\n(.*?)```", (DOCS / "verification.md").read_text("utf-8"), re.DOTALL)
    module = {"__package__": "refparse.bundle.verify.claims"}
    exec(code, module)
    assert sum(module["mirrored"].check(4)) == 55
