"""The table of layers in docs/architecture.md is true."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import refparse

PACKAGE = Path(refparse.__file__).parent
PAGE = (PACKAGE.parent / "docs" / "architecture.md").read_text("utf-8")
TABLE = PAGE.partition("## The folders")[2].split("\n\n")[2]
DEPTHS = {
    name: depth
    for depth, row in enumerate(TABLE.splitlines()[2:])
    for name in re.findall(r"`(\w+)/?`", row.split("|")[1])
}
MODULES = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
del MODULES["__init__"]  # it only gathers the public names


def imported_by(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
            yield node.module


IMPORTS = {
    module: {name.removeprefix("refparse.") for name in imported_by(module) if name.startswith("refparse.")}
    & MODULES.keys()
    for module in MODULES
}


def layer(module):
    return module.split(".")[0]


def test_the_table_names_every_part():
    assert DEPTHS.keys() == set(map(layer, MODULES))


def test_imports_point_down():
    pairs = [(module, name) for module, names in IMPORTS.items() for name in names]
    assert len(pairs) > len(MODULES)
    assert [(a, b) for a, b in pairs if DEPTHS[layer(a)] > DEPTHS[layer(b)]] == []
    TopologicalSorter(IMPORTS).prepare()  # raises on a cycle


def test_only_the_networks_import_autograd():
    users = {layer(module) for module in MODULES if "autograd" in map(layer, imported_by(module))}
    assert users == {"nn", "models", "plain"}


def test_networks_and_search_know_nothing_of_each_other():
    pairs = {(layer(module), layer(name)) for module, names in IMPORTS.items() for name in names}
    assert ("inference", "models") in pairs
    assert not pairs & {("models", "search"), ("search", "models"), ("search", "nn")}


def test_no_name_stands_for_two_classes():
    trees = [ast.parse(path.read_text("utf-8")) for path in MODULES.values()]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
