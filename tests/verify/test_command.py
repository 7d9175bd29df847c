import json
import re
import shlex
import sys
from pathlib import Path

import pytest
from refparse.bundle.verify.harness import coq, report, runner
from refparse.bundle.verify.harness.claim import Claim, Evidence, Mismatch
from refparse.bundle.verify.harness.runner import CLAIMS

from refparse import verify

pytestmark = pytest.mark.slow

SHORTER = "charts-literal-rewards", "charts-plain-rewards", "eq8-popped-aside"


@pytest.fixture
def run(capsys):
    def run(*flags):
        status = verify.main([*map(str, flags), "--jobs", "1"])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def made_up(monkeypatch):
    def add(check, **options):
        claim = Claim("made-up", "A statement", "Eq. 0", check, "things", usual=6, longest=7, **options)
        monkeypatch.setitem(CLAIMS, claim.name, claim)

    return add


def test_every_claim_has_its_expected_verdict_at_three_words(run):
    status, output, errors = run("--max-length", 3, "--json")
    short_run, _ = coq.runnable(list(CLAIMS.values()), named=False, quick=True)
    found = json.loads(output)
    assert (status, found["ok"], errors) == (0, True, "")
    assert [entry["name"] for entry in found["claims"]] == [each.name for each in short_run]
    for entry in found["claims"]:
        refuted_at = CLAIMS[entry["name"]].refuted_at
        expected = "holds" if not refuted_at else "refuted" if refuted_at <= 3 else "too short to refute"
        assert entry["verdict"] == expected
        assert (entry["counterexample"] is not None) == (expected == "refuted")
        assert entry["cases"] > 0 and entry["max_length"] <= 3


def test_the_counts_behind_the_refutation(run):
    _, output, _ = run("--claim", "system-trees", "--claim", "theorem-printed", "--max-length", 6, "--json")
    system, printed = (entry["by_length"][1:] for entry in json.loads(output)["claims"])
    assert [each["cases"] for each in system] == [18, 88, 459, 2504, 14095]
    assert [each["states with no reachable tree"] for each in system] == [6, 34, 194, 1123, 6592]
    assert [each["failures"] for each in printed] == [2, 16, 106, 662, 4061]


def test_an_expected_refutation_is_drawn_and_is_no_fault(run):
    status, output, _ = run("--claim", "theorem-printed", "--max-length", 3)
    assert status == 0
    assert "refuted as expected" in output and "{0→1, 1→2} is admitted, but not reachable" in output
    assert "      o--->\n          o--->\n      0   1   2" in output


def test_two_jobs_report_what_one_does(command, run):
    flags = "--claim", "eq8", "--max-length", 5, "--json"
    reports = json.loads(command("verify", *flags, "--jobs", 2).stdout), json.loads(run(*flags)[1])
    parallel, serial = ([entry | {"cpu_seconds": 0} for entry in each["claims"]] for each in reports)
    assert parallel == serial and len(serial) == 7


@pytest.mark.parametrize("first_failure", [2, 5, 7])
def test_a_failure_shows_its_smallest_case_and_a_command_that_repeats_it(run, made_up, first_failure):
    def check(length):
        if length >= first_failure:
            raise Mismatch(f"wrong at {length}")
        return Evidence(1)

    made_up(check)
    status, output, _ = run("--claim", "made-up", "--max-length", 7)
    assert status == 1 and "FAILED" in output
    assert output.count("wrong at") == output.count(f"wrong at {first_failure}") == 1
    repeat = output.split("-m refparse.verify")[1].splitlines()[0]
    status, output, _ = run(*shlex.split(repeat))
    assert status == 1 and f"wrong at {first_failure}" in output


@pytest.mark.parametrize(
    ("check", "options", "verdict"),
    [
        (lambda length: 1 / 0, {}, "crashed"),
        (lambda length: Evidence(0), {}, "failed"),
        (lambda length: Evidence(1, counterexample="here"), {}, "failed"),
        (lambda length: Evidence(1), {"refuted_at": 2}, "failed"),
        (lambda length: Evidence(1, counterexample="too soon"), {"refuted_at": 2}, "failed"),
    ],
)
def test_whatever_is_unexpected_is_a_fault(run, made_up, check, options, verdict):
    made_up(check, **options)
    status, output, _ = run("--claim", "made-up", "--json")
    assert (status, json.loads(output)["claims"][0]["verdict"]) == (1, verdict)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--max-length", 11], "8,414,640 cases"),
        (["--max-length", 10**30], "cannot finish"),
        (["--claim", "decoder-all-sets", "--max-length", 4], "4,294,967,296 cases"),
        (["--claim", "chart"], "no claim is called 'chart'"),
    ],
)
def test_what_cannot_run_is_refused_in_one_line(run, flags, message):
    status, output, errors = run(*flags)
    assert (status, output) == (2, "")
    assert message in errors and errors.count("\n") == 1


def test_the_lengths_that_are_promised():
    claims = list(CLAIMS.values())
    usual, seven, deep = (runner.longest_lengths(claims, length) for length in (None, 7, 10))
    for name in CLAIMS:
        if name.startswith(("system", "theorem", "eq8", "charts")) and name not in SHORTER:
            assert usual[name] == 7
        assert seven[name] <= usual[name]
    assert (deep["theorem-corrected"], deep["charts-eisner"]) == (9, 10)


def test_the_summary_sorts_the_claims_by_their_evidence(run):
    names = "decoder-scores", "theorem-corrected", "theorem-half", "theorem-printed", "eq8-printed-left-arc"
    _, output, _ = run(*(f"--claim={name}" for name in names), "--max-length", 2)
    assert re.findall(r"^(.*) \((\d) of 5 claims\)\n  (\S+)", output, re.M) == [
        (report.FALSE, "1", "theorem-printed"),
        (report.NOT_YET_FALSE, "1", "eq8-printed-left-arc"),
        (report.EXHAUSTED, "2", "theorem-half"),
        (report.SAMPLED, "1", "decoder-scores"),
    ]


def test_the_table_and_the_lesser_counterexamples_wait_for_a_flag(run):
    flags = "--claim", "theorem", "--claim", "eq8", "--max-length", 4
    _, summary, _ = run(*flags)
    _, details, _ = run(*flags, "--details")
    refuted = [each.name for each in runner.chosen(["theorem", "eq8"]) if each.refuted_at]
    drawn = re.compile(r"^(\S+): refuted as expected", re.M)
    assert drawn.findall(summary) == ["theorem-printed"]
    assert drawn.findall(details) == refuted
    assert "eq8-popped-aside" not in summary and "and 5 more" in summary
    assert "coverage" in details and "coverage" not in summary
    assert summary.splitlines()[-1].startswith("OK in")


def test_the_summary_shows_every_fault(run, monkeypatch):
    for name in "abcdefg":
        claim = Claim(f"faulty-{name}", "A statement", "Eq. 0", lambda length: 1 / 0, "things", 1, 1)
        monkeypatch.setitem(CLAIMS, claim.name, claim)
    _, output, _ = run("--claim", "faulty")
    assert output.count("    A statement.\n") == output.count("ZeroDivisionError") == 7


@pytest.mark.parametrize("is_terminal", [False, True])
def test_progress_is_shown_only_on_a_terminal(run, monkeypatch, is_terminal):
    monkeypatch.setattr(runner, "SLOW", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    _, _, errors = run("--claim", "theorem-corrected", "--max-length", 2)
    assert errors.count("theorem-corrected at length") == (2 if is_terminal else 0)


def test_no_claim_is_left_out_or_misnamed():
    folder = Path(runner.__file__).parents[1] / "claims"
    declared = {
        path.stem for path in folder.glob("*.py") if re.search("@(claim|sampled)", path.read_text("utf-8"))
    }
    assert declared <= set(runner.MODULES)
    assert set(CLAIMS) >= report.HEADLINES


def test_every_released_claim_keeps_its_name():
    released = """
    trees-enumerators trees-counts trees-recognised system-trees system-legal system-batched
    theorem-printed theorem-printed-single-root theorem-half theorem-corrected eq8-printed-shift
    eq8-printed-reduce eq8-printed-left-arc eq8-printed-right-arc eq8-half eq8-mended charts-eisner
    charts-constrained charts-cubic-rewards charts-literal-rewards decoder-scores decoder-states
    decoder-all-sets decoder-two-constraints decoder-k-best nonprojective-scores nonprojective-graphs
    reranking-best reranking-greedy reranking-mixed labelled-rewards labelled-beam oracle-costs
    oracle-labels oracle-cost-table gradients-primitives gradients-crf gradients-models gradients-shards
    gradients-stack-lstm gradients-biaffine annotation-keep-heads annotation-confidence annotation-loss
    annotation-crossing
    long-sentences yamada-trees yamada-oracle beam-best beam-greedy beam-plain
    """
    assert set(released.split()) - set(CLAIMS) == set()
