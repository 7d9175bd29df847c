"""Turns bracketed trees into dependency trees, by a head table (docs/treebanks.md) and rules for labels."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from refparse.bundle import DATA
from refparse.corpus.brackets import Node, read_trees
from refparse.corpus.sentences import Sentence, sentence_of
from refparse.corpus.text_files import name_of, numbered_lines
from refparse.corpus.trees import ROOT
from refparse.runtime.errors import InputError, log

BUILT_IN = ("ptb-ym", "ctb-zhang-clark", "ctb-sun-jurafsky")
Group = tuple[bool, list[str]]  # whether it scans from the left, and its categories: none in the fallback
_ADVERBIAL = ("ADV", "VOC", "BNF", "DIR", "EXT", "LOC", "MNR", "PRP", "TMP", "CLR")
_LABEL_BY_MOTHER = {
    **dict.fromkeys(["VCD", "VCP", "VRD", "VSB"], "VC"),
    **dict.fromkeys(["VP", "S", "SQ", "SINV", "SBARQ", "IP"], "VMOD"),
    **dict.fromkeys(["NP", "NAC", "NX", "WHNP"], "NMOD"),
    **dict.fromkeys(["ADJP", "ADVP", "QP", "WHADJP", "WHADVP"], "AMOD"),
    **dict.fromkeys(["PP", "WHPP"], "PMOD"),
}


@dataclass
class HeadRules:
    groups: dict[str, list[Group]] = field(default_factory=dict)
    by_priority: bool = False
    punctuation: frozenset[str] = frozenset({",", ".", ":", "``", "''", "-LRB-", "-RRB-"})

    @property
    def is_chinese(self) -> bool:
        return "IP" in self.groups

    def head_child(self, mother: str, children: Sequence[str]) -> int:
        if mother not in self.groups:
            return 0
        for from_left, categories in self.groups[mother]:
            order = range(len(children))[:: 1 if from_left else -1]
            if not categories:
                break
            for wanted in [[category] for category in categories] if self.by_priority else [categories]:
                for child in order:
                    if children[child] in wanted:
                        return child
        return next((child for child in order if children[child] not in self.punctuation), order[0])


def read_head_rules(name_or_path: str) -> HeadRules:
    if name_or_path in BUILT_IN:
        path = DATA / "head_rules" / f"{name_or_path}.txt"
    elif not (path := Path(name_or_path)).exists():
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


def _groups_of(text: str, place: str) -> list[Group]:
    groups: list[Group] = []
    for part in text.rstrip("; ").split(";"):
        direction, *categories = part.replace("|", " ").split() or [""]
        if direction not in ("l", "r"):
            raise InputError(f"{place}: a group starts with l or r, not {direction[:40]!r}")
        if "l" in categories or "r" in categories:
            raise InputError(f"{place}: a ';' is missing between two groups")
        if groups and not groups[-1][1]:
            raise InputError(f"{place}: a group with no categories always finds a head, so it must be last")
        groups.append((direction == "l", categories))
    return groups


class Constituent(NamedTuple):
    category: str
    function: str  # only the first counts
    is_tag: bool
    head_word: int


def arc_label(mother: str, head: Constituent, dependent: Constituent, rules: HeadRules) -> str:
    """As Penn2Malt 0.2. The two treebanks' categories differ, so only objects need a rule for each."""
    category, function = dependent.category, dependent.function
    is_object = function == "OBJ" if rules.is_chinese else function not in _ADVERBIAL
    if dependent.is_tag and (category == "PU" or category in rules.punctuation):
        return "P"
    if function in ("SBJ", "PRD"):
        return "SUB" if function == "SBJ" else "PRD"
    if head.is_tag and (mother, category) == ("VP", "NP") and is_object:
        return "OBJ"
    if head.is_tag and ((mother, category) == ("VP", "VP") or mother in ("VNV", "VPT")):
        return "VC"
    if (mother, category) in (("SBAR", "S"), ("CP", "IP")):
        return "SBAR"
    return _LABEL_BY_MOTHER.get(mother, "DEP")


TREE_SUFFIXES = (".mrg", ".fid", ".nw", ".mz", ".bn", ".bc", ".wb", ".df", ".sc", ".cs")
_EMPTY_ELEMENT = "-NONE-"


def tree_files(folder: Path) -> list[Path]:
    """The bracketed files at any depth, with chtb_999 before chtb_1001."""
    found, visited = [], set()
    for parent, folders, names in os.walk(folder, onerror=_raise, followlinks=True):
        visited.add(os.path.realpath(parent))
        shown = (name for name in folders if not name.startswith("."))
        folders[:] = [name for name in shown if os.path.realpath(Path(parent, name)) not in visited]
        trees = (name for name in names if name.lower().removesuffix(".gz").endswith(TREE_SUFFIXES))
        found += [Path(parent, name) for name in trees if not name.startswith(".")]
    if not found:
        raise InputError(f"{folder}: holds no file whose name ends in {' '.join(TREE_SUFFIXES)}")
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda run: run[0].zfill(20), str(path).lower()))


def _raise(error: OSError) -> None:
    raise error


def converted(paths: Iterable[str | Path], rules: HeadRules, encoding: str) -> Iterator[Sentence]:
    """A sentence for each tree that has a word."""
    unlisted: Counter[str] = Counter()
    for path in paths:
        source, tree = name_of(path), None
        for tree in read_trees(path, encoding):
            if sentence := _dependencies_of(tree, rules, source, unlisted):
                yield sentence
            else:
                log.warning("warning: %s:%d: skipped a tree with no words", source, tree.line)
        if tree is None:
            log.warning("warning: %s: has no trees", source)
    if unlisted:
        counts = ", ".join(f"{name[:40] or 'no label'} ({n:,})" for name, n in unlisted.most_common(20))
        log.warning("warning: the head table lacks %s, so those phrases took their leftmost child", counts)


def _dependencies_of(tree: Node, rules: HeadRules, source: str, unlisted: Counter[str]) -> Sentence:
    nodes = _children_first(tree)
    leaves = [node for node in nodes if node.word and not node.label.startswith(_EMPTY_ELEMENT)]
    heads, labels = [ROOT] * len(leaves), ["ROOT"] * len(leaves)
    # Empty elements, and phrases of nothing else, are never entered.
    built = {leaf: Constituent(*_split_label(leaf.label), True, word) for word, leaf in enumerate(leaves, 1)}
    for node in nodes:
        if children := [built[child] for child in node.children if child in built]:
            category, function = _split_label(node.label)
            head = children.pop(rules.head_child(category, [child.category for child in children]))
            if children and category not in rules.groups:
                unlisted[category] += 1
            for child in children:
                heads[child.head_word - 1] = head.head_word
                labels[child.head_word - 1] = arc_label(category.partition("|")[0], head, child, rules)
            built[node] = Constituent(category, function, False, head.head_word)
    sentence = sentence_of([leaf.word for leaf in leaves], source, tree.line)
    sentence.set_column("xpos", [built[leaf].category for leaf in leaves])
    sentence.set_tree(heads, labels)
    return sentence


def _children_first(tree: Node) -> list[Node]:
    """Post-order, with no recursion to limit the depth."""
    order, waiting = [], [tree]
    while waiting:
        order.append(waiting.pop())
        waiting += order[-1].children
    return order[::-1]


def _split_label(label: str) -> tuple[str, str]:
    """The category and the first function tag. NR-SHORT is an NR, but -LRB- is whole.

    As in Penn2Malt, NP-SBJ=1 is an NP, but its function is not SBJ.
    """
    category = re.split("[-=]", label)[0]
    return (category, f"{label}-".split("-")[1]) if category else (label, "")
