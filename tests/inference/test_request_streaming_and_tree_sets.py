from dataclasses import fields

import numpy as np
import pytest
from tiny_models import PAPER

from refparse import InputError
from refparse.corpus.sentences import Analysis, sentence_of
from refparse.inference import batches, streaming
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.inference.tree_sets import TreeKind, tree_sets
from refparse.models.model import load_model


def test_a_request_asks_for_nothing_by_default():
    assert [each.name for each in fields(Request) if each.default] == ["search"]
    assert [Request().width, Request(search="pacm").width, Request(search="papm", beam=3).width] == [1, 8, 3]


@pytest.mark.parametrize(
    ("taken", "refused"),
    [
        ({"beta": 0}, {"beta": -0.1}),
        ({"beta": 1}, {"beta": 1.1}),
        ({"search": "pacm", "beam": 1024}, {"beam": 1025}),
        ({"search": "pacm", "beam": 2}, {"search": "greedy"}),
        ({"k_best": 10_000}, {"k_best": 10_001}),
        *(
            ({"k_best": 2}, steering)
            for steering in [{"search": "pacm"}, {"beta": 0}, {"reading": "log"}, {"engine": "cubic"}]
        ),
        *(({"plain": True}, {name: True}) for name in ("keep_heads", "confidence", "k_best", "trace")),
        ({"plain": True}, {"engine": "cubic"}),
        ({"trace": True}, {"confidence": True}),
        ({"engine": "printed-eq8"}, {"search": "papm"}),
        ({"engine": "printed-eq8"}, {"keep_heads": True}),
        ({"engine": "literal", "keep_heads": True}, {"raw": True}),
        ({"text": True, "offsets": True, "tags": "predicted"}, {"raw": True}),
        ({"raw": True, "offsets": True}, {"raw": False}),
        ({"text": True, "split_punctuation": True}, {"text": False}),
        ({"tags": "gold"}, {"text": True}),
        ({"columns": "form"}, {"raw": True}),
        ({"system": "ch"}, {"system": "other"}),
    ],
    ids=str,
)
def test_one_change_makes_a_request_contradict_itself(taken, refused):
    Request(**taken)
    with pytest.raises(InputError):
        Request(**taken | refused)


@pytest.mark.parametrize(
    ("request_", "systems"),
    [
        ({"beta": 0}, "ch-global"),
        ({"search": "pacm"}, "base ch-global yamada nivre"),
        ({"search": "papm", "plain": True}, "yamada nivre"),
        ({"k_best": 2}, "scorer ch-global"),
        ({"confidence": True}, "scorer ch-global"),
        ({"keep_heads": True}, "scorer base ch-global"),
        ({"trace": True}, "scorer base ch-global"),
        ({"trace": True, "search": "pacm"}, ""),
        ({"no_arc_check": True}, ""),
        ({"no_arc_check": True, "search": "pacm"}, "yamada"),
    ],
    ids=str,
)
def test_which_systems_of_the_best_preset_take_a_request(request_, systems):
    def takes(system):
        try:
            Request(**request_).check_system(system, "best", has_arc_check=True)
        except InputError:
            return False
        return True

    assert list(filter(takes, ["scorer", "base", "ch-global", "yamada", "nivre"])) == systems.split()


def test_a_beam_has_smaller_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_WORDS", 12)
    sentences = [Analysis(["a"] * 2)] * 6
    assert [len(batches.batches(sentences)), len(batches.batches(sentences, 3))] == [1, 3]
    assert batches.in_batches(lambda some: [len(some)] * len(some), sentences) == [6] * 6


@pytest.mark.parametrize(("k_best", "sizes"), [(None, [3, 3, 1]), (2, [2, 2, 2, 1]), (3, [1] * 7)])
def test_a_chunk_has_so_many_lines_of_output(monkeypatch, k_best, sizes):
    monkeypatch.setattr(streaming, "CHUNK_LINES", 3)
    pipeline = build(load_model(PAPER), Request(system="scorer", k_best=k_best))
    assert [len(chunk) for chunk in streaming._chunks(pipeline, [sentence_of(["a"], "f", 1)] * 7)] == sizes


@pytest.mark.parametrize(("chunks", "jobs", "started"), [(3, 2, 1), (4, 2, 2), (5, 9, 5)])
def test_workers_start_only_for_four_batches_and_odd_input_is_warned_of_once(
    monkeypatch, caplog, chunks, jobs, started
):
    asked = []
    in_this_process = streaming.Workers
    monkeypatch.setattr(streaming, "CHUNK_LINES", 1)
    monkeypatch.setattr(
        streaming, "Workers", lambda jobs, context: asked.append(jobs) or in_this_process(1, context)
    )
    pipeline = build(load_model(PAPER), Request(system="scorer"))
    words_done = []
    sentences = [sentence_of([letter, letter], "f", 1) for letter in "αβγδε"[:chunks]]
    parsed = list(streaming.parsed_stream(pipeline, sentences, jobs, words_done.append))
    assert [each.parse.words for each in parsed] == [each.words for each in sentences]
    assert (asked, words_done) == ([started], [2] * chunks)
    assert [message for message in caplog.messages if "such as 'α'" in message] == caplog.messages != []


def test_a_sentence_s_trees_are_of_the_usual_kind_unless_its_heads_forbid_that():
    given = [(), [2, 0, 1], [0, -1, 0], [-1, 0, -1]]
    sets = tree_sets([Analysis(list("abc"), heads=heads) for heads in given], TreeKind(True, True))
    assert [each.kind for each in sets] == [(True, True), (True, False), (False, True), (True, True)]
    assert np.isfinite(sets[2].mask[0, 1:]).tolist() == [True, False, True]
