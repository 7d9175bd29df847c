"""The steps of an upgrade that the stored models do not all take."""

import numpy as np
import pytest

from refparse.models import upgrade
from refparse.models.duan.labeller import Labeller
from refparse.models.network import Trained
from refparse.models.vocabulary import Vocabulary
from refparse.models.zhou.scorer import Scorer


@pytest.mark.parametrize(
    ("has_svm", "words", "rows"),
    [(False, ["bark", "dogs"], [0, 1, 2, 4]), (True, ["bark", "", "dogs"], [0, 1, 2, 3, 4])],
)
def test_a_private_word_leaves_its_place_empty_only_for_an_svm(has_svm, words, rows):
    vocabulary = Vocabulary.of(["bark", "dogs"] * 2, ["X"], [(0, "root")])
    vocabulary.words = ["bark", "carruthers", "dogs"]
    networks = {"scorer": Trained(Scorer(), {"words": np.arange(5.0)[:, None]}, {})}
    if has_svm:
        networks["labeller"] = Trained(Labeller(spelling=True), {}, {})
    cleaned, networks = upgrade.without_private_words(vocabulary, networks)
    assert cleaned.words == words
    kept = networks["scorer"].weights["words"][:, 0].tolist()
    assert len(kept) == len(rows)
    assert [kept[2 + words.index(word)] for word in ("bark", "dogs")] == [2, 4]


def test_an_encoder_s_old_revision_was_a_digest_or_a_commit():
    digest, commit = "d" * 64, "c" * 40
    assert upgrade._current_encoder({"revision": digest}) == {
        "revision": None,
        "digests": {"embeddings": digest},
    }
    assert upgrade._current_encoder({"revision": commit}) == {"revision": commit, "digests": {}}
