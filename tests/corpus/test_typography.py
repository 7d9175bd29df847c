import pytest

from refparse.corpus.typography import as_known

CURLY, PLAIN = "n’t", "n't"


@pytest.mark.parametrize(
    ("known", "read_as"), [([], PLAIN), ([PLAIN], PLAIN), ([CURLY, PLAIN], PLAIN), ([CURLY], CURLY)]
)
def test_a_typographic_mark_stays_only_if_the_treebank_had_no_plain_form(known, read_as):
    assert as_known(CURLY, known.__contains__) == read_as
    assert as_known(PLAIN, known.__contains__) == PLAIN


def test_a_word_of_unseen_marks_is_not_emptied():
    assert as_known("\xad", [].__contains__) == "\xad"
