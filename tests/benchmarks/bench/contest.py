"""Runs each contender in a process of its own, and compares them as a row of the table."""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
MODULES = {"SuPar": "supar", "torch-struct": "torch_struct", "UDPipe": "ufal.udpipe"}
HEADING = "| work | against | seconds | peak MB | times as fast | goal |\n|---|---|---|---|---|---|"


class Result(NamedTuple):
    seconds: float
    megabytes: float  # of the largest process
    log: str = ""


def run(*command):
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=log, stderr=log, env=os.environ | ONE_THREAD
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        log.seek(0)
        text = log.read()
    if process.returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}\n{text[-2000:]}")
    return Result(seconds, usage.ru_maxrss / 1e3, text)


def _job(python, script, name, arguments):
    result = run(python, HERE / script, name, json.dumps(arguments, default=str))
    return result._replace(seconds=float(result.log.split()[-1]))


def ours(name, *arguments):
    return _job(sys.executable, "ours.py", name, arguments)


class Peers:
    def __init__(self, python):
        self.python = shutil.which(python)
        self.installed = {peer for peer, module in MODULES.items() if self._has(module)}

    def _has(self, module):
        return (
            self.python
            and not subprocess.run([self.python, "-c", f"import {module}"], capture_output=True).returncode
        )

    def job(self, peer, name, *arguments):
        """None if the peer is missing."""
        return _job(self.python, "peers.py", name, arguments) if peer in self.installed else None


def row(work, against, this, that, goal=None):
    if that is None:
        return f"| {work} | {against}: missing | {this.seconds:.3g} | {this.megabytes:.0f} | | |"
    ratio = that.seconds / this.seconds
    verdict = f"{goal:g}, {'met' if ratio >= goal else '**missed**'}" if goal else ""
    both = f"{this.seconds:.3g} / {that.seconds:.3g} | {this.megabytes:.0f} / {that.megabytes:.0f}"
    return f"| {work} | {against} | {both} | {math.floor(100 * ratio) / 100:.2f} | {verdict} |"
