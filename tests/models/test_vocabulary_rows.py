import pickle

import numpy as np
import pytest

from refparse.corpus.sentences import Analysis
from refparse.models import vocabulary
from refparse.models.lemma_rules import LemmaRule, rule_name
from refparse.models.privacy import storable
from refparse.models.vocabulary import Vocabulary, spelling_features, warn_of_unknowns


def test_a_word_s_shape_has_its_cases_digits_and_marks():
    assert spelling_features("Abcd-123")[1] == "c Aaa-00"


def test_only_what_was_seen_twice_is_stored():
    assert storable({"a": 1, "b": 2, "c": 3}) == ["b", "c"]


def test_the_unknown_share_counts_spelled_words_that_were_seen_at_most_twice():
    assert Vocabulary.of(list("abbcccc11"), [], []).unknown_share == 0.429
    assert Vocabulary.of(list("aaabb"), [], []).unknown_share == 0.4
    assert Vocabulary.of(["a"], [], []).unknown_share == 1
    assert Vocabulary.of(["1"], [], []).unknown_share == 0


@pytest.mark.parametrize(("under_words", "word_labels"), [(1, ["dep"]), (2, ["dep"]), (3, ["top"])])
def test_the_root_s_label_serves_other_arcs_only_if_it_is_commoner_there(under_words, word_labels):
    known = Vocabulary.of([], [], [(0, "odd"), (0, "top"), (0, "top"), *[(1, "top")] * under_words])
    assert (known.root_labels, known.word_labels) == (["top", "odd"], word_labels)
    assert known.plain_labels([2, 0]) == ["dep", "top"]


def test_a_vector_is_looked_up_as_written_and_then_in_lower_case():
    known = Vocabulary([], [], [], ["root"], [], pretrained=["us", "US"], lemmas=["lower\ts\t"])
    tokens = known.tokens(Analysis(["US", "Us", "it"], lemmas=["u", "Us", "_"]))
    assert (tokens.pretrained.tolist(), tokens.lemmas.tolist()) == ([1, 3, 2, 0], [1, 2, 0, 0])


def test_a_batch_has_a_row_of_zeros_for_each_root_and_standardised_vectors_for_its_words():
    known = Vocabulary([], [], ["X"], ["root"], [], encoder={"mean": [1], "deviation": [2]})
    first = known.tokens(Analysis(["a", "b"], ["X", "X"], contextual=np.array([[5], [7]])))
    second = known.tokens(Analysis(["c"], ["X"], contextual=np.array([[9]])))
    inputs = known.inputs([first, second._replace(hidden_columns=("tags",))])
    assert inputs.contextual.ravel().tolist() == [0, 2, 3, 0, 4]
    assert inputs.shown("tags").tolist() == [1, 2, 2, 1, 0]
    assert inputs.padded.T.tolist() == [[0, 1, 2], [3, 4, 4]]


@pytest.mark.parametrize(
    ("words", "tags", "named"),
    [
        ("aaxxxxxx", "", None),
        ("aayxxxxxx", "", "words, such as 'y'"),
        ("xxxx", "", None),
        ("xxxxx", "", "words, such as 'x'"),
        ("yyyy", "", "words, such as 'y'"),
        ("12345", "", None),
        ("aaaa", "XXYY", None),
        ("aaaaa", "XXYZZ", "tags, such as 'Y'"),
    ],
)
def test_input_is_strange_if_most_of_it_is_unknown(caplog, words, tags, named):
    known = Vocabulary(["a"], ["p1 x"], ["X"], [], [], unknown_share=0.5)
    assert warn_of_unknowns(known, [Analysis(list(words), list(tags))]) == bool(named)
    assert [named in message for message in caplog.messages] == ([True] if named else [])


def test_a_lemma_s_rule_changes_the_least_and_never_leaves_nothing():
    assert [rule_name("Cats", lemma) for lemma in ("cat", "Cats", "_")] == ["lower\ts\t", "same\t\t", "_"]
    assert [LemmaRule("lower", "s", "").lemma(word) for word in ("As", "s", "a")] == ["a", None, None]


def test_few_spellings_are_remembered_and_a_forgotten_one_has_the_same_rows(monkeypatch):
    monkeypatch.setattr(vocabulary, "WORDS_REMEMBERED", 2)
    known = Vocabulary([], ["w a", "w b", "w c"], [], [], [])
    tokens = known.tokens(Analysis(list("abacdab")), spelling=True)
    assert tokens.words[:, 0].tolist() == [1, 2, 3, 2, 4, 0, 2, 3]
    assert len(known._rows_of_spelling) <= 2


def test_a_pickle_holds_no_word_that_was_only_read():
    known = Vocabulary([], ["w a"], [], [], [])
    known.tokens(Analysis(["zyzzyva"]), spelling=True)
    pickled = pickle.dumps(known)
    assert b"zyzzyva" not in pickled
    assert pickle.loads(pickled).tokens(Analysis(["a"]), spelling=True).words[1, 0] == 2
