"""The ground truth is independent of the product, and its own shortcuts equal their definitions."""

import ast
from pathlib import Path

import numpy as np
import pytest
from refparse.bundle.verify import truth
from refparse.bundle.verify.truth import machine, trees
from refparse.bundle.verify.truth.polynomials import Polynomials
from refparse.bundle.verify.truth.scored import enumerate_sums, tree_table
from refparse.bundle.verify.truth.trees import TreeIndex, arc_set, arcs_in, arcs_of_tree

ALLOWED = {"collections", "functools", "itertools", "math", "typing", "numpy"}


@pytest.mark.parametrize("path", sorted(Path(truth.__file__).parent.glob("*.py")), ids=lambda path: path.name)
def test_imports_nothing_from_the_product(path):
    outside = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            outside |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level != 1:
            outside.add("." * node.level + (node.module or ""))
    if path.name == "encoded.py":  # no enumerator, but the plain form of the `best` preset
        outside -= {"refparse.plain", "refparse.plain.zhou"}
    assert {name.split(".")[0] for name in outside} <= ALLOWED


def test_the_trees_of_two_words():
    assert sorted(trees.projective_trees(2)) == trees.all_trees(2) == [(0, 0), (0, 1), (2, 0)]
    assert sorted(trees.projective_trees(2, single_root=True)) == [(0, 1), (2, 0)]


def test_an_arc_over_the_root_word_crosses():
    assert trees.is_tree((2, 0, 1)) and trees.arcs_cross((2, 0, 1))


def test_cached_endings_equal_a_plain_search():
    def search(state):
        if state.configuration == machine.FINAL:
            return {state.built}
        return set().union(*map(search, machine.successors(state).values()))

    for state, _ in machine.states(4):
        assert sorted(machine.reachable(state)) == sorted(search(state))


def test_counting_by_bits_equals_filtering():
    index, rng, counts = TreeIndex(4), np.random.default_rng(0), set()
    for _ in range(500):
        required, forbidden = (rng.integers(5, size=(rng.integers(most), 2)).tolist() for most in (3, 8))
        required, forbidden = arc_set(required), arc_set(forbidden)
        admitted = index.admitted(required, forbidden)
        assert index.count(required, forbidden) == len(admitted)
        assert index.admits_exactly(admitted, required, forbidden)
        assert not admitted or not index.admits_exactly(admitted[1:], required, forbidden)
        counts.add(len(admitted))
    assert len(counts) > 20


def test_arc_sets_round_trip_at_the_longest_length():
    heads = (10, *range(1, 9), 0)
    assert arcs_in(arcs_of_tree(heads)) == sorted((head, word) for word, head in enumerate(heads, 1))


def test_polynomials_keep_coefficients_and_squares():
    ring = Polynomials()
    x, y, z = ring.unknowns(3, 0)[0, 1:]
    assert ring.times(x, ring.plus(y, z)) is ring.plus(ring.times(z, x), ring.times(x, y))
    assert ring.times(x, ring.one) is ring.plus(x, ring.zero) is x
    assert ring.times(x, ring.zero) is ring.zero
    assert ring.plus(x, x) is not x
    assert ring.times(x, x) is not x
    assert ring.unknowns(3, 1)[0, 1] is not x


@pytest.mark.parametrize("shortcut", [lambda f: f + f, lambda f: f > 0, np.max, np.exp, np.any])
def test_code_cannot_go_round_the_semiring(shortcut):
    with pytest.raises(TypeError):
        shortcut(Polynomials().unknowns(2, 0))


def test_sums_over_two_trees():
    with np.errstate(divide="ignore"):
        scores = np.log([[0, 1, 2], [0, 0, 1], [0, 1.5, 0]])
    best, log_z, marginals = enumerate_sums(scores, tree_table(2, True))
    assert (best, log_z) == pytest.approx(np.log([3, 4]))
    assert marginals == pytest.approx(np.array([[0, 1, 3], [0, 0, 1], [0, 3, 0]]) / 4)
