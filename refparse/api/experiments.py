"""`refparse train` and `refparse evaluate`, as functions."""

from collections.abc import Collection
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal

from refparse.api.parser import Parser, load
from refparse.corpus.dependency_files import stream_treebank
from refparse.metrics.attachment import AttachmentScores
from refparse.metrics.layouts import columns_of_files
from refparse.metrics.punctuation import RULES
from refparse.metrics.report import report_of
from refparse.metrics.scorecard import Scorecard
from refparse.models.systems import PRESET_NAMES, SYSTEMS, TAG_COLUMNS, TAG_SOURCES
from refparse.runtime.errors import InputError
from refparse.runtime.locks import locked_folder
from refparse.training.options import Options
from refparse.training.run import TrainingRun

_Path = str | PathLike[str]


def train_model(
    train: _Path,
    dev: _Path,
    model: _Path,
    *,
    system: str = "ch-global",
    preset: Literal["paper", "best"] = "paper",
    epochs: int | None = None,
    seed: int = 1,
    tags: Literal["gold", "predicted"] = "gold",
    tag_column: Literal["upos", "xpos"] = "upos",
    embeddings: _Path | None = None,
    punct: str = "keep",
    multi_root: bool = False,
    resume: bool = False,
    overwrite: bool = False,
    jobs: int = 1,
    non_projective: bool = False,
    encoder: _Path | None = None,
    source: _Path | None = None,
    columns: str | None = None,
    no_spaces: bool = False,
) -> Parser:
    """Trains into the directory `model`, and returns its parser. The keywords are the command's flags,
    and `source` is --from. Progress goes to the logger "refparse", at level INFO. With `jobs` above 1, a
    script must make this call under `if __name__ == "__main__":`.
    """
    flags: dict[str, Any] = {k: fspath(v) if isinstance(v, PathLike) else v for k, v in locals().items()}
    _check_choice("system", system, SYSTEMS)
    _check_choice("preset", preset, PRESET_NAMES)
    _check_choice("tags", tags, TAG_SOURCES)
    _check_choice("tag_column", tag_column, TAG_COLUMNS)
    _check_choice("punct", punct, RULES)
    numbers = ("epochs", 1 if epochs is None else epochs, 1), ("seed", seed, 0), ("jobs", jobs, 1)
    for name, number, least in numbers:
        if not isinstance(number, int) or number < least:
            raise InputError(f"{name} must be a whole number of at least {least}, not {number!r}")
    if resume and overwrite:
        raise InputError("give resume or overwrite, not both")
    options = Options(**flags)._replace(model=Path(model))
    with locked_folder(options.model):
        TrainingRun(options).run()
        return load(model)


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
