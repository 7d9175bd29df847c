"""Duan et al.'s Table 1, on CTB or on folders of CoNLL-U. Run again, it goes on from where it stopped."""

import argparse
from pathlib import Path

from refparse.cli import run_command
from refparse.metrics.punctuation import CTB, WITHOUT_PUNCT, PunctuationRule
from refparse.recipes.claims import DUAN, markdown_table, verdicts
from refparse.recipes.splits import convert_splits, corpus_named
from refparse.recipes.steps import Experiment, check_treebanks, publish, recipe_arguments, scores_on_test

ROWS = {
    "Yamada": ["--system=yamada"],
    "Nivre": ["--system=nivre"],
    "PACM": ["--system=yamada", "--search=pacm", "--no-arc-check"],
    "PAPM": ["--system=yamada", "--search=papm", "--no-arc-check"],
    "n-phase": ["--system=n-phase"],
}
MEASURES = "da", "ra", "cm"
ON_CTB = {"PAPM": (84.36, 73.70, 32.70), "Yamada": (82.82, 70.13, 30.39), "Nivre": (82.69, 68.19, 29.82)}
PUBLISHED = {(row, measure): x for row, scores in ON_CTB.items() for measure, x in zip(MEASURES, scores)}


def _run(options: argparse.Namespace) -> None:
    if options.treebanks == ["ctb"]:
        run = Path(options.run or "runs/ctb-duan")
        convert_splits(corpus_named("ctb")._replace(rules="ctb-sun-jurafsky"), options, run / "data")
        _compare(Experiment(run / "data", run, options), "CTB", CTB)
        return
    folders = [Path(name).resolve() for name in options.treebanks]
    check_treebanks(folders, options)
    for folder in folders:
        run = Path(options.run or "runs/ungreedy", folder.name)
        _compare(Experiment(folder, run, options), folder.name, WITHOUT_PUNCT)


def _compare(experiment: Experiment, name: str, rule: PunctuationRule) -> None:
    experiment.train(["nivre", "n-phase"], *["--punct=ctb"] * (rule is CTB))
    experiment.parse(ROWS)
    ours = scores_on_test([experiment], ROWS, rule)
    cells = {key: "{:.2f} ({:.1f} to {:.1f})".format(*s.by_seed, *s.interval) for key, s in ours.items()}
    rows = [[row, *(cells[row, measure] for measure in MEASURES)] for row in ROWS]
    table = markdown_table([f"{name} test", *map(str.upper, MEASURES)], rows)
    publish([*table, *verdicts(DUAN, ours, PUBLISHED), f"Scoring {rule.description}.", ""], experiment.run)


if __name__ == "__main__":
    arguments = recipe_arguments(__doc__)
    arguments.add_argument("treebanks", nargs="+", help="ctb, or folders with train, dev and test.conllu")
    raise SystemExit(run_command(arguments, _run, None))
