"""Runs each contender in a process of its own, and compares two of them as a row of a table."""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
MODULES = {
    "SuPar": "supar",
    "torch-struct": "torch_struct",
    "UDPipe": "ufal.udpipe",
    "spaCy": "en_core_web_sm",
}


class Result(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    log: str = ""


def run(*command):
    """Times a whole command."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        started = time.perf_counter()
        process = subprocess.Popen(words, stdout=log, stderr=log, env=os.environ | ONE_THREAD)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        log.seek(0)
        text = log.read()
    if process.returncode:
        sys.exit(f"failed: {' '.join(words)}\n{text[-2000:]}")
    return Result(seconds, usage.ru_maxrss / 1e3, text)


def _job(python, script, name, arguments):
    """A job times itself, so that imports and loading do not count."""
    result = run(python, HERE / script, name, json.dumps(arguments, default=str))
    return result._replace(seconds=float(result.log.split()[-1]))


def ours(name, *arguments):
    return _job(sys.executable, "ours.py", name, arguments)


@cache
def _can_import(python, module):
    return subprocess.run([python, "-c", f"import {module}"], capture_output=True).returncode == 0


class Peers:
    def __init__(self, python):
        self.python = shutil.which(python)

    def job(self, peer, name, *arguments):
        """None if the peer is missing."""
        if not (self.python and _can_import(self.python, MODULES[peer])):
            return None
        return _job(self.python, "peers.py", name, arguments)


def in_turns(contenders, rounds):
    """Each contender's best result, or None if it is missing. They take turns, since a machine drifts."""
    results = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            results[name].append(contender())
    return {name: min(its) if all(its) else None for name, its in results.items()}


def require_agreement(what, these, those):
    if np.shape(these) != np.shape(those) or not np.allclose(these, those, rtol=0, atol=1e-3):
        sys.exit(f"{what} disagree, so their times cannot be compared")


def line(*cells):
    return f"| {' | '.join(cells)} |"


def heading(*cells):
    return line(*cells) + "\n" + "|---" * len(cells) + "|"


HEADING = heading("work", "against", "seconds", "peak MB", "times as fast")


def row(work, against, this, that):
    if that is None:
        return line(work, f"{against}: missing", f"{this.seconds:.3g}", f"{this.megabytes:.0f}", "")
    seconds = f"{this.seconds:.3g} / {that.seconds:.3g}"
    megabytes = f"{this.megabytes:.0f} / {that.megabytes:.0f}"
    rounded_down = math.floor(100 * that.seconds / this.seconds) / 100
    return line(work, against, seconds, megabytes, f"{rounded_down:.2f}")
