"""The arithmetic around an encoder, which needs neither PyTorch nor Transformers."""

from types import SimpleNamespace

import numpy as np
import pytest

from refparse import InputError
from refparse.models import pretrained
from refparse.models.pretrained import _Encoder


class Letters:
    """A tokenizer whose pieces are small letters, numbered from 1."""

    model_max_length = 600
    unk_token_id = None
    all_special_ids = (1,)

    def __call__(self, words, add_special_tokens, split_special_tokens):
        assert split_special_tokens and not add_special_tokens
        return {"input_ids": [[ord(letter) - 96 for letter in word if letter.islower()] for word in words]}

    def get_vocab(self):
        return dict(zip("abcde", range(1, 6)))

    def decode(self, pieces):
        return {2: " b", 3: "cc", 4: "d\0", 5: "e !"}[pieces[0]]


@pytest.mark.parametrize(
    ("positions", "padding_row", "window"),
    [(None, None, 510), (-1, None, 510), (100, None, 98), (100, 3, 94)],
)
def test_the_window_is_the_least_limit_less_the_special_pieces(positions, padding_row, window):
    config = SimpleNamespace(max_position_embeddings=positions)
    network = SimpleNamespace(config=config, embeddings=SimpleNamespace(padding_idx=padding_row))
    assert _Encoder(Letters(), network, [], []).window == window


def test_a_word_has_at_least_one_piece_and_at_most_sixteen():
    assert _Encoder(Letters(), None, [], []).pieces_of(["?", "b" * 20]) == [[0], [2] * 16]


def test_a_word_is_the_mean_of_its_pieces_and_a_long_sentence_is_read_in_parts(monkeypatch):
    encoder = _Encoder(Letters(), None, [], [])
    encoder.window = 3
    encoder.of_parts = lambda parts: [
        np.stack([part, np.full(len(part), len(part))], axis=1) for part in parts
    ]
    monkeypatch.setattr(pretrained, "_recorded", lambda record: encoder)
    found = pretrained.encoded({}, [["ac", "e", "g"], ["aad"], ["b"]])
    assert [vectors.tolist() for vectors in found] == [[[2, 2], [5, 2], [7, 2]], [[2, 3]], [[2, 1]]]


def test_only_a_whole_printable_word_of_one_piece_has_an_embedding(monkeypatch):
    weight = SimpleNamespace(detach=lambda: SimpleNamespace(numpy=lambda: 10 * np.arange(6)))
    network = SimpleNamespace(get_input_embeddings=lambda: SimpleNamespace(weight=weight))
    monkeypatch.setattr(pretrained, "_recorded", lambda record: _Encoder(Letters(), network, [], []))
    words, embeddings = pretrained.whole_word_embeddings({})
    assert (words, embeddings.tolist()) == (["b"], [20])


def test_the_top_quarter_of_the_layers_is_dropped_from_each_list_of_them():
    config = SimpleNamespace(num_hidden_layers=6, attention_window=8, layer_types=list("abcdef"))
    pretrained._drop_top_layers(config)
    assert vars(config) == {"num_hidden_layers": 5, "attention_window": 8, "layer_types": list("abcde")}


@pytest.mark.parametrize(
    ("error", "raised", "says"),
    [
        (OSError("one\ntwo"), InputError, "used: one$"),
        (KeyError(), InputError, "used: KeyError$"),
        (MemoryError("full"), MemoryError, "full"),
    ],
)
def test_a_library_s_error_becomes_one_line(error, raised, says):
    with pytest.raises(raised, match=says), pretrained._refusing_errors("bert"):
        raise error
