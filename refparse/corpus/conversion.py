"""Turns bracketed trees into dependency trees, by a head table and by Penn2Malt's rules for labels."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from refparse.corpus.brackets import Bracket, read_trees
from refparse.corpus.head_rules import HeadRules
from refparse.corpus.sentences import Sentence, sentence_of
from refparse.corpus.text_files import name_of
from refparse.corpus.trees import ROOT
from refparse.runtime.errors import InputError, log

TREE_SUFFIXES = (".mrg", ".fid", ".nw", ".mz", ".bn", ".bc", ".wb", ".df", ".sc", ".cs")
_EMPTY_ELEMENT = "-NONE-"
_ADVERBIAL = ("ADV", "VOC", "BNF", "DIR", "EXT", "LOC", "MNR", "PRP", "TMP", "CLR")
_LABEL_BY_MOTHER = {
    **dict.fromkeys(["VCD", "VCP", "VRD", "VSB"], "VC"),
    **dict.fromkeys(["VP", "S", "SQ", "SINV", "SBARQ", "IP"], "VMOD"),
    **dict.fromkeys(["NP", "NAC", "NX", "WHNP"], "NMOD"),
    **dict.fromkeys(["ADJP", "ADVP", "QP", "WHADJP", "WHADVP"], "AMOD"),
    **dict.fromkeys(["PP", "WHPP"], "PMOD"),
}


class Constituent(NamedTuple):
    """A bracket whose head word has been found."""

    category: str  # the NP of NP-SBJ
    function: str  # the SBJ of NP-SBJ; only the first counts
    is_tag: bool  # it stands over one word, and is no phrase
    head_word: int


def converted(paths: Iterable[str | Path], rules: HeadRules, encoding: str) -> Iterator[Sentence]:
    """A sentence for each tree that has a word."""
    unlisted: Counter[str] = Counter()  # the categories for which the table has no rule
    for path in paths:
        source = name_of(path)
        has_trees = False
        for tree in read_trees(path, encoding):
            has_trees = True
            sentence = _dependencies_of(tree, rules, source, unlisted)
            if len(sentence) > 0:
                yield sentence
            else:
                log.warning("warning: %s:%d: skipped a tree with no words", source, tree.line)
        if not has_trees:
            log.warning("warning: %s: has no trees", source)
    if unlisted:
        counts = ", ".join(f"{name[:40] or 'no label'} ({n:,})" for name, n in unlisted.most_common(20))
        log.warning("warning: the head table lacks %s, so those phrases took their leftmost child", counts)


def _dependencies_of(tree: Bracket, rules: HeadRules, source: str, unlisted: Counter[str]) -> Sentence:
    """From the words upward, each phrase makes its other children's head words depend on its head child's."""
    brackets = _children_first(tree)
    leaves = [each for each in brackets if each.word and not each.label.startswith(_EMPTY_ELEMENT)]
    heads = [ROOT] * len(leaves)
    labels = ["ROOT"] * len(leaves)

    # Empty elements, and phrases of nothing else, are never entered here.
    constituents: dict[Bracket, Constituent] = {}
    for word, leaf in enumerate(leaves, 1):
        category, function = _split_label(leaf.label)
        constituents[leaf] = Constituent(category, function, is_tag=True, head_word=word)

    for bracket in brackets:
        children = [constituents[child] for child in bracket.children if child in constituents]
        if not children:
            continue
        category, function = _split_label(bracket.label)
        if len(children) > 1 and category not in rules.groups:
            unlisted[category] += 1
        head = children[rules.head_child(category, [child.category for child in children])]
        mother = category.partition("|")[0]  # for labels, PTB's undecided ADVP|PRT is an ADVP
        for child in children:
            if child is not head:
                heads[child.head_word - 1] = head.head_word
                labels[child.head_word - 1] = arc_label(mother, head, child, rules)
        constituents[bracket] = Constituent(category, function, is_tag=False, head_word=head.head_word)

    sentence = sentence_of([leaf.word for leaf in leaves], source, tree.line)
    sentence.set_column("xpos", [constituents[leaf].category for leaf in leaves])
    sentence.set_tree(heads, labels)
    return sentence


def _children_first(tree: Bracket) -> list[Bracket]:
    """Every bracket after its children, from left to right. There is no recursion to limit the depth."""
    order = []
    waiting = [tree]
    while waiting:
        bracket = waiting.pop()
        order.append(bracket)
        waiting += bracket.children
    return order[::-1]


def _split_label(label: str) -> tuple[str, str]:
    """The category and the first function tag. NR-SHORT is an NR, but -LRB- is whole.

    As in Penn2Malt, NP-SBJ=1 is an NP, but its function is not SBJ.
    """
    category = re.split("[-=]", label)[0]
    if not category:
        return label, ""
    _, *functions = label.split("-")
    return category, functions[0] if functions else ""


def arc_label(mother: str, head: Constituent, dependent: Constituent, rules: HeadRules) -> str:
    """As Penn2Malt 0.2. The two treebanks' categories differ, so only objects need a rule for each."""
    category = dependent.category
    function = dependent.function
    is_object = function == "OBJ" if rules.is_chinese else function not in _ADVERBIAL
    if dependent.is_tag and (category == "PU" or category in rules.punctuation):
        return "P"
    if function == "SBJ":
        return "SUB"
    if function == "PRD":
        return "PRD"
    if head.is_tag and mother == "VP" and category == "NP" and is_object:
        return "OBJ"
    if head.is_tag and mother == "VP" and category == "VP":
        return "VC"
    if head.is_tag and mother in ("VNV", "VPT"):
        return "VC"
    if (mother, category) in (("SBAR", "S"), ("CP", "IP")):
        return "SBAR"
    return _LABEL_BY_MOTHER.get(mother, "DEP")


def tree_files(folder: Path) -> list[Path]:
    """The bracketed files at any depth, with chtb_999 before chtb_1001."""
    found = []
    visited = set()  # so that a link to a parent folder ends the search
    for parent, subfolders, names in os.walk(folder, onerror=_raise, followlinks=True):
        visited.add(os.path.realpath(parent))
        subfolders[:] = [
            name
            for name in subfolders
            if not name.startswith(".") and os.path.realpath(Path(parent, name)) not in visited
        ]
        found += [Path(parent, name) for name in names if _is_tree_file(name)]
    if not found:
        raise InputError(f"{folder}: holds no file whose name ends in {' '.join(TREE_SUFFIXES)}")
    return sorted(found, key=_with_padded_numbers)


def _is_tree_file(name: str) -> bool:
    return not name.startswith(".") and name.lower().removesuffix(".gz").endswith(TREE_SUFFIXES)


def _with_padded_numbers(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path).lower())


def _raise(error: OSError) -> None:
    raise error
