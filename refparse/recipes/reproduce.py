"""Zhou et al.'s experiments, on PTB, CTB or open treebanks. Run again, it goes on from where it stopped."""

import argparse
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from refparse.cli import run_command
from refparse.metrics.punctuation import RULES, WITHOUT_PUNCT
from refparse.recipes.context import context_report
from refparse.recipes.report import Report, flags_of_rows
from refparse.recipes.splits import convert_splits, corpus_named
from refparse.recipes.steps import Experiment, check_treebanks, publish, recipe_arguments, side_by_side

# For each, the paper's corpus in that language, and the seeds.
OPEN_TREEBANKS = {"en_ewt": ("ptb", [1]), "zh_gsd": ("ctb", [1, 2, 3])}


def _run(options: argparse.Namespace) -> None:
    if options.corpus == "open":
        _on_open_treebanks(options)
        return
    corpus, run = corpus_named(options.corpus), Path(options.run or Path("runs", options.corpus))
    is_standard = convert_splits(corpus, options, run / "data")
    experiment = Experiment(run / "data", run, options)
    _train_and_parse([f"--tags={corpus.tags}", f"--punct={corpus.name}"], experiment)
    notes = [f"The tags are {corpus.tags}.", "The labels follow Penn2Malt's rules."]
    if not is_standard:
        notes.append("The splits do not have the standard counts; see the warnings at the start of the log.")
    publish(Report(corpus.name.upper(), [experiment], corpus, RULES[corpus.name]).lines(notes, run), run)


def _on_open_treebanks(options: argparse.Namespace) -> None:
    source, runs = Path(options.source or "treebanks"), Path(options.run or "runs/reproduce")
    check_treebanks([source / name for name in OPEN_TREEBANKS], options)
    for name, (corpus, seeds) in OPEN_TREEBANKS.items():
        each, run = argparse.Namespace(**vars(options) | {"jobs": 1}) if seeds[1:] else options, runs / name
        experiments = [Experiment(source / name, run / f"seed-{seed}", each, seed) for seed in seeds]
        side_by_side({("seed", e.seed): partial(_train_and_parse, [], e) for e in experiments}, options.jobs)
        report = Report(name, experiments, corpus_named(corpus), WITHOUT_PUNCT)
        publish(report.lines(["The tags are gold, and dev scores count every word."], run), run)
    publish(context_report(source, runs / "context", options), runs / "context")


def _train_and_parse(flags: Sequence[str], experiment: Experiment) -> None:
    experiment.train(["base-global", "ch-global"], *flags)  # between them, all five systems' networks
    experiment.parse(flags_of_rows(experiment))


if __name__ == "__main__":
    arguments = recipe_arguments(__doc__)
    arguments.add_argument("corpus", choices=["ptb", "ctb", "open"])
    raise SystemExit(run_command(arguments, _run, None))
