from dataclasses import replace

import numpy as np
import pytest
from tiny_models import BEST, PAPER
from treebank_text import saved

from refparse import InputError
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import Analysis, sentence_of
from refparse.inference import plain_decoders, raw_text
from refparse.inference.batches import Batch
from refparse.inference.building import build
from refparse.inference.input import given_of, reads_tags, warn_of_odd_input
from refparse.inference.output import Writer, write_tree
from refparse.inference.request import Request
from refparse.inference.tagging import with_predictions
from refparse.models.model import load_model
from refparse.models.systems import DevChoice
from refparse.models.vocabulary import Vocabulary
from refparse.models.zhou.scorer import Scorer


@pytest.mark.parametrize(
    ("counts", "messages"),
    [
        ({}, []),
        ({"given_tags": 1}, ["(--tags predicted uses the model's own)"]),
        ({"predicted_tags": 1}, ["tags: the model's own"]),
        ({"given_tags": 1, "predicted_tags": 2}, ["for the 2 with none"]),
        ({"empty_nodes": 1}, ["its 1 empty node"]),
        ({"empty_nodes": 2}, ["its 2 empty nodes"]),
    ],
)
def test_what_the_writer_reports(caplog, counts, messages):
    caplog.set_level("INFO", "refparse")
    Writer(None, **counts).report()
    assert all(found.endswith(end) for found, end in zip(caplog.messages, messages, strict=True))


def test_only_a_missing_tag_is_written_and_each_is_counted():
    sentence = sentence_of(list("abc"), "f", 1)
    sentence.set_column("upos", ["A", "B", "_"])
    writer = Writer(load_model(PAPER))
    parse = Analysis(list("abc"), list("XYZ"), [0, 1, 1], list("rst"))
    (written,) = writer.written(sentence, Analysis(list("abc"), ["A", "_", "_"]), parse)
    assert (written.column("upos"), writer.given_tags, writer.predicted_tags) == (["A", "Y", "Z"], 1, 2)


@pytest.mark.parametrize(
    ("rank", "comments"),
    [(1, ["# newpar", "# sent_id = a"]), (2, ["# sent_id = a-rank2"]), (3, ["# sent_id = a-rank3"])],
)
def test_a_further_tree_has_its_own_id_and_starts_no_paragraph(tmp_path, rank, comments):
    (sentence,) = read_treebank(saved(tmp_path / "f", "# newpar\n# sent_id = a\n1\tb" + "\t_" * 8))
    write_tree(sentence, Analysis(["b"], heads=[0], labels=["root"], probability=0.5), rank)
    assert sentence.lines[:-1] == [f"# rank = {rank}", "# probability = 0.5", *comments]


@pytest.mark.parametrize(
    ("trained", "asked", "reads"),
    [
        ("gold", None, True),
        ("predicted", None, False),
        ("gold", "predicted", False),
        ("predicted", "gold", True),
    ],
)
def test_the_input_s_tags_are_read_as_asked_or_else_as_in_training(trained, asked, reads):
    assert reads_tags(build(replace(load_model(PAPER), tags=trained), Request(tags=asked))) == reads


def test_gold_tags_must_be_there_and_a_missing_tag_is_not_a_strange_one(caplog):
    pipeline = build(load_model(PAPER), Request(tags="gold"))
    with pytest.raises(InputError, match="has no tags"):
        given_of(pipeline, sentence_of(["a"], "f", 1))
    warn_of_odd_input(pipeline, [Analysis(["1.", "2", "3"], ["NOUN", "_", "_"])])
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("flags", "word"),
    [({"raw": True}, "'"), ({"text": True, "split_punctuation": True}, "'"), ({"text": True}, "’")],
)
def test_only_a_word_that_the_tokenizer_found_gets_plain_marks(flags, word):
    assert given_of(build(load_model(PAPER), Request(**flags)), sentence_of(["’"], "f", 1)).words == [word]


def test_sentences_are_numbered_from_1_and_the_first_starts_a_paragraph():
    model = load_model(BEST)
    first, second = raw_text.split_running_text(model, [" a\n", "\n", "b"], "f")
    assert [sentence[1:] for sentence in (first, second)] == [(1, " ", True), (2, "", True)]
    assert [sentence.number for sentence in raw_text.split_each_line(model, ["a\n", "b"], "f")] == [1, 2]


def test_plain_parses_sentences_of_up_to_200_words():
    pipeline = build(load_model(PAPER), Request(system="nivre", plain=True))
    plain_decoders._refuse_long_sentences(pipeline.scored([Analysis(["a"] * 200, ["X"] * 200)]))
    with pytest.raises(InputError, match="limit of 200 words"):
        pipeline.parse([Analysis(["a"] * 201, ["X"] * 201)])


@pytest.mark.parametrize(
    ("flags", "mixing", "warns"),
    [
        ({}, ("raw", 0.2), False),
        ({"beta": 0}, ("raw", 0), False),
        ({"search": "pacm"}, ("log", 0.6), False),
        ({"search": "pacm", "beam": 1}, ("raw", 0.2), False),
        ({"search": "papm", "beam": 1}, ("log", 0.6), False),
        ({"reading": "log"}, ("log", 0.6), False),
        ({"reading": "softmax"}, ("softmax", 0.9), False),
        ({"reading": "log-sum"}, ("log-sum", 0.2), True),
    ],
    ids=str,
)
def test_each_reading_gets_the_beta_that_dev_chose_for_it(caplog, flags, mixing, warns):
    model = load_model(PAPER)
    model.mixings["ch-global"] = DevChoice("raw", 0.2)
    model.beam_mixings["ch-global"] = DevChoice("log", 0.6)
    model.betas["ch-global"] = {"softmax": 0.9}
    assert build(model, Request(system="ch-global", **flags)).mixing == mixing
    assert bool(caplog.messages) == warns


@pytest.mark.parametrize(
    ("system", "flags", "is_checked"),
    [
        ("yamada", {}, True),
        ("yamada", {"no_arc_check": True}, False),
        ("yamada", {"beam": 1}, False),
        ("nivre", {}, False),
    ],
)
def test_only_yamada_s_beams_pay_the_arc_check(system, flags, is_checked):
    assert (
        bool(build(load_model(PAPER), Request(system=system, search="pacm", **flags)).decoder.arc_check)
        == is_checked
    )


@pytest.mark.parametrize("system", ["ch", "ch-global", "yamada", "nivre"])
@pytest.mark.parametrize("search", ["pacm", "papm"])
def test_the_plain_beams_give_the_fast_ones_trees(system, search):
    sentence = Analysis(["Owls", "hunt", "at", "night"], ["NOUN", "VERB", "ADP", "NOUN"])
    request = Request(system=system, search=search, beam=2)
    if system == "ch-global":
        request = replace(request, reading="log-sum", beta=0.5)
    fast, plain = (
        build(load_model(PAPER), replace(request, plain=flag)).parse([sentence])[0] for flag in (False, True)
    )
    assert (plain.heads, plain.labels) == (fast.heads, fast.labels)


def test_feats_are_predicted_only_for_a_sentence_that_had_none():
    known = Vocabulary([], [], ["X"], [], [], feats=["Own=Yes"])
    sentences = [Analysis(["a"]), Analysis(["a"], feats=["Given=Yes"])]
    logits = {"tags": np.zeros((4, 1)), "feats": np.zeros((4, 1))}
    found = with_predictions(Batch.of(sentences, known, Scorer()), sentences, logits)
    assert [each.feats for each in found] == [["Own=Yes"], ["Given=Yes"]]
