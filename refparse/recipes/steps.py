"""What the recipes share: `train` and `parse` commands, of which only those that remain are run."""

import argparse
import hashlib
import logging
import multiprocessing
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import product
from os.path import expanduser
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from refparse import parse, train
from refparse.cli import Arguments, positive, text_encoding
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.text_files import STANDARD_STREAM, text_output
from refparse.metrics.attachment import LENGTH_BINS, OUTCOMES, Attachment, scored, scores_by_length
from refparse.metrics.bootstrap import Estimate, estimates
from refparse.metrics.punctuation import PunctuationRule
from refparse.metrics.scorecard import attachments_of_file
from refparse.models.model import MANIFEST
from refparse.recipes.claims import Scores
from refparse.runtime.errors import InputError, log
from refparse.runtime.workers import Workers


def recipe_arguments(description: str | None) -> Arguments:
    arguments = Arguments("recipe", description)
    add = arguments.add_argument
    # Some shells leave the ~ of `make ptb PTB=~/ptb` as it is.
    add("--source", type=expanduser, metavar="DIR", help="the LDC folder, or that of the open treebanks")
    add("--run", type=expanduser, metavar="DIR", help="where everything goes (default: under runs/)")
    add("--embeddings", type=expanduser, metavar="FILE")
    add("--epochs", type=positive, metavar="N")
    add("--encoding", type=text_encoding)
    arguments.add_jobs()
    return arguments


def check_treebanks(folders: Sequence[Path], options: argparse.Namespace) -> None:
    if options.embeddings and len(folders) > 1:
        raise InputError("one file of vectors cannot serve several treebanks; leave out EMBEDDINGS")
    for path in (folder / f"{split}.conllu" for folder in folders for split in ("train", "dev", "test")):
        if not path.is_file():
            raise InputError(f"{path}: is missing; make data downloads the open treebanks")


def side_by_side(runs: Mapping[Any, Callable[[], Any]], jobs: int) -> dict[Any, Any]:
    """A core for each run wastes less than all cores for one run after another."""
    with Workers(min(jobs, len(runs)), None) as workers:
        try:
            return dict(zip(runs, workers.map(_named_in_the_log, runs.items())))
        except BaseException:  # Ctrl-C must not wait for a whole run
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _named_in_the_log(_: None, run: tuple[Any, Callable[[], Any]]) -> Any:
    def name(record: logging.LogRecord) -> bool:
        record.msg = f"{' '.join(map(str, run[0]))}: {record.msg}"
        return True

    log.addFilter(name)
    try:
        return run[1]()
    finally:
        log.removeFilter(name)


def publish(lines: Iterable[str], folder: Path) -> None:
    text = "\n".join(lines) + "\n"
    for destination in (folder / "report.md", STANDARD_STREAM):
        with text_output(destination) as output:
            output.write(text)


class Experiment(NamedTuple):
    data: Path  # holds train.conllu, dev.conllu and test.conllu
    run: Path
    options: argparse.Namespace
    seed: int = 1

    @property
    def model(self) -> Path:
        return self.run / "model"

    @property
    def test(self) -> Path:
        return self.data / "test.conllu"

    def parsed(self, row: str) -> Path:
        return self.run / "parsed" / f"{re.sub(r'[, ]+', '-', row)}.conllu"

    def train(self, systems: Iterable[str], *flags: str) -> None:
        """Into one model, which shares networks between systems. The last becomes its default."""
        files = [f"--{split}={self.data / split}.conllu" for split in ("train", "dev")]
        given = [f"--{flag}={v}" for flag in ("embeddings", "epochs") if (v := getattr(self.options, flag))]
        shared = [*files, *flags, *given, f"--seed={self.seed}", "--resume"]
        for system in systems:
            self._call("train", f"--system={system}", *shared)

    def parse(self, flags_of_rows: Mapping[str, Sequence[str]]) -> None:
        """Parses are kept only while the model, the test file and the flags are those that made them."""
        manifest = (self.model / MANIFEST).read_bytes()  # it names each array file by its content
        digest = hashlib.sha256(manifest + self.test.read_bytes())
        digest.update(repr(flags_of_rows).encode())
        stamp = self.run / "parsed" / "made-from.sha256"
        if not stamp.exists() or stamp.read_text() != digest.hexdigest():
            stamp.parent.mkdir(exist_ok=True)
            for row in flags_of_rows:
                self.parsed(row).unlink(missing_ok=True)
            stamp.write_text(digest.hexdigest())
        for row, flags in flags_of_rows.items():
            if not self.parsed(row).exists():
                self._call("parse", *flags, f"--output={self.parsed(row)}", "--", str(self.test))

    def _call(self, command: str, *flags: str) -> None:
        """In this process, so that stopping the recipe cannot leave a training run behind."""
        arguments = [f"--model={self.model}", f"--jobs={self.options.jobs}", *flags]
        log.info("%s", " ".join(["== refparse", command, *arguments]))
        handlers, log.handlers = log.handlers, []  # the command brings its own
        try:
            if status := {"train": train.main, "parse": parse.main}[command](arguments):
                raise SystemExit(status)
        finally:
            log.handlers = handlers


def scores_on_test(seeds: list[Experiment], rows: Collection[str], rule: PunctuationRule) -> Scores[Estimate]:
    """By row and measure. An arc length's measure is its F1."""
    gold, keys = read_treebank(seeds[0].test), list(product(rows, (*OUTCOMES, *LENGTH_BINS)))
    parses = ((attachments_of_file(gold, each.parsed(row), rule) for each in seeds) for row in rows)
    counts = np.array([[list(map(_fractions, sentences)) for sentences in row] for row in parses])
    # From [row, seed, sentence, measure, part or whole].
    return dict(zip(keys, estimates(*counts.transpose(4, 0, 3, 1, 2).reshape(2, len(keys), len(seeds), -1))))


def _fractions(words: Sequence[Attachment]) -> list[tuple[int, int]]:
    """One sentence's share of the numerator and the denominator of each measure."""
    outcomes = (count(words) for count in OUTCOMES.values())
    by_length = scores_by_length(scored(words)).values()
    return [(sum(o), len(o)) for o in outcomes] + [(2 * a.correct, a.gold + a.predicted) for a in by_length]
