"""Copies a model with its weights rounded to 8 bits, and without its checkpoint: `make english` ends so."""

import argparse
from pathlib import Path

from refparse.cli import Arguments, run_command
from refparse.models.model import load_model, save_model
from refparse.runtime.locks import locked_folder
from refparse.training.history import copy_history, own_history, writable_history


def _run(options: argparse.Namespace) -> None:
    model = load_model(options.source)
    with locked_folder(options.output):
        names = [name for name in own_history(options.source) if name in writable_history(options.output)]
        save_model(model, options.output, packs=True)
        copy_history(options.source, options.output, names)


if __name__ == "__main__":
    arguments = Arguments("pack", __doc__)
    arguments.add_argument("source", type=Path)
    arguments.add_argument("output", type=Path)
    raise SystemExit(run_command(arguments, _run, None))
