"""Plants a seeded sample of generated faults, one at a time, and lists those that no claim or test catches.

It works in a copy of the checkout. If it is stopped, the same command goes on from where it was.
"""

import argparse
import json
import tempfile
from pathlib import Path

from refparse.cli import DONE, FAULT_FOUND, Arguments, natural, positive, run_command
from refparse.runtime.errors import InputError, log

from .copy_of_tree import CopyOfTree
from .footprints import check_files, footprints
from .mutants import in_seeded_order
from .report import SURVIVED, report, verdict
from .trial import Outcome, Trials


def _stored_outcomes(store: Path) -> dict[str, Outcome]:
    lines = store.read_text().splitlines() if store.exists() else []
    outcomes = [Outcome(**json.loads(line)) for line in lines]
    return {outcome.name: outcome for outcome in outcomes}


def _outcomes(options: argparse.Namespace, tree: CopyOfTree) -> list[Outcome]:
    sample = in_seeded_order(tree.package, options.only, options.seed)[: options.count]
    if not sample:
        raise InputError(f"there is nothing to mutate in refparse/{' or '.join(options.only)}")
    files = check_files(tree, options.checks)
    if not files:
        raise InputError(f"no file of checks starts with {' or '.join(options.checks)}")

    options.run.mkdir(parents=True, exist_ok=True)
    store = options.run / f"seed-{options.seed}.jsonl"
    outcomes = _stored_outcomes(store)
    if options.again:
        outcomes = {name: outcome for name, outcome in outcomes.items() if verdict(outcome) != SURVIVED}
    if any(mutant.name not in outcomes for mutant in sample):
        traced = options.run.resolve() / "footprints.jsonl"
        saved_fixtures = options.run.resolve() / "fixtures"
        checks, fixtures = footprints(tree, files, traced, saved_fixtures, options.retrace)
        trials = Trials(tree, checks, fixtures, saved_fixtures, options.budget)
        for number, mutant in enumerate(sample, 1):
            if mutant.name in outcomes:
                continue
            outcome = trials.outcome(mutant)
            outcomes[mutant.name] = outcome
            with store.open("a") as file:
                print(json.dumps(outcome._asdict()), file=file)
            log.info("%d of %d: %s:%d %s", number, len(sample), mutant.path, mutant.line, verdict(outcome))
    return [outcomes[mutant.name] for mutant in sample]


def _run(options: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory(prefix="mutate-") as folder:
        outcomes = _outcomes(options, CopyOfTree(options.checkout, Path(folder)))
    print(report(outcomes))
    return FAULT_FOUND if SURVIVED in map(verdict, outcomes) else DONE


def main(argv: list[str] | None = None) -> int:
    arguments = Arguments("mutate", __doc__)
    add = arguments.add_argument
    add("--seed", type=natural, default=1, metavar="N", help="of the sample (default: 1)")
    add("--count", type=positive, default=300, metavar="N", help="of mutants (default: 300)")
    add("--only", nargs="+", default=[""], metavar="PATH", help="mutate just these, under refparse/")
    add(
        "--checks", nargs="+", default=[""], metavar="PATH", help="run just these, such as verify or tests/nn"
    )
    add("--budget", type=positive, default=30, metavar="SECONDS", help="of checks for a mutant (default: 30)")
    add("--again", action="store_true", help="try the survivors again")
    add("--no-retrace", dest="retrace", action="store_false", help="keep the old footprints of edited tests")
    add("--run", type=Path, default=Path("runs/mutation"), metavar="DIR", help="where results are kept")
    add("--checkout", type=Path, default=Path(__file__).parents[2], metavar="DIR", help="default: this one")
    return run_command(arguments, _run, argv)


if __name__ == "__main__":
    raise SystemExit(main())
