"""The one list of training's options, which gives `train` its flags and `train_model` its keywords.

The command reads it before NumPy may be imported, so this module imports nothing that needs NumPy.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from os import PathLike, fspath
from typing import Any, NamedTuple

from refparse.metrics.punctuation import RULES
from refparse.models.systems import PRESET_NAMES, SYSTEMS, TAG_COLUMNS, TAG_SOURCES
from refparse.runtime.errors import InputError

# The groups of `train --help`, in their order there.
EVERYDAY = "everyday"
TREEBANK = "your treebank"
ACCURACY = "more accuracy"
EXPERIMENTS = "the papers' experiments"
GROUPS = (EVERYDAY, TREEBANK, ACCURACY, EXPERIMENTS)


class Flag(NamedTuple):
    """How an option is given. With no `metavar` and no `choices` it is a switch."""

    group: str
    help: str
    metavar: str | None = None
    choices: Collection[str] | None = None
    least: int | None = None  # if it is a whole number

    @property
    def is_switch(self) -> bool:
        return not (self.metavar or self.choices)


def _option(default: object, group: str, help: str, **kind: Any) -> Any:
    return field(default=default, metadata={"flag": Flag(group, help, **kind)})


@dataclass(frozen=True)
class TrainingOptions:
    train: str | None = _option(
        None, EVERYDAY, "the training trees (default: the embedded sample)", metavar="FILE"
    )
    dev: str | None = _option(None, EVERYDAY, "the trees that choose the best epoch and beta", metavar="FILE")
    model: str = _option("model", EVERYDAY, "the directory to save the model in", metavar="DIR")
    preset: str = _option(
        "paper", EVERYDAY, "the paper's networks, or more accurate ones", choices=PRESET_NAMES
    )
    epochs: int | None = _option(
        None,
        EVERYDAY,
        "passes over the trees, for each network (default: the preset's)",
        metavar="N",
        least=1,
    )
    resume: bool = _option(False, EVERYDAY, "go on from the directory's checkpoint, if there is one")
    overwrite: bool = _option(False, EVERYDAY, "replace the directory's model or unfinished run")
    jobs: int = _option(1, EVERYDAY, "cores to use", metavar="N", least=1)

    tags: str = _option(
        "gold",
        TREEBANK,
        "the tags that the model will parse with: the input's, or its own",
        choices=TAG_SOURCES,
    )
    tag_column: str = _option(
        "upos",
        TREEBANK,
        "the tags to learn; the other column stands in where it is empty",
        choices=TAG_COLUMNS,
    )
    non_projective: bool = _option(False, TREEBANK, "learn to build arcs that cross")
    multi_root: bool = _option(False, TREEBANK, "let ROOT have several children")
    no_spaces: bool = _option(False, TREEBANK, "the language is written without spaces, for the tokenizer")
    columns: str | None = _option(
        None, TREEBANK, "another layout, such as form,upos,_,head, where _ is passed over", metavar="NAMES"
    )

    embeddings: str | None = _option(
        None, ACCURACY, "pretrained word vectors: word2vec or GloVe", metavar="FILE"
    )
    encoder: str | None = _option(
        None, ACCURACY, "a Hugging Face model, whose frozen vectors --preset best reads", metavar="NAME|DIR"
    )
    source: str | None = _option(
        None, ACCURACY, "fine-tune a copy of this model, or of english, the bundled one", metavar="MODEL"
    )

    system: str = _option("ch-global", EXPERIMENTS, "which of the papers' parsers", choices=SYSTEMS)
    seed: int = _option(1, EXPERIMENTS, "of every random draw", metavar="N", least=0)
    punct: str = _option("keep", EXPERIMENTS, "the punctuation rule of the dev scores", choices=RULES)
    arc_check: bool = _option(False, EXPERIMENTS, "also train an SVM that checks the arcs of yamada's beams")


FLAGS: dict[str, Flag] = {each.name: each.metadata["flag"] for each in fields(TrainingOptions)}


def flag_name(option: str) -> str:
    return "--from" if option == "source" else "--" + option.replace("_", "-")  # `from` is Python's word


def checked_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, each of the right kind. None stands for one that was not."""
    checked = {}
    for name, value in given.items():
        if name not in FLAGS:
            raise InputError(f"{name} is not an option of training; they are {', '.join(FLAGS)}")
        if value is not None:
            checked[name] = _checked_value(name, FLAGS[name], value)
    if checked.get("resume") and checked.get("overwrite"):
        raise InputError("give --resume or --overwrite, not both")
    if ("train" in checked) != ("dev" in checked):
        advice = "to make a dev file, hold out about a tenth of the training sentences"
        raise InputError(f"give both --train and --dev, or neither to use the embedded sample; {advice}")
    if "columns" in checked and "train" not in checked:
        raise InputError("--columns describes --train and --dev, which were not given")
    return checked


def _checked_value(name: str, flag: Flag, value: Any) -> Any:
    if flag.is_switch:
        is_right = isinstance(value, bool)
        expected = "True or False"
    elif flag.choices:
        is_right = isinstance(value, str) and value in flag.choices
        expected = f"one of {', '.join(flag.choices)}"
    elif flag.least is not None:
        is_right = type(value) is int and value >= flag.least
        expected = f"a whole number of at least {flag.least}"
    else:
        value = fspath(value) if isinstance(value, PathLike) else value
        is_right = isinstance(value, str) and value != ""
        expected = "a name or a path"
    if not is_right:
        raise InputError(f"{name} must be {expected}, not {value!r}")
    return value
