"""Trains a parser on a treebank in CoNLL-U, CoNLL-X, Penn2Malt's columns, or those that you name.

example:
  refparse train --train train.conllu --dev dev.conllu --model model --preset best
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from refparse.bundle import DATA
from refparse.cli import USUAL_MODEL, Arguments, natural, positive, run_command
from refparse.metrics.punctuation import RULES
from refparse.models.systems import PRESET_NAMES, SYSTEMS, TAG_COLUMNS, TAG_SOURCES
from refparse.runtime.errors import InputError, log
from refparse.runtime.locks import locked_folder

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("train", __doc__)
    add = arguments.add_argument
    add("--train", metavar="FILE", help="the training trees (default: the embedded sample)")
    add("--dev", metavar="FILE", help="the trees that choose the best epoch and beta")
    add("--model", type=Path, default=USUAL_MODEL, metavar="DIR", help="where to save (default: model)")
    add("--system", choices=SYSTEMS, default="ch-global", help="default: ch-global")
    help = "paper (default) is faithful; best is more accurate"
    add("--preset", choices=PRESET_NAMES, default="paper", help=help)
    add("--epochs", type=positive, metavar="N", help="for each network (default: the preset's)")
    add("--seed", type=natural, default=1, metavar="N", help="default: 1")
    add("--tags", choices=TAG_SOURCES, default="gold", help="predicted: jointly in best, else by jackknifing")
    add("--tag-column", choices=TAG_COLUMNS, default="upos", help="the other is read where it is empty")
    add("--embeddings", metavar="FILE", help="pretrained word vectors: word2vec or GloVe")
    add("--punct", choices=RULES, default="keep", help="the punctuation rule of the dev scores")
    add("--multi-root", action="store_true", help="let ROOT have several children")
    add("--arc-check", action="store_true", help="also train an SVM that checks the arcs of yamada's beams")
    add("--non-projective", action="store_true", help="learn to build arcs that cross")
    add("--encoder", metavar="NAME|DIR", help="a Hugging Face model whose frozen vectors --preset best reads")
    add("--from", dest="source", metavar="MODEL", help="fine-tune this model, or english, the bundled one")
    add("--no-spaces", action="store_true", help="the language is written without spaces, for parse --raw")
    restart = arguments.add_mutually_exclusive_group().add_argument
    restart("--resume", action="store_true", help="go on from the checkpoint, if there is one")
    restart("--overwrite", action="store_true", help="start again over an unfinished run")
    arguments.add_columns()
    arguments.add_jobs()
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> None:
    from refparse.training.options import Options
    from refparse.training.run import TrainingRun

    if (options.train is None) != (options.dev is None):
        raise InputError("give both --train and --dev, or neither to use the embedded sample")
    if options.train is None:
        log.info("training on the embedded sample: a demonstration only")
        options.train, options.dev = (str(DATA / "sample" / f"{split}.conllu") for split in ("train", "dev"))
    with locked_folder(options.model):
        TrainingRun(Options(**vars(options))).run()


if __name__ == "__main__":
    raise SystemExit(main())
