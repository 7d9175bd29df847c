"""Checks the paper's theorem and refparse's decoders against enumeration.

example:
  refparse verify --claim theorem --max-length 5
"""

import argparse
import json
import time
from collections.abc import Sequence
from importlib import import_module

from refparse.cli import DONE, FAULT_FOUND, Arguments, positive, run_command

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("verify", __doc__)
    add = arguments.add_argument
    help = "check sentences of up to N words, or as near to N as each claim can finish (default: about 7)"
    add("--max-length", type=positive, metavar="N", help=help)
    help = "check just this claim, or this group of claims, such as charts; may be repeated"
    add("--claim", action="append", default=[], metavar="NAME", help=help)
    add("--json", action="store_true", help="print the report as one JSON object")
    arguments.add_jobs()
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> int:
    start = time.perf_counter()
    harness = "refparse.bundle.verify.harness"
    runner, report, coq = (import_module(f"{harness}.{name}") for name in ("runner", "report", "coq"))
    quick = options.max_length is not None and options.max_length <= runner.SHORT
    claims, proofs_not_checked = coq.runnable(runner.chosen(options.claim), bool(options.claim), quick)
    results = runner.run(claims, options.max_length, options.jobs)
    found = report.as_json(results, time.perf_counter() - start, proofs_not_checked)
    print(json.dumps(found, indent=2) if options.json else report.as_text(found))
    return DONE if found["ok"] else FAULT_FOUND


if __name__ == "__main__":
    raise SystemExit(main())
