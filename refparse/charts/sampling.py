"""Exact samples of trees, each with a probability proportional to exp(score). There must be a tree."""

from collections import defaultdict

import numpy as np
from numpy.random import Generator

from refparse.charts import nonprojective_sum
from refparse.charts.eisner import eisner
from refparse.charts.projective import Span
from refparse.charts.semirings import LOG_SUM, log_sum_exp
from refparse.corpus.trees import ROOT
from refparse.runtime.batching import MAX_CELLS


def projective_samples(f: np.ndarray, count: int, single_root: bool, rng: Generator) -> np.ndarray:
    """`heads[sample, word - 1]`. From the widest span down, each sample that holds one draws its split."""
    chart = eisner(f, LOG_SUM, single_root)
    length = len(f) - 1
    heads = np.zeros((count, length), int)
    holders: dict[Span, list[np.ndarray]] = defaultdict(list)  # the samples that hold each span, in pieces
    holders[Span(True, ROOT, length)].append(np.arange(count))
    for width in range(length, 0, -1):
        for complete in (True, False):  # a complete span may hold an incomplete one of its own width
            spans = [span for span in holders if span.complete == complete and span.width == width]
            for span in spans:
                samples = np.concatenate(holders.pop(span))
                if not complete:
                    heads[samples, span.end - 1] = span.head
                splits = _draw(span.split_scores(chart)[:, None], len(samples), rng)
                for split in np.unique(splits).tolist():
                    for part in span.parts(split):
                        holders[part].append(samples[splits == split])
    return heads


def nonprojective_samples(f: np.ndarray, count: int, single_root: bool, rng: Generator) -> np.ndarray:
    """`heads[sample, word - 1]`, in O(n³) each. A random walk would never leave a strong cycle."""
    nodes = len(f)
    words = list(range(1, nodes))
    roots_child = None
    if single_root and words:  # it is drawn first, and ROOT's other arcs are then forbidden
        roots_child = _draw_roots_child(f[:, :, 0], count, rng)
    heads = np.zeros((nodes, count), int)
    at_once = 1 + MAX_CELLS // nodes**2
    for start in range(0, count, at_once):
        samples = slice(start, start + at_once)
        some_heads = heads[:, samples]  # a view, which `_draw_heads` fills
        w = f.repeat(some_heads.shape[1], axis=2)  # [head, dependent, sample]
        if roots_child is not None:
            is_another_word = np.arange(nodes)[:, None] != roots_child[samples]
            w[ROOT, is_another_word] = -np.inf
        _draw_heads(words, _first_walks(w), w, some_heads, rng)
    return heads[1:].T


def _draw_roots_child(scores: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    elimination = nonprojective_sum.eliminate(scores, single_root=True)
    probabilities = nonprojective_sum.marginals(scores, elimination)[ROOT]
    return rng.choice(len(scores), count, p=probabilities / probabilities.sum())


def _first_walks(w: np.ndarray) -> np.ndarray:
    """The `walks` of `_draw_heads` before any word is eliminated: a walk meets the node that it is at."""
    meets_itself = np.where(np.eye(len(w)), 0, -np.inf)
    from_each_node = np.broadcast_to(meets_itself[:, :, None], w.shape)
    after_a_step = w.swapaxes(0, 1)
    return np.concatenate([from_each_node, after_a_step])


def _draw_heads(
    words: list[int], walks: np.ndarray, w: np.ndarray, heads: np.ndarray, rng: Generator
) -> None:
    """Draws the heads of half of `words` with the other half eliminated, and then the other way round.

    A walk goes from each word to its head, or by the weights `w` if it has none yet. `walks[i, j, sample]` is
    the log-weight with which the j-th of [ROOT, *words] is the first of them that a walk meets. Row h starts
    at h, and row n + 1 + d just after a step from d. As in Wilson's algorithm, the probability of the arc
    h → d is proportional to its weight times the chance that a walk from h meets ROOT before d.
    """
    nodes = len(w)
    samples = np.arange(w.shape[2])
    if len(words) <= 1:
        for word in words:
            heads[word] = _draw(w[:, word] + walks[:nodes, ROOT], len(samples), rng)
        return
    half = len(words) // 2
    first = words[:half]
    second = words[half:]

    reduced = walks
    for word in reversed(second):  # which have no heads yet, so a walk goes on from them by `w`
        reduced = _without_last(reduced, onward=reduced[nodes + word, :-1])
    _draw_heads(first, reduced, w, heads, rng)

    second_then_first = [ROOT, *range(half + 1, len(words) + 1), *range(1, half + 1)]
    reduced = walks[:, second_then_first]
    for word in reversed(first):  # which now have heads, so a walk goes on from those
        reduced = _without_last(reduced, onward=reduced[heads[word], :-1, samples].T)
    _draw_heads(second, reduced, w, heads, rng)


def _without_last(walks: np.ndarray, onward: np.ndarray) -> np.ndarray:
    """Walks that met the last word go on, in proportion to `onward`."""
    through_last = walks[:, -1:] + (onward - log_sum_exp(onward))
    return np.logaddexp(walks[:, :-1], through_last)


def _draw(log_weights: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """An index on the first axis for each sample, by the Gumbel-max trick."""
    centred = log_weights - log_weights.max(axis=0)  # or huge weights would swallow the noise
    noise = rng.gumbel(size=(len(log_weights), count))
    return (centred + noise).argmax(axis=0)
