"""The recipes' reports are Markdown, made a line at a time."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from refparse.corpus.text_files import STANDARD_STREAM, text_output


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    rule = ["---"] * len(heading)
    for row in (heading, rule, *rows):
        yield f"| {' | '.join(row)} |"
    yield ""


def publish(lines: Iterable[str], folder: Path) -> None:
    """Prints the report, and saves it as report.md."""
    text = "\n".join(lines) + "\n"
    folder.mkdir(parents=True, exist_ok=True)
    for destination in (folder / "report.md", STANDARD_STREAM):
        with text_output(destination) as output:
            output.write(text)
