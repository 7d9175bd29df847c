"""Writes a finding as a pytest file that needs only NumPy and the target. Users' text enters by repr."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

import numpy as np

from refparse.auditing.adapters import ADAPTERS, adapter_keywords
from refparse.auditing.cases import HANG, Call, Finding
from refparse.auditing.kinds import Kind
from refparse.auditing.kinds.base import CHANGED_INPUT
from refparse.auditing.protocol import VERSION
from refparse.auditing.settings import Settings

_IMPORTS = "from math import inf\n\nimport numpy as np\nimport pytest\n"
_FROM_FILE = """\
import runpy
import sys
{imports}
sys.path.insert(0, {folder!r})
target = runpy.run_path({path!r})[{name!r}]{attributes}
"""
_FROM_MODULE = """\
import importlib
{imports}
target = getattr(importlib.import_module({module!r}), {name!r}){attributes}
"""
_PROGRAM = """\
import json
import subprocess
{imports}
sent = []


def target(*arguments):
    sent.append({{"id": len(sent) + 1, **{fields!r}}})
    sent[-1]["words"] = {words}
    sent[-1].update(zip({names!r}, arguments))
    lines = [json.dumps(each, separators=(",", ":"), default=np.ndarray.tolist) for each in sent]
    text = "\\n".join(lines).replace("-Infinity", '"-inf"') + "\\n"
    done = subprocess.run(
        {command!r},
        input=text, stdout=subprocess.PIPE, text=True, timeout={timeout!r},
    )
    replies = [json.loads(line) for line in done.stdout.splitlines() if line.strip()]
    assert [reply["id"] for reply in replies] == [each["id"] for each in sent]
    if replies[-1].get("error"):
        raise RuntimeError(replies[-1]["error"])
    return replies[-1]["answer"]
"""


def named_preamble(target: str, settings: Settings) -> str:
    """Source that defines `target`, as each of the preambles does."""
    if target in ADAPTERS:
        adapter = ADAPTERS[target][0]
        call = f"{adapter.__name__}(scores, **{adapter_keywords(settings)!r})"
        source = inspect.getsource(adapter)
        return f"from typing import Any\n{_IMPORTS}\n\n{source}\n\ndef target(scores):\n    return {call}\n"
    place, _, dotted = target.rpartition(":")
    name, *rest = dotted.split(".")
    attributes = "".join(f"\ntarget = getattr(target, {each!r})" for each in rest)
    if not place.endswith(".py"):
        return _FROM_MODULE.format(imports=_IMPORTS, module=place, name=name, attributes=attributes)
    path = Path(place).resolve()
    return _FROM_FILE.format(
        imports=_IMPORTS, folder=str(path.parent), path=str(path), name=name, attributes=attributes
    )


def program_preamble(command: Sequence[str], settings: Settings) -> str:
    fields = {"version": VERSION, "kind": settings.kind, "precision": settings.precision, **settings.tree_set}
    names, words = ["scores", "actions"], "len(arguments[0]) - 1"
    if settings.batched:
        names, words = ["batch"], "max(map(len, arguments[0])) - 1"
    elif settings.kind == "oracle":
        names, words = ["gold_heads", "actions"], "len(arguments[0])"
    program = str(Path(command[0]).absolute()) if "/" in command[0] else command[0]
    return _PROGRAM.format(
        imports=_IMPORTS,
        fields=fields | {"family": "pytest"},
        words=words,
        names=names,
        command=[program, *command[1:]],
        timeout=min(settings.timeout, 1e6),
    )


def blank_preamble() -> str:
    return f"{_IMPORTS}\n# Import the function under test here, as `target`.\n"


def pytest_source(finding: Finding, kind: Kind, preamble: str) -> str:
    call, problem, settings = finding.call, finding.problem, kind.settings
    case, first = call.cases[problem.index], "batch" if settings.batched else _name(finding.call)
    arguments = first + (", actions" if case.actions is not None else "")
    body = "".join(
        f"{_assignments(earlier, settings.batched)}target({arguments})\n" for earlier in finding.earlier
    )
    body += _assignments(call, settings.batched)
    imports = ""
    if problem.name == CHANGED_INPUT:
        imports = "import copy\n"
        body += f"given = copy.deepcopy([{arguments}])\ntarget(*given)\n"
        body += f"np.testing.assert_equal(given, [{arguments}])\n"
    else:
        checked = _call_and_check(finding, kind, arguments)
        if problem.name == HANG and "subprocess" not in preamble:
            imports = "import faulthandler\n"
            body += f"faulthandler.dump_traceback_later({min(settings.timeout, 1e6)!r}, exit=True)\n"
            checked = (
                f"try:\n{indent(checked, '    ')}finally:\n    faulthandler.cancel_dump_traceback_later()\n"
            )
        body += checked
    if not finding.repeatable:
        body = "for _ in range(1000):  # it fails only now and then\n" + indent(body, "    ")
    return f"{imports}{preamble}\n\ndef test_{settings.kind.replace('-', '_')}():\n{indent(body, '    ')}"


def _call_and_check(finding: Finding, kind: Kind, arguments: str) -> str:
    call, problem, settings = finding.call, finding.problem, kind.settings
    source = f"answer = target({arguments})\n"
    if kind.lacks_a_tree(call) and (kind.may_raise or not settings.strict_no_tree):
        source = f"try:\n    {source}except Exception:\n    return  # there is no tree\n"
    case = call.cases[problem.index]
    if not kind.has_tree(case) and not settings.strict_no_tree:
        return source
    if settings.batched:
        source += "answers = list(answer)\nassert len(answers) == len(batch)\n"
        source += f"scores, answer = batch[{problem.index}], answers[{problem.index}]\n"
    return source + (problem.assertion or kind.assertion(case))


def _name(call: Call) -> str:
    return "scores" if call.cases[0].values.ndim == 2 else "gold_heads"


def _assignments(call: Call, batched: bool) -> str:
    if batched:
        return (
            "batch = [\n"
            + "".join(indent(f"{_literal(case.values)},\n", "    ") for case in call.cases)
            + "]\n"
        )
    (case,) = call.cases
    actions = "" if case.actions is None else f"actions = {list(case.actions)}\n"
    return f"{_name(call)} = {_literal(case.values)}\n{actions}"


def _literal(values: np.ndarray) -> str:
    if values.ndim == 1:
        return str(values.tolist())
    if len(values) > 8 and not values.any():
        return f"np.zeros({values.shape})"
    rows = [", ".join(repr(cell).removesuffix(".0") for cell in row) for row in values.tolist()]
    return "np.array([\n" + "".join(f"    [{row}],\n" for row in rows) + "], dtype=float)"
