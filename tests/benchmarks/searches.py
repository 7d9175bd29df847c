"""Accuracy and processor time of each search, on one core.

python tests/benchmarks/searches.py table MODEL TREEBANK      # a ch-global model
python tests/benchmarks/searches.py growth MODEL TREEBANK [SYSTEM]   # PAPM on its start, as one sentence
"""

import os
import resource
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from refparse.corpus.sentences import Analysis
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.metrics.attachment import attachment_scores
from refparse.models.model import load_model
from refparse.runtime.errors import MAX_WORDS
from refparse.training.treebank import Treebank


def timed(model, system, search, treebank):
    pipeline = build(model, Request(system=system, search=search))
    started = time.process_time()
    parses = [(each.heads, each.labels) for each in pipeline.parse(treebank.unparsed())]
    return parses, (time.process_time() - started) / len(treebank.every("words"))


def table(model, treebank):
    print("| system | search | UAS | LAS | words a second |\n|---|---|---|---|---|")
    for system in ("ch", "ch-global"):
        for search in ("greedy", "pacm", "papm"):
            parses, seconds = timed(model, system, search, treebank)
            uas, las, *_ = attachment_scores(treebank.sentences, parses)
            print(f"| `{system}` | {search} | {uas:.2f} | {las:.2f} | {1 / seconds:,.0f} |", flush=True)


def growth(model, treebank, system=None):
    for length in (250, MAX_WORDS):
        sentence = Analysis(*(treebank.every(column)[:length] for column in ("words", "tags")))
        _, seconds = timed(model, system or model.system, "papm", Treebank([], [sentence]))
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(f"{length} words: {seconds * length:.1f} s, {megabytes} MB", flush=True)


if __name__ == "__main__":
    work, directory, path, *system = sys.argv[1:]
    model = load_model(Path(directory))
    {"table": table, "growth": growth}[work](model, Treebank.read(path, model.tag_column), *system)
