import pytest
from treebank_text import saved

from refparse import InputError
from refparse.recipes.splits import Split, corpus_named, files_of_splits, write_splits


@pytest.fixture
def source(tmp_path):
    for number in range(1, 6):
        saved(tmp_path / f"chtb_00{number}.fid", "(IP (NN a) (VV b))")
    saved(tmp_path / "about.fid", "")
    return tmp_path


def corpus(numbers, sentences=0, words=0):
    return corpus_named("ctb")._replace(splits={"dev": Split(numbers, sentences, words)})


@pytest.mark.parametrize(("sentences", "words"), [(3, 6), (2, 6), (4, 6), (3, 5), (3, 7)])
def test_a_split_is_standard_only_if_both_its_counts_are(source, sentences, words):
    is_standard = write_splits(corpus([[2, 4]], sentences, words), source, source / "a/b")
    assert is_standard == ((sentences, words) == (3, 6))


def test_a_split_with_no_file_is_named_by_its_ranges(source):
    with pytest.raises(InputError, match=r"has no file of the dev split \(6-7, 9\)"):
        files_of_splits(corpus([[6, 7], [9, 9]]), source)
