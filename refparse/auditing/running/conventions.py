"""Finds out whether a target fails only because it has a convention that its flags do not declare."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import Any, NamedTuple

from refparse.auditing.cases.calls import CHANGED_INPUT
from refparse.auditing.kinds import Kind, kind_of
from refparse.auditing.running.oracle_walk import SHORTEST_TELLING, OracleWalk
from refparse.auditing.running.session import JudgedCall, Session
from refparse.auditing.settings import MOVES, REWARDS, ROOTS, flag

# What a target does if it should be audited with this setting at this value.
MEANINGS: dict[str, dict[Any, str]] = {
    "multi_root": {True: "lets ROOT have several children", False: "gives ROOT one child"},
    "non_projective": {True: "allows non-projective trees", False: "allows only projective trees"},
    "transposed": {
        True: "reads transposed scores, [dependent, head]",
        False: "reads scores as [head, dependent]",
    },
    "linear": {True: "returns Z rather than log Z", False: "returns log Z"},
    "log_marginals": {True: "returns log-probabilities", False: "returns probabilities"},
    "weights": {
        True: "takes weights, exp(score), rather than scores",
        False: "takes scores rather than weights",
    },
    "reward": {"max": "gives the best reachable tree's score", "log-sum": "sums over the reachable trees"},
    "precision": {"float32": "is only as exact as float32"},
    "moves": {moves: f"is for {moves}" for moves in MOVES},
    "root": {root: f"puts ROOT {root}" for root in ROOTS},
}
ORDINARY_FAMILIES = ("gaussian", "each-tree", "each-state", "decoys", "positive")


class Convention(NamedTuple):
    add: list[str]  # flags
    drop: list[str]
    meaning: str
    explains_all: bool  # or only the answers on ordinary scores


def find_convention(session: Session) -> Convention | None:
    """The fewest changes of flag that explain every answer, or else every ordinary one."""
    answered = [judged for judged in session.judged if judged.reply]
    answered.sort(key=lambda judged: judged.problem is None)  # a failed call refutes a wrong guess soonest
    ordinary = [judged for judged in answered if judged.call.family in ORDINARY_FAMILIES]
    for evidence in (answered, ordinary):
        for changes in _changes(session.kind):
            if _explains(kind_of(replace(session.settings, **changes)), evidence):
                return _described(changes, explains_all=evidence is answered)
    return None


def find_system(session: Session) -> Convention | None:
    """The transition system in which an oracle passes a short walk, if the declared one is not such."""
    if session.ended:
        return None
    settings = session.settings
    passing = []
    for moves, root in product(MOVES, ROOTS):
        kind = kind_of(replace(settings, moves=moves, root=root, non_projective=False))
        trial = Session(kind, session.target)
        OracleWalk(trial).run(SHORTEST_TELLING)
        if not trial.failures and not trial.ended:
            passing.append({"moves": moves, "root": root})
    declared = {"moves": settings.moves, "root": settings.root}
    if not passing or declared in passing:
        return None
    changes = {field: value for field, value in passing[0].items() if value != declared[field]}
    return _described(changes, explains_all=True)


def _changes(kind: Kind) -> Iterator[dict[str, Any]]:
    """Every set of changes to the settings that is worth a try, the smallest first."""
    settings = kind.settings
    switches = [
        field for field in MEANINGS if True in MEANINGS[field] and field in ("multi_root", *kind.flags)
    ]
    options: list[tuple[str, Any]] = [(field, not getattr(settings, field)) for field in switches]
    if "reward" in kind.flags:
        options += [("reward", reward) for reward in REWARDS if reward != settings.reward]
    if settings.precision == "float64":
        options.append(("precision", "float32"))
    for count in range(1, len(options) + 1):
        yield from map(dict, combinations(options, count))


def _explains(kind: Kind, evidence: list[JudgedCall]) -> bool:
    """Whether every fair call passes under these other settings, and some wrong answer is among them."""
    explains_a_wrong_answer = False
    for call, reply, problem in evidence:
        if not reply or not all(map(kind.admits, call.cases)):
            continue
        if kind.judge(call, reply._replace(changed_input=False)):
            return False
        if problem and problem.name != CHANGED_INPUT and all(map(kind.has_tree, call.cases)):
            explains_a_wrong_answer = True
    return explains_a_wrong_answer


def _described(changes: dict[str, Any], explains_all: bool) -> Convention:
    add = []
    drop = []
    for field, value in changes.items():
        if value is False:
            drop.append(flag(field))
        elif value is True:
            add.append(flag(field))
        else:
            add.append(f"{flag(field)} {value}")
    meaning = " and ".join(MEANINGS[field][value] for field, value in changes.items())
    return Convention(add, drop, meaning, explains_all)
