"""Names for lines of source, and the lines that a check must run if it is to notice a change."""

import ast
import re
import zlib
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

Line = int  # a checksum of a line's file and text, so that it survives edits elsewhere in the file


class SourceFile:
    def __init__(self, package: Path, path: str) -> None:
        source = (package / path).read_text("utf-8")
        self.path = path
        self.texts = source.splitlines()
        self.tree = ast.parse(source)
        self.functions = [node for node in ast.walk(self.tree) if isinstance(node, ast.FunctionDef)]
        # The other lines run on import, which says nothing about what a check looks at.
        self.in_bodies = {number for function in self.functions for number in _body(function)}
        self.constants = [node for node in self.tree.body if isinstance(node, ast.Assign | ast.AnnAssign)]
        calls = [each for node in self.constants for each in ast.walk(node) if isinstance(each, ast.Call)]
        self.called_on_import = {call.func.id for call in calls if isinstance(call.func, ast.Name)}

    @cached_property
    def words_in_bodies(self) -> dict[int, set[str]]:
        return {number: set(re.findall(r"\w+", self.texts[number - 1])) for number in self.in_bodies}

    def lines(self, numbers: Iterable[int]) -> set[Line]:
        """Those of these lines that are in functions' bodies."""
        texts = (self.texts[number - 1].strip() for number in self.in_bodies.intersection(numbers))
        return {zlib.crc32(f"{self.path} {text}".encode()) for text in texts if len(text) > 1}

    def mentioning(self, names: set[str]) -> set[Line]:
        return self.lines(number for number, words in self.words_in_bodies.items() if names & words)

    def names_defined_at(self, number: int) -> set[str]:
        """The constants or fields that this line assigns, and the class that it is in."""
        names = set()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.ClassDef) and number in _extent(node):
                names.add(node.name)
            if isinstance(node, ast.Assign | ast.AnnAssign) and number in _extent(node):
                names |= _assigned(node)
        return names

    def constants_made_from(self, names: set[str]) -> set[str]:
        users = [node for node in self.constants if names & _names(node)]
        return {name for node in users for name in _assigned(node)}


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _assigned(node: ast.Assign | ast.AnnAssign) -> set[str]:
    """The names left of the `=`, and so not the variables of a comprehension."""
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return {name for target in targets for name in _names(target)}


def _extent(node: ast.stmt) -> range:
    """Its line numbers, with those of its decorators."""
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    return range(first, (node.end_lineno or first) + 1)


def _body(function: ast.FunctionDef) -> range:
    return range(function.body[0].lineno, _extent(function).stop)


def source_files(package: Path) -> dict[str, SourceFile]:
    paths = (file.relative_to(package).as_posix() for file in package.rglob("*.py"))
    return {path: SourceFile(package, path) for path in paths}


def telling_names(files: dict[str, SourceFile], path: str, number: int) -> set[str]:
    """The constants and fields that a change to this line may alter on import, however indirectly."""
    file = files[path]
    functions = {function.name for function in file.functions if number in _extent(function)}
    if functions:
        names = file.constants_made_from(functions & file.called_on_import)
    else:
        names = file.names_defined_at(number)
    while True:
        derived = {name for each in files.values() for name in each.constants_made_from(names)}
        if derived <= names:
            return names
        names |= derived


def telling_lines(files: dict[str, SourceFile], path: str, number: int) -> list[set[Line]]:
    """Ever wider sets of lines that may feel a change to this one: itself, then its function, then its file.

    For a constant, the narrowest set is the lines that mention it.
    """
    file = files[path]
    whole_file = file.lines(file.in_bodies)
    names = telling_names(files, path, number)
    mentions = set().union(*(each.mentioning(names) for each in files.values()))
    functions = [function for function in file.functions if number in _extent(function)]
    if not functions:
        return [mentions, whole_file]
    return [file.lines([number]) | mentions, file.lines(_body(functions[0])), whole_file]
