"""Plants each fault in turn, and shows which claims catch it. This is `make verify-faults`."""

import argparse
from concurrent.futures import ThreadPoolExecutor

from refparse.cli import DONE, FAULT_FOUND, Arguments, run_command
from refparse.runtime.errors import InputError

from . import FAULTS, Fault, catchers


def _run(options: argparse.Namespace) -> int:
    faults = [fault for fault in FAULTS if options.text in f"{fault.path} {fault.name} {fault.claims}"]
    if not faults:
        raise InputError(f"no fault has {options.text!r} in its file, name or claim")
    # A claim that fails on the unchanged source would seem to catch everything.
    controls = {Fault("", "runtime/errors.py", "class Input", "class Input", *fault[4:]) for fault in faults}
    width, survivors = max(len(fault.name) for fault in faults), 0
    with ThreadPoolExecutor(options.jobs) as pool:
        if failing := {name for caught in pool.map(catchers, controls) for name in caught}:
            print(f"With no fault planted, these claims already fail: {', '.join(sorted(failing))}")
            return FAULT_FOUND
        for fault, caught in zip(faults, pool.map(catchers, faults)):
            by = ", ".join(f"{name} (length {length})" for name, length in caught.items())
            print(f"{fault.path:<30}{fault.name:<{width}}  {by or f'SURVIVED {fault.claims}'}", flush=True)
            survivors += not caught
    print(f"\n{len(faults) - survivors} of {len(faults)} faults caught")
    return FAULT_FOUND if survivors else DONE


if __name__ == "__main__":
    arguments = Arguments("verify-faults", __doc__)
    arguments.add_argument("text", nargs="?", default="", help="just the faults that have this in their line")
    arguments.add_jobs()
    raise SystemExit(run_command(arguments, _run, None))
