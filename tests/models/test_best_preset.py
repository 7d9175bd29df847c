"""What holds for the paper's networks holds for the `best` preset's, whose rewards count labels."""

import pytest

import refparse
from refparse import audit, parse
from refparse.bundle import DATA, ENGLISH
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import Analysis
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.models.systems import READINGS

pytestmark = pytest.mark.slow

DEV = DATA / "sample" / "dev.conllu"


@pytest.fixture(scope="module")
def parses():
    model, sentences = load_model(ENGLISH), read_treebank(DEV)[:20]
    given = [Analysis(s.words, s.tags()[::-1]) for s in sentences]  # wrong tags make the networks disagree

    def trees(system, **flags):
        return [(p.heads, p.labels) for p in build(model, Request(system=system, **flags)).parse(given)]

    return trees


@pytest.mark.parametrize("reading", READINGS)
def test_each_end_of_beta_is_one_network_alone(parses, reading):
    assert parses("ch-global", reading=reading, beta=0) == parses("scorer") != parses("ch")
    assert parses("ch-global", reading=reading, beta=1) == parses("ch")


def test_the_engines_agree(parses):
    mixing = {"reading": "log-sum", "beta": 0.4}
    assert parses("ch-global", **mixing, engine="literal") == parses("ch-global", **mixing, engine="cubic")


def test_its_trace_passes_the_audit(tmp_path):
    flags = [f"--model={ENGLISH}"]
    assert (
        parse.main([str(DEV), *flags, f"--trace={tmp_path / 'trace'}", f"--output={tmp_path / 'out'}"]) == 0
    )
    assert audit.main(["trace", str(tmp_path / "trace"), *flags]) == 0


def test_its_scorer_learns_labels_with_pretrained_vectors(tmp_path):
    (vectors := tmp_path / "vectors").write_text("the 1 0\na 1 1\n")
    train, model, output = DATA / "sample" / "train.conllu", tmp_path / "model", tmp_path / "parsed.conllu"
    refparse.train_model(train, DEV, model, system="scorer", preset="best", epochs=3, embeddings=vectors)
    assert parse.main([str(DEV), f"--model={model}", f"--output={output}"]) == 0
    assert refparse.evaluate_files(DEV, output).las > 70
