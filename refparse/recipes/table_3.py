"""From an LDC folder to Zhou et al.'s Table 3. Run again, it goes on from where it stopped."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from refparse.command_line import run_command
from refparse.metrics.punctuation import RULES
from refparse.metrics.report import report_on_files
from refparse.recipes.splits import Corpus, corpus_named
from refparse.recipes.steps import Experiment, convert_splits, recipe_arguments


def main(argv: Sequence[str] | None = None) -> int:
    arguments = recipe_arguments(__doc__)
    arguments.add_argument("corpus", choices=["ptb", "ctb"])
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> None:
    corpus, run = corpus_named(options.corpus), Path(options.run or Path("runs", options.corpus))
    experiment = Experiment(run / "data", run, options)
    is_standard = convert_splits(corpus, options, experiment.data)
    # Between them, these two hold all five systems' networks.
    experiment.train(["base-global", "ch-global"], f"--tags={corpus.tags}", f"--punct={corpus.name}")
    experiment.parse({system: [f"--system={system}"] for system in corpus.table_3})
    experiment.report(_table(corpus, experiment, is_standard))


def _table(corpus: Corpus, experiment: Experiment, is_standard: bool) -> Iterator[str]:
    rule = RULES[corpus.name]
    yield f"{corpus.name.upper() + ' test':<12}{'this run':>16}{'Table 3':>16}"
    yield f"{'system':<12}" + f"{'UAS':>9}{'LAS':>7}" * 2
    for system, published in corpus.table_3.items():
        report = report_on_files(experiment.test, experiment.parsed(system), rule)
        has_labels = published[1] is not None
        yield f"{system:<12}{_pair(report['uas'], report['las'] if has_labels else None)}{_pair(*published)}"
    yield ""
    yield f"Punctuation: {rule.name} ({rule.description})."
    yield f"{report['words_scored']:,} words scored, {report['words_left_out']:,} left out."
    yield f"The tags are {corpus.tags}."
    yield "The labels approximate Penn2Malt's, so LAS is only roughly comparable."
    if not experiment.options.embeddings:
        yield "The paper used pretrained vectors, and this run had none."
    if not is_standard:
        yield "The splits do not have the standard counts; see the warnings at the start of the log."


def _pair(*scores: float | None) -> str:
    uas, las = ("-" if score is None else f"{score:.2f}" for score in scores)
    return f"{uas:>9}{las:>7}"


if __name__ == "__main__":
    sys.exit(main())
