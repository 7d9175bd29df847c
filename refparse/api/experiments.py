"""`refparse train` and `refparse evaluate`, as functions."""

from collections.abc import Collection
from os import PathLike, fspath
from typing import Any

from refparse.api.parser import Parser, load
from refparse.corpus.dependency_files import stream_treebank
from refparse.metrics.attachment import AttachmentScores
from refparse.metrics.layouts import columns_of_files
from refparse.metrics.punctuation import RULES
from refparse.metrics.report import report_of
from refparse.metrics.scorecard import Scorecard
from refparse.runtime.errors import InputError
from refparse.training.run import run_training

_Path = str | PathLike[str]


def train_model(train: _Path, dev: _Path, model: _Path, **options: Any) -> Parser:
    """Trains into the directory `model`, and returns its parser.

    The options are the command's flags, with `_` for `-`, and `source` for --from. `jobs` is 1 by default;
    with more, a script must make this call under `if __name__ == "__main__":`. Progress goes to the logger
    "refparse", at level INFO.
    """
    files = {"train": train, "dev": dev, "model": model}
    for name, path in files.items():
        if path is None:  # which would mean the command's default
            raise InputError(f"{name} must be a path, not None")
    return load(run_training(files | options))


def evaluate_files(
    gold: _Path,
    predicted: _Path,
    *,
    punct: str = "keep",
    columns: str | None = None,
    gold_columns: str | None = None,
    predicted_columns: str | None = None,
) -> AttachmentScores:
    """`.uas`, `.las`, `.da`, `.ra` and `.cm`, as percentages. By default, as the official UD scorer gives.

    The keywords are the flags of `refparse evaluate`.
    """
    _check_choice("punct", punct, RULES)
    gold_columns, predicted_columns = columns_of_files(
        fspath(gold), [fspath(predicted)], columns, gold_columns, predicted_columns
    )
    card = Scorecard(fspath(predicted), RULES[punct], columns=predicted_columns)
    report = report_of(stream_treebank(fspath(gold), gold_columns), card)
    return AttachmentScores(*(report[name] for name in AttachmentScores._fields))


def _check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
