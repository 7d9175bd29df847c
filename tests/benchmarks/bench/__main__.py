"""`make bench`: refparse and its peers, side by side on one core each. It needs two idle cores."""

import argparse
import sys
import tempfile
from pathlib import Path

from contest import Peers
from decoding import Decoding
from whole_parsers import WholeParsers

ON_RANDOM_SCORES = ("decoders", "rewards", "growth")
ON_THE_TREEBANK = ("training", "parsing", "bundled", "jobs", "products")
PARTS = (*ON_RANDOM_SCORES, *ON_THE_TREEBANK, "start")


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--treebanks", type=Path, default="treebanks", help="the folder that holds en_ewt")
    arguments.add_argument("--peers", default=".peers/bin/python", help="a Python that has the peers")
    arguments.add_argument("--only", choices=PARTS, action="append")
    options = arguments.parse_args()
    parts = options.only or PARTS
    treebank = options.treebanks / "en_ewt"
    if set(parts) & set(ON_THE_TREEBANK) and not treebank.is_dir():
        sys.exit(f"{treebank}: is missing; make data downloads it")

    peers = Peers(options.peers)
    with tempfile.TemporaryDirectory() as folder:
        decoding = Decoding(peers, Path(folder))
        parsers = WholeParsers(treebank, peers, Path(folder))
        for part in parts:
            print(f"\n## {part}\n")
            table = getattr(decoding if part in ON_RANDOM_SCORES else parsers, part)
            for line in table():
                print(line, flush=True)


if __name__ == "__main__":
    main()
