"""Trains a parser on a treebank in CoNLL-U, CoNLL-X, Penn2Malt's columns, or those that you name.
It also fits a tagger and, if the treebank shows its spaces, a tokenizer, so that raw text can be parsed.

example:
  refparse train --train train.conllu --dev dev.conllu --model model --preset best
"""

import argparse
from collections.abc import Sequence
from functools import partial
from typing import Any

from refparse.cli import Arguments, all_cores, natural, run_command
from refparse.runtime.errors import log
from refparse.training.options import FLAGS, GROUPS, TrainingOptions, flag_name

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("train", __doc__)
    groups = {title: arguments.add_argument_group(title) for title in GROUPS}
    for option, flag in FLAGS.items():
        # A flag that is not given stays None, since --from may supply its value.
        groups[flag.group].add_argument(flag_name(option), dest=option, default=None, **_keywords(option))
    arguments.set_defaults(jobs=all_cores())
    return run_command(arguments, _run, argv)


def _keywords(option: str) -> dict[str, Any]:
    """Those that describe an option to argparse."""
    flag = FLAGS[option]
    if flag.is_switch:
        return {"action": "store_true", "help": flag.help}
    default = "all" if option == "jobs" else getattr(TrainingOptions, option)
    return {
        "help": flag.help if default is None else f"{flag.help} (default: {default})",
        "metavar": flag.metavar,
        "choices": flag.choices,
        "type": str if flag.least is None else partial(natural, least=flag.least),
    }


def _run(given: argparse.Namespace) -> None:
    from refparse.training.run import run_training

    try:
        run_training(vars(given))
    except KeyboardInterrupt:
        log.info("\nstopped; to go on from the last finished epoch, give the same flags and --resume")
        raise


if __name__ == "__main__":
    raise SystemExit(main())
