import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from treebank_text import saved

import refparse
from refparse.corpus.dependency_files import read_treebank
from refparse.models.lemma_rules import LemmaRule, likeliest_lemma, rule_name, rules_of
from refparse.parse import main

CELLS = st.text("aAbsİß_ .", min_size=1, max_size=6)
ROWS = [
    ("Cats", "cat", "NOUN", 2, "nsubj"),
    ("were", "be", "VERB", 0, "root"),
    ("us", "we", "PRON", 2, "obj"),
]


@given(CELLS, CELLS.filter(lambda lemma: lemma != "_"))
def test_a_words_rule_gives_its_lemma(word, lemma):
    assert LemmaRule.named(rule_name(word, lemma)).lemma(word) == lemma


def test_one_rule_serves_many_words():
    assert rule_name("Cities", "city") == rule_name("flies", "fly")
    assert rule_name("american", "American") == rule_name("i", "I")


def test_no_rule_is_kept_for_a_missing_lemma_a_rare_word_or_an_address():
    pairs = [("cats", "cat"), ("dogs", "dog"), ("went", "go"), *[("x", "_"), ("me", "ann@mail.org")] * 2]
    assert rules_of(*zip(*pairs)) == [rule_name("cats", "cat")]


def test_a_rule_that_does_not_fit_yields_to_the_next():
    rules = [LemmaRule("lower", "s", ""), LemmaRule("lower", "ies", "y"), LemmaRule("upper", "S", "")]
    logits = np.array([1, 2, 0])
    lemmas = [likeliest_lemma(word, logits, 1, rules) for word in ("Flies", "Cats", "s", "Ox")]
    assert lemmas == ["fly", "cat", "s", "Ox"]


def conllu(lemmas=True):
    rows = (
        f"{n}\t{word}\t{lemma if lemmas else 'mine'}\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
        for n, (word, lemma, tag, head, label) in enumerate(ROWS, 1)
    )
    return "".join(rows) + "\n"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lemmas")
    files = saved(folder / "train", conllu() * 500), saved(folder / "dev", conllu())
    refparse.train_model(*files, folder / "model", system="scorer", preset="best", tags="predicted", epochs=4)
    return folder / "model"


@pytest.mark.slow
def test_a_model_that_learns_tags_learns_lemmas(model):
    assert refparse.load(model).parse(["Cats", "were", "us"]).lemmas == ["cat", "be", "we"]


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "expected"), [([], ["cat", "be", "we"]), (["--tags=gold"], ["mine"] * 3)])
def test_lemmas_are_written_with_the_models_own_tags(model, tmp_path, flags, expected):
    source = saved(tmp_path / "in", conllu(lemmas=False))
    assert main([str(source), f"--model={model}", f"--output={tmp_path / 'out'}", *flags]) == 0
    assert read_treebank(tmp_path / "out")[0].column("lemma") == expected
