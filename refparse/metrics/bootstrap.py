"""The paired bootstrap: is one parser's lead over another more than the luck of the test sentences?"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from refparse.metrics.attachment import Attachment, scored

RESAMPLES = 10_000


class Difference(NamedTuple):
    """The first parser's score less the second's, in points, with its 95% interval."""

    difference: float
    low: float
    high: float
    p_value: float


def paired_bootstrap(
    first: Sequence[Sequence[Attachment]], second: Sequence[Sequence[Attachment]]
) -> dict[str, Difference]:
    """Resamples whole sentences, since the errors within one are not independent."""
    ours, theirs = _counts(first), _counts(second)
    words, leads = ours[0], ours[1:] - theirs[1:]
    random = np.random.default_rng(0)
    resampled = np.empty((RESAMPLES, 2))
    for row in resampled:
        times_drawn = np.bincount(random.integers(len(words), size=len(words)), minlength=len(words))
        row[:] = 100 * (leads @ times_drawn) / (words @ times_drawn)
    observed = 100 * leads.sum(axis=1) / words.sum()
    return {name: _difference(observed[i], resampled[:, i]) for i, name in enumerate(("uas", "las"))}


def _counts(sentences: Sequence[Sequence[Attachment]]) -> np.ndarray:
    """Shape (3, sentences with a scored word): those words, their right heads, their right labelled arcs."""
    rows = [
        (len(words), sum(word.has_head for word in words), sum(word.has_head_and_label for word in words))
        for words in map(scored, sentences)
        if words
    ]
    return np.array(rows).T


def _difference(observed: float, resampled: np.ndarray) -> Difference:
    # Centred on zero, the resampled differences stand for those of two equally good parsers.
    as_extreme = np.count_nonzero(np.abs(resampled - observed) >= abs(observed) - 1e-9)
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Difference(float(observed), float(low), float(high), (int(as_extreme) + 1) / (RESAMPLES + 1))
