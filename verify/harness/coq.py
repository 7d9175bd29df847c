"""Runs Coq on the proofs, always on a temporary copy of them."""

import ast
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from graphlib import TopologicalSorter
from pathlib import Path

from refparse.runtime.errors import InputError

from .claim import Claim, Mismatch

PROOFS = Path(__file__).parents[1] / "proofs"
TIMEOUT = 900  # seconds, for each file
MISSING = "neither coqc nor rocq is on the path (to install Coq: apt install coq, or opam install coq)"

# The statements that the manual says are proved. They are listed here, and not read from the Coq files,
# so that no change to those files can excuse one.
PUBLISHED = (
    "printed_theorem_is_false",
    "printed_theorem_fails_in_a_live_state",
    "printed_sets_exclude_no_tree",
    "corrected_theorem",
    "legal_keeps_a_tree",
    "every_run_ends_in_a_tree",
    "eisner_sums_all_trees",
    "algorithm2_sums_satisfying_trees",
    "reward_sums_reachable_trees",
    "cubic_reward_is_the_reward",
    "back_trace_finds_a_best_tree",
    "beta_zero_finds_a_best_tree",
    "oracle_cost_is_exact",
    "yamada_builds_the_projective_trees",
)

COMMENT = re.compile(r"\(\*.*?\*\)", re.DOTALL)
STATEMENT = re.compile(r"\bDefinition\s+(\w+)\s*:\s*Prop\b")
ASSUMES = re.compile(r"Admitted|admit|give_up|(Axiom|Parameter|Conjecture)s?")
ASSUMES_OUTSIDE_A_SECTION = re.compile(r"Hypothes[ie]s|Variables?|Context")


def compiler() -> list[str] | None:
    """The command that compiles a file. Coq is called Rocq from version 9, and may then have no `coqc`."""
    if shutil.which("coqc"):
        return ["coqc"]
    if shutil.which("rocq"):
        return ["rocq", "compile"]
    return None


def runnable(claims: Sequence[Claim], named: bool, quick: bool) -> tuple[list[Claim], str | None]:
    """The claims to run, and why the proofs are not among them. Proofs asked for by name are required."""
    others = [claim for claim in claims if not claim.name.startswith("proofs-")]
    needs_coq = len(others) < len(claims)
    if needs_coq and not compiler():
        if named:
            raise InputError(f"the proofs cannot be checked: {MISSING}")
        return others, MISSING
    if quick and not named:
        return others, "a short run leaves them out (to check them: --claim proofs)"
    return list(claims), None


def proved_statements(folder: Path = PROOFS, published: Sequence[str] = PUBLISHED) -> list[str]:
    """The statements' names, once Coq finds each proved in Theorems.v from no assumption.

    They are the published ones, and any other `Definition NAME : Prop` in Statements.v.
    """
    sources = _sources(folder)
    for file, source in sources.items():
        _refuse_assumptions(file, source)
    stated = STATEMENT.findall(COMMENT.sub(" ", sources["Statements"]))
    for name in published:
        if name not in stated:
            raise Mismatch(f"Statements.v does not state {name}")

    query = ["Require Statements Theorems."]
    for name in stated:
        # This holds the theorem to its statement, whatever Theorems.v says that it proves.
        query.append(f"Definition {name} : Statements.{name} := Theorems.{name}.")
        query.append(f"Print Assumptions {name}.")
    output = _run(sources, "\n".join(query))
    if output.splitlines() != ["Closed under the global context"] * len(stated):
        raise Mismatch(f"a proof rests on an assumption:\n{output}")
    return stated


def _refuse_assumptions(file: str, source: str) -> None:
    """`Print Assumptions` finds those that a theorem uses. This also finds those that none uses yet."""
    words = re.findall(r"\w+", COMMENT.sub(" ", source))
    open_sections = []
    for word, next_word in zip(words, [*words[1:], ""]):
        if word == "Section":
            open_sections.append(next_word)
        if word == "End" and next_word in open_sections:
            open_sections.remove(next_word)
        if ASSUMES.fullmatch(word) or (not open_sections and ASSUMES_OUTSIDE_A_SECTION.fullmatch(word)):
            raise Mismatch(f"{file}.v assumes something, with `{word}`")


def computed(function: str, argument: object) -> list[list[int]]:
    """What a function of Tables.v makes of an argument. Its result must be a `list (list Z)`."""
    query = [
        "Require Import Tables.",
        f"Definition rows := {function} {term(argument)}.",
        "Open Scope Z.",
        "Set Printing Depth 1000000.",
        "Compute rows.",
    ]
    output = _run(_sources(PROOFS), "\n".join(query))  # "= VALUE : TYPE"
    value = output.partition("=")[2].rpartition(":")[0]
    return ast.literal_eval(value.strip().replace(";", ","))


def term(value: object) -> str:
    """Lists, tuples, Booleans and whole numbers in Coq's notation. A string is taken to be Coq already."""
    if isinstance(value, list):
        return f"[{'; '.join(map(term, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(term, value))})"
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value)


def _sources(folder: Path) -> dict[str, str]:
    """Each file's text, by its name without `.v`."""
    return {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("*.v"))}


def _run(sources: dict[str, str], query: str) -> str:
    """Compiles the files that the query needs, and returns what the query prints."""
    sources = sources | {"Query": query}
    with tempfile.TemporaryDirectory() as folder:
        for file in _in_compiling_order(sources, "Query"):
            Path(folder, f"{file}.v").write_text(sources[file], "utf-8")
            command = [*(compiler() or []), "-q", f"{file}.v"]
            run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=TIMEOUT)
            if run.returncode:
                raise Mismatch(f"Coq rejects {file}.v:\n{run.stderr.strip()}")
    return run.stdout


def _in_compiling_order(sources: dict[str, str], last: str) -> list[str]:
    """A file and all those that it requires, each after those that it requires itself."""
    requires = {}
    waiting = [last]
    while waiting:
        file = waiting.pop()
        named = " ".join(re.findall(r"\bRequire ([\w ]+)\.", sources[file])).split()
        requires[file] = [name for name in named if name in sources]  # the rest are the standard library's
        waiting += [name for name in requires[file] if name not in requires]
    return list(TopologicalSorter(requires).static_order())
