"""Measures the audit itself: PYTHONPATH=.:tests python tests/benchmarks/audit.py MODE [NAME...]

sound   the independent targets of tests/auditing/audit_targets.py, on 20 seeds in every precision
faults  the planted faults of tests/auditing/audit_faults.py
time    default audits of fast targets, each in a process of their own
"""

import argparse
import os
import random
import time
import warnings

import numpy as np
from auditing import audit_targets
from auditing.audit_faults import FAULTS

from refparse.auditing.cases import plan
from refparse.auditing.cases.families import FAMILIES
from refparse.auditing.running import oracle_walk
from refparse.auditing.running.runner import audit
from refparse.auditing.settings import PRECISIONS, Settings
from refparse.auditing.targets.function import Function
from refparse.auditing.targets.program import Worker

SEEDS, UNHURRIED = range(20), {"budget": 1e9, "timeout": 1e9}
FAST = {
    "best-tree": ("best-tree", "refparse:best_tree", {}),
    "batched": ("marginals", "refparse.batch:marginals", {"batched": True}),
    "entropy": ("entropy", "refparse:entropy", {}),
    "k-best": ("k-best", "refparse:k_best_trees", {}),
    "future-rewards": ("future-rewards", "refparse:future_rewards", {}),
    "constrained": ("constrained", "auditing.audit_targets:constrained", {}),
    "sample": ("sample", "auditing.audit_targets:sample", {}),
    "oracle": ("oracle", "auditing.audit_targets:hybrid", {"moves": "arc-hybrid"}),
}


def thin_out(seed, longest):
    """Leaves this seed a few calls of one short length and of one longer one, which it returns."""
    shuffled = random.Random(seed).sample
    families = shuffled(list(FAMILIES.items()), len(FAMILIES))
    plan.FAMILIES = {name: shuffled(draws, len(draws)) for name, draws in families}
    plan.LENGTHS, plan.CALLS_UP_TO = [2 + seed % 2], {3: 15, longest: 5}
    oracle_walk.SAMPLED_GOLD_TREES = {3: 2, 4: 1, 5: 0, 6: 0}
    return int(np.linspace(7, longest, len(SEEDS))[seed])


def sound(names, whole):
    runs = [
        (f"{kind} {precision}", target, {"kind": kind, "precision": precision})
        for precision in PRECISIONS
        for kind, target in audit_targets.sound_decoders(precision).items()
    ]
    runs += [
        (f"oracle {moves} {root}", target, {"kind": "oracle", "moves": moves, "root": root})
        for (moves, root), target in audit_targets.SOUND_ORACLES.items()
    ]
    for name, target, flags in runs:
        if names and flags["kind"] not in names:
            continue
        cases, failed, longest = 0, [], {"k-best": 10, "sample": 10}.get(flags["kind"], 50)
        for seed in SEEDS:
            words = Settings.max_length if whole else thin_out(seed, longest)
            report = audit(Function(target, Settings(seed=seed, max_length=words, **UNHURRIED | flags)))
            cases += report.session.cases.total()
            failed += [] if report.passed else [report.as_text(with_pytest=False)]
        print(
            f"{name}: {len(SEEDS) - len(failed)} of {len(SEEDS)} seeds pass, {cases} cases",
            *failed[:1],
            flush=True,
        )


def faults(names, whole):
    """Unless `whole`, the audit stops at the length that the fault needs; up to there it is the default."""
    for name, (kind, target, flags, most_words) in FAULTS.items():
        if not names or name in names:
            words = Settings.max_length if whole or most_words > 256 else most_words
            report = audit(Function(target, Settings(kind, max_length=words, **flags)))
            found = [(each.problem.name, len(each.call.cases), each.call.words) for each in report.findings]
            print(
                f"{name}: (problem, sentences, words) = {found}" if found else f"{name}: MISSED", flush=True
            )


def timed(names, whole):
    for kind, target, flags in (FAST[name] for name in names or FAST):
        before, started = sum(os.times()[:4]), time.monotonic()
        report = audit(Worker(target, Settings(kind, **UNHURRIED | flags), os.environ))
        seconds = f"{sum(os.times()[:4]) - before:.0f} s of CPU, {time.monotonic() - started:.0f} s in all"
        print(report.as_text(with_pytest=False), seconds, sep="\n", flush=True)


if __name__ == "__main__":
    modes = {"sound": sound, "faults": faults, "time": timed}
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("mode", choices=modes)
    arguments.add_argument("names", nargs="*")
    arguments.add_argument("--whole", action="store_true", help="run every audit in full, which takes hours")
    options = arguments.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    modes[options.mode](options.names, options.whole)
