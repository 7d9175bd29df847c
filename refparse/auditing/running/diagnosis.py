"""Why a target fails: its distinct faults, each with its smallest case, or another convention."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import Any, NamedTuple

from refparse.auditing.cases.calls import CHANGED_INPUT, HANG, Call, Finding, Problem
from refparse.auditing.cases.shrinking import needs, shrink
from refparse.auditing.kinds import Kind, kind_of
from refparse.auditing.running.oracle_walk import WALKED, Walk
from refparse.auditing.running.session import Record, Session
from refparse.auditing.settings import MOVES, ROOTS, flag
from refparse.runtime.errors import log

SHARES = (0.4, *[0.05] * 7)  # of the budget, to shrink each group of failures in turn; no more are shown


def diagnose(session: Session, can_ask: bool) -> list[Finding]:
    """Failures are one fault if they shrink to the same symptom and the same needs. Ordinary ones lead."""
    groups: dict[tuple[frozenset[str], Any], list[Finding]] = defaultdict(list)
    for call, _, problem in session.records:
        if problem:
            groups[needs(call, session.kind), problem.symptom].append(Finding(call, problem))
    found: dict[Any, Finding] = {}
    for key, share in zip(sorted(groups, key=lambda key: len(key[0])), SHARES):
        # An error that has shrunk to almost nothing would read as rounding.
        least_error = min(1, max(each.problem.error for each in groups[key]) / 2)
        finding = next(each for each in groups[key] if each.problem.error >= least_error)
        # Each try at a hang would cost a timeout, and only a walk can judge what a walk finds.
        is_walked = (session.settings.kind, finding.call.family) == ("oracle", WALKED)
        if can_ask and finding.problem.name != HANG and not is_walked:
            finding = _reproduced(session, finding, least_error, share * max(session.settings.budget, 30))
        found.setdefault((needs(finding.call, session.kind), finding.problem.symptom), finding)
    return list(found.values())


def _reproduced(session: Session, finding: Finding, least_error: float, seconds: float) -> Finding:
    log.info("shrinking a failure of %d words", finding.call.words)

    def fails(call: Call) -> Problem | None:
        found = session.kind.judge(call, session.target.ask(call, session.timeout))
        is_alike = found and found.symptom == finding.problem.symptom and found.error >= least_error
        return found if is_alike else None

    def recurs(candidate: Finding) -> bool:
        session.target.stop()
        return bool([fails(call) for call in (*candidate.earlier, candidate.call)][-1])

    if recurs(finding):
        smaller = shrink(finding, session.kind, fails, seconds)
        # Shrinking shares one process, so a target that keeps state can fail there for another reason.
        return smaller if recurs(smaller) else finding
    call, calls = finding.call, [record.call for record in session.records]
    problem = finding.problem._replace(message=f"answers differ between calls: {finding.problem.message}")
    before = calls[: calls.index(call)]
    same_length = [each for each in before if each.words == call.words]
    # These are the likeliest to have left something behind.
    for earlier in [*before[-1:], *same_length[:1], *sorted(before, key=lambda each: each.words)[-1:]]:
        if recurs(with_history := Finding(call, problem, (earlier,))) and recurs(with_history):
            return with_history
    return Finding(call, problem, repeatable=False)


# What the target does if the flag should be added, and if it should be dropped.
MEANINGS = {
    "multi_root": ("lets ROOT have several children", "gives ROOT one child"),
    "non_projective": ("allows non-projective trees", "allows only projective trees"),
    "transposed": ("reads transposed scores, [dependent, head]", "reads scores as [head, dependent]"),
    "linear": ("returns Z rather than log Z", "returns log Z"),
    "log_marginals": ("returns log-probabilities", "returns probabilities"),
    "weights": ("takes weights, exp(score), rather than scores", "takes scores rather than weights"),
    "precision": ("is only as exact as {}", ""),
    "moves": ("is for {}", ""),
    "root": ("puts ROOT {}", ""),
}
ORDINARY = ("gaussian", "each-tree", "each-state", "decoys", "positive")


class Convention(NamedTuple):
    add: list[str]
    drop: list[str]
    meaning: str
    explains_all: bool  # or only the answers on ordinary scores


def find_convention(session: Session) -> Convention | None:
    """The fewest changes of flag that explain every answer, or else every ordinary one."""
    records = sorted((each for each in session.records if each.reply), key=lambda each: each.problem is None)
    for evidence in (records, [each for each in records if each.call.family in ORDINARY]):
        for changes in _changes(session.kind):
            if _explains(kind_of(replace(session.settings, **changes)), evidence):
                return _described(changes, explains_all=evidence is records)
    return None


def find_system(session: Session) -> Convention | None:
    """The transition system in which an oracle passes a walk of 3 words, if its own is not one."""
    settings, options = session.settings, []
    declared = {("moves", settings.moves), ("root", settings.root)}
    for moves, root in product(MOVES, ROOTS) if not session.ended else ():
        system = replace(settings, moves=moves, root=root, non_projective=False)
        Walk(trial := Session(kind_of(system), session.target)).run(3)
        if trial.longest == min(3, settings.max_length) and not trial.failures:
            options.append(dict(sorted({("moves", moves), ("root", root)} - declared)))
    return _described(options[0], explains_all=True) if options and all(options) else None


def _changes(kind: Kind) -> Iterator[dict[str, Any]]:
    fields = [field for field in MEANINGS if field in ("multi_root", *kind.flags)]
    options: list[tuple[str, Any]] = [(field, not getattr(kind.settings, field)) for field in fields]
    options += [("precision", "float32")] if kind.settings.precision == "float64" else []
    for count in range(1, len(options) + 1):
        yield from map(dict, combinations(options, count))


def _explains(kind: Kind, records: list[Record]) -> bool:
    explained = False
    for call, reply, problem in records:
        if reply and all(map(kind.admits, call.cases)):
            if kind.judge(call, reply._replace(changed_input=False)):
                return False
            is_wrong = problem is not None and problem.name != CHANGED_INPUT
            explained |= is_wrong and all(map(kind.has_tree, call.cases))
    return explained


def _described(changes: dict[str, Any], explains_all: bool) -> Convention:
    add = [f"{flag(field)} {value}".removesuffix(" True") for field, value in changes.items() if value]
    meaning = " and ".join(MEANINGS[field][not value].format(value) for field, value in changes.items())
    drop = [flag(field) for field, value in changes.items() if not value]
    return Convention(add, drop, meaning, explains_all)
