"""The steps of `make english`, with stand-ins for the hours of training."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from tiny_models import BEST, TREES

from refparse import InputError
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import sentence_of
from refparse.corpus.spacing import sentence_of_words
from refparse.models.model import load_model
from refparse.recipes import english, english_text, teaching


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_each_corpus_is_read_in_its_own_layout():
    with pytest.raises(InputError, match="masc_tagged: is missing"):
        next(english_text.paragraphs(Path()))
    write({f"gutenberg/{book}.txt": "one\n \ntwo" for book in english_text.BOOKS})
    write(
        {
            "masc_tagged/a/b.txt": "-LRB-_X a_b_NN",
            "masc_tagged/a/WSJ_1.txt": "no_DT",
            "state_union/a.txt": "c\nd",
        }
    )
    write(
        {
            "product_reviews_1/README.txt": "##no",
            "product_reviews_1/A.txt": "x[+1]##good",
            "product_reviews_2/b.txt": "##bad",
        }
    )
    assert list(english_text.paragraphs(Path())) == ["( a_b", "good", "bad", "c", "d", *["one", "two"] * 5]


def test_new_sentences_have_3_to_50_words_and_come_once(monkeypatch):
    def split(teacher, lines, source):
        return [sentence_of_words(line.split(), 1)._replace(starts_paragraph=True) for line in lines]

    monkeypatch.setattr(teaching, "split_running_text", split)
    paragraphs = ["a b", "a b c", "A bc . !", "x y z", "w " * 50, "w " * 51]
    found = list(teaching.new_sentences(None, paragraphs, known=[sentence_of(["xy", "Z"], "", 1)]))
    assert [len(sentence) for sentence in found] == [3, 50]
    assert "# newpar" not in found[0].lines


def test_the_teacher_labels_a_part_at_a_time_and_keeps_the_parts_that_are_there(monkeypatch):
    monkeypatch.setattr(teaching, "SENTENCES_IN_A_PART", 3)
    parts = teaching.model_labelled(load_model(BEST), TREES, Path("parts"))
    assert (
        parts
        == sorted(Path("parts").iterdir())
        == [Path("parts/0000000.conllu"), Path("parts/0000003.conllu")]
    )
    teaching.join_treebanks(parts, Path("all"))
    assert [each.words for each in read_treebank("all")] == [each.words for each in read_treebank(TREES)]
    parts[0].write_text("kept")
    teaching.model_labelled(load_model(BEST), TREES, Path("parts"))
    assert parts[0].read_text() == "kept"


def test_word_vectors_are_the_first_principal_components(monkeypatch):
    embeddings = 7 + np.array([[0, 3, 0], [0, -3, 0], [1, 0, 0], [-1, 0, 0.0]])
    monkeypatch.setattr(teaching, "whole_word_embeddings", lambda record: ("abcd", embeddings))
    monkeypatch.setattr(teaching, "VECTOR_UNITS", 2)
    teaching.save_word_vectors(load_model(BEST), Path("vectors"))
    lines = Path("vectors").read_text().replace("-", "").splitlines()  # a component has no sign
    assert lines == ["a 3.0000 0.0000", "b 3.0000 0.0000", "c 0.0000 1.0000", "d 0.0000 1.0000"]


def test_the_teacher_comes_first_then_the_student_and_no_step_is_done_twice(monkeypatch):
    trained = []

    def train_network(lesson, recipe, path):
        trained.append(path)
        return [None]

    write({f"ewt/{split}.conllu": TREES.read_text() for split in ("train", "dev", "test")})
    monkeypatch.setitem(
        sys.modules, "torch", SimpleNamespace(autocast=lambda *_: nullcontext(), bfloat16=None)
    )
    monkeypatch.setattr(english_text, "paragraphs", lambda folder: [])
    monkeypatch.setattr(teaching, "new_sentences", lambda *_: [])
    monkeypatch.setattr(teaching, "model_labelled", lambda *_: [TREES])
    monkeypatch.setattr(teaching, "save_word_vectors", lambda teacher, path: path.write_text("the 1 2"))
    monkeypatch.setattr(english, "run_training", lambda options, changes: trained.append(options))
    monkeypatch.setattr(english, "load_model", lambda folder: None)
    monkeypatch.setattr(english, "train_network", train_network)
    monkeypatch.setattr(english, "save_model", lambda model, folder: (folder / "model.json").touch())
    options = argparse.Namespace(run="runs/en", treebank="ewt", text="nltk")
    english._run(options)

    run = Path("runs/en")
    both = {"train": Path("ewt/train.conllu"), "dev": Path("ewt/dev.conllu"), "resume": True}
    teacher = both | {
        "model": run / "teacher",
        "preset": "best",
        "system": "scorer",
        "encoder": english.ENCODER,
    }
    student = [run / "student/scorer.state.npz", run / "student/ch.state.npz"]
    last = both | {"model": run / "model", "source": run / "student", "tags": "gold"}
    assert trained == [teacher, *student, last]
    assert len(read_treebank(run / "all-trees.conllu")) == 2 * len(read_treebank(TREES))
    assert {path.name for path in run.iterdir()} == {
        "all-trees.conllu",
        "student",
        "text.conllu",
        "vectors.txt",
    }
    english._run(options)
    (run / "student/model.json").unlink()
    english._run(options)
    assert trained[4:] == [last, *student, last]
