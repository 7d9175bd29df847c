import pytest

from refparse.corpus.typed_text import split_at_spaces, warn_of_glued_punctuation
from refparse.runtime.errors import InputError


def test_each_line_with_words_is_a_sentence():
    first, second = split_at_spaces(["# a  b.\r\n", " \r\n", "\ufeff我\u3000来\t了"], "text")
    assert (first.words, second.words) == (["#", "a", "b."], ["我", "来", "了"])
    assert second.spans == [(13, 14), (15, 16), (17, 18)]
    assert second.as_conllu("text").place() == "text:3"


def test_a_line_past_the_limit_is_refused():
    assert len(next(split_at_spaces(["a " * 1000], "text")).words) == 1000
    with pytest.raises(InputError, match="text:1: a sentence of 1,001 words or more"):
        next(split_at_spaces(["a " * 1001], "text"))


@pytest.mark.parametrize(
    ("word", "warns"),
    [
        *((word, True) for word in ("home.", "(a", "isn't", "yes,")),
        *((w, False) for w in ("Mr.", "U.S.", "n't", "3.5", "...", "known.")),
    ],
)
def test_only_glued_punctuation_gets_a_warning(caplog, word, warns):
    warn_of_glued_punctuation(["a", word, word], lambda each: each == "known.")
    assert [repr(word) in message for message in caplog.messages] == [True] * warns
