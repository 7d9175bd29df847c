"""From an LDC folder to Zhou et al.'s Table 3. Run again, it goes on from where it stopped."""

import argparse
import hashlib
import logging
import sys
from collections.abc import Iterator, Sequence
from os.path import expanduser
from pathlib import Path

from refparse import parse, train
from refparse.command_line import DONE, Arguments, positive, run_command
from refparse.corpus.text_files import STANDARD_STREAM, text_encoding, text_output
from refparse.errors import InputError
from refparse.metrics.punctuation import RULES
from refparse.metrics.report import report_on_files
from refparse.recipes.splits import Corpus, corpus_named, write_splits

log = logging.getLogger("refparse")

# Between them they hold all five systems' networks. The last is the model's default.
_SYSTEMS_TO_TRAIN = ("base-global", "ch-global")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("recipe", __doc__)
    add = arguments.add_argument
    add("corpus", choices=["ptb", "ctb"])
    # Some shells leave the ~ of `make ptb PTB=~/ptb` as it is.
    add("--source", type=expanduser, metavar="DIR", help="the LDC folder")
    add("--run", type=expanduser, metavar="DIR", help="where everything goes (default: runs/CORPUS)")
    add("--embeddings", type=expanduser, metavar="FILE")
    add("--epochs", type=positive, metavar="N")
    add("--encoding", type=text_encoding)
    arguments.add_jobs()
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> int:
    corpus = corpus_named(options.corpus)
    if not options.source:
        variable = corpus.name.upper()
        raise InputError(f"give the folder that holds {corpus.example}: make {corpus.name} {variable}=DIR")
    corpus = corpus._replace(encoding=options.encoding or corpus.encoding)
    run = Path(options.run or Path("runs", corpus.name))
    # Converting takes seconds. Doing it every time lets `train` notice a treebank that has changed.
    is_standard = write_splits(corpus, Path(options.source), run / "data")
    for command, arguments in _steps(corpus, run, options):
        log.info("%s", " ".join(["== refparse", command, *arguments]))
        if status := _call(command, arguments):
            return status
    table = "\n".join(_table(corpus, run, is_standard, options)) + "\n"
    for destination in (run / "table.txt", STANDARD_STREAM):
        with text_output(destination) as output:
            output.write(table)
    return DONE


def _steps(corpus: Corpus, run: Path, options: argparse.Namespace) -> Iterator[tuple[str, list[str]]]:
    """The commands that remain. Each is run before the next is worked out."""
    data, common = run / "data", [f"--model={run / 'model'}", f"--jobs={options.jobs}"]
    training = [f"--{split}={data / split}.conllu" for split in ("train", "dev")]
    training += [f"--tags={corpus.tags}", f"--punct={corpus.name}", "--resume"]
    training += [
        f"--{flag}={value}" for flag in ("embeddings", "epochs") if (value := getattr(options, flag))
    ]
    for system in _SYSTEMS_TO_TRAIN:
        yield "train", [f"--system={system}", *training, *common]
    _drop_stale_parses(corpus, run)
    for system in corpus.table_3:
        if not (parsed := _parsed(run, system)).exists():
            yield (
                "parse",
                [f"--system={system}", f"--output={parsed}", *common, "--", str(data / "test.conllu")],
            )


def _call(command: str, arguments: list[str]) -> int:
    """In this process, so that stopping the recipe cannot leave a training run behind."""
    handlers, log.handlers = log.handlers, []  # the command brings its own
    try:
        return {"train": train.main, "parse": parse.main}[command](arguments)
    finally:
        log.handlers = handlers


def _parsed(run: Path, system: str) -> Path:
    return run / "parsed" / f"{system}.conllu"


def _drop_stale_parses(corpus: Corpus, run: Path) -> None:
    """Parses are kept only while the model and the test file are those that made them."""
    from refparse.model import MANIFEST  # it names each array file by its content

    digest = hashlib.sha256((run / "model" / MANIFEST).read_bytes())
    digest.update((run / "data" / "test.conllu").read_bytes())
    stamp = run / "parsed" / "made-from.sha256"
    if not stamp.exists() or stamp.read_text() != digest.hexdigest():
        for system in corpus.table_3:
            _parsed(run, system).unlink(missing_ok=True)
        stamp.parent.mkdir(exist_ok=True)
        stamp.write_text(digest.hexdigest())


def _table(corpus: Corpus, run: Path, is_standard: bool, options: argparse.Namespace) -> Iterator[str]:
    rule = RULES[corpus.name]
    yield f"{corpus.name.upper() + ' test':<12}{'this run':>16}{'Table 3':>16}"
    yield f"{'system':<12}" + f"{'UAS':>9}{'LAS':>7}" * 2
    for system, published in corpus.table_3.items():
        report = report_on_files(run / "data" / "test.conllu", _parsed(run, system), rule)
        has_labels = published[1] is not None
        yield f"{system:<12}{_pair(report['uas'], report['las'] if has_labels else None)}{_pair(*published)}"
    yield ""
    yield f"Punctuation: {rule.name} ({rule.description})."
    yield f"{report['words_scored']:,} words scored, {report['words_left_out']:,} left out."
    yield f"The tags are {corpus.tags}."
    yield "The labels approximate Penn2Malt's, so LAS is only roughly comparable."
    if not options.embeddings:
        yield "The paper used pretrained vectors, and this run had none."
    if not is_standard:
        yield "The splits do not have the standard counts; see the warnings at the start of the log."


def _pair(*scores: float | None) -> str:
    uas, las = ("-" if score is None else f"{score:.2f}" for score in scores)
    return f"{uas:>9}{las:>7}"


if __name__ == "__main__":
    sys.exit(main())
