"""Each draw and each stage alone, so that a small change is not lost in the sum of a whole audit."""

import math
from collections import Counter

import numpy as np
import pytest
from auditing.small_cases import kind
from recorded.compare import expect_recorded

from refparse.auditing.cases.families import FAMILIES, MatrixMaker
from refparse.auditing.cases.plan import BATCHES, CALLS_UP_TO, LENGTHS, CasePlan


def weighted_sum(scores):
    cells = np.nan_to_num(scores, neginf=-7).ravel().tolist()
    return math.fsum(place * cell for place, cell in enumerate(cells, 1))


def test_each_draw_of_each_family():
    found = {}
    for family, draws in FAMILIES.items():
        for number, draw in enumerate(draws):
            rng = np.random.default_rng(number)
            maker = MatrixMaker(rng, [2, 0, 2, 5, 3, 2, 6], rng.normal(size=(8, 8)))
            found[f"{family} {number}"] = weighted_sum(draw(maker))
    expect_recorded("audit-plan", "draws", found, rel=1e-14, abs=1e-9)


def test_the_lengths_and_the_numbers_of_calls():
    found = {"lengths": str(LENGTHS), "calls": str(CALLS_UP_TO), "batches": str(BATCHES)}
    expect_recorded("audit-plan", "sizes", found)


@pytest.mark.parametrize("flags", [{}, {"precision": "float16"}, {"weights": True}], ids=str)
def test_the_junk_in_the_padding(flags):
    junk = CasePlan(kind("best-tree", padded=True, **flags))._junk()
    expect_recorded("audit-plan", f"junk {flags}", {"values": str(junk)})


def test_the_sizes_of_small_batches():
    plan = CasePlan(kind("best-tree", batched=True))
    found = {}
    for words in (4, 5, 6, 160, 161):
        sizes = Counter(plan._batch_size(words) for _ in range(100))
        found[f"{words} words"] = str(sorted(sizes.items()))
    expect_recorded("audit-plan", "small batches", found)


@pytest.mark.parametrize("name", ["k-best", "sample", "constrained"])
def test_the_further_arguments_at_each_length(name):
    its_kind = kind(name, non_projective=True)
    rng = np.random.default_rng(0)
    found = {}
    for words in (1, 2, 4, 5, 6, 10, 11, 19, 20, 65, 66):
        maker = MatrixMaker(rng, list(range(words)), rng.normal(size=(words + 1, words + 1)))
        drawn = [its_kind.extras(maker, maker.noise) for _ in range(30)]
        found[f"{words} words"] = weighted_sum([np.sum(value) for each in drawn for value in each.values()])
    expect_recorded("audit-plan", f"arguments of {name}", found, rel=0)


@pytest.mark.parametrize(
    ("name", "flags", "words"),
    [
        *(("future-rewards", {}, words) for words in (3, 4, 5, 6, 10)),
        ("oracle", {}, 4),
        ("oracle", {}, 40),
        ("oracle", {"moves": "arc-standard"}, 20),
        ("oracle", {"moves": "arc-hybrid", "non_projective": True}, 5),
    ],
    ids=str,
)
def test_the_states_that_are_asked_systematically(name, flags, words):
    found = {}
    for family, cases in kind(name, **flags).systematic(np.random.default_rng(0), words).items():
        found[f"{family}: cases"] = len(cases)
        found[f"{family}: letters"] = sum(len("".join(each.extras["actions"])) for each in cases)
        found[f"{family}: values"] = weighted_sum([each.values for each in cases])
    expect_recorded("audit-plan", f"states of {name} {flags} {words}", found, rel=1e-12)
