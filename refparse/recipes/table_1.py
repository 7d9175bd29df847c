"""Duan et al.'s Table 1, on CTB or on folders of CoNLL-U. Run again, it goes on from where it stopped."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from refparse.cli import run_command
from refparse.inference.request import Request
from refparse.metrics.bootstrap import Estimate
from refparse.metrics.punctuation import CTB, WITHOUT_PUNCT, PunctuationRule
from refparse.recipes.claims import DUAN, verdicts
from refparse.recipes.experiment import Experiment
from refparse.recipes.markdown import markdown_table, publish
from refparse.recipes.scoring import scores_on_test
from refparse.recipes.settings import RecipeSettings, check_treebanks, recipe_arguments
from refparse.recipes.splits import convert_splits, corpus_named

SYSTEMS_TO_TRAIN = ("nivre", "n-phase")  # training `n-phase` trains `yamada` too
ROWS = {
    "Yamada": Request(system="yamada"),
    "Nivre": Request(system="nivre"),
    "PACM": Request(system="yamada", search="pacm"),
    "PAPM": Request(system="yamada", search="papm"),
    "n-phase": Request(system="n-phase"),
}
MEASURES = ("da", "ra", "cm")
ON_CTB = {
    "PAPM": (84.36, 73.70, 32.70),
    "Yamada": (82.82, 70.13, 30.39),
    "Nivre": (82.69, 68.19, 29.82),
}
PUBLISHED = {(row, measure): score for row in ON_CTB for measure, score in zip(MEASURES, ON_CTB[row])}


def on_ctb(settings: RecipeSettings) -> None:
    run = Path(settings.run or "runs/ctb-duan")
    experiment = Experiment(run / "data", run, settings)
    corpus = corpus_named("ctb")._replace(rules="ctb-sun-jurafsky")
    convert_splits(corpus, settings, experiment.data)
    _train_and_parse(experiment, punct="ctb")
    publish(_report(experiment, "CTB", CTB), run)


def on_folders(folders: list[Path], settings: RecipeSettings) -> None:
    check_treebanks(folders, settings)
    for folder in folders:
        run = Path(settings.run or "runs/ungreedy", folder.name)
        experiment = Experiment(folder, run, settings)
        _train_and_parse(experiment, punct="keep")
        publish(_report(experiment, folder.name, WITHOUT_PUNCT), run)


def _train_and_parse(experiment: Experiment, punct: str) -> None:
    with experiment.logging_to_file():
        experiment.train(SYSTEMS_TO_TRAIN, punct=punct)
        experiment.parse(ROWS)


def _report(experiment: Experiment, name: str, rule: PunctuationRule) -> Iterator[str]:
    ours = scores_on_test([experiment], ROWS, rule)
    rows = [[row, *(_with_interval(ours[row, measure]) for measure in MEASURES)] for row in ROWS]
    yield from markdown_table([f"{name} test", *map(str.upper, MEASURES)], rows)
    yield from verdicts(DUAN, ours, PUBLISHED)
    yield f"Scoring {rule.description}."
    yield ""


def _with_interval(score: Estimate) -> str:
    low, high = score.interval
    return f"{score.by_seed.mean():.2f} ({low:.1f} to {high:.1f})"


def _run(options: argparse.Namespace) -> None:
    settings = RecipeSettings.of(options)
    if options.treebanks == ["ctb"]:
        on_ctb(settings)
    else:
        on_folders([Path(name).resolve() for name in options.treebanks], settings)


if __name__ == "__main__":
    arguments = recipe_arguments(__doc__)
    arguments.add_argument("treebanks", nargs="+", help="ctb, or folders with train, dev and test.conllu")
    raise SystemExit(run_command(arguments, _run, None))
