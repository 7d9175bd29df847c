"""Chooses claims and lengths, runs each pair as one task, and reaches a verdict on each claim."""

import gc
import os
import signal
import traceback
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from importlib import import_module
from multiprocessing import get_context
from typing import NamedTuple

from refparse.runtime.errors import InputError, log

from .claim import Claim, Evidence, Mismatch

MODULES = ["proofs", "enumerators", "transition_system", "theorem", "charts", "floating_point"]
MODULES += ["distributions", "reranking", "oracle", "gradients", "networks", "training", "biaffine"]
MODULES += ["annotation", "wiring", "long_sentences", "beams", "updates"]
_LOADED = [import_module(f"..claims.{name}", __package__) for name in MODULES]
CLAIMS = {each.name: each for module in _LOADED for each in vars(module).values() if isinstance(each, Claim)}


HOLDS, REFUTED, TOO_SHORT, FAILED, CRASHED = "holds", "refuted", "too short to refute", "failed", "crashed"
SHORT = 4  # words. These lengths run first, and a claim that fails on them goes no further.

Task = tuple[str, int]  # a claim's name, and a length


class Attempt(NamedTuple):
    """One claim at one length."""

    length: int
    evidence: Evidence
    seconds: float  # of processor time
    fault: str | None = None  # FAILED or CRASHED; the evidence's counterexample then says how


class Result(NamedTuple):
    claim: Claim
    attempts: list[Attempt]  # by length, up to the first fault

    @property
    def witness(self) -> Attempt | None:
        """The attempt to show: the fault if there is one, or else the shortest with a counterexample."""
        if self.attempts[-1].fault:
            return self.attempts[-1]
        return next((each for each in self.attempts if each.evidence.counterexample), None)

    @property
    def verdict(self) -> str:
        if self.witness:
            return self.witness.fault or REFUTED
        return TOO_SHORT if self.claim.refuted_at else HOLDS

    @property
    def as_expected(self) -> bool:
        return self.verdict not in (FAILED, CRASHED)


def chosen(names: Sequence[str]) -> list[Claim]:
    """The claims with these names, or in these groups; all of them if none is named."""
    picked = set()
    for name in names:
        group = [name] if name in CLAIMS else [each for each in CLAIMS if each.startswith(f"{name}-")]
        if not group:
            groups = ", ".join(dict.fromkeys(each.split("-")[0] for each in CLAIMS))
            raise InputError(f"no claim is called {name!r}: give a name from the report, or one of {groups}")
        picked.update(group)
    return [claim for name, claim in CLAIMS.items() if name in picked or not names]


def longest_lengths(claims: Sequence[Claim], max_length: int | None) -> dict[str, int]:
    """How far each claim goes. Asking for no more than the default never makes a run slower."""
    if max_length is None:
        return {claim.name: claim.usual for claim in claims}
    leading = [claim for claim in claims if claim.exhaustive] or claims
    furthest = max(leading, key=lambda claim: claim.longest)
    if max_length > furthest.longest:
        cases = furthest.size(min(max_length, 40))  # beyond that, the number would not fit on the line
        raise InputError(
            f"--max-length {max_length} cannot finish: {furthest.name} would enumerate at least "
            f"{cases:,} cases. The most is {furthest.longest}."
        )
    is_deep = max_length > max(claim.usual for claim in leading)
    return {claim.name: min(max_length, claim.longest if is_deep else claim.usual) for claim in claims}


def run(claims: Sequence[Claim], max_length: int | None, jobs: int) -> list[Result]:
    reach = longest_lengths(claims, max_length)
    tasks = [(name, n) for name in reach for n in range(1, reach[name] + 1) if n not in CLAIMS[name].skipped]
    longest_first = sorted(tasks, key=lambda task: -task[1])  # which keeps every core busy to the end
    usual = [(name, length) for name, length in longest_first if length <= CLAIMS[name].usual]
    done: dict[Task, Attempt] = {}
    _attempt_all([[task for task in usual[::-1] if task[1] <= SHORT], usual], done, jobs)
    if len(usual) < len(tasks):  # each in a new process, which gives back the gigabyte of its caches
        _attempt_all([longest_first], done, jobs, tasks_a_process=1)
    results = {claim.name: Result(claim, []) for claim in claims}
    for name, length in tasks:
        attempts = results[name].attempts
        if not (attempts and attempts[-1].fault):
            attempts.append(done[name, length])
    return list(results.values())


def _attempt_all(rounds: list[list[Task]], done: dict, jobs: int, tasks_a_process: int | None = None) -> None:
    """A task can take minutes, so none may wait for an earlier one, and Ctrl-C must stop those that run."""

    def is_needed(task: Task) -> bool:
        shorter = (done.get((task[0], length)) for length in range(task[1]))
        return task not in done and not any(each and each.fault for each in shorter)

    ignore_ctrl_c = signal.signal, (signal.SIGINT, signal.SIG_IGN)
    pool = get_context("spawn").Pool(jobs, *ignore_ctrl_c, tasks_a_process) if jobs > 1 else None
    map_tasks: Callable = pool.imap_unordered if pool else map
    with pool or nullcontext():
        for tasks in rounds:
            for task, each in map_tasks(_attempt, filter(is_needed, tasks)):
                done[task] = each
                if each.fault or each.seconds > 2:
                    outcome = each.fault or f"{each.evidence.cases:,} cases"
                    log.info("%s at length %d: %s, %.0f s", *task, outcome, each.seconds)


def _attempt(task: Task) -> tuple[Task, Attempt]:
    claim, length = CLAIMS[task[0]], task[1]
    gc.set_threshold(50_000)  # the checks keep millions of tuples, which the collector would keep visiting
    start, fault = sum(os.times()[:4]), None  # with that of child processes, such as Coq
    try:
        found = claim.check(length)
        evidence = found if isinstance(found, Evidence) else Evidence(sum(found))
        refutable = claim.refuted_at is not None and length >= claim.refuted_at
        if evidence.counterexample and not refutable:
            fault = FAILED
        elif refutable and not evidence.counterexample:
            raise Mismatch("the statement is known to be false, but no counterexample was found")
        elif not evidence.cases and length > 1:  # one word has no Left-Arc, for example
            raise Mismatch("the check looked at no case")
    except Mismatch as mismatch:
        evidence, fault = Evidence(0, counterexample=str(mismatch)), FAILED
    except Exception:
        evidence, fault = Evidence(0, counterexample=traceback.format_exc(limit=-3).rstrip()), CRASHED
    return task, Attempt(length, evidence, sum(os.times()[:4]) - start, fault)
