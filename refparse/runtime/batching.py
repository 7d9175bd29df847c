"""Groups sentences of similar length, so that a batch wastes little padding and has bounded memory."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

MAX_CELLS = 400_000  # sentences × (longest + 1)²: what a batch's charts and arc scores grow with
MOST_WASTE = 4_000_000  # Σ (longest³ - length³): past this, a second chart is faster than more padding


@cache
def keep_freed_memory() -> None:
    """Once glibc has freed one large block, it reuses a batch's memory instead of faulting in new pages."""
    np.empty(31 << 20, np.uint8)


def batches_by_length(
    lengths: Sequence[int], max_words: float = np.inf, order: Iterable[int] | None = None, copies: int = 1
) -> list[list[int]]:
    """Indices into `lengths`, in batches. Any `order` must keep sentences of about one length together.

    A batch takes as many steps as its longest sentence needs, however few sentences it holds.
    So by default the longest come first, and the batch that is left part full is a cheap one.
    `copies` is how many times over each sentence will be held, as in a beam.
    """
    if order is None:
        order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    batches: list[list[int]] = []
    words = 0  # in the last batch, were this sentence to join it
    longest = 0
    for index in order:
        words += lengths[index]
        longest = max(longest, lengths[index])
        cells_of_a_sentence = copies * (longest + 1) ** 2
        if not batches or words > max_words or (len(batches[-1]) + 1) * cells_of_a_sentence > MAX_CELLS:
            batches.append([])
            words = lengths[index]
            longest = lengths[index]
        batches[-1].append(index)
    return batches


def batches_for_charts(lengths: Sequence[int]) -> list[list[int]]:
    """Like `batches_by_length`, but a batch also ends before its padding wastes much work.

    A chart's work grows as n³, so one long sentence could make all the others in its batch slow.
    """
    batches: list[list[int]] = []
    for batch in batches_by_length(lengths):
        batches.append([])
        longest = lengths[batch[0]]
        waste = 0
        for index in batch:
            waste += longest**3 - lengths[index] ** 3
            if waste > MOST_WASTE:
                batches.append([])
                longest = lengths[index]
                waste = 0
            batches[-1].append(index)
    return batches
