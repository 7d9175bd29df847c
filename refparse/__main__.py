"""`refparse NAME`, which is the same as `python -m refparse.NAME`."""

import sys
from collections.abc import Sequence
from importlib import import_module

import refparse
from refparse.cli import BAD_INPUT, DONE

__all__ = ["main"]
COMMANDS = {
    "train": "train a parser on a treebank",
    "parse": "parse a file with the bundled English model, or your own",
    "explain": "show each decision in the parse of a sentence",
    "evaluate": "score predicted trees against gold ones",
    "convert": "turn bracketed trees into CoNLL-U",
    "verify": "check the theorem and the decoders against enumeration",
    "audit": "check your own decoder or oracle against refparse",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    name, *rest = words or [""]
    if name in COMMANDS:
        return import_module(f"refparse.{name}").main(rest)
    if name == "--version":
        print("refparse", refparse.__version__)
        return DONE
    if name in ("-h", "--help"):
        print("usage: refparse --version | COMMAND [--help] ...\n")
        print("\n".join(f"  {command:<10}{purpose}" for command, purpose in COMMANDS.items()))
        print('\nexample:\n  echo "The dog sleeps ." | refparse parse --text')
        return DONE
    print(f"refparse: give one of the commands {', '.join(COMMANDS)} (see --help)", file=sys.stderr)
    return BAD_INPUT


if __name__ == "__main__":
    raise SystemExit(main())
