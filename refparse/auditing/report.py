"""The outcome of an audit: as text, as JSON, and as a pytest file that needs only NumPy and the target."""

import json
from dataclasses import dataclass
from textwrap import indent
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import CHANGED_INPUT, CRASH, EXCEPTION, HANG, Call, Finding, Problem
from refparse.auditing.cases.shrinking import needs
from refparse.auditing.kinds import Kind
from refparse.auditing.kinds.future_rewards import FutureRewards
from refparse.auditing.running.diagnosis import Convention
from refparse.auditing.running.session import Session
from refparse.auditing.settings import BEHAVIOURS, Settings
from refparse.auditing.targets.protocol import brief, spelled
from refparse.display.widths import shown

WIDEST_MATRIX, LARGEST_BATCH, LONGEST_PYTEST = 12, 4, 5000  # words, sentences and characters that are shown


@dataclass
class Report:
    session: Session
    findings: list[Finding]
    convention: Convention | None

    @property
    def passed(self) -> bool:
        return not self.findings

    def pytest(self, findings: list[Finding] | None = None) -> str:
        return pytest_source(findings or self.findings, self.session.kind, self.session.target.source())

    def as_json(self) -> str:
        session, settings = self.session, self.session.settings
        findings = [
            {
                "problem": each.problem.name,
                "message": each.problem.message,
                "family": each.call.family,
                "words": each.call.words,
                "input": each.call.arguments(settings),
                "sentence": each.problem.sentence,
                "earlier_inputs": [call.arguments(settings) for call in each.earlier],
                "evidence": each.problem.evidence,
                "pytest": self.pytest([each]),
            }
            for each in self.findings
        ]
        counts = {f: {"cases": n, "failed_calls": session.failures[f]} for f, n in session.cases.items()}
        report = {"kind": settings.kind, "target": session.target.name, "passed": self.passed}
        report |= {"seed": settings.seed, "cases": session.cases.total(), "longest": session.longest}
        report |= {"batches": self._batches(), "families": counts, "skipped": self._skipped()}
        report |= {"notes": session.notes, "convention": self.convention and self.convention._asdict()}
        return json.dumps(spelled(report | {"finding": next(iter(findings), None), "findings": findings}))

    def as_text(self, with_pytest: bool = True) -> str:
        session, settings = self.session, self.session.settings
        trees = "non-projective" if settings.non_projective else "projective"
        roots = "several roots" if settings.multi_root else "one root"
        lines = [
            f"{'PASS' if self.passed else 'FAIL'}: {settings.kind} of {session.target.name}",
            f"{session.cases.total()} cases of up to {session.longest} words "
            f"({trees}, {roots}, {settings.precision}, seed {settings.seed}).",
        ]
        if batches := ", ".join(f"{size} of {words}" for size, words in self._batches()):
            lines.append(f"The largest batches, as sentences of up to so many words: {batches}.")
        lines += session.notes
        if skipped := self._skipped():
            lines.append(f"Skipped, as declared: {', '.join(skipped)}.")
        for finding in self.findings:
            lines += ["", *self._finding_lines(finding)]
        lines += ["", *self._advice()] if self.findings else []
        if self.findings and with_pytest and len(source := self.pytest()) <= LONGEST_PYTEST:
            lines += ["", "As a pytest case (--pytest FILE saves it):", "", indent(source.rstrip(), "    ")]
        elif self.findings and with_pytest:
            lines += ["", "--pytest FILE saves the whole case as a test."]
        return printable("\n".join(lines))

    def _batches(self) -> list[tuple[int, int]]:
        """The size and length of each batch that no other matched in both."""
        shapes = sorted(self.session.times) if self.session.settings.takes_batches else []
        return [(b, n) for n, b in shapes if sum(words >= n and size >= b for words, size in shapes) == 1]

    def _skipped(self) -> list[str]:
        longest, supports = self.session.settings.max_length, self.session.settings.supports
        skipped = [behaviour for behaviour in BEHAVIOURS if not supports(behaviour)]
        return skipped + [f"sentences of more than {longest} words"] * (longest < Settings.max_length)

    def _finding_lines(self, finding: Finding) -> list[str]:
        call, problem = finding.call, finding.problem
        needed = " and ".join(sorted(needs(call, self.session.kind)))
        lines = [f"{problem.name}: {problem.message}" + f" (with {needed})" * bool(needed), ""]
        for earlier in finding.earlier:
            lines += ["After a call with", *self._input_lines(earlier), "it is called with"]
        lines += self._input_lines(call, problem.sentence)
        if len(call.cases) > 1 and problem.evidence.keys() - {"printed"}:
            lines.append(f"for batch[{problem.sentence}]:")
        return lines + [_labelled(name, value) for name, value in problem.evidence.items()]

    def _input_lines(self, call: Call, blamed: int = 0) -> list[str]:
        kind, settings, size = self.session.kind, self.session.settings, len(call.cases)
        layout = "[dependent, head]" if settings.transposed else "[head, dependent]"
        lines = [f"a batch of {size} of up to {call.words} words, with"] * (size > LARGEST_BATCH)
        for row in range(size) if size <= LARGEST_BATCH else [blamed]:
            case, name = call.cases[row], f"batch[{row}]" if settings.takes_batches else "scores"
            lines.append(_labelled(name + layout if case.values.ndim == 2 else "gold heads", case.values))
            lines += [_labelled(*extra) for extra in case.extras.items()]
            if isinstance(kind, FutureRewards) and (state := kind.state(case)):
                lines.append(f"state:      stack {brief([*state.stack])}, buffer {brief([*state.buffer])}")
        return lines + [_labelled("padding", call.padding)] * (call.padding != 0)

    def _advice(self) -> list[str]:
        """A wrong answer may be a real bug, so only a target that refuses input is told how to skip it."""
        records, failures, convention = self.session.records, self.session.failures, self.convention
        lines = [f"Failed calls, by family: {', '.join(f'{name} ({n})' for name, n in failures.items())}."]
        problems = {record.problem.name for record in records if record.problem}
        answered = [each for each in records if not each.problem and not (each.reply and each.reply.failure)]
        limit = max((record.call.words for record in answered), default=0)
        if convention:
            add, drop, meaning, explains_all = convention
            scope = "every answer" if explains_all else "the answers on ordinary scores, but not all"
            changes = " and ".join([*map("add {}".format, add), *map("drop {}".format, drop)])
            lines.append(f"Another convention explains {scope}: the target {meaning}.")
            lines.append(f"If that is meant, {changes}.")
        elif limit and all(record.call.words > limit for record in records if record.problem):
            advice = f"; if that is its limit, add --max-length {limit}" * (problems <= {EXCEPTION, CRASH})
            lines.append(f"No call of more than {limit} words passed{advice}.")
        elif problems == {EXCEPTION} and failures.keys() <= {"masks", "ties"}:
            lines.append(f"If it refuses these on purpose, add --unsupported {','.join(failures)}.")
        elif problems == {CHANGED_INPUT}:
            lines.append("If the target may do so, add --unsupported unchanged-input.")
        return lines


def printable(text: str) -> str:
    """A target's words must not reach a terminal as control codes."""
    return "\n".join(map(shown, text.split("\n")))


def _labelled(name: str, value: Any) -> str:
    if isinstance(value, np.ndarray):
        text = _matrix(value) if value.ndim == 2 else str(value.tolist())
    elif isinstance(value, dict):
        text = ", ".join(f"{key} {each:.15g}" for key, each in value.items())
    else:
        text = "\n" + indent(value.strip(), "    ") if isinstance(value, str) else str(value)
    return f"{name.replace('_', ' ') + ':':<11}{'' if text.startswith(chr(10)) else ' '}{text}"


def _matrix(matrix: np.ndarray) -> str:
    if len(matrix) > WIDEST_MATRIX + 1:
        cells = [f"[{i}, {j}] = {matrix[i, j]:.12g}" for i, j in np.argwhere(matrix)[:21]]
        listed = "all 0" + " but " * bool(cells) + ", ".join(cells)
        return f"{len(matrix)} by {len(matrix)}, " + (listed if len(cells) <= 20 else "too large to show")
    width = max(len(f"{cell:.12g}") for cell in matrix.flat)
    return "".join("\n    " + "  ".join(f"{cell:{width}.12g}" for cell in row) for row in matrix)


_IMPORTS = "from math import inf, nan\n\nimport numpy as np\nimport pytest\n"
_UNCHANGED = "given = copy.deepcopy([{0}])\ntarget(*given)\nnp.testing.assert_equal(given, [{0}])\n"
_WATCHED = """\
import faulthandler
faulthandler.dump_traceback_later({timeout!r}, exit=True)
try:
{body}finally:
    faulthandler.cancel_dump_traceback_later()
"""


def pytest_source(findings: list[Finding], kind: Kind, target_source: str) -> str:
    source, settings = f"{_IMPORTS}\n{target_source}", kind.settings
    for number, (call, problem, earlier, repeatable) in enumerate(findings, 1):
        names = ", ".join(call.arguments(settings))
        check = _check(call, problem, kind, names)
        if problem.name == HANG and "subprocess" not in target_source:
            check = _WATCHED.format(timeout=min(settings.timeout, 1e6), body=indent(check, "    "))
        body = f"target({names})\n".join(_assignments(each, kind) for each in (*earlier, call)) + check
        if not repeatable:
            body = "for _ in range(1000):  # it fails only now and then\n" + indent(body, "    ")
        name = settings.kind.replace("-", "_") + f"_{number}" * (number > 1)
        source += f"\n\ndef test_{name}():\n{indent(body, '    ')}"
    return source


def _check(call: Call, problem: Problem, kind: Kind, names: str) -> str:
    if problem.name == CHANGED_INPUT:
        return "import copy\n" + _UNCHANGED.format(names)
    case, source = call.cases[problem.sentence], f"answer = target({names})\n"
    if kind.excuses_exception(call):
        source = f"try:\n    {source}except Exception:\n    return  # there is no tree\n"
    if not kind.has_tree(case) and not kind.settings.strict_no_tree:
        return source
    if kind.settings.takes_batches:
        source += f"scores, answer = list(zip(batch, answer, strict=True))[{problem.sentence}]\n"
    return source + (problem.assertion or kind.assertion(case))


def _assignments(call: Call, kind: Kind) -> str:
    if not kind.settings.takes_batches:
        return "".join(f"{key} = {_literal(each)}\n" for key, each in call.arguments(kind.settings).items())
    rows = [_literal(case.values) for case in call.cases]
    distinct = list(dict.fromkeys(rows))
    source = "batch = [\n" + "".join(indent(f"{each},\n", "    ") for each in distinct) + "]\n"
    if distinct != rows:
        source += f"batch = [batch[row].copy() for row in {list(map(distinct.index, rows))}]\n"
    if kind.settings.padded:
        source += "lengths = np.array([len(each) - 1 for each in batch])\n"
        pad = f"np.pad(each, (0, {call.words + 1} - len(each)), constant_values={call.padding})"
        source += f"scores = np.array([{pad} for each in batch])\n"
    return source


def _literal(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return repr(value)
    if len(value) > 8 and np.count_nonzero(value) < value.size / 8:  # as each cell's place and score
        cells = np.flatnonzero(value)
        listed = f"{cells.tolist()}, {value.ravel()[cells].tolist()}, {value.size}"
        return f"np.bincount({listed}).reshape({value.shape})" if cells.size else f"np.zeros({value.shape})"
    rows = [", ".join(repr(cell).removesuffix(".0") for cell in row) for row in value.tolist()]
    return "np.array([\n" + "".join(f"    [{row}],\n" for row in rows) + "], dtype=float)"
