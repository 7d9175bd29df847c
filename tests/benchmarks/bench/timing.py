"""How a contender times itself, in its own process. The peers' environment has no refparse."""

import json
import sys
import time

import numpy as np

REPEATS = 5


def least_seconds(work, repeats=REPEATS):
    """The least time of a few calls, after one to warm up, and what the last call returned."""
    result = work()
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def read_scores(path):
    """The scores [sentence, head, dependent], padded with more scores, and the sentences' lengths."""
    with np.load(path) as file:
        return file["padded"], file["lengths"]


def save_answer(path, answers, lengths):
    """Lays each sentence's heads, or its matrix of marginals, end to end without the padding."""
    parts = []
    for answer, words in zip(answers, lengths):
        if np.ndim(answer) == 1:
            parts.append(answer[:words])
        else:
            parts.append(answer[: words + 1, : words + 1].ravel())
    np.save(path, np.concatenate(parts))


def serve(*jobs):
    """Runs the job that the command line names, and prints its figure as the last line."""
    # refparse does this for itself, so that glibc reuses freed memory. It is only fair that the peers do too.
    np.empty(31 << 20, np.uint8)
    name, arguments = sys.argv[1:]
    job = {job.__name__: job for job in jobs}[name]
    print(f"\n{job(*json.loads(arguments))}")
