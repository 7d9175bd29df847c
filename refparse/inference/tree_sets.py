"""The trees that a sentence may have, given the heads that a user has filled in."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refparse.batch import log_partitions
from refparse.charts.eisner import constrained
from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import NO_HEAD, ROOT


class TreeKind(NamedTuple):
    single_root: bool
    projective: bool


class TreeSet(NamedTuple):
    kind: TreeKind
    mask: np.ndarray | float = 0.0  # to add to the scores: -inf on the arcs that are ruled out


def tree_sets(sentences: Sequence[Analysis], usual: TreeKind) -> list[TreeSet]:
    """A sentence's trees are of the model's usual kind, if any such tree keeps its heads.

    Otherwise they may have the several roots that were given, or crossing arcs.
    """
    if not any(sentence.heads for sentence in sentences):
        return [TreeSet(usual)] * len(sentences)
    sets = [_with_its_heads(sentence, usual) for sentence in sentences]
    for kind, rows in rows_of_each_kind(sets).items():
        if not kind.projective:
            continue
        # With no scores but the mask, log Z is the logarithm of the number of trees.
        log_counts = log_partitions([sets[row].mask for row in rows], single_root=kind.single_root)
        for row, log_count in zip(rows, log_counts):
            if log_count == -np.inf:
                sets[row] = sets[row]._replace(kind=kind._replace(projective=False))
    return sets


def _with_its_heads(sentence: Analysis, usual: TreeKind) -> TreeSet:
    given = list(sentence.heads or [NO_HEAD] * len(sentence.words))
    required = [(head, word) for word, head in enumerate(given, 1) if head != NO_HEAD]
    forbidden = []
    kind = usual
    if usual.single_root and given.count(ROOT) > 1:  # those roots stay, and there are no others
        forbidden = [(ROOT, word) for word, head in enumerate(given, 1) if head != ROOT]
        kind = usual._replace(single_root=False)
    nodes = len(given) + 1
    return TreeSet(kind, constrained(np.zeros((nodes, nodes)), required, forbidden))


def rows_of_each_kind(sets: Sequence[TreeSet]) -> dict[TreeKind, list[int]]:
    """The rows that can be decoded together."""
    rows: dict[TreeKind, list[int]] = {}
    for row, tree_set in enumerate(sets):
        rows.setdefault(tree_set.kind, []).append(row)
    return rows
