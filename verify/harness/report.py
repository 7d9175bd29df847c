"""The results as JSON, and that JSON as text."""

import shlex
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from textwrap import fill, indent
from typing import Any

import refparse

from .runner import HOLDS, REFUTED, TOO_SHORT, Attempt, Result

Entry = dict[str, Any]  # one claim's part of the JSON

CODE = Path(refparse.__file__).resolve().parent
# With -P, a copy in the working directory does not take this one's place.
COMMAND = f"PYTHONPATH={shlex.quote(str(CODE.parent))} {shlex.quote(sys.executable)} -P -m refparse.verify"
WIDTH = 110  # characters in a line of the summary

# Under each heading, the summary shows every claim if there are only a few, and otherwise these.
FEW = 5
HEADLINES = {
    "theorem-printed",
    "eq8-printed-shift",
    "theorem-corrected",
    "system-legal",
    "charts-cubic-rewards",
    "decoder-back-trace",
    "oracle-costs",
    "decoder-scores",
    "gradients-shards",
    "wiring-zhou",
}

PROVED = "Proved, for every length"
FALSE = "Refuted: false, as the manual says"
NOT_YET_FALSE = "Known to be false, but only on longer sentences"
EXHAUSTED = "True in every case, up to a length"
SAMPLED = "True in a sample of cases"
FAULTS = "FAULTS"


def as_json(results: Sequence[Result], seconds: float, proofs_not_checked: str | None) -> dict[str, Any]:
    return {
        "ok": all(result.as_expected for result in results),
        "code": str(CODE),
        "seconds": round(seconds, 2),
        "proofs_not_checked": proofs_not_checked,
        "claims": [_entry(result) for result in results],
    }


def _entry(result: Result) -> Entry:
    claim, attempts = result
    return {
        "name": claim.name,
        "statement": claim.statement,
        "paper": claim.paper,
        "max_length": attempts[-1].length,
        "cases": sum(each.evidence.cases for each in attempts),
        "unit": claim.unit,
        "exhaustive": claim.exhaustive,
        "proved": claim.proved,
        "verdict": result.verdict,
        "ok": result.as_expected,
        "cpu_seconds": round(sum(each.seconds for each in attempts), 2),
        "counterexample": _witness(claim.name, result.witness),
        "by_length": [
            {"length": each.length, "cases": each.evidence.cases, **each.evidence.tallies}
            for each in attempts
        ],
    }


def _witness(name: str, attempt: Attempt | None) -> dict[str, Any] | None:
    if attempt is None:
        return None
    return {
        "length": attempt.length,
        "case": attempt.evidence.counterexample,
        "command": f"{COMMAND} --claim {name} --max-length {attempt.length}",
    }


def as_text(report: dict[str, Any], details: bool) -> str:
    """A summary, the first refutation, and every fault. `details` adds the table and the rest."""
    entries = report["claims"]
    refuted = [entry for entry in entries if entry["verdict"] == REFUTED]
    faulty = [entry for entry in entries if not entry["ok"]]

    paragraphs = [f"Checked the code in {report['code']}", *_summary(entries)]
    if details:
        paragraphs.append(_table(entries))
        paragraphs += map(_counterexample, refuted)
    else:
        paragraphs += map(_counterexample, refuted[:1])
    paragraphs += map(_counterexample, faulty)  # last, where the reader of a long log looks first

    closing = []
    if report["proofs_not_checked"]:
        closing.append(f"The proofs were not checked: {report['proofs_not_checked']}")
    if not details:
        closing.append("For every claim and counterexample: refparse verify --details")
    closing.append(_outcome(report))
    return "\n\n".join([*paragraphs, "\n".join(closing)])


def _summary(entries: list[Entry]) -> list[str]:
    """A paragraph for each kind of evidence, the strongest first."""
    paragraphs = []
    for heading in (PROVED, FALSE, NOT_YET_FALSE, EXHAUSTED, SAMPLED, FAULTS):
        found = [entry for entry in entries if _heading(entry) == heading]
        if not found:
            continue
        shown = found
        if len(found) > FEW and heading != FAULTS:
            shown = [entry for entry in found if entry["name"] in HEADLINES] or found[:FEW]
        lines = [f"{heading} ({len(found)} of {len(entries)} claims)"]
        for entry in shown:
            lines.append(f"  {entry['name']} ({entry['paper']}; {_reach(entry)})")
            lines.append(indent(fill(f"{entry['statement']}.", WIDTH - 4), "    "))
        if len(shown) < len(found):
            lines.append(f"  and {len(found) - len(shown)} more")
        paragraphs.append("\n".join(lines))
    return paragraphs


def _heading(entry: Entry) -> str:
    if entry["verdict"] == REFUTED:
        return FALSE
    if entry["verdict"] == TOO_SHORT:
        return NOT_YET_FALSE
    if entry["verdict"] != HOLDS:
        return FAULTS
    if entry["proved"]:
        return PROVED
    return EXHAUSTED if entry["exhaustive"] else SAMPLED


def _reach(entry: Entry) -> str:
    """How far the evidence goes."""
    if entry["counterexample"]:
        return f"fails at length {entry['counterexample']['length']}"
    if entry["proved"]:
        return _cases(entry)
    return f"{_cases(entry)}, up to length {entry['max_length']}"


def _cases(entry: Entry) -> str:
    return f"{entry['cases']:,} {entry['unit']}"


def _verdict(entry: Entry) -> str:
    if entry["verdict"] == REFUTED:
        return "refuted as expected"
    return entry["verdict"] if entry["ok"] else entry["verdict"].upper()


def _table(entries: list[Entry]) -> str:
    rows = [["claim", "verdict", "words", "cases", "coverage", "CPU", "paper", "statement"]]
    rows += [_row(entry) for entry in entries]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(cell.ljust(width) for cell, width in zip(row, widths)) for row in rows]
    return "\n".join(line.rstrip() for line in lines)


def _row(entry: Entry) -> list[str]:
    words = f"1-{entry['max_length']}"
    coverage = "exhaustive" if entry["exhaustive"] else "sampled"
    if entry["proved"]:
        words = "all"
        coverage = "proof"
    cpu = f"{entry['cpu_seconds']:.1f} s"
    return [
        entry["name"],
        _verdict(entry),
        words,
        _cases(entry),
        coverage,
        cpu,
        entry["paper"],
        entry["statement"],
    ]


def _counterexample(entry: Entry) -> str:
    found = entry["counterexample"]
    lines = [
        f"{entry['name']}: {_verdict(entry)}. Smallest counterexample, of length {found['length']}:",
        indent(found["case"], "  "),
    ]
    if not entry["ok"]:
        lines.append(f"  To repeat it: {found['command']}")
    return "\n".join(lines)


def _outcome(report: dict[str, Any]) -> str:
    """The last line."""
    counts = Counter(_verdict(entry) for entry in report["claims"])
    verdicts = ", ".join(f"{verdict}: {count}" for verdict, count in counts.items())
    outcome = "OK" if report["ok"] else "FAULT FOUND"
    return f"{outcome} in {report['seconds']:.0f} s ({verdicts})"
