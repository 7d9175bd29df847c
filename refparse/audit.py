"""Checks your own decoder or oracle against refparse, and shows the smallest failing input.

example:
  refparse audit best-tree my_decoder.py:decode --multi-root
"""

import argparse
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from refparse.auditing.settings import BEHAVIOURS, KINDS, MOVES, PRECISIONS, ROOTS, Settings, flag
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
from refparse.runtime.errors import InputError, log
from refparse.runtime.overwriting import refuse_overwriting

__all__ = ["main"]


class _Arguments(Arguments):
    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Lets flags stand between KIND and the optional TARGET."""
        return self.parse_intermixed_args(args, namespace)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _Arguments("audit", __doc__)
    add = arguments.add_argument
    add("kind", choices=[*KINDS, "trace"], metavar="KIND", help=", ".join([*KINDS, "trace"]))
    help = "FILE.py:function, package.module:function, supar, torch-struct or synjax; or a trace file"
    add("target", nargs="?", metavar="TARGET", help=help)
    add("--json", action="store_true", help="print the report as one JSON object")
    add("--pytest", metavar="FILE", help="save the failing cases as tests")

    add = arguments.add_argument_group("in place of TARGET").add_argument
    add("--program", metavar="COMMAND", help="a program that answers JSON lines")
    add("--export", metavar="CASES", help="write the cases, to be answered elsewhere")
    add("--judge", nargs=2, metavar=("CASES", "ANSWERS"), help="judge the answers to exported cases")

    add = arguments.add_argument_group("what the target does").add_argument
    switch = partial(add, action="store_true")
    switch("--multi-root", help="ROOT may have several children")
    switch("--non-projective", help="arcs may cross")
    switch("--batched", help="it takes a list of matrices, and returns a list")
    switch("--padded", help="it takes one padded array and the lengths")
    add("--moves", choices=MOVES, help="an oracle's transition system (default: arc-eager)")
    add("--root", choices=ROOTS, help="where an oracle puts ROOT (default: first)")
    add("--precision", choices=PRECISIONS, help="what it computes in (default: float64; for trace, float32)")
    switch("--transposed", help="its matrices are [dependent, head]")
    switch("--weights", help="it takes exp(score), with 0 for a forbidden arc")
    switch("--linear", help="it returns Z, not log Z")
    switch("--log-marginals", help="it returns log-probabilities")
    switch("--strict-no-tree", help="it must notice that no tree exists")
    help = f"behaviours to skip: {', '.join(BEHAVIOURS)}"
    add("--unsupported", action="extend", type=lambda text: text.split(","), metavar="A,B", help=help)
    add("--max-length", type=positive, metavar="N", help="the longest sentence to try (default: 513)")

    add = arguments.add_argument_group("the run").add_argument
    add("--seed", type=natural, metavar="N", help="picks the cases (default: 0)")
    add("--budget", type=float, metavar="SECONDS", help="the target's own time in all (default: 30)")
    add("--timeout", type=float, metavar="SECONDS", help="the silence that counts as a hang (default: 15)")
    add("--model", metavar="DIR", help="for trace (default: as for parse)")
    # The target keeps the user's thread counts, which `run_command` is about to set to 1.
    return run_command(arguments, partial(_run, environment=dict(os.environ)), argv)


def _run(options: argparse.Namespace, environment: Mapping[str, str]) -> int:
    from refparse.auditing.running import runner
    from refparse.auditing.targets.program import Program, Worker
    from refparse.corpus.text_files import text_output

    refuse_overwriting(_inputs(options), outputs={"--pytest": options.pytest, "--export": options.export})
    if options.kind == "trace":
        return _run_trace(options)
    if options.model is not None:
        raise InputError("--model is for trace")
    sources = options.target, options.program, options.export, options.judge
    if sum(each is not None for each in sources) != 1:
        raise InputError("give one of TARGET, --program, --export and --judge (see --help)")
    given = {field.name: getattr(options, field.name) for field in fields(Settings)}
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    if options.export is not None:
        log.info("wrote %d requests", runner.export(options.export, settings))
        return DONE
    if options.judge:
        report = runner.judge(options.judge[0], options.judge[1], settings)
    elif options.program is None:
        report = runner.audit(Worker(options.target, settings, environment))
    else:
        report = runner.audit(Program(options.program, settings, environment))
    _show(report.as_json() if options.json else report.as_text(with_pytest=options.pytest is None))
    if report.findings and options.pytest is not None:
        with text_output(options.pytest) as file:
            file.write(report.pytest())
        log.info("saved the case as %s", options.pytest)
    return DONE if report.passed else FAULT_FOUND


def _inputs(options: argparse.Namespace) -> dict[str, Sequence[str | Path]]:
    """The files that each argument may name."""
    target = options.target or ""
    module = target.rpartition(":")[0]  # of FILE.py:function or package.module:function
    return {
        "TARGET": [target, module, module.replace(".", "/") + ".py"],
        "--program": [word.strip("'\"") for word in (options.program or "").split()],
        "--judge": options.judge or [],
        "--model": model_files(options.model),
    }


def _run_trace(options: argparse.Namespace) -> int:
    from refparse.auditing.traces.audit import audit_trace

    if options.target is None:
        raise InputError("give the trace: refparse audit trace FILE --model DIR")
    for name, value in vars(options).items():
        if value and name not in ("kind", "target", "model", "precision", "json"):
            raise InputError(f"{flag(name)} is not for trace")
    directory = Path(options.model or default_model())
    report = audit_trace(options.target, directory, options.precision or "float32")
    _show(report.as_json() if options.json else report.as_text())
    return DONE if report.passed else FAULT_FOUND


def _show(text: str) -> None:
    encoding = sys.stdout.encoding
    print(text.encode(encoding, "backslashreplace").decode(encoding))


if __name__ == "__main__":
    sys.exit(main())
