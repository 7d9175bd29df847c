"""Copies a model with its weights rounded to 8 bits, and without its checkpoint: `make english` ends so."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from refparse.cli import Arguments, run_command
from refparse.models.model import load_model, save_model, stored_manifest
from refparse.runtime.errors import InputError
from refparse.runtime.locks import locked_folder
from refparse.training.history import copy_history, own_history, writable_history


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("pack", __doc__)
    arguments.add_argument("source", type=Path)
    arguments.add_argument("output", type=Path)
    arguments.add_argument("--overwrite", action="store_true", help="replace a model in the output")
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> None:
    model = load_model(options.source)
    if options.output.resolve() == options.source.resolve():
        raise InputError(f"{options.output}: packing rounds the weights, so the copy needs another directory")
    with locked_folder(options.output):
        if stored_manifest(options.output) and not options.overwrite:
            raise InputError(f"{options.output}: holds a model; give --overwrite to replace it")
        names = [name for name in own_history(options.source) if name in writable_history(options.output)]
        save_model(model, options.output, packs=True)
        copy_history(options.source, options.output, names)


if __name__ == "__main__":
    raise SystemExit(main())
