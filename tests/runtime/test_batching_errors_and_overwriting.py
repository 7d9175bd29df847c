import os

import pytest

from refparse.runtime import batching
from refparse.runtime.batching import batches_by_length, batches_for_charts
from refparse.runtime.errors import InputError, check_length, most_words
from refparse.runtime.overwriting import refuse_overwriting, replaces


def test_a_batch_takes_the_longest_sentences_up_to_its_words():
    assert batches_by_length([3, 1, 2, 3, 9], max_words=6) == [[4], [0, 3], [2, 1]]
    assert batches_by_length([1, 2, 3], max_words=5) == [[2, 1], [0]]


@pytest.mark.parametrize(("cells", "copies", "size"), [(48, 1, 3), (47, 1, 2), (96, 3, 2), (95, 3, 1)])
def test_a_batch_s_charts_have_so_many_cells(monkeypatch, cells, copies, size):
    monkeypatch.setattr(batching, "MAX_CELLS", cells)
    assert len(batches_by_length([3] * 6, copies=copies)[0]) == size


@pytest.mark.parametrize(
    ("waste", "batches"), [(18, [[1], [2, 3, 0]]), (19, [[1, 2], [3, 0]]), (38, [[1, 2, 3], [0]])]
)
def test_a_chart_s_batch_ends_before_its_padding_wastes_too_much(monkeypatch, waste, batches):
    monkeypatch.setattr(batching, "MOST_WASTE", waste)
    assert batches_for_charts([1, 3, 2, 2]) == batches


def test_a_batch_is_as_wide_as_its_own_longest_sentence(monkeypatch):
    monkeypatch.setattr(batching, "MAX_CELLS", 32)
    assert batches_by_length([3, 1, 1, 1, 1], order=range(5)) == [[0, 1], [2, 3, 4]]


def test_a_wide_beam_lowers_the_limit_on_length():
    assert [most_words(beam) for beam in (1, 8, 9, 32, 1024)] == [1000, 1000, 943, 500, 88]
    check_length(1000, "here")
    with pytest.raises(InputError, match=r"^here: a sentence of 1,001 words is past the limit of 1,000$"):
        check_length(1001, "here")
    with pytest.raises(InputError, match=r"limit of 500 at --beam 32$"):
        check_length(501, "here", 32)


def test_a_link_is_its_file_and_a_device_is_nobody_s(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "link").hardlink_to(tmp_path / "file")
    assert replaces(tmp_path / "link", tmp_path / "file")
    assert replaces(tmp_path, tmp_path)
    assert not replaces(tmp_path / "new", tmp_path / "file")
    assert not replaces(os.devnull, os.devnull)
    refuse_overwriting({"INPUT": [os.devnull, None]}, {"-o": os.devnull})
    with pytest.raises(InputError, match="--trace and -o need different files"):
        refuse_overwriting({}, {"--html": None, "-o": tmp_path / "new", "--trace": tmp_path / "new"})
