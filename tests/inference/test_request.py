"""One request, checked in one way for `parse`, `explain` and the Python API."""

from pathlib import Path

import pytest

from refparse import InputError
from refparse.__main__ import main
from refparse.inference.building import build
from refparse.inference.decoders import DECODER_OF_SEARCH
from refparse.inference.request import SEARCHES, Request
from refparse.models.model import load_model

EVERY_SYSTEM = load_model(Path(__file__).parents[1] / "stored" / "format-1" / "model")


def test_each_search_has_a_decoder():
    assert set(SEARCHES) == set(DECODER_OF_SEARCH)


@pytest.mark.parametrize("command", [["parse", "missing.txt"], ["explain", "Owls hoot"]])
def test_both_commands_refuse_in_the_same_words(capsys, command):
    assert main([*command, "--raw", "--split-punctuation"]) == 2
    assert "--raw finds the words itself" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"system": "ch-global", "no_arc_check": True}, "--no-arc-check needs"),
        ({"system": "ch-global", "search": "papm", "no_arc_check": True}, "--no-arc-check needs"),
        ({"system": "yamada", "no_arc_check": True}, "--no-arc-check needs"),
        ({"beam": 1}, "--beam needs"),
        ({"beam": 1025, "search": "pacm"}, "past the limit"),
        ({"system": "ch", "reading": "log"}, "--reading needs"),
        ({"system": "scorer", "engine": "literal"}, "--engine needs"),
        ({"system": "scorer", "search": "pacm"}, "--search needs"),
        ({"system": "ch-global", "search": "pacm", "reading": "raw", "beta": 0.5}, "log or log-sum"),
        ({"system": "nivre", "keep_heads": True}, "which nivre lacks"),
        ({"system": "nivre", "trace": True}, "only the greedy search"),
        ({"system": "ch", "search": "papm", "trace": True}, "only the greedy search"),
        ({"system": "base", "k_best": 2}, "which base lacks"),
        ({"system": "unheard-of"}, "--system must be one of"),
        ({"beta": 1.5}, "from 0 to 1"),
        ({"text": True, "raw": True}, "not both"),
        ({"text": True, "tags": "gold"}, "needs a file with tags"),
        ({"raw": True, "keep_heads": True}, "needs a file with heads"),
        ({"raw": True, "columns": "form"}, "needs a file in columns"),
        ({"engine": "printed-eq8", "keep_heads": True}, "Algorithm 3 alone"),
        ({"engine": "printed-eq8", "search": "papm"}, "Algorithm 3 alone"),
        ({"plain": True, "confidence": True}, "--plain has no"),
        ({"trace": True, "keep_heads": True}, "--trace cannot record"),
    ],
)
def test_a_flag_that_cannot_work_or_would_do_nothing_is_refused(flags, message):
    with pytest.raises(InputError, match=message):
        build(EVERY_SYSTEM, Request(**flags))


def test_the_arc_check_can_be_left_out_where_it_would_run():
    pipelines = [
        build(EVERY_SYSTEM, Request(system="yamada", search="papm", no_arc_check=no)) for no in (0, 1)
    ]
    assert [pipeline.decoder.arc_check is None for pipeline in pipelines] == [False, True]


@pytest.mark.parametrize("flags", [{"system": "yamada"}, {"system": "ch", "plain": True}])
def test_a_contributors_search_is_refused_where_it_would_not_run(monkeypatch, flags):
    monkeypatch.setattr("refparse.inference.request.SEARCHES", (*SEARCHES, "mine"))
    with pytest.raises(InputError, match="not in the papers"):
        build(EVERY_SYSTEM, Request(search="mine", **flags))
