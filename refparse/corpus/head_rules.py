"""Head tables, which say which child of a phrase is its head. docs/treebanks.md gives their format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from refparse.bundle import DATA
from refparse.corpus.text_files import name_of, numbered_lines
from refparse.runtime.errors import InputError

BUILT_IN = ("ptb-ym", "ctb-zhang-clark", "ctb-sun-jurafsky")


class RuleGroup(NamedTuple):
    """One search for a head among a phrase's children."""

    from_left: bool
    categories: list[str]  # a rule's last group may have none, and then gives only a direction

    def order(self, children: Sequence[str]) -> Sequence[int]:
        """The children's positions, in the order in which they are looked at."""
        positions = range(len(children))
        return positions if self.from_left else positions[::-1]


@dataclass
class HeadRules:
    groups: dict[str, list[RuleGroup]] = field(default_factory=dict)  # by the phrase's category
    by_priority: bool = False  # whether a group's categories are tried one by one, or all at once
    punctuation: frozenset[str] = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-"})

    @property
    def is_chinese(self) -> bool:
        return "IP" in self.groups

    def head_child(self, mother: str, children: Sequence[str]) -> int:
        """The position of the head among the children of a phrase. All are given by their categories."""
        if mother not in self.groups:
            return 0
        for group in self.groups[mother]:
            searches = (
                [[category] for category in group.categories] if self.by_priority else [group.categories]
            )
            for wanted in searches:
                for position in group.order(children):
                    if children[position] in wanted:
                        return position

        order = self.groups[mother][-1].order(children)
        for position in order:
            if children[position] not in self.punctuation:
                return position
        return order[0]


def read_head_rules(name_or_path: str) -> HeadRules:
    path = DATA / "head_rules" / f"{name_or_path}.txt" if name_or_path in BUILT_IN else Path(name_or_path)
    if not path.exists():
        raise InputError(f"{name_or_path}: neither a file of head rules nor one of {', '.join(BUILT_IN)}")
    rules = HeadRules()
    for number, line in numbered_lines(path):
        if line.strip() and not line.lstrip().startswith("#"):
            _add_line(rules, line, f"{name_of(path)}:{number}")
    if not rules.groups:
        raise InputError(f"{name_of(path)}: has no head rules")
    return rules


def _add_line(rules: HeadRules, line: str, place: str) -> None:
    name, *values = line.split()
    if name == "@punctuation":
        rules.punctuation = frozenset(values)
    elif name == "@groups" and values in (["set"], ["priority"]):
        rules.by_priority = values == ["priority"]
    elif name.startswith("@"):
        raise InputError(f"{place}: the settings are '@groups set', '@groups priority', '@punctuation TAGS'")
    elif name in rules.groups:
        raise InputError(f"{place}: a second rule for {name}")
    else:
        rules.groups[name] = _groups_of(" ".join(values), place)


def _groups_of(text: str, place: str) -> list[RuleGroup]:
    """Reads the groups of one rule, such as `r NN NNS; l NP; r`."""
    groups: list[RuleGroup] = []
    for part in text.rstrip("; ").split(";"):
        direction, *categories = part.replace("|", " ").split() or [""]
        if direction not in ("l", "r"):
            raise InputError(f"{place}: a group starts with l or r, not {direction[:40]!r}")
        if "l" in categories or "r" in categories:
            raise InputError(f"{place}: a ';' is missing between two groups")
        if groups and not groups[-1].categories:
            raise InputError(f"{place}: a group with no categories always finds a head, so it must be last")
        groups.append(RuleGroup(from_left=direction == "l", categories=categories))
    return groups
