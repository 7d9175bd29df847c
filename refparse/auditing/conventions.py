"""Looks for other settings under which the answers already given are right."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

from refparse.auditing.kinds import Kind, kind_of
from refparse.auditing.kinds.base import CHANGED_INPUT
from refparse.auditing.session import Record
from refparse.auditing.settings import KINDS, KINDS_WITH, Settings, flag

# What the target does if the flag should be added, and if it should be dropped.
MEANINGS = {
    "multi_root": ("lets ROOT have several children", "gives ROOT one child"),
    "non_projective": ("allows non-projective trees", "allows only projective trees"),
    "transposed": ("reads transposed scores, [dependent, head]", "reads scores as [head, dependent]"),
    "linear": ("returns Z rather than log Z", "returns log Z"),
    "log_marginals": ("returns log-probabilities", "returns probabilities"),
    "weights": ("takes weights, exp(score), rather than scores", "takes scores rather than weights"),
}
ORDINARY = ("gaussian", "each-tree", "each-state", "decoys", "positive")


class Convention(NamedTuple):
    add: list[str]
    drop: list[str]
    meaning: str
    explains_all: bool  # or only the answers in the ordinary families


def find_convention(settings: Settings, records: list[Record]) -> Convention | None:
    """The fewest changes of flag that explain every answer, or else every ordinary one."""
    ordinary = [record for record in records if record.call.family in ORDINARY]
    for evidence in (records, ordinary):
        for changes in _changes(settings):
            if _explains(kind_of(replace(settings, **changes)), evidence):
                return _described(changes, explains_all=evidence is records)
    return None


def _changes(settings: Settings) -> Iterator[dict[str, Any]]:
    fields = [field for field in MEANINGS if settings.kind in KINDS_WITH.get(field, KINDS)]
    options: list[tuple[str, Any]] = [(field, not getattr(settings, field)) for field in fields]
    options += [("precision", "float32")] if settings.precision == "float64" else []
    for count in range(1, len(options) + 1):
        yield from map(dict, combinations(options, count))


def _explains(kind: Kind, records: list[Record]) -> bool:
    explained = False
    for call, reply, problem in sorted(records, key=lambda record: record.problem is None):
        if all(map(kind.admits, call.cases)):
            if kind.judge(call, reply._replace(changed_input=False)):
                return False
            explained |= problem is not None and problem.name != CHANGED_INPUT and not kind.lacks_a_tree(call)
    return explained


def _described(changes: dict[str, Any], explains_all: bool) -> Convention:
    switches = {field: on for field, on in changes.items() if field in MEANINGS}
    add = [flag(field) for field, on in switches.items() if on]
    meanings = [MEANINGS[field][not on] for field, on in switches.items()]
    if "precision" in changes:
        add.append("--precision float32")
        meanings.append("is only as exact as float32")
    drop = [flag(field) for field, on in switches.items() if not on]
    return Convention(add, drop, " and ".join(meanings), explains_all)
