"""Measures the audit itself: PYTHONPATH=.:tests python tests/benchmarks/audit.py MODE [NAME...]

sound   how near the independent targets of tests/auditing/audit_targets.py come to each tolerance
faults  whether the planted faults of tests/auditing/audit_faults.py are caught
time    the processor seconds of default audits, each with its target in a process of its own
"""

import argparse
import math
import os
import random
import warnings
from functools import partial

import numpy as np
from auditing import audit_targets
from auditing.audit_faults import FAULTS

from refparse.auditing.cases import plan
from refparse.auditing.cases.families import FAMILIES
from refparse.auditing.kinds import future_rewards, oracle
from refparse.auditing.running import oracle_walk
from refparse.auditing.running.runner import audit
from refparse.auditing.settings import PRECISIONS, Settings
from refparse.auditing.targets.function import Function
from refparse.auditing.targets.program import Worker

UNHURRIED = {"budget": math.inf, "timeout": math.inf}
TIMED = {
    "best-tree": ("best-tree", "refparse:best_tree", {}),
    "batched": ("marginals", "refparse.batch:marginals", {"batched": True}),
    "entropy": ("entropy", "refparse:entropy", {}),
    "k-best": ("k-best", "refparse:k_best_trees", {}),
    "future-rewards": ("future-rewards", "refparse:future_rewards", {}),
    "constrained": ("constrained", "auditing.audit_targets:constrained", {}),
    "sample": ("sample", "auditing.audit_targets:refparses_samples", {}),
    "oracle": ("oracle", "auditing.audit_targets:hybrid", {"moves": "arc-hybrid"}),
}


def thin_out(seed, longest):
    """Leaves this seed a few calls of one short length, and a few of `longest` words."""
    shuffled = random.Random(seed).sample
    families = shuffled(list(FAMILIES.items()), len(FAMILIES))
    plan.FAMILIES = {name: shuffled(draws, len(draws)) for name, draws in families}
    plan.LENGTHS = [2 + seed % 2]
    plan.CALLS_UP_TO = {3: 30, longest: 8}
    future_rewards.WHOLE_RUNS = oracle.WHOLE_RUNS = {7: 3}
    oracle_walk.SAMPLED_GOLD_TREES = {3: 2, 4: 1, 5: 0, 6: 0}


def sound_targets():
    """Each one's flags, and the target."""
    for precision in PRECISIONS:
        decoders = audit_targets.sound_decoders(precision)
        for kind, target in decoders.items():
            yield {"kind": kind, "precision": precision}, target
        summing = partial(decoders["future-rewards"], total=audit_targets.log_sum)
        yield {"kind": "future-rewards", "reward": "log-sum", "precision": precision}, summing
    for (moves, root), target in audit_targets.SOUND_ORACLES.items():
        yield {"kind": "oracle", "moves": moves, "root": root}, target


def sound(options):
    for flags, target in sound_targets():
        if not set(options.names) <= set(flags.values()):
            continue
        longest = 10 if flags["kind"] in ("k-best", "sample") else 50
        reports = []
        for seed, words in enumerate(np.linspace(7, longest, options.seeds).astype(int).tolist()):
            if options.whole:
                words = Settings.max_length
            else:
                thin_out(seed, words)
            reports.append(
                audit(Function(target, Settings(seed=seed, max_length=words, **UNHURRIED, **flags)))
            )
        failed = [report.as_text(with_pytest=False) for report in reports if not report.passed]
        cases = sum(report.session.cases.total() for report in reports)
        share = max(report.session.kind.largest_share_of_tolerance for report in reports)
        outcome = (
            f"{len(failed)} of {options.seeds} seeds fail, {cases} cases, {share:.2g} of the tolerance used"
        )
        print(f"{' '.join(flags.values())}: {outcome}", *failed[:1], flush=True)


def faults(options):
    """Unless `whole`, the audit stops at the length that the fault needs; up to there it is the default."""
    for name in options.names or FAULTS:
        kind, target, flags, most_words = FAULTS[name]
        words = Settings.max_length if options.whole else most_words
        report = audit(Function(target, Settings(kind, max_length=words, **UNHURRIED, **flags)))
        found = [(each.problem.name, len(each.call.cases), each.call.words) for each in report.findings]
        print(f"{name}: (problem, sentences, words) = {found or 'MISSED'}", flush=True)


def timed(options):
    for name in options.names or TIMED:
        kind, target, flags = TIMED[name]
        before = np.array(os.times()[:4])
        report = audit(Worker(target, Settings(kind, **UNHURRIED, **flags), os.environ))
        ours, theirs = (os.times()[:4] - before).reshape(2, 2).sum(axis=1)
        print(report.as_text(with_pytest=False))
        print(f"{ours + theirs:.0f} s of CPU, of which {theirs:.0f} s in the target's process", flush=True)


if __name__ == "__main__":
    modes = {"sound": sound, "faults": faults, "time": timed}
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("mode", choices=modes)
    arguments.add_argument("names", nargs="*", help="for sound: a kind, a precision, or both")
    arguments.add_argument("--seeds", type=int, default=10, help="for each sound target")
    arguments.add_argument("--whole", action="store_true", help="run every audit in full, which takes hours")
    options = arguments.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)
    modes[options.mode](options)
