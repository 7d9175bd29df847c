from dataclasses import FrozenInstanceError, replace

import pytest

import refparse


@pytest.fixture(scope="module")
def parser():
    return refparse.load()


def test_parses_of_other_words_differ(parser):
    dogs = parser.parse(["Dogs", "bark", "."], ["NOUN", "VERB", "PUNCT"])
    cats = parser.parse(["Cats", "sleep", "."], ["NOUN", "VERB", "PUNCT"])
    assert (dogs.heads, dogs.labels) == (cats.heads, cats.labels)
    assert dogs != cats
    assert dogs == parser.parse(dogs.words, dogs.tags)


def test_a_parse_is_frozen_and_a_copy_keeps_its_words(parser):
    parse = parser.parse(["Dogs", "bark"])
    with pytest.raises(FrozenInstanceError):
        parse.heads = [0, 1]
    assert replace(parse, heads=[0, 1]).words == ["Dogs", "bark"]


def test_a_parse_is_no_pair(parser):
    with pytest.raises(TypeError):
        _heads, _labels = parser.parse(["Dogs", "bark"])


@pytest.mark.parametrize("call", [lambda: refparse.load(3), lambda: refparse.load(system=["ch"])])
def test_a_wrong_argument_of_load_is_an_input_error(call):
    with pytest.raises(refparse.InputError):
        call()


def test_a_parse_shows_only_its_tree_and_is_equal_whatever_its_probabilities_and_origin():
    parse = refparse.Parse(["a"], [0], ["root"], ["X"], ["_"], ["a"], [0.5], 0.5)
    assert repr(parse) == "Parse(words=['a'], heads=[0], labels=['root'])"
    assert parse == refparse.Parse(["a"], [0], ["root"], ["X"], ["_"], ["a"], _origin=None)
