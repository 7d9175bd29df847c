"""Chooses claims and lengths, runs each pair as one task, and reaches a verdict on each claim."""

import gc
import logging
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import get_context
from typing import NamedTuple

from refparse.runtime.errors import InputError, log

from .claim import Claim, Evidence, Mismatch

# The modules of verify/claims, in the order of the report.
MODULES = [
    "proofs",
    "enumerators",
    "transition_system",
    "theorem",
    "charts",
    "floating_point",
    "distributions",
    "reranking",
    "oracle",
    "gradients",
    "networks",
    "training",
    "biaffine",
    "annotation",
    "wiring",
    "long_sentences",
    "beams",
    "updates",
]

# The verdicts. The last two are faults.
HOLDS = "holds"
REFUTED = "refuted"
TOO_SHORT = "too short to refute"
FAILED = "failed"
CRASHED = "crashed"

SHORT = 4  # words. These lengths run first, and a claim that fails on them goes no further.
SLOW = 2  # seconds. A task that takes longer gets a line of progress.


def _all_claims() -> dict[str, Claim]:
    claims = {}
    for name in MODULES:
        module = import_module(f"..claims.{name}", __package__)
        for each in vars(module).values():
            if isinstance(each, Claim):
                claims[each.name] = each
    return claims


CLAIMS = _all_claims()


class Task(NamedTuple):
    name: str  # a claim's
    length: int


class Attempt(NamedTuple):
    """What came of a task."""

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
    if not names:
        return list(CLAIMS.values())
    picked = set()
    for name in names:
        group = [name] if name in CLAIMS else [each for each in CLAIMS if each.startswith(f"{name}-")]
        if not group:
            groups = ", ".join(dict.fromkeys(each.split("-")[0] for each in CLAIMS))
            raise InputError(f"no claim is called {name!r}: give a name from the report, or one of {groups}")
        picked.update(group)
    return [claim for name, claim in CLAIMS.items() if name in picked]


def longest_lengths(claims: Sequence[Claim], max_length: int | None) -> dict[str, int]:
    """How far each claim goes. Asking for no more than the default never makes a run slower."""
    if max_length is None:
        return {claim.name: claim.usual for claim in claims}
    # The exhaustive claims, if there are any, decide which lengths are too long, and which are deep.
    leading = [claim for claim in claims if claim.exhaustive] or claims
    furthest = max(leading, key=lambda claim: claim.longest)
    if max_length > furthest.longest:
        cases = furthest.size(min(max_length, 40))  # beyond that, the number would not fit on the line
        raise InputError(
            f"--max-length {max_length} cannot finish: {furthest.name} would enumerate at least "
            f"{cases:,} cases. The most is {furthest.longest}."
        )
    is_deep = max_length > max(claim.usual for claim in leading)
    if is_deep:
        return {claim.name: min(max_length, claim.longest) for claim in claims}
    return {claim.name: min(max_length, claim.usual) for claim in claims}


def run(claims: Sequence[Claim], max_length: int | None, jobs: int) -> list[Result]:
    longest = longest_lengths(claims, max_length)
    tasks = [
        Task(claim.name, length)
        for claim in claims
        for length in range(1, longest[claim.name] + 1)
        if length not in claim.skipped
    ]
    done = _attempt_all(tasks, jobs)
    results = {claim.name: Result(claim, []) for claim in claims}
    for task in tasks:
        if not _follows_a_fault(task, done):
            results[task.name].attempts.append(done[task])
    return list(results.values())


def _attempt_all(tasks: list[Task], jobs: int) -> dict[Task, Attempt]:
    """The short tasks come first, to find faults soon. Then the longest do, to keep each core busy."""
    by_length = sorted(tasks, key=lambda task: task.length)
    usual = [task for task in by_length if task.length <= CLAIMS[task.name].usual]
    deep = [task for task in by_length if task not in usual]
    short = [task for task in usual if task.length <= SHORT]
    longer = [task for task in usual if task.length > SHORT]

    done: dict[Task, Attempt] = {}
    with _workers(jobs) as map_tasks:
        _attempt_each(short, map_tasks, done)
        _attempt_each(longer[::-1], map_tasks, done)
    if deep:
        # Each has a new process, which gives back the gigabyte of its caches when it ends.
        with _workers(jobs, tasks_a_process=1) as map_tasks:
            _attempt_each(deep[::-1], map_tasks, done)
    return done


@contextmanager
def _workers(jobs: int, tasks_a_process: int | None = None) -> Iterator[Callable]:
    """A `map` that gives each result as soon as it is ready, since a task can take minutes."""
    if jobs == 1:
        yield map
        return
    # The workers ignore Ctrl-C. This process gets it, and stops them all as it leaves the `with`.
    with get_context("spawn").Pool(
        jobs,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
        maxtasksperchild=tasks_a_process,
    ) as pool:
        yield pool.imap_unordered


def _attempt_each(tasks: list[Task], map_tasks: Callable, done: dict[Task, Attempt]) -> None:
    """Adds their attempts to `done`."""
    needed = (task for task in tasks if not _follows_a_fault(task, done))
    for task, attempt in map_tasks(_attempt, needed):
        done[task] = attempt
        if sys.stderr.isatty() and (attempt.fault or attempt.seconds > SLOW):
            outcome = attempt.fault or f"{attempt.evidence.cases:,} {CLAIMS[task.name].unit}"
            log.info("%s at length %d: %s, %.0f s", task.name, task.length, outcome, attempt.seconds)


def _follows_a_fault(task: Task, done: dict[Task, Attempt]) -> bool:
    """Whether its claim has already failed or crashed on shorter sentences."""
    shorter = [Task(task.name, length) for length in range(1, task.length)]
    return any(each in done and done[each].fault for each in shorter)


def _attempt(task: Task) -> tuple[Task, Attempt]:
    gc.set_threshold(50_000)  # the checks keep millions of tuples, which the collector would keep visiting
    start = _processor_seconds()
    try:
        with _only_errors_logged():
            evidence, fault = _checked(CLAIMS[task.name], task.length)
    except Mismatch as mismatch:
        evidence = Evidence(0, counterexample=str(mismatch))
        fault = FAILED
    except Exception:
        evidence = Evidence(0, counterexample=traceback.format_exc(limit=-3).rstrip())
        fault = CRASHED
    return task, Attempt(task.length, evidence, _processor_seconds() - start, fault)


def _checked(claim: Claim, length: int) -> tuple[Evidence, str | None]:
    """The check's evidence, and FAILED if it has a counterexample that is not expected."""
    found = claim.check(length)
    evidence = found if isinstance(found, Evidence) else Evidence(sum(found))
    is_known_false = claim.refuted_at is not None and length >= claim.refuted_at
    if evidence.counterexample and not is_known_false:
        return evidence, FAILED
    if is_known_false and not evidence.counterexample:
        raise Mismatch("the statement is known to be false, but no counterexample was found")
    if not evidence.cases and length > 1:  # one word may have no case: it has no Left-Arc, for example
        raise Mismatch("the check looked at no case")
    return evidence, None


@contextmanager
def _only_errors_logged() -> Iterator[None]:
    """Some checks run `parse` or `train`, whose own progress is no part of this command's."""
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _processor_seconds() -> float:
    """With those of child processes, such as Coq."""
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system
