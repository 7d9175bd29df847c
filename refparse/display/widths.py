"""How wide text is when it is shown, so that Chinese and combining marks line up."""

import re
import unicodedata

# Not `isprintable`, which also refuses whatever is newer than Python's Unicode.
_CONTROL = r"[\0-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ud800-\udfff\ufffe\uffff]"


def shown(text: str) -> str:
    """With an escape for each character that would steer a terminal, hide, reorder a line or break XML."""
    return re.sub(_CONTROL, lambda match: ascii(match[0]).strip("'"), text)


def width(text: str) -> int:
    """In a terminal's cells."""
    return sum(map(_cells, text))


def _cells(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):  # combining marks, and invisible formatting
        return 0
    if unicodedata.east_asian_width(character) in ("W", "F"):  # wide, and full-width
        return 2
    return 1


def table(rows: list[list[str]], alignments: str) -> list[str]:
    """Lines of padded columns. Each column's alignment is `<` or `>`."""
    widths = [max(map(width, column)) for column in zip(*rows)]

    def padded(cell: str, full: int, alignment: str) -> str:
        spaces = " " * (full - width(cell))
        return cell + spaces if alignment == "<" else spaces + cell

    return ["  ".join(map(padded, row, widths, alignments)).rstrip() for row in rows]
