"""Whole pictures and reports, and the data from which the pages are drawn."""

import json

import pytest
from recorded.compare import expect_recorded, expect_recorded_text
from treebank_text import conllu, saved

from refparse import evaluate
from refparse.display import errors_page
from refparse.display.tree_picture import tree_svg

GOLD = [("Owls", "NOUN", "_", 2, "nsubj"), ("hunt", "VERB", "_", 0, "root"), (".", "PUNCT", "_", 2, "punct")]
WRONG_LABEL = [("Owls", "X", "_", 2, "obj"), *GOLD[1:]]
TWO_ROOTS = [("Owls", "NOUN", "_", 3, "nsubj"), GOLD[1], (".", "PUNCT", "_", 0, "punct")]
UNLABELLED = [(*word[:4], "_") for word in TWO_ROOTS]
JOINED = [("Owlshunt", "VERB", "_", 0, "root"), (".", "PUNCT", "_", 1, "punct")]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path / "gold", "# sent_id = first\n# text = Owls\n" + conllu(GOLD, GOLD, GOLD))
    saved(tmp_path / "labelled", conllu(WRONG_LABEL, GOLD, TWO_ROOTS))
    saved(tmp_path / "unlabelled", conllu(*[UNLABELLED] * 3))
    saved(tmp_path / "joined", conllu(JOINED, GOLD, GOLD))


def test_the_picture_of_a_tree():
    picture = tree_svg(
        ["A", "big", "<cat>", "!"], ["D", "J", "N", "P"], [3, 3, 0, -1], ["det", "amod", "root", ""]
    )
    expect_recorded_text("display", "a tree", picture.replace("<g ", "\n<g "))


@pytest.mark.parametrize(
    "flags", ["labelled --details --compare unlabelled", "joined --labels whole --punct unicode"]
)
def test_the_scores(capfd, flags):
    assert evaluate.main(["gold", *flags.split()]) == 0
    expect_recorded_text("display", f"evaluate {flags}", "".join(capfd.readouterr()))


@pytest.mark.parametrize("predicted", ["labelled", "unlabelled"])
def test_the_data_of_the_errors_page(monkeypatch, predicted):
    found = {}

    def page(template, sentences, **data):
        found.update({name: json.dumps(value) for name, value in [*data.items(), *enumerate(sentences)]})
        return ""

    monkeypatch.setattr(errors_page, "page", page)
    monkeypatch.setattr(errors_page, "MAX_DRAWN", 1)
    assert evaluate.main(["gold", predicted, "--html=page"]) == 0
    expect_recorded("display", f"errors page {predicted}", {str(key): value for key, value in found.items()})
