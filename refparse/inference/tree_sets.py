"""The trees that a sentence may have, given the heads a user has filled in, and an arc's share of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from refparse.batch import best_trees, log_partitions, marginals
from refparse.charts.eisner import constrained
from refparse.charts.scores import Scores
from refparse.charts.semirings import MAX
from refparse.corpus.sentences import Analysis
from refparse.corpus.trees import NO_HEAD, ROOT
from refparse.models.network import Batch, Network
from refparse.models.zhou.scorer import with_tree
from refparse.transitions.future_reward import gold_scores


class TreeSet(NamedTuple):
    single_root: bool
    projective: bool = True
    mask: np.ndarray | float = 0.0  # -inf on the arcs that are ruled out


def tree_sets(sentences: Sequence[Analysis], parser: Network) -> list[TreeSet]:
    """The trees are of the parser's own kind if any such tree keeps a sentence's heads. Otherwise they may
    have the several roots that were given, or crossing arcs."""
    sets, single_root = [], parser.single_root
    if not any(sentence.heads for sentence in sentences):
        return [TreeSet(single_root, not parser.non_projective)] * len(sentences)
    for given in (sentence.heads or [NO_HEAD] * len(sentence.words) for sentence in sentences):
        required = [(head, word) for word, head in enumerate(given, 1) if head != NO_HEAD]
        has_more_roots = single_root and list(given).count(ROOT) > 1
        forbidden = [(ROOT, word) for word, head in enumerate(given, 1) if has_more_roots and head != ROOT]
        mask = constrained(np.zeros((len(given) + 1,) * 2), required, forbidden)
        sets.append(TreeSet(single_root and not has_more_roots, mask=mask))
    for rows, kind in _by_kind(sets):
        masks = [sets[row].mask for row in rows]
        for row, log_count in zip(rows, log_partitions(masks, single_root=kind.single_root)):
            sets[row] = sets[row]._replace(projective=log_count > -np.inf and not parser.non_projective)
    return sets


def keeping_heads(decode: Callable[[Batch], list[Analysis]], batch: Batch, parser: Network) -> list[Analysis]:
    """Future reward steers the parser to the heads, by scores that forbid every other."""
    sets = tree_sets(batch.sentences, parser)
    scores = batch.scores or [Scores(np.zeros((size, size))) for size in batch.inputs.sizes]
    can_build = [each.projective and each.single_root == parser.single_root for each in sets]
    masked = [s._replace(arcs=s.arcs + t.mask) if can else s for s, t, can in zip(scores, sets, can_build)]
    parses = decode(batch._replace(scores=masked))
    # Where no run keeps the heads: the scorer's best tree that does, or the one nearest the parser's own.
    for row in np.flatnonzero(np.logical_not(can_build)).tolist():
        free, (single_root, projective, mask) = parses[row], sets[row]
        matrix = scores[row].matrix(MAX) if batch.scores else gold_scores(free.heads)
        ((heads, _),) = best_trees([matrix + mask], single_root=single_root, projective=projective)
        parses[row] = parse = with_tree(free, heads, scores[row], batch.vocabulary)
        if scores[row].labels is None:
            both = zip(free.heads, heads, free.labels, parse.labels)
            parses[row] = parse._replace(labels=[b if ROOT in (old, new) else a for old, new, a, b in both])
    return parses


def with_confidences(batch: Batch, parses: Sequence[Analysis], parser: Network) -> list[Analysis]:
    """The probability of each word's head, within its sentence's set."""
    found, sets = list(parses), tree_sets(batch.sentences, parser)
    for rows, kind in _by_kind(sets):
        masked = [batch.scores[row].arcs + sets[row].mask for row in rows]
        shares = marginals(masked, single_root=kind.single_root, projective=kind.projective)
        for row, of_arcs in zip(rows, shares):
            of_heads = of_arcs[parses[row].heads, np.arange(1, len(of_arcs))]
            found[row] = parses[row]._replace(confidences=of_heads.clip(0, 1).tolist())
    return found


def _by_kind(sets: Sequence[TreeSet]) -> list[tuple[list[int], TreeSet]]:
    """The rows that can be decoded together."""
    rows: dict[TreeSet, list[int]] = {}
    for row, each in enumerate(sets):
        rows.setdefault(each._replace(mask=0.0), []).append(row)
    return [(those, kind) for kind, those in rows.items()]
