from dataclasses import replace
from itertools import product

import pytest

from refparse.models.vocabulary import Vocabulary
from refparse.training.fine_tuning import extended

OLD = Vocabulary.of(["dogs", "sleep"] * 2, ["NOUN"], [(0, "root"), (1, "obj")])
NEW = Vocabulary.of(["cats", "dogs"] * 2, ["ADJ", "NOUN"], [(0, "ROOT"), (1, "amod")])


def test_old_items_keep_their_rows_and_the_new_root_label_leads():
    both = extended(OLD, NEW)
    assert both.words == [*OLD.words, "cats"]
    assert (both.tags, both.word_labels) == (["NOUN", "ADJ"], ["obj", "amod"])
    assert both.root_labels == ["ROOT", "root"]


@pytest.mark.parametrize(("old", "new"), list(product([False, True], repeat=2)))
def test_arcs_are_lowered_if_either_treebank_had_them_lifted(old, new):
    assert extended(replace(OLD, lifts=old), replace(NEW, lifts=new)).lifts == (old or new)
