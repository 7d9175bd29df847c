import pytest

from refparse.corpus.sentences import Analysis
from refparse.models.vocabulary import ROOT_ROW, UNKNOWN_ROW, Vocabulary, spelling_features


@pytest.mark.parametrize(
    ("arcs", "under_root", "under_word"),
    [
        ([(0, "ROOT"), (1, "obj")], ["ROOT"], ["obj"]),
        ([(0, "root"), (0, "root"), (1, "root"), (1, "obj")], ["root"], ["obj"]),
        ([(0, "root"), (0, "root"), (0, "punct"), (1, "punct")], ["root", "punct"], ["punct"]),
        ([(0, "_"), (1, "_"), (1, "_")], ["_"], ["_"]),
        ([(0, "root")], ["root"], ["dep"]),
    ],
)
def test_the_root_label_is_kept_for_root(arcs, under_root, under_word):
    vocabulary = Vocabulary.of(["word"], ["TAG"], arcs)
    assert (vocabulary.root_labels, vocabulary.word_labels) == (under_root, under_word)


def test_case_and_digits_are_ignored_and_nothing_is_mistaken_for_root():
    vocabulary = Vocabulary.of(["Room101", "room202"], ["N"], [(0, "root")])
    tokens = vocabulary.tokens(Analysis(["rOOM237", "ROOT", "<unk>"], ["N", "ROOT", "V"]))
    assert tokens.words.tolist() == tokens.tags.tolist() == [ROOT_ROW, 2, UNKNOWN_ROW, UNKNOWN_ROW]


def test_spelling_features_are_as_stored_models_expect():
    expected = ["w mcdonald-0", "c AaAaa-0", "p1 m", "p2 mc", "p3 mcd", "s1 0", "s2 -0", "s3 d-0", "s4 ld-0"]
    assert list(spelling_features("McDonald-7")) == expected
