"""Checks your own decoder, oracle or port against refparse, and shows where it goes wrong.

example:
  refparse audit best-tree my_decoder.py:decode --multi-root

The exit status is 0 for a pass, 1 for a fault, 2 for bad input, and 3 if time ran out first.
"""

import argparse
import json
import math
import os
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from refparse.auditing.settings import BEHAVIOURS, KINDS, MOVES, PRECISIONS, REWARDS, ROOTS, Settings, flag
from refparse.cli import (
    DONE,
    FAULT_FOUND,
    Arguments,
    default_model,
    model_files,
    natural,
    positive,
    run_command,
)
from refparse.corpus.text_files import STANDARD_STREAM, text_output
from refparse.runtime.errors import InputError, log
from refparse.runtime.overwriting import refuse_overwriting

__all__ = ["main"]

EXIT_STATUS = {"pass": DONE, "fail": FAULT_FOUND, "incomplete": 3}
# Each way to reach a decoder, and the flags that would do nothing with it.
IDLE_FLAGS = {
    "target": (),
    "program": (),
    "export": ("pytest", "budget", "timeout"),
    "judge": ("budget", "timeout"),
}
# The kinds that audit a port of a model, and all the flags that each of them takes.
PORT_FLAGS = {
    "trace": ("target", "model", "precision", "tolerance"),
    "gradients": ("target", "export", "model", "data", "precision", "tolerance"),
}
PORT_PRECISION = "float32"  # unless --precision is given


class _AuditArguments(Arguments):
    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Lets flags stand between KIND and the optional TARGET."""
        return self.parse_intermixed_args(args, namespace)


def main(argv: Sequence[str] | None = None) -> int:
    # The target keeps the user's thread counts, which `run_command` is about to set to 1.
    return run_command(_arguments(), partial(_run, environment=dict(os.environ)), argv)


def _arguments() -> Arguments:
    arguments = _AuditArguments("audit", __doc__)
    kinds = [*KINDS, *PORT_FLAGS]
    add = arguments.add_argument
    add("kind", choices=kinds, metavar="KIND", help=f"what to check: {', '.join(kinds)}")
    help = "FILE.py:function, package.module:function, supar, torch-struct or synjax; or a port's file"
    add("target", nargs="?", metavar="TARGET", help=help)

    add = arguments.add_argument_group("everyday").add_argument
    switch = partial(add, action="store_true")
    switch("--multi-root", help="the target lets ROOT have several children")
    switch("--non-projective", help="it lets arcs cross")
    add("--precision", choices=PRECISIONS, help="what it computes in (default: float64; a port, float32)")
    add("--max-length", type=positive, metavar="N", help="the longest sentence to try (default: 513)")
    add("--pytest", metavar="FILE", help="save the failing cases as tests")
    switch("--json", help="print the report as one JSON object")

    add = arguments.add_argument_group("the target's other conventions").add_argument
    switch = partial(add, action="store_true")
    switch("--batched", help="it takes a list of matrices, and returns a list")
    switch("--padded", help="it takes one padded array and the lengths")
    switch("--transposed", help="its matrices are [dependent, head]")
    switch("--weights", help="it takes exp(score), with 0 for a forbidden arc")
    switch("--linear", help="it returns Z, not log Z")
    switch("--log-marginals", help="it returns log-probabilities")
    add("--reward", choices=REWARDS, help="how its future rewards sum up the trees (default: max)")
    add("--moves", choices=MOVES, help="an oracle's transition system (default: arc-eager)")
    add("--root", choices=ROOTS, help="where an oracle puts ROOT (default: first)")
    switch("--strict-no-tree", help="it must notice that no tree exists")
    help = f"what to spare it: {', '.join(BEHAVIOURS)}"
    add("--unsupported", action="extend", type=lambda text: text.split(","), metavar="A,B", help=help)

    add = arguments.add_argument_group("code in another language, in place of TARGET").add_argument
    add("--program", metavar="COMMAND", help="a program that answers JSON lines")
    add("--export", metavar="FILE", help="write the cases with their answers, to replay without refparse")
    add("--judge", nargs=2, metavar=("CASES", "ANSWERS"), help="judge the answers to exported cases")

    add = arguments.add_argument_group("a port of a model: KIND is trace or gradients").add_argument
    add("--model", metavar="DIR", help="the model that was ported (default: as for parse)")
    add("--data", metavar="TREEBANK", help="for gradients: the sentences that the losses are summed over")
    help = "the error to allow: in a trace, absolute; in a gradient, as a share of its largest value"
    add("--tolerance", type=float, metavar="T", help=help)

    add = arguments.add_argument_group("the cases and the clock").add_argument
    add("--seed", type=natural, metavar="N", help="picks the random cases (default: 0)")
    help = f"stop once the target has taken so long in all (default: {Settings.budget:g}; inf for never)"
    add("--budget", type=float, metavar="SECONDS", help=help)
    help = f"stop if one call takes so long (default: {Settings.timeout:g})"
    add("--timeout", type=float, metavar="SECONDS", help=help)
    return arguments


def _run(options: argparse.Namespace, environment: Mapping[str, str]) -> int:
    try:
        refuse_overwriting(_inputs(options), outputs={"--pytest": options.pytest, "--export": options.export})
        if options.kind in PORT_FLAGS:
            return _audit_port(options)
        return _audit_decoder(options, environment)
    except InputError as error:
        if options.json:  # so that a program which reads the report always has one
            target = options.target or options.program
            fields = {"kind": options.kind, "target": target, "verdict": "error", "passed": False}
            print(json.dumps(fields | {"error": str(error)}))
        raise


def _inputs(options: argparse.Namespace) -> dict[str, Sequence[str | Path]]:
    """The files that each argument may name."""
    target = options.target or ""
    module = target.rpartition(":")[0]  # of FILE.py:function or package.module:function
    return {
        "TARGET": [target, module, module.replace(".", "/") + ".py"],
        "--program": [word.strip("'\"") for word in (options.program or "").split()],
        "--judge": options.judge or [],
        "--data": [options.data or ""],
        "--model": model_files(options.model),
    }


def _given(options: argparse.Namespace) -> dict[str, Any]:
    """The arguments that the user gave, but for KIND and --json, which every audit takes."""
    return {
        name: value
        for name, value in vars(options).items()
        if value is not None and value is not False and name not in ("kind", "json")
    }


def _audit_decoder(options: argparse.Namespace, environment: Mapping[str, str]) -> int:
    from refparse.auditing.kinds import checked_settings
    from refparse.auditing.running import case_files, runner
    from refparse.auditing.targets.program import Program, Worker

    given = _given(options)
    ways = [name for name in IDLE_FLAGS if name in given]
    if len(ways) != 1:
        raise InputError("give one of TARGET, --program, --export and --judge (see --help)")
    (way,) = ways
    _refuse_idle(options, IDLE_FLAGS[way], beside=way)
    flags = {name: value for name, value in given.items() if name not in (way, "pytest")}
    settings = checked_settings(options.kind, flags)

    if way == "export":
        if options.json and options.export == STANDARD_STREAM:
            raise InputError("--json and --export - cannot share standard output")
        count = case_files.export(options.export, settings)
        _say_exported(options, count, "requests")
        return DONE
    if way == "judge":
        cases, answers = options.judge
        report = case_files.judge(cases, answers, settings)
    elif way == "program":
        report = runner.audit(Program(options.program, settings, environment))
    else:
        report = runner.audit(Worker(options.target, settings, environment))

    _show(report.as_json() if options.json else report.as_text(with_pytest=options.pytest is None))
    if options.pytest is not None and report.cases_to_save:
        with text_output(options.pytest) as file:
            file.write(report.pytest(folder=Path(options.pytest).resolve().parent))
        log.info("saved the case as %s", options.pytest)
    return EXIT_STATUS[report.verdict]


def _audit_port(options: argparse.Namespace) -> int:
    for name in _given(options):
        if name not in PORT_FLAGS[options.kind]:
            raise InputError(f"{flag(name)} is not for {options.kind}")
    if options.tolerance is not None and not 0 < options.tolerance < math.inf:
        raise InputError(f"--tolerance must be a number above 0, not {options.tolerance}")
    model = Path(options.model or default_model())
    return _audit_trace(options, model) if options.kind == "trace" else _audit_gradients(options, model)


def _audit_trace(options: argparse.Namespace, model: Path) -> int:
    from refparse.auditing.traces.audit import audit_trace

    if options.target is None:
        raise InputError("give the trace: refparse audit trace FILE --model DIR")
    report = audit_trace(options.target, model, options.precision or PORT_PRECISION, options.tolerance)
    _show(report.as_json() if options.json else report.as_text())
    return EXIT_STATUS[report.verdict]


def _audit_gradients(options: argparse.Namespace, model: Path) -> int:
    from refparse.auditing.gradients import TOLERANCES, audit_gradients, export_gradients

    if options.data is None or (options.target is None) == (options.export is None):
        raise InputError("give --data TREEBANK, and either your port's FILE.npz or --export FILE.npz")
    if options.export is not None:
        _refuse_idle(options, ["precision", "tolerance"], beside="export")
        if options.export == STANDARD_STREAM:
            raise InputError("gradients are written as an .npz file, so --export needs a file's name")
        _say_exported(options, export_gradients(Path(options.export), model, options.data), "arrays")
        return DONE
    if options.tolerance is not None:
        _refuse_idle(options, ["precision"], beside="tolerance")
    tolerance = options.tolerance or TOLERANCES[options.precision or PORT_PRECISION]
    report = audit_gradients(Path(options.target), model, options.data, tolerance)
    _show(report.as_json() if options.json else report.as_text())
    return EXIT_STATUS[report.verdict]


def _refuse_idle(options: argparse.Namespace, names: Sequence[str], beside: str) -> None:
    for name in names:
        if name in _given(options):
            raise InputError(f"{flag(name)} does nothing with {flag(beside)}")


def _say_exported(options: argparse.Namespace, count: int, things: str) -> None:
    if options.json:
        print(json.dumps({"kind": options.kind, "file": options.export, things: count}))
    else:
        log.info("wrote %d %s to %s", count, things, options.export)


def _show(text: str) -> None:
    """Prints a report, with an escape for whatever the terminal's encoding lacks."""
    encoding = sys.stdout.encoding
    print(text.encode(encoding, "backslashreplace").decode(encoding))


if __name__ == "__main__":
    sys.exit(main())
