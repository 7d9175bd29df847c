import pytest
from treebank_text import conllu, malt, saved

from refparse.corpus.dependency_files import read_treebank
from refparse.metrics.punctuation import RULES, rule_of_tags

FORMS = ["``", "(", "$", "%", "--", "。", "a."]
FINE = ["``", "-LRB-", "$", "NN", ":", "PU", "NN"]
LAYOUTS = {
    "CoNLL-U": (conllu, ["PUNCT", "PUNCT", "SYM", "SYM", "PUNCT", "PUNCT", "NOUN"], FINE),
    "CoNLL-X with . for all punctuation": (conllu, [".", ".", ".", "NOUN", ".", ".", "NOUN"], FINE),
    "fine column alone": (conllu, "_" * 7, FINE),
    "coarse column alone": (conllu, FINE, "_" * 7),
    "Penn2Malt": (malt, "_" * 7, FINE),
}


def left_out(rule, layout, folder):
    write, coarse, fine = LAYOUTS[layout]
    [sentence] = read_treebank(
        saved(folder / "gold", write([(*word, 0, "x") for word in zip(FORMS, coarse, fine)]))
    )
    return [form for form, is_left_out in zip(FORMS, rule.left_out(sentence), strict=True) if is_left_out]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_rule_finds_its_words_in_each_layout(tmp_path, layout):
    assert {name: left_out(rule, layout, tmp_path) for name, rule in RULES.items()} == {
        "keep": [],
        "ptb": ["``", "--"],
        "ctb": ["。"],
        "unicode": ["(", "%", "--", "。"],
    }


def test_own_tags_come_from_either_column(tmp_path):
    assert left_out(rule_of_tags(["SYM", "-LRB-"]), "CoNLL-U", tmp_path) == ["(", "$", "%"]
