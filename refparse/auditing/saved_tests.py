"""Writes findings as a pytest file that needs only NumPy and the target."""

from pathlib import Path
from textwrap import indent
from typing import Any

import numpy as np

from refparse.auditing.cases.calls import CHANGED_INPUT, TIMEOUT, Call, Finding, ReplyProblem
from refparse.auditing.kinds import Kind
from refparse.auditing.targets.function import LONGEST_WAIT, Target

_IMPORTS = """\
from math import inf, nan

import numpy as np
import pytest
"""
_LEAVES_INPUT_UNCHANGED = """\
import copy
given = copy.deepcopy([{names}])
target(*given)
np.testing.assert_equal(given, [{names}])
"""
_CALL_THAT_MAY_RAISE = """\
try:
    answer = target({names})
except Exception:
    return  # there is no tree
"""
_WITH_A_TIMEOUT = """\
import faulthandler
faulthandler.dump_traceback_later({timeout!r}, exit=True)
try:
{body}finally:
    faulthandler.cancel_dump_traceback_later()
"""
_PADS_THE_BATCH = """\
lengths = np.array([len(each) - 1 for each in batch])
scores = np.array([np.pad(each, (0, {nodes} - len(each)), constant_values={padding}) for each in batch])
"""


def pytest_source(findings: list[Finding], kind: Kind, target: Target, folder: Path | None) -> str:
    """One test for each finding. `folder` is where the file will be saved, if that is known."""
    source = f"{_IMPORTS}\n{target.source(folder)}"
    name = "test_" + kind.settings.kind.replace("-", "_")
    for number, finding in enumerate(findings, 1):
        suffix = f"_{number}" if number > 1 else ""
        source += f"\n\ndef {name}{suffix}():\n{_indented(_body(finding, kind))}"
    return source


def _indented(source: str) -> str:
    return indent(source, "    ")


def _body(finding: Finding, kind: Kind) -> str:
    names = ", ".join(finding.call.arguments(kind.settings))
    body = ""
    for earlier in finding.earlier:
        body += _assignments(earlier, kind) + f"target({names})\n"
    check = _check(finding.call, finding.problem, kind, names)
    if finding.problem.name == TIMEOUT:
        timeout = min(2 * kind.settings.timeout, LONGEST_WAIT)  # as for any first call
        check = _WITH_A_TIMEOUT.format(timeout=timeout, body=_indented(check))
    body += _assignments(finding.call, kind) + check
    if not finding.repeatable:
        return "for _ in range(1000):  # it fails only now and then\n" + _indented(body)
    return body


def _check(call: Call, problem: ReplyProblem, kind: Kind, names: str) -> str:
    """Source that calls the target with the arguments of these names, and judges the answer."""
    if problem.name == CHANGED_INPUT:
        return _LEAVES_INPUT_UNCHANGED.format(names=names)
    if kind.excuses_exception(call):
        source = _CALL_THAT_MAY_RAISE.format(names=names)
    else:
        source = f"answer = target({names})\n"
    case = call.cases[problem.sentence]
    if not kind.needs_answer(case):
        return source
    if kind.settings.takes_batches:
        source += f"scores, answer = list(zip(batch, answer, strict=True))[{problem.sentence}]\n"
    return source + (problem.assertion or kind.assertion(case))


def _assignments(call: Call, kind: Kind) -> str:
    """Source that sets a variable for each of the target's arguments."""
    if not kind.settings.takes_batches:
        arguments = call.arguments(kind.settings)
        return "".join(f"{name} = {_literal(value)}\n" for name, value in arguments.items())
    rows = [_literal(case.values) for case in call.cases]
    distinct = list(dict.fromkeys(rows))
    source = "batch = [\n" + "".join(_indented(f"{each},\n") for each in distinct) + "]\n"
    if distinct != rows:
        source += f"batch = [batch[row].copy() for row in {list(map(distinct.index, rows))}]\n"
    if kind.settings.padded:
        source += _PADS_THE_BATCH.format(nodes=call.words + 1, padding=call.padding)
    return source


def _literal(value: Any) -> str:
    if not isinstance(value, np.ndarray):
        return repr(value)
    cells = np.flatnonzero(value)
    if len(value) > 8 and not cells.size:
        return f"np.zeros({value.shape})"
    if len(value) > 8 and cells.size < value.size / 8:  # as each cell's place and score
        scores = value.ravel()[cells]
        return f"np.bincount({cells.tolist()}, {scores.tolist()}, {value.size}).reshape({value.shape})"
    rows = [", ".join(repr(cell).removesuffix(".0") for cell in row) for row in value.tolist()]
    return "np.array([\n" + "".join(f"    [{row}],\n" for row in rows) + "], dtype=float)"
