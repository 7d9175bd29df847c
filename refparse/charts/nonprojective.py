"""Best trees, log Z and marginals over all trees, for the padded batches that `projective` takes."""

from collections.abc import Iterator

import numpy as np

from refparse.charts.nonprojective_best import chu_liu_edmonds
from refparse.charts.nonprojective_sum import eliminate, marginals


def best_heads(f: np.ndarray, lengths: np.ndarray, single_root: bool) -> np.ndarray:
    """`heads[dependent, sentence]` of a best tree; -1 at ROOT, in the padding, and where no tree exists."""
    heads = np.full(f.shape[1:], -1)
    for sentence, scores in enumerate(_unpadded(f, lengths)):
        if (tree := chu_liu_edmonds(scores, single_root)) is not None:
            heads[1 : len(scores), sentence] = tree
    return heads


def log_partitions(f: np.ndarray, lengths: np.ndarray, single_root: bool) -> np.ndarray:
    return np.array([eliminate(scores, single_root).log_z for scores in _unpadded(f, lengths)])


def log_partitions_and_marginals(
    f: np.ndarray, lengths: np.ndarray, single_root: bool
) -> tuple[np.ndarray, np.ndarray]:
    """log Z, and each arc's probability (all 0 where no tree exists)."""
    log_z, padded = np.empty(len(lengths)), np.zeros_like(f)
    for sentence, scores in enumerate(_unpadded(f, lengths)):
        elimination = eliminate(scores, single_root)
        log_z[sentence] = elimination.log_z
        if elimination.log_z > -np.inf:
            padded[: len(scores), : len(scores), sentence] = marginals(scores, elimination)
    return log_z, padded


def _unpadded(f: np.ndarray, lengths: np.ndarray) -> Iterator[np.ndarray]:
    return (f[: n + 1, : n + 1, sentence].astype(np.float64) for sentence, n in enumerate(lengths))
