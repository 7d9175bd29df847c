"""Which of the files that are scored together --columns describes.

Most often the gold file is CoNLL-U, and only a parser's output is in a layout of its own.
"""

from pathlib import Path

from refparse.corpus.dependency_files import stream_treebank
from refparse.corpus.text_files import STANDARD_STREAM
from refparse.runtime.errors import InputError


def columns_of_files(
    gold: str,
    outputs: list[str],
    columns: str | None,
    gold_columns: str | None,
    predicted_columns: str | None,
) -> list[str | None]:
    """The columns by which to read the gold file, and then each output. None stands for a usual layout."""
    if columns is None:
        return [gold_columns] + [predicted_columns] * len(outputs)
    if gold_columns is not None or predicted_columns is not None:
        raise InputError("name the columns with --columns, or with --gold-columns and --predicted-columns")
    chosen = [None if _is_only_usual(path, columns) else columns for path in [gold, *outputs]]
    if columns not in chosen:
        return [columns] * len(chosen)  # they fit no file, and the reader will say why
    return chosen


def _is_only_usual(path: str, columns: str) -> bool:
    """Whether the file can be read in a usual layout, and cannot be read by these columns."""
    can_be_read_twice = path != STANDARD_STREAM and Path(path).is_file()
    return can_be_read_twice and not _starts_with_a_tree(path, columns) and _starts_with_a_tree(path, None)


def _starts_with_a_tree(path: str, columns: str | None) -> bool:
    try:
        next(stream_treebank(path, columns)).heads(allow_cycles=True)
    except InputError:
        return False
    return True
