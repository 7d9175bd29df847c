"""The settings that `make` passes to a recipe, such as EPOCHS and RUN."""

import argparse
from collections.abc import Sequence
from os.path import expanduser
from pathlib import Path
from typing import NamedTuple

from refparse.cli import Arguments, positive, text_encoding
from refparse.runtime.errors import InputError

SPLITS = ("train", "dev", "test")


class RecipeSettings(NamedTuple):
    source: str | None = None
    run: str | None = None
    embeddings: str | None = None
    epochs: int | None = None
    encoding: str | None = None
    jobs: int = 1

    @staticmethod
    def of(options: argparse.Namespace) -> "RecipeSettings":
        return RecipeSettings(**{name: getattr(options, name) for name in RecipeSettings._fields})


def recipe_arguments(description: str | None) -> Arguments:
    arguments = Arguments("recipe", description)
    add = arguments.add_argument
    # Some shells leave the ~ of `make ptb PTB=~/ptb` as it is.
    add("--source", type=expanduser, metavar="DIR", help="the LDC folder, or that of the open treebanks")
    add("--run", type=expanduser, metavar="DIR", help="where everything goes (default: under runs/)")
    add("--embeddings", type=expanduser, metavar="FILE", help="pretrained word vectors")
    add("--epochs", type=positive, metavar="N", help="for each network (default: the preset's)")
    add("--encoding", type=text_encoding, help="of the LDC files (default: the corpus's own)")
    arguments.add_jobs()
    return arguments


def check_treebanks(folders: Sequence[Path], settings: RecipeSettings) -> None:
    """Refuses at once what would otherwise fail, or do nothing, hours later."""
    if settings.embeddings and len(folders) > 1:
        raise InputError("one file of vectors cannot serve several treebanks; leave out EMBEDDINGS")
    if settings.encoding:
        raise InputError("ENCODING is for the LDC's bracketed files; CoNLL-U is always UTF-8")
    for folder in folders:
        for split in SPLITS:
            path = folder / f"{split}.conllu"
            if not path.is_file():
                raise InputError(f"{path}: is missing; make data downloads the open treebanks")
