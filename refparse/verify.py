"""Checks the papers' statements, and refparse's own code, against brute force and against the Coq proofs.

example:
  refparse verify
  refparse verify --claim theorem --max-length 5 --details
"""

import argparse
import json
import time
from collections.abc import Sequence
from importlib import import_module

from refparse.cli import DONE, FAULT_FOUND, Arguments, positive, run_command

__all__ = ["main"]

HARNESS = "refparse.bundle.verify.harness"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("verify", __doc__)
    arguments.add_argument(
        "--claim",
        action="append",
        default=[],
        metavar="NAME",
        help="check just this claim, or this group of claims, such as charts; may be repeated",
    )
    arguments.add_argument(
        "--max-length",
        type=positive,
        metavar="N",
        help="check sentences of up to N words, or as near to N as each claim can finish (default: about 7)",
    )
    arguments.add_argument(
        "--details",
        action="store_true",
        help="also print a table of all the claims, and every counterexample",
    )
    arguments.add_argument("--json", action="store_true", help="print the whole report as one JSON object")
    arguments.add_jobs()
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> int:
    start = time.perf_counter()
    # These import NumPy, which must wait until `run_command` has set its number of threads.
    coq = import_module(f"{HARNESS}.coq")
    report = import_module(f"{HARNESS}.report")
    runner = import_module(f"{HARNESS}.runner")

    is_quick = options.max_length is not None and options.max_length <= runner.SHORT
    asked_for = runner.chosen(options.claim)
    claims, proofs_not_checked = coq.runnable(asked_for, named=bool(options.claim), quick=is_quick)
    results = runner.run(claims, options.max_length, options.jobs)

    found = report.as_json(results, time.perf_counter() - start, proofs_not_checked)
    if options.json:
        print(json.dumps(found, indent=2))
    else:
        print(report.as_text(found, options.details))
    return DONE if found["ok"] else FAULT_FOUND


if __name__ == "__main__":
    raise SystemExit(main())
