"""Time and memory at the size of PTB and CTB, from a smaller treebank that is repeated. Needs idle cores.

python tests/benchmarks/scale.py train TREEBANK --words 950000 --dev-words 40000
python tests/benchmarks/scale.py train TREEBANK --words 438000 --dev-words 20000 --longest 240
python tests/benchmarks/scale.py parse TREEBANK --model DIR
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from refparse.corpus.dependency_files import read_treebank

LONG_ONE_IN = 100


def repeated(treebank, words, longest=0):
    """Penn2Malt blocks. With `longest`, one sentence in a hundred is several joined, of up to that length."""
    sentences = itertools.cycle([list(zip(s.words, s.tags(), s.heads(), s.labels)) for s in treebank])
    targets = itertools.cycle(range(longest, longest // 3, -10) if longest else [0])
    for number in itertools.count():
        rows = next(sentences)
        if longest and number % LONG_ONE_IN == 0:
            rows = joined(rows, sentences, next(targets))
        yield "".join("\t".join(map(str, row)) + "\n" for row in rows) + "\n"
        if (words := words - len(rows)) <= 0:
            return


def joined(rows, sentences, length):
    root = [head for _, _, head, _ in rows].index(0) + 1
    while len(rows) + len(more := next(sentences)) <= length:
        rows = rows + [(w, t, h + len(rows) if h else root, label if h else "dep") for w, t, h, label in more]
    return rows + [(*more[0][:2], root, "dep")] * (length - len(rows))


def run(arguments, jobs, on_line=lambda line: None):
    """Seconds, and a bound on memory in GB: every process is counted as large as the largest."""
    command = [sys.executable, "-m", "refparse", *map(str, arguments), "--jobs", str(jobs)]
    started = time.monotonic()
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        for line in process.stderr:
            on_line(line.rstrip())
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.monotonic() - started, usage.ru_maxrss / 1e6 * (jobs + (jobs > 1))


def train(options, treebank, folder):
    for split, words in (("train", options.words), ("dev", options.dev_words)):
        (folder / split).write_text("".join(repeated(treebank, words, options.longest)), "utf-8")
    last = time.monotonic()

    def show_stage(line):
        nonlocal last
        if not re.search(r"epoch 1/1: \d|choosing", line):
            print(f"{(time.monotonic() - last) / 60:5.1f} min  {line}", flush=True)
            last = time.monotonic()

    flags = ["--train", folder / "train", "--dev", folder / "dev", "--model", folder / "model", "--epochs", 1]
    seconds, memory = run(["train", *flags], options.jobs, show_stage)
    print(f"{seconds / 60:5.1f} min  in all, in at most {memory:.2f} GB")


def parse(options, treebank, folder):
    text, results = "".join(sentence.text() for sentence in treebank), []
    for copies in (1, 10):
        (folder / "input").write_text(text * copies, "utf-8")
        flags = [folder / "input", "--model", options.model, "-o", folder / "output"]
        seconds, memory = run(["parse", *flags], options.jobs, print)
        print(f"{copies * sum(map(len, treebank)):>9,} words: {seconds:.1f} s, at most {memory:.2f} GB")
        results.append((seconds, memory))
    print("ten times the input: time × {:.1f}, memory × {:.2f}".format(*(b / a for a, b in zip(*results))))


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("work", choices=["train", "parse"])
    arguments.add_argument("treebank")
    arguments.add_argument("--words", type=int, default=950_000)
    arguments.add_argument("--dev-words", type=int, default=40_000)
    arguments.add_argument("--longest", type=int, default=0)
    arguments.add_argument("--model", default="model")
    arguments.add_argument("--jobs", type=int, default=2)
    options = arguments.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        {"train": train, "parse": parse}[options.work](options, read_treebank(options.treebank), Path(folder))
