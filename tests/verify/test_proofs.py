import json
import shlex
import shutil

import pytest
from refparse.bundle.verify.faults import Fault, catchers
from refparse.bundle.verify.harness import coq, runner
from refparse.bundle.verify.harness.claim import Mismatch
from refparse.bundle.verify.harness.runner import CLAIMS

from refparse import verify

pytestmark = pytest.mark.slow

needs_coq = pytest.mark.skipif(not coq.compiler(), reason="Coq is not installed")
COQ, PYTHON = "../verify/proofs/Statements.v", "plain/zhou.py"
STATEMENTS = "Definition first : Prop := 1 = 1.\nDefinition second : Prop := forall P : Prop, P -> ~ ~ P.\n"
FIRST = "Require Import Statements.\nTheorem first : first. Proof. easy. Qed.\n"
SECOND = "Theorem second : second. Proof. unfold second. tauto. Qed.\n"
CLASSICAL = "Require Import Classical. Theorem second : second. intros P. destruct (classic P); tauto. Qed.\n"


def proved(folder, theorems, statements=STATEMENTS):
    (folder / "Statements.v").write_text(statements)
    (folder / "Theorems.v").write_text(theorems)
    return coq.proved_statements(folder, published=["first", "second"])


@needs_coq
def test_sound_proofs_pass_and_leave_nothing_behind(tmp_path):
    harmless = "(* The sets admit\n a tree. *) Section S. Variable x : nat. End S.\n"
    assert proved(tmp_path, FIRST + SECOND + harmless) == ["first", "second"]
    assert len(list(tmp_path.iterdir())) == 2


@needs_coq
@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("Theorem second : second. Admitted.", "with `Admitted`"),
        ("Axiom second : second.", "with `Axiom`"),
        ("Parameter second : second.", "with `Parameter`"),
        ("Section S. End S. Hypothesis second : second.", "with `Hypothesis`"),
        ("Module M. Variable x : nat.", "with `Variable`"),
        (CLASSICAL, "(?s)rests on an assumption.*classic"),
        ("", "Theorems.second was not found"),
        ("Theorem second : True. Proof. easy. Qed.", "expected to have type"),
        ("Theorem second : second. Proof. reflexivity. Qed.", "Coq rejects Theorems.v"),
    ],
)
def test_what_is_not_a_proof_of_the_statement_fails(tmp_path, second, message):
    with pytest.raises(Mismatch, match=message):
        proved(tmp_path, FIRST + second)


@pytest.mark.parametrize("statements", ["", STATEMENTS.replace("first", "other"), f"(* {STATEMENTS} *)"])
def test_a_published_statement_cannot_be_dropped(tmp_path, statements):
    with pytest.raises(Mismatch, match="does not state first"):
        proved(tmp_path, "", statements)


@needs_coq
def test_a_section_does_not_excuse_the_statements_before_it(tmp_path):
    statements = STATEMENTS.replace("Definition second", "Section S. End S.\nDefinition second")
    with pytest.raises(Mismatch, match=r"Theorems\.first was not found"):
        proved(tmp_path, "Require Import Statements.\n" + SECOND, statements)


@needs_coq
def test_a_statement_that_is_not_published_needs_a_proof_too(tmp_path):
    with pytest.raises(Mismatch, match=r"Theorems\.third was not found"):
        proved(tmp_path, FIRST + SECOND, STATEMENTS + "Definition third : Prop := False.")


@needs_coq
def test_rocq_compiles_where_there_is_no_coqc(tmp_path, monkeypatch):
    program, *arguments = coq.compiler()
    real = shlex.join([shutil.which(program), *arguments])
    rocq = tmp_path / "rocq"
    rocq.write_text(f'#!/bin/sh\n[ "$1" = compile ] && shift && exec {real} "$@"\n')
    rocq.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert proved(tmp_path, FIRST + SECOND) == ["first", "second"]


FAULTS = [
    Fault("arcs may cross", COQ, "-> ~ cross a b", "-> True", "proofs-theorems", 1),
    Fault("the last word shifts", COQ, "Shift => front st <? n", "Shift => true", "proofs-states", 1),
    Fault("ROOT has two children", COQ, "if single && (h =? 0)", "if false", "proofs-sums", 2),
    Fault("V reverses an arc", COQ, "C h j ⊗ f h s", "C h j ⊗ f s h", "proofs-sums", 3),
    Fault("the back-trace drops a span", COQ, " ++ trace depth d e", "", "proofs-back-trace", 2),
    Fault("the worst move is chosen", COQ, "(R other) (R m)", "(R m) (R other)", "proofs-beta-zero", 2),
    Fault("gold arcs are reversed", COQ, "mem (h, d) gold", "mem (d, h) gold", "proofs-oracle", 2),
    Fault("a phase is skipped", COQ, "(phase st + 1)", "(phase st + 2)", "proofs-yamada", 2),
    Fault("ROOT's child reduces", PYTHON, "return not self.buffer", "return True", "proofs-states", 2),
    Fault("a left arc is reversed", PYTHON, "between + f[j][i]", "between + f[i][j]", "proofs-sums", 2),
]


@needs_coq
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_a_fault_on_either_side_is_caught(fault):
    assert list(catchers(fault)) == [fault.claims]


def test_without_coq_the_proofs_are_not_passed(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    few = {name: each for name, each in CLAIMS.items() if name.startswith(("proofs", "trees-counts"))}
    monkeypatch.setattr(runner, "CLAIMS", few)
    assert verify.main(["--max-length", "5", "--jobs", "1"]) == 0
    (line,) = [line for line in capsys.readouterr().out.splitlines() if "The proofs" in line]
    assert "not checked" in line and "apt install coq" in line

    assert verify.main(["--max-length", "5", "--jobs", "1", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["proofs_not_checked"] and [each["name"] for each in report["claims"]] == ["trees-counts"]

    assert verify.main(["--claim", "proofs"]) == 2
    assert "apt install coq" in capsys.readouterr().err


@needs_coq
def test_only_a_short_run_omits_the_proofs():
    claims = list(CLAIMS.values())
    assert coq.runnable(claims, named=False, quick=False) == (claims, None)
    assert coq.runnable(claims, named=True, quick=True) == (claims, None)
    kept, reason = coq.runnable(claims, named=False, quick=True)
    assert reason and [each for each in claims if each not in kept] == runner.chosen(["proofs"])
