"""How a contender times itself, in its own process. The peers' environment has no refparse."""

import json
import sys
import time

REPEATS = 3


def least_seconds(work, repeats=REPEATS):
    """The least time of a few calls, after one to warm up, and what the last call returned."""
    result, times = work(), []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def serve(*jobs):
    """Runs the job that the command line names, and prints its seconds as the last line."""
    name, arguments = sys.argv[1:]
    print(f"\n{next(job for job in jobs if job.__name__ == name)(*json.loads(arguments))}")
