"""What `parse` writes: nothing of the input is lost, and nothing of its old tree is left."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from treebank_text import saved

import refparse
from refparse.bundle import ENGLISH
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import Analysis
from refparse.inference.building import build
from refparse.inference.files import parse_file
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.parse import main

LEARNS_TAGS = Path(__file__).parents[1] / "stored" / "format-3" / "model"


def table(text):
    """Rows are typed with spaces between their cells, and comments as they are."""
    lines = [line.strip() for line in text.strip().splitlines()]
    return (
        "".join((line if line.startswith("#") else "\t".join(line.split())) + "\n" for line in lines) + "\n"
    )


TAGGED = table("""
    1 Owls owl NOUN NNS Number=Plur _ _ _ _
    2 hoot hoot VERB VBP Tense=Pres _ _ _ _
""")
ELLIPSIS = table("""
    # sent_id = a
    # text = Owls hoot, cats too
    1 Owls owl NOUN _ _ 2 nsubj 2:nsubj _
    2 hoot hoot VERB _ _ 0 root 0:root SpaceAfter=No
    3 , , PUNCT _ _ 4 punct 4.1:punct _
    4 cats cat NOUN _ _ 2 conj 4.1:nsubj _
    4.1 hoot hoot VERB _ _ _ _ 2:conj _
    5 too too ADV _ _ 4 orphan 4.1:advmod _
""")


@pytest.fixture
def parse(tmp_path):
    def run(text, *flags):
        source = saved(tmp_path / "in", text)
        assert main([str(source), f"--output={tmp_path / 'out'}", "--jobs=1", *map(str, flags)]) == 0
        return read_treebank(tmp_path / "out")

    return run


@pytest.mark.parametrize(
    ("text", "flags", "lost"),
    [
        (table("1 Owls _ _ _ _ 0 root _ _"), [], "in:1: parsing in place would lose its HEAD and DEPREL"),
        (TAGGED + table("1 Owls _ _ _ _ 0 _ _ _"), [], "in:4: parsing in place would lose its HEAD;"),
        (table("1 Owls _ _ _ _ _ vocative _ _"), [], "its DEPREL;"),
        ("Owls\tNOUN\t0\troot\n", [], "its HEAD and DEPREL"),
        (ELLIPSIS, ["--keep-heads"], "its DEPS"),
        (TAGGED[:-1] + table("2.1 too _ _ _ _ _ _ _ _"), [], "its empty nodes"),
    ],
)
@pytest.mark.parametrize("name", ["in", "link"])
def test_a_file_with_trees_is_not_parsed_in_place(tmp_path, capsys, text, flags, lost, name):
    source = saved(tmp_path / "in", text)
    (tmp_path / "link").symlink_to("in")
    assert main([str(source), f"--output={tmp_path / name}", "--jobs=1", *flags]) == 2
    assert lost in capsys.readouterr().err
    assert source.read_text() == text


def test_a_file_without_trees_is_parsed_in_place(tmp_path):
    source = saved(tmp_path / "in", TAGGED)
    assert main([str(source), f"--output={source}", "--jobs=1"]) == 0
    assert read_treebank(source)[0].heads() == [2, 0]
    assert main([str(source), f"--output={source}", "--jobs=1", "--keep-heads"]) == 0


def test_in_place_a_model_with_its_own_tags_replaces_the_files_only_if_asked(tmp_path):
    source = saved(tmp_path / "in", TAGGED.replace("NOUN", "MINE").replace("Number=Plur", "My=Own"))
    in_place = [str(source), f"--output={source}", f"--model={LEARNS_TAGS}", "--jobs=1"]
    assert main(in_place) == 0
    assert "\tMINE\tNNS\tMy=Own\t" in source.read_text()
    assert main([*in_place, "--keep-heads", "--tags=predicted"]) == 0
    assert "MINE" not in source.read_text()


@pytest.mark.parametrize("column", ["feats", "tags"])
def test_a_column_that_the_training_set_left_empty_is_left_alone(tmp_path, column):
    trees = "1 Owls _ {} _ _ 2 nsubj _ _\n2 hoot _ {} _ _ 0 root _ _"
    trees = trees.format("NOUN", "VERB") if column == "feats" else trees.format("_", "_")
    train = saved(tmp_path / "train", table(trees) * 3)
    model = tmp_path / "model"
    refparse.train_model(train, train, model, system="scorer", preset="best", tags="predicted", epochs=1)
    output = tmp_path / "out"
    assert main([str(saved(tmp_path / "in", TAGGED)), f"--model={model}", f"--output={output}"]) == 0
    (sentence,) = read_treebank(output)
    assert sentence.column("feats") == ["Number=Plur", "Tense=Pres"]
    if column == "tags":
        assert sentence.column("upos") == ["NOUN", "VERB"]


def test_the_enhanced_graph_goes_whole_with_a_count_of_its_empty_nodes(parse, capsys):
    first, _ = parse(ELLIPSIS * 2)
    assert len(first.lines) == 7
    assert first.column("deps") == ["_"] * 5
    assert first.column("misc")[1] == "SpaceAfter=No"
    assert capsys.readouterr().err.count("its 2 empty nodes") == 1


@pytest.mark.parametrize("model", [ENGLISH, LEARNS_TAGS])
def test_missing_tags_are_predicted_and_given_ones_are_kept(parse, capsys, model):
    text = table("""
        1 The _ X _ _ _ _ _ _
        2 dog _ _ NN _ _ _ _ _
        3 sleeps _ VERB _ _ _ _ _ _
    """)
    (sentence,) = parse(text, "--model", model, "--tags=gold")
    first, second, third = sentence.column("upos")
    assert (first, third) == ("X", "VERB")
    assert second in load_model(model).vocabulary.tags
    assert "the model's own for the 1 with none" in capsys.readouterr().err
    assert refparse.load(model).parse(sentence.words, ["X", "_", "VERB"]).tags == [first, second, third]


def test_tags_of_another_set_in_the_other_column_do_not_stand_in(parse):
    (sentence,) = parse(table("1 Owls _ _ NNS _ _ _ _ _\n2 hoot _ _ VBP _ _ _ _ _"))
    assert sentence.column("upos") == refparse.load().parse(sentence.words).tags
    assert sentence.column("xpos") == ["NNS", "VBP"]


def test_nothing_is_left_of_an_old_trees_confidences_and_rank(parse):
    text = table("""
        # rank = 2
        # probability = 0.3
        # rank of the speaker = major
        1 Owls _ NOUN _ _ 0 root _ Confidence=0.2000
        2 hoot _ VERB _ _ 1 acl _ Confidence=0.2000|SpaceAfter=No
    """)
    (sentence,) = parse(text)
    assert sentence.column("misc") == ["_", "SpaceAfter=No"]
    assert sentence.lines[:-2] == ["# rank of the speaker = major"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([], "tags: the input's"),
        (["--tags=predicted"], "tags: the model's own"),
        (["--model", LEARNS_TAGS], "tags: the model's own"),
    ],
)
def test_one_line_says_whose_tags_were_used(parse, capsys, flags, said):
    parse(TAGGED, *flags)
    assert [line.startswith(said) for line in capsys.readouterr().err.splitlines() if "tags:" in line] == [
        True
    ]


def test_networks_that_learned_tags_read_none_unless_asked(tmp_path):
    model = load_model(LEARNS_TAGS)
    source = saved(tmp_path / "in", TAGGED)
    read = []
    for tags in (None, "gold"):
        pipeline = build(model, Request(tags=tags, trace=True))
        parse_file(pipeline, str(source), str(tmp_path / "out"), observer=lambda p: read.append(p.trace.read))
    assert [(len(each.tags), len(each.feats)) for each in read] == [(0, 0), (2, 2)]


def test_the_k_best_of_a_model_that_lifts_arcs_are_distinct_trees():
    model = load_model(ENGLISH)
    # Every label now says that its arc was lifted from a nominal subject, so lowering merges many trees.
    vocabulary = replace(model.vocabulary, lifts=True)
    vocabulary.labels = [label if label == "root" else "nsubj↑nsubj" for label in model.vocabulary.labels]
    vocabulary.actions = model.vocabulary.actions
    pipeline = build(replace(model, vocabulary=vocabulary), Request(k_best=4))
    (best,) = pipeline.parse([Analysis(["The", "old", "dog", "saw", "us"])])
    trees = [best, *best.runners_up]
    assert len({tuple(tree.heads) for tree in trees}) == 4
    assert [tree.probability for tree in trees] == sorted((tree.probability for tree in trees), reverse=True)


def is_valid_ud(path, language):
    validator = "from udtools.cli import main; raise SystemExit(main())"
    command = [sys.executable, "-c", validator, "--lang", language, "--level", "2", "--quiet", path]
    return subprocess.run(command, capture_output=True).returncode == 0


@pytest.mark.parametrize("flags", [[], ["--k-best=2", "--confidence"]])
def test_an_ellipsis_comes_out_as_valid_ud(tmp_path, parse, flags):
    pytest.importorskip("udtools")
    parse(ELLIPSIS, *flags)
    assert is_valid_ud(tmp_path / "in", "en")
    assert is_valid_ud(tmp_path / "out", "en")


def test_the_validator_notices_an_empty_node_without_its_graph(tmp_path):
    pytest.importorskip("udtools")
    assert not is_valid_ud(saved(tmp_path / "in", ELLIPSIS.replace("2:conj", "_")), "en")


@pytest.mark.parametrize("treebank", ["en_ewt", "hu_szeged", "la_perseus", "vi_vtb"])
def test_valid_ud_comes_out_valid(shared, tmp_path, parse, treebank):
    """Each sentence that has an empty node, and every tenth of the others."""
    pytest.importorskip("udtools")
    sentences = read_treebank(shared / "treebanks" / treebank / "test.conllu")
    sample = [each for number, each in enumerate(sentences) if number % 10 == 0 or each.empty_nodes()]
    parse("".join(sentence.text() for sentence in sample))
    assert is_valid_ud(tmp_path / "in", treebank[:2])
    assert is_valid_ud(tmp_path / "out", treebank[:2])
