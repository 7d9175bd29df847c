"""Turns bracketed trees into CoNLL-U, on standard output.

example:
  refparse convert --rules ptb-ym wsj/02 wsj/03 > train.conllu
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from refparse.cli import Arguments, run_command, text_encoding
from refparse.corpus.conversion import converted, tree_files
from refparse.corpus.head_rules import BUILT_IN, read_head_rules
from refparse.corpus.sentences import write_sentences
from refparse.corpus.text_files import STANDARD_STREAM, name_of, text_output
from refparse.runtime.errors import InputError, log

__all__ = ["main"]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = Arguments("convert", __doc__)
    add = arguments.add_argument
    add("paths", nargs="+", metavar="PATH", help="a file, a folder of treebank files, or - (standard input)")
    add("--rules", required=True, help=f"the head table: {', '.join(BUILT_IN)}, or a file of your own")
    add("--encoding", type=text_encoding, default="UTF-8", help="CTB 5 is in GB18030 (default: UTF-8)")
    return run_command(arguments, _run, argv)


def _run(options: argparse.Namespace) -> None:
    rules = read_head_rules(options.rules)
    files = [file for path in options.paths for file in _files_at(path)]
    with text_output(STANDARD_STREAM) as output:
        sentences, words = write_sentences(converted(files, rules, options.encoding), output)
    if not sentences:
        first_few = ", ".join(name_of(path) for path in options.paths[:3])
        raise InputError(f"{first_few}: no tree has a word")
    log.info("%s", f"converted {sentences:,} sentences and {words:,} words; files read: {len(files):,}")


def _files_at(path: str) -> Sequence[str | Path]:
    """The file itself, or the treebank files in a folder."""
    is_folder = path not in ("", STANDARD_STREAM) and Path(path).is_dir()  # Path("") is the current folder
    return tree_files(Path(path)) if is_folder else [path]


if __name__ == "__main__":
    raise SystemExit(main())
