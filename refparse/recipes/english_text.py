"""The openly licensed English text that the bundled model learns from, out of NLTK's data."""

import re
from collections.abc import Iterator
from pathlib import Path

from refparse.runtime.errors import InputError

# Of the Gutenberg selection, only the prose that is nearest to today's English.
BOOKS = ("bryant-stories", "burgess-busterbrown", "carroll-alice", "chesterton-brown", "chesterton-thursday")
CORPORA = ("masc_tagged", "product_reviews_1", "product_reviews_2", "state_union", "gutenberg")
PENN_SPELLINGS = {"-LRB-": "(", "-RRB-": ")", "``": '"', "''": '"'}


def paragraphs(folder: Path) -> Iterator[str]:
    """`folder` holds the corpora, as `nltk_data/corpora` does once they are unzipped."""
    for name in CORPORA:
        if not (folder / name).is_dir():
            raise InputError(f"{folder / name}: is missing; TEXT must hold NLTK's {', '.join(CORPORA)}")
    yield from _masc(folder / "masc_tagged")
    yield from _reviews(folder / "product_reviews_1")
    yield from _reviews(folder / "product_reviews_2")
    for path in sorted((folder / "state_union").glob("*.txt")):
        yield from _text(path, "latin-1").splitlines()
    for book in BOOKS:
        yield from re.split(r"\n\s*\n", _text(folder / "gutenberg" / f"{book}.txt", "latin-1"))


def _masc(folder: Path) -> Iterator[str]:
    """A sentence on each line, as word_TAG. The tags are dropped, as is the Wall Street Journal."""
    for path in sorted(folder.glob("*/*.txt")):
        if "wsj" not in path.name.lower():
            for line in _text(path, "utf-8").splitlines():
                words = [token.rpartition("_")[0] for token in line.split()]
                yield " ".join(PENN_SPELLINGS.get(word, word) for word in words)


def _reviews(folder: Path) -> Iterator[str]:
    """A sentence on each line, after its opinions and ##."""
    for path in sorted(folder.glob("*.txt")):
        if path.name != "README.txt":
            for line in _text(path, "utf-8").splitlines():
                yield line.partition("##")[2]


def _text(path: Path, encoding: str) -> str:
    return path.read_text(encoding, errors="replace")
