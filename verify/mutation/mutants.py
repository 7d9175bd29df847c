"""A seeded sample of the faults that Cosmic Ray's operators can make. A mutant is the source with one."""

import ast
import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names

# An operator is replaced only by another of its family. Across families, as from + to <<, nearly every
# change is a TypeError, which any check would catch. From == to `is`, most change nothing.
FAMILIES = [
    {"Add", "Sub", "Mul", "Div", "FloorDiv", "Mod", "Pow"},
    {"BitAnd", "BitOr", "BitXor"},
    {"LShift", "RShift"},
    {"Eq", "NotEq", "Lt", "LtE", "Gt", "GtE"},
    {"Is", "IsNot"},
]
Position = tuple[int, int]  # a line, counted from 1, and a column


class Mutant(NamedTuple):
    path: str  # under refparse/
    line: int
    operator: str  # Cosmic Ray's name for it
    occurrence: int  # which of the file's chances to apply that operator, counted from 0
    name: str  # of its place, which stays the same when other lines are edited

    def applied_to(self, source: str) -> str:
        return mutate_code(source, get_operator(self.operator)(), self.occurrence)


def _operators() -> dict[str, Any]:
    """Those that need no arguments, and that stay within a family."""
    operators = {}
    for name in operator_names():
        operator = get_operator(name)
        replacement = re.search(r"(?:Binary|Comparison)Operator_(\w+)_(\w+)", name)
        if replacement and not any(family.issuperset(replacement.groups()) for family in FAMILIES):
            continue
        if not operator.arguments():
            operators[name] = operator()
    return operators


def _annotations(source: str) -> list[tuple[Position, Position]]:
    """Where each type annotation starts and ends. A change there is for mypy to find."""
    spans = []
    for node in ast.walk(ast.parse(source)):
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation:
            start = annotation.lineno, annotation.col_offset
            end = annotation.end_lineno, annotation.end_col_offset
            spans.append((start, end))
    return spans


def places(path: str, source: str, operators: dict[str, Any]) -> Iterator[list[Mutant]]:
    """For each place in a file, such as one `<` or one number, all the mutants that change it."""
    changes: dict[tuple[Position, Position], list[tuple[str, int]]] = defaultdict(list)
    nodes = list(ast_nodes(get_ast(source)))
    for name, operator in operators.items():
        spans = (span for node in nodes for span in operator.mutation_positions(node))
        for occurrence, span in enumerate(spans):
            changes[span].append((name, occurrence))

    lines = source.splitlines()
    annotations = _annotations(source)
    seen: Counter[str] = Counter()
    for start, end in sorted(changes):
        if any(first <= start < last for first, last in annotations):
            continue
        line, _ = start
        text = lines[line - 1].strip()
        seen[text] += 1
        place = f"{path}: {text} #{seen[text]}"
        yield [Mutant(path, line, *change, place) for change in sorted(changes[start, end])]


def _lot(seed: int, *names: str) -> int:
    """A random number that depends on nothing but the seed and these names."""
    return int(hashlib.sha256(repr((seed, names)).encode()).hexdigest(), 16)


def in_seeded_order(package: Path, folders: list[str], seed: int) -> list[Mutant]:
    """One mutant for each place in the files whose paths start with one of `folders`.

    However many are taken from the front, they are a fair sample of the places.
    """
    operators = _operators()
    mutants = []
    for file in sorted(package.rglob("*.py")):
        path = file.relative_to(package).as_posix()
        if path.startswith(tuple(folders)):
            for rivals in places(path, file.read_text("utf-8"), operators):
                mutants.append(rivals[_lot(seed, rivals[0].name, "which") % len(rivals)])
    return sorted(mutants, key=lambda mutant: _lot(seed, mutant.name))
