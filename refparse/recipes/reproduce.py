"""Zhou et al.'s experiments, on PTB, CTB or open treebanks. Run again, it goes on from where it stopped."""

import argparse
from functools import partial
from pathlib import Path

from refparse.cli import run_command
from refparse.metrics.punctuation import RULES, WITHOUT_PUNCT
from refparse.recipes.controls import run_ensembles, run_wide
from refparse.recipes.experiment import Experiment
from refparse.recipes.markdown import publish
from refparse.recipes.pooling import controls_report
from refparse.recipes.report import TreebankReport, requests_of_rows
from refparse.recipes.settings import RecipeSettings, check_treebanks, recipe_arguments
from refparse.recipes.side_by_side import side_by_side
from refparse.recipes.splits import Corpus, convert_splits, corpus_named
from refparse.runtime.errors import log

SYSTEMS_TO_TRAIN = ("base-global", "ch-global")  # between them, they have the networks of all five systems
# Each with the corpus whose published figures stand beside its own. The longest runs start first.
OPEN_TREEBANKS = {"en_ewt": "ptb", "zh_gsd": "ctb", "hu_szeged": "ptb"}
SEEDS = (1, 2, 3)


def on_papers_corpus(corpus: Corpus, settings: RecipeSettings) -> None:
    run = Path(settings.run or Path("runs", corpus.name))
    experiment = Experiment(run / "data", run, settings)
    is_standard = convert_splits(corpus, settings, experiment.data)
    with experiment.logging_to_file():
        experiment.train(SYSTEMS_TO_TRAIN, tags=corpus.tags, punct=corpus.name)
        experiment.parse(requests_of_rows(experiment))

    notes = [f"The tags are {corpus.tags}.", "The labels follow Penn2Malt's rules."]
    if not is_standard:
        notes.append("The splits do not have the standard counts; the recipe's first warnings give them.")
    report = TreebankReport(corpus.name.upper(), [experiment], corpus, RULES[corpus.name])
    publish(report.lines(notes, run), run)


def on_open_treebanks(settings: RecipeSettings) -> None:
    source = Path(settings.source or "treebanks")
    runs = Path(settings.run or "runs/reproduce")
    # A model's weights depend on its number of cores. With one each, JOBS changes only the time.
    on_one_core = settings._replace(jobs=1)
    treebanks = {
        name: [Experiment(source / name, runs / name / f"seed-{seed}", on_one_core, seed) for seed in SEEDS]
        for name in _treebanks_present(source, settings)
    }

    trainings = {}
    ensembles = {}
    for name, seeds in treebanks.items():
        for experiment, next_seed in zip(seeds, seeds[1:] + seeds[:1]):
            title = f"{name} seed {experiment.seed}"
            trainings[title] = partial(_train_and_parse, experiment)
            ensembles[title] = partial(_tune_ensembles, experiment, next_seed)
    side_by_side(trainings, settings.jobs)
    side_by_side(ensembles, settings.jobs)  # only now, since each needs another seed's scorer

    for name, seeds in treebanks.items():
        report = TreebankReport(name, seeds, corpus_named(OPEN_TREEBANKS[name]), WITHOUT_PUNCT)
        notes = ["The tags are gold, and dev scores count every word."]
        publish(report.lines(notes, runs / name), runs / name)
    publish(controls_report(treebanks), runs / "controls")


def _treebanks_present(source: Path, settings: RecipeSettings) -> list[str]:
    """Leaving one out of the folder shortens the run. With none there, the check says how to get them."""
    present = [name for name in OPEN_TREEBANKS if (source / name).is_dir()]
    check_treebanks([source / name for name in present or OPEN_TREEBANKS], settings)
    for name in OPEN_TREEBANKS:
        if name not in present:
            log.warning("warning: %s is missing, so the reports leave it out", source / name)
    return present


def _train_and_parse(experiment: Experiment) -> None:
    with experiment.logging_to_file():
        experiment.train(SYSTEMS_TO_TRAIN)
        experiment.parse(requests_of_rows(experiment))
        run_wide(experiment)


def _tune_ensembles(experiment: Experiment, other_seed: Experiment) -> None:
    with experiment.logging_to_file():
        run_ensembles(experiment, other_seed)


def _run(options: argparse.Namespace) -> None:
    settings = RecipeSettings.of(options)
    if options.corpus == "open":
        on_open_treebanks(settings)
    else:
        on_papers_corpus(corpus_named(options.corpus), settings)


if __name__ == "__main__":
    arguments = recipe_arguments(__doc__)
    arguments.add_argument("corpus", choices=["ptb", "ctb", "open"])
    raise SystemExit(run_command(arguments, _run, None))
