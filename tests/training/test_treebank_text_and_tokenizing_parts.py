from collections import Counter
from types import SimpleNamespace

import pytest

from refparse.corpus.sentences import sentence_of
from refparse.corpus.spacing import Token, WrittenSentence
from refparse.models.tokenizer import Tokenizer, windows_of
from refparse.training import tokenizing
from refparse.training.treebank_text import Part, TreebankText


def text_of(*sentences, no_spaces=False):
    """From sentences of words with spaces between them."""
    return of_tokens(
        *([Token(word, " ") for word in each.split()] for each in sentences), no_spaces=no_spaces
    )


def of_tokens(*sentences, no_spaces=False):
    written = [
        WrittenSentence(tokens, 1, starts_paragraph=number == 2) for number, tokens in enumerate(sentences)
    ]
    return TreebankText.of([each.as_conllu("/data/trees") for each in written], no_spaces)


def as_string(text):
    return "".join(part.text + part.spaces for part in text.parts)


def test_each_part_knows_what_it_ends():
    text = of_tokens(
        [Token("don't", " ", ["do", "n't"]), Token("du", " ", ["de", "le"])],
        [Token("a", " ")],
        [Token("b", " ")],
    )
    assert as_string(text) == "don't du a\nb\n"
    assert [part.ending for part in text.parts] == ["word", "token", "sentence+", "sentence", "sentence"]
    assert not text.records_spacing and not text.words_with_spaces
    endings = [text.ending_of(piece) for piece in text.pieces(Tokenizer(seams=["on'"]))]
    assert endings == ["word", "nothing", "nothing", "token", "sentence+", "sentence", "sentence"]
    assert text_of("a b", no_spaces=True).records_spacing
    assert of_tokens([Token("a b", " ")]).words_with_spaces


def test_every_other_sentence_gets_its_punctuation_attached():
    typed = text_of('a , "', '( a ) " b " « c » , d ( (( e (', "a , b", "a .").with_punctuation_attached()
    assert as_string(typed) == 'a , " (a) "b" «c», d ((( e (\na , b a.\n'


def test_a_seam_lies_between_two_letters_with_no_space():
    words = [
        ("Do", ""),
        ("n’t", " "),
        ("it", ""),
        ("s", " "),
        ("do", ""),
        ("n't", ""),
        ("1a", ""),
        ("!", ""),
        ("b", ""),
    ]
    assert tokenizing._seams([Part(text, spaces, "", "") for text, spaces in words]) == {"on'": 2, "ts ": 1}


def test_a_token_is_spelled_out_in_its_commonest_way_if_that_was_seen_twice():
    spellings = (
        [("Du", "De le")] * 3 + [("du", "de la"), ("au", "à le"), ("x", "a@b c")] * 2 + [("al", "a el")]
    )
    parts = [Part(token, "", "", "", words.split()) for token, words in spellings]
    assert tokenizing._spelled_out(parts) == {"du": ["de", "le"], "au": ["à", "le"]}


def test_the_commonest_new_features_follow_the_known_ones(monkeypatch):
    monkeypatch.setattr(tokenizing, "MOST_KEPT", 2)
    assert tokenizing._with_commonest(["z"], Counter(a=2, b=4, c=3)) == ["z", "b", "c"]


@pytest.mark.parametrize(("spaced", "cuts_anywhere"), [(2, True), (3, False)])
def test_a_language_with_spaces_after_fewer_than_half_its_words_is_cut_anywhere(spaced, cuts_anywhere):
    parts = [Part("a", " " if number < spaced else "", "token", "") for number in range(5)]
    assert tokenizing._fitted(Tokenizer(), TreebankText(parts)).cuts_anywhere == cuts_anywhere
    assert not tokenizing._fitted(Tokenizer(), TreebankText(parts[:4])).cuts_anywhere


def test_features_are_counted_once_a_piece_and_half_an_address_is_no_pair():
    counts = tokenizing._features(Tokenizer(), list(windows_of(text_of("a a b@").pieces(Tokenizer()))))
    assert (counts["w a"], counts["w @"], counts["+w bw @"]) == (2, 1, 0)


@pytest.mark.parametrize(
    ("tokens", "missed"),
    [
        ([Token("a", " "), Token("etc", ""), Token(".", " ")], None),
        ([Token("etc", ""), Token(".", " "), Token("a", " ")], "2 of the 3"),
        ([Token("a", ""), Token("b", " "), Token("c", " ")], "2 of the 3"),
        ([Token("a b", " "), Token("c", " ")], "1 of the 2"),
        ([Token("du", " ", ["de", "le"]), Token("au", " ", ["à", "le"])], "2 of the 4"),
    ],
)
def test_the_words_that_no_network_could_find_are_counted(caplog, tokens, missed):
    caplog.set_level("INFO", "refparse")
    tokenizing._say_what_cannot_be_found(Tokenizer(spelled_out={"du": ["de", "le"]}), of_tokens(tokens))
    message = (
        f"tokenizer: it has no way to find {missed} training words, the first in the sentence at trees:0"
    )
    assert caplog.messages == ([message] if missed else [])


def test_words_hold_spaces_if_the_text_s_or_the_source_s_do():
    assert tokenizing._fitted(Tokenizer(), of_tokens([Token("a b", " ")])).spaces_in_words
    assert tokenizing._fitted(Tokenizer(spaces_in_words=True), text_of("a")).spaces_in_words
    assert not tokenizing._fitted(Tokenizer(), text_of("a")).spaces_in_words


def test_an_example_has_seven_features_for_each_piece_and_root():
    text = text_of("a b")
    (window,) = windows_of(text.pieces(Tokenizer()))
    assert tokenizing._example(Tokenizer(), window, text).tokens.words.shape == (3, 7)


def test_a_text_with_a_space_after_every_word_teaches_no_tokenizer():
    treebank = SimpleNamespace(sentences=[sentence_of(["a", "b"], "f", 1)], every=lambda field: "ab")
    task = SimpleNamespace(source=None, train=treebank, dev=treebank)
    assert tokenizing.train_tokenizer(task, recipe=None, no_spaces=False, path=None) is None
