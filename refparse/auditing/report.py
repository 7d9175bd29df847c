"""The outcome of an audit, as text and as JSON. The text counts words and sentences from 1."""

import json
from dataclasses import dataclass
from pathlib import Path
from textwrap import indent
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import CHANGED_INPUT, CRASH, EXCEPTION, AuditCase, Call, Finding
from refparse.auditing.cases.shrinking import oddities
from refparse.auditing.kinds._actions import ActionsKind
from refparse.auditing.running.conventions import Convention
from refparse.auditing.running.session import Session
from refparse.auditing.saved_tests import pytest_source
from refparse.auditing.settings import BEHAVIOURS, Settings
from refparse.auditing.targets.protocol import brief, spelled
from refparse.display.widths import shown

PASS, FAIL, INCOMPLETE = "pass", "fail", "incomplete"
WITHOUT_A_CLOCK = "--budget inf --timeout inf"
# The most that the text shows.
WIDEST_MATRIX = 12  # words
MOST_LISTED_CELLS = 20  # of a wider matrix
LARGEST_BATCH = 4  # sentences
LONGEST_PYTEST = 5000  # characters


@dataclass
class AuditReport:
    session: Session
    findings: list[Finding]
    convention: Convention | None

    @property
    def verdict(self) -> str:
        if self.findings:
            return FAIL
        return INCOMPLETE if self.session.stopped_by_clock else PASS

    @property
    def passed(self) -> bool:
        return self.verdict == PASS

    @property
    def cases_to_save(self) -> list[Finding]:
        """The findings, and any call that got no reply, since that may be a hang."""
        unanswered = self.session.unanswered
        return [*self.findings, unanswered] if unanswered else self.findings

    def pytest(self, findings: list[Finding] | None = None, folder: Path | None = None) -> str:
        return pytest_source(findings or self.cases_to_save, self.session.kind, self.session.target, folder)

    # What both forms say

    def _passed_up_to(self) -> int:
        """The length up to which every call was made, and passed."""
        failed_lengths = [judged.call.words for judged in self.session.judged if judged.problem]
        shortest_failed = min(failed_lengths, default=np.inf)
        return max((words for words in self.session.spent_up_to if words < shortest_failed), default=0)

    def _flags_to_finish(self) -> list[str]:
        """Either of these would finish: the first with every case, the second, if any, with fewer."""
        half_the_budget = self.session.settings.budget / 2  # since the next run may be slower
        lengths = [words for words, seconds in self.session.spent_up_to.items() if seconds <= half_the_budget]
        return [WITHOUT_A_CLOCK, f"--max-length {max(lengths)}"] if lengths else [WITHOUT_A_CLOCK]

    def _why_it_stopped(self) -> str:
        unanswered = self.session.unanswered
        if unanswered:
            return f"a call of {unanswered.call.words} words got {unanswered.problem.message}"
        return f"the target used up its --budget of {self.session.settings.budget:g} seconds"

    def _largest_batches(self) -> list[tuple[int, int]]:
        """The size and length of each batch that no other matched in both."""
        if not self.session.settings.takes_batches:
            return []
        largest: list[tuple[int, int]] = []
        for size, words in sorted(self.session.shapes, reverse=True):
            if not largest or words > largest[-1][1]:
                largest.append((size, words))
        return largest

    def _skipped(self) -> list[str]:
        settings = self.session.settings
        skipped = [behaviour for behaviour in BEHAVIOURS if not settings.supports(behaviour)]
        if settings.max_length < Settings.max_length:
            skipped.append(f"sentences of more than {settings.max_length} words")
        return skipped

    # As JSON

    def as_json(self) -> str:
        session = self.session
        findings = [self._finding_fields(finding) for finding in self.findings]
        largest_error = session.kind.largest_error if not findings else None
        report = {
            "kind": session.settings.kind,
            "target": session.target.name,
            "verdict": self.verdict,
            "passed": self.passed,
            "seed": session.settings.seed,
            "cases": session.cases.total(),
            "longest": session.longest,
            "batches": self._largest_batches(),
            "families": {
                family: {"cases": count, "failed_calls": session.failures[family]}
                for family, count in session.cases.items()
            },
            "skipped": self._skipped(),
            "notes": session.notes,
            "largest_error": largest_error._asdict() if largest_error else None,
            "stopped": self._stop_fields() if session.stopped_by_clock else None,
            "convention": self.convention._asdict() if self.convention else None,
            "finding": findings[0] if findings else None,
            "findings": findings,
        }
        return json.dumps(spelled(report))

    def _stop_fields(self) -> dict[str, Any]:
        unanswered = self.session.unanswered
        return {
            "message": self._why_it_stopped(),
            "passed_up_to": self._passed_up_to(),
            "flags_to_finish": self._flags_to_finish(),
            "unanswered": self._finding_fields(unanswered) if unanswered else None,
        }

    def _finding_fields(self, finding: Finding) -> dict[str, Any]:
        settings = self.session.settings
        return {
            "problem": finding.problem.name,
            "message": finding.problem.message,
            "family": finding.call.family,
            "words": finding.call.words,
            "input": finding.call.arguments(settings),
            "sentence": finding.problem.sentence,
            "earlier_inputs": [call.arguments(settings) for call in finding.earlier],
            "evidence": finding.problem.evidence,
            "pytest": self.pytest([finding]),
        }

    # As text

    def as_text(self, with_pytest: bool = True) -> str:
        paragraphs = [self._summary(), *map(self._finding_lines, self.findings)]
        if self.findings:
            paragraphs.append(self._advice())
        if self.session.stopped_by_clock:
            paragraphs += self._stop_paragraphs()
        if self.findings and with_pytest:
            paragraphs.append(self._pytest_lines())
        return printable("\n\n".join("\n".join(lines) for lines in paragraphs))

    def _summary(self) -> list[str]:
        session = self.session
        settings = session.settings
        declared = [
            "non-projective" if settings.non_projective else "projective",
            "several roots" if settings.multi_root else "one root",
        ]
        if "reward" in session.kind.flags:
            declared.append(f"{settings.reward} reward")
        if "precision" in session.kind.flags:
            declared.append(settings.precision)
        declared.append(f"seed {settings.seed}")
        lines = [
            f"{self.verdict.upper()}: {settings.kind} of {session.target.name}",
            f"{session.cases.total()} cases of up to {session.longest} words ({', '.join(declared)}).",
        ]
        batches = ", ".join(f"{size} of {words}" for size, words in self._largest_batches())
        if batches:
            lines.append(f"The largest batches, as sentences of up to so many words: {batches}.")
        if session.kind.largest_error and not self.findings:
            error, tolerance = session.kind.largest_error
            lines.append(
                f"The largest error on ordinary scores was {error:.2g}, with a tolerance of {tolerance:.2g}."
            )
        lines += session.notes
        if self._skipped():
            lines.append(f"Skipped, as declared: {', '.join(self._skipped())}.")
        return lines

    def _stop_paragraphs(self) -> list[list[str]]:
        stop = [f"The audit stopped early: {self._why_it_stopped()}"]
        if not stop[0].endswith("?"):
            stop[0] += "."
        if self.findings:
            return [stop]
        if self._passed_up_to():
            stop.append(f"Every case of up to {self._passed_up_to()} words passed.")
        else:
            stop.append("It did not finish the sentences of any length.")
        every_case, *fewer_cases = self._flags_to_finish()
        advice = [f"To run every case however long it takes, add {every_case}."]
        advice += [f"To audit only what there is time for, add {flags}." for flags in fewer_cases]
        unanswered = self.session.unanswered
        if not unanswered:
            return [stop, advice]
        call = [
            "The target may be slow, or it may never return from this call:",
            *self._call_lines(unanswered),
        ]
        return [stop, call, advice]

    def _finding_lines(self, finding: Finding) -> list[str]:
        heading = f"{finding.problem.name}: {finding.problem.message}"
        odd = sorted(oddities(finding.call, self.session.kind))
        if odd:
            heading += f" (with {' and '.join(odd)})"
        return [heading, "", *self._call_lines(finding)]

    def _call_lines(self, finding: Finding) -> list[str]:
        problem = finding.problem
        lines = []
        for earlier in finding.earlier:
            lines += ["After a call with", *self._input_lines(earlier, blamed=0), "it is called with"]
        lines += self._input_lines(finding.call, problem.sentence)
        if len(finding.call.cases) > 1 and problem.evidence.keys() - {"printed"}:
            lines.append(f"for sentence {problem.sentence + 1}:")
        return lines + [_labelled(name, value) for name, value in problem.evidence.items()]

    def _input_lines(self, call: Call, blamed: int) -> list[str]:
        """`blamed` is the row to show of a batch that is too large to show whole."""
        size = len(call.cases)
        if size <= LARGEST_BATCH:
            lines = [line for row in range(size) for line in self._case_lines(call.cases[row], row)]
        else:
            lines = [f"a batch of {size} of up to {call.words} words, with"]
            lines += self._case_lines(call.cases[blamed], blamed)
        if call.padding != 0:
            lines.append(_labelled("padding", call.padding))
        return lines

    def _case_lines(self, case: AuditCase, row: int) -> list[str]:
        kind = self.session.kind
        settings = kind.settings
        if case.has_scores:
            name = "weights" if settings.weights else "scores"
            name += "[dependent, head]" if settings.transposed else "[head, dependent]"
        else:
            name = "gold heads"
        if settings.takes_batches:
            name = f"sentence {row + 1}, {name}"
        lines = [_labelled(name, case.values)]
        lines += [_labelled(extra, value) for extra, value in case.extras.items()]
        state = kind.state(case) if isinstance(kind, ActionsKind) else None
        if state:
            lines.append(f"state:      stack {brief(list(state.stack))}, buffer {brief(list(state.buffer))}")
        return lines

    def _advice(self) -> list[str]:
        failures = self.session.failures
        counts = ", ".join(f"{family} ({count})" for family, count in failures.items())
        advice = _convention_lines(self.convention) if self.convention else self._advice_on_limits()
        return [f"Failed calls, by family: {counts}.", *advice]

    def _advice_on_limits(self) -> list[str]:
        """A wrong answer may be a real bug, so only a target that refuses input is told how to skip it."""
        problems = set()
        failed_lengths = []
        answered_lengths = []
        for call, reply, problem in self.session.judged:
            if problem:
                problems.add(problem.name)
                failed_lengths.append(call.words)
            elif not (reply and reply.failure):
                answered_lengths.append(call.words)
        if answered_lengths and min(failed_lengths) > max(answered_lengths):
            limit = max(answered_lengths)
            finding = f"No call of more than {limit} words passed"
            if problems <= {EXCEPTION, CRASH}:
                return [f"{finding}; if that is its limit, add --max-length {limit}."]
            return [f"{finding}."]
        families = self.session.failures.keys()
        if problems == {EXCEPTION} and families <= {"masks", "ties"}:
            return [f"If it refuses these on purpose, add --unsupported {','.join(families)}."]
        if problems == {CHANGED_INPUT}:
            return ["If the target may do so, add --unsupported unchanged-input."]
        return []

    def _pytest_lines(self) -> list[str]:
        source = self.pytest()
        if len(source) > LONGEST_PYTEST:
            return ["--pytest FILE saves the whole case as a test."]
        return ["As a pytest case (--pytest FILE saves it):", "", indent(source.rstrip(), "    ")]


def _convention_lines(convention: Convention) -> list[str]:
    scope = "every answer" if convention.explains_all else "the answers on ordinary scores, but not all"
    changes = [f"add {flag}" for flag in convention.add] + [f"drop {flag}" for flag in convention.drop]
    return [
        f"Another convention explains {scope}: the target {convention.meaning}.",
        f"If that is meant, {' and '.join(changes)}.",
    ]


def printable(text: str) -> str:
    """A target's words must not reach a terminal as control codes."""
    return "\n".join(map(shown, text.split("\n")))


def _labelled(name: str, value: Any) -> str:
    """A short value stands beside its name, and a matrix or a text under it."""
    label = name.replace("_", " ") + ":"
    if isinstance(value, str):
        return f"{label}\n{indent(value.strip(), '    ')}"
    if isinstance(value, np.ndarray) and value.ndim == 2:
        if len(value) <= WIDEST_MATRIX + 1:
            return f"{label}\n{indent(_grid(value), '    ')}"
        text = _nonzero_cells(value)
    elif isinstance(value, np.ndarray):
        text = str(value.tolist())
    elif isinstance(value, dict):
        text = ", ".join(f"{key} {number:.15g}" for key, number in value.items())
    else:
        text = str(value)
    return f"{label:<11} {text}"


def _grid(matrix: np.ndarray) -> str:
    width = max(len(f"{cell:.12g}") for cell in matrix.flat)
    return "\n".join("  ".join(f"{cell:{width}.12g}" for cell in row) for row in matrix)


def _nonzero_cells(matrix: np.ndarray) -> str:
    shape = f"{len(matrix)} by {len(matrix)}"
    cells = np.argwhere(matrix)
    if len(cells) > MOST_LISTED_CELLS:
        return f"{shape}, too large to show"
    listed = ", ".join(f"[{row}, {column}] = {matrix[row, column]:.12g}" for row, column in cells)
    return f"{shape}, all 0 but {listed}" if listed else f"{shape}, all 0"
