"""From an LDC folder to the standard training, development and test files."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from refparse.bundle import DATA
from refparse.corpus.conversion import converted, tree_files
from refparse.corpus.head_rules import read_head_rules
from refparse.corpus.sentences import write_sentences
from refparse.corpus.text_files import text_output
from refparse.recipes.settings import RecipeSettings
from refparse.runtime.errors import InputError, log


class Split(NamedTuple):
    numbers: list[list[int]]  # inclusive ranges of PTB's sections or CTB's files
    sentences: int  # the standard counts
    words: int


class Corpus(NamedTuple):
    """A file of data/splits/."""

    name: str
    file_name: str  # a pattern whose groups are numbers; the first picks the split
    example: str
    encoding: str
    rules: str  # the head table
    tags: str  # "gold" or "predicted", as in the paper
    splits: dict[str, Split]
    published: dict[str, dict[str, float]]  # Zhou et al.'s Tables 3 and 4, by system and measure

    @property
    def scores_in_paper(self) -> dict[tuple[str, str], float]:
        """`published`, with (system, measure) as the key."""
        return {
            (system, measure): score
            for system, scores in self.published.items()
            for measure, score in scores.items()
        }


def corpus_named(name: str) -> Corpus:
    fields = json.loads((DATA / "splits" / f"{name}.json").read_bytes())
    fields["splits"] = {part: Split(**split) for part, split in fields["splits"].items()}
    return Corpus(name, **fields)


def convert_splits(corpus: Corpus, settings: RecipeSettings, data: Path) -> bool:
    """Converting takes seconds. Doing it every time lets `train` notice a treebank that has changed."""
    if not settings.source:
        variable = corpus.name.upper()
        raise InputError(f"give the folder that holds {corpus.example}: make {corpus.name} {variable}=DIR")
    corpus = corpus._replace(encoding=settings.encoding or corpus.encoding)
    return write_splits(corpus, Path(settings.source), data)


def write_splits(corpus: Corpus, source: Path, target: Path) -> bool:
    """Writes `SPLIT.conllu` for each split. Returns whether every count is the standard one."""
    files = files_of_splits(corpus, source)
    rules = read_head_rules(corpus.rules)
    target.mkdir(parents=True, exist_ok=True)
    is_standard = True
    for name, split in corpus.splits.items():
        with text_output(target / f"{name}.conllu") as output:
            sentences, words = write_sentences(converted(files[name], rules, corpus.encoding), output)
            if not sentences:
                raise InputError(f"{source}: the files of the {name} split hold no sentence")
        summary = f"{name}: {sentences:,} sentences and {words:,} words"
        if sentences == split.sentences and words == split.words:
            log.info("%s, as in the standard split", summary)
        else:
            is_standard = False
            standard = f"{split.sentences:,} and {split.words:,}"
            log.warning("warning: %s; the standard is %s", summary, standard)
    return is_standard


def files_of_splits(corpus: Corpus, source: Path) -> dict[str, list[Path]]:
    numbered = sorted(_numbered_files(corpus, source).items())
    files = {}
    for name, split in corpus.splits.items():
        wanted = {number for low, high in split.numbers for number in range(low, high + 1)}
        files[name] = [path for numbers, path in numbered if numbers[0] in wanted]
        if not files[name]:
            ranges = ", ".join(f"{low}-{high}" if low < high else str(low) for low, high in split.numbers)
            hint = f"files look like {corpus.example}"
            raise InputError(f"{source}: has no file of the {name} split ({ranges}); {hint}")
    return files


def _numbered_files(corpus: Corpus, source: Path) -> dict[tuple[int, ...], Path]:
    """The corpus's files, by the numbers in their names."""
    paths = tree_files(source)
    # Some releases give the raw and the tagged text the same file names as the trees.
    bracketed = [path for path in paths if path.parent.name.lower() == "bracketed"]
    numbered: dict[tuple[int, ...], Path] = {}
    for path in bracketed or paths:
        match = re.fullmatch(corpus.file_name, path.name.lower().removesuffix(".gz"))
        if not match:
            continue
        numbers = tuple(map(int, match.groups()))
        if numbers in numbered:
            twin = numbered[numbers]
            raise InputError(f"{path}: has the same number as {twin}; name a folder with only one copy")
        numbered[numbers] = path
    return numbered
