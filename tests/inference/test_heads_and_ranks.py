"""Kept heads, confidences and the k best, through `parse` and the API. `make verify` shows them exact."""

import re

import pytest

import refparse
from refparse.bundle import DATA
from refparse.corpus.dependency_files import read_treebank
from refparse.parse import main

DEV = DATA / "sample" / "dev.conllu"
WORDS = ["The", "dog", "saw", "a", "cat", "."]


def conllu(heads, labels=None, misc="_"):
    rows = zip(WORDS, heads.split(), labels.split() if labels else "_" * len(WORDS))
    return (
        "".join(f"{i}\t{w}\t_\t_\t_\t_\t{h}\t{label}\t_\t{misc}\n" for i, (w, h, label) in enumerate(rows, 1))
        + "\n"
    )


@pytest.fixture(params=["bundled", "paper"])
def model(request, sample_model):
    return sample_model if request.param == "paper" else DATA / "english"


@pytest.fixture
def parse(tmp_path, model):
    def run(text, *flags):
        (source := tmp_path / "in.conllu").write_text(text, "utf-8")
        assert main([*map(str, [source, "--model", model, "-o", tmp_path / "out", *flags])]) == 0
        return read_treebank(tmp_path / "out")

    return run


@pytest.mark.parametrize("flags", [[], ["--system=ch"], ["--system=scorer"], ["--search=pacm", "--beta=1"]])
@pytest.mark.parametrize("given", ["5 _ _ _ _ _", "_ _ _ _ _ 0", "3 4 _ _ _ _", "0 _ _ _ 0 _", "3 4 0 3 1 3"])
def test_given_heads_and_their_labels_are_kept(parse, model, given, flags):
    (sentence,) = parse(conllu(given, "mine _ _ _ _ _"), "--keep-heads", *flags)
    assert all(wanted in ("_", str(head)) for wanted, head in zip(given.split(), sentence.heads()))
    assert sentence.heads().count(0) == max(given.count("0"), 1)
    assert sentence.labels[0] == "mine" and "_" not in sentence.labels
    if not flags:
        heads = [None if head == "_" else int(head) for head in given.split()]
        assert refparse.load(model).parse(WORDS, heads=heads).heads == sentence.heads()


def test_keeping_every_head_or_none(parse):
    text = DEV.read_text("utf-8")
    assert "".join(sentence.text() for sentence in parse(text, "--keep-heads")) == text
    blank = conllu("_ _ _ _ _ _")
    assert parse(blank, "--keep-heads") == parse(blank)


def test_confidences_join_the_last_column_once(parse, model):
    (first,) = parse(conllu("_ _ _ _ _ _", misc="SpaceAfter=No"), "--confidence")
    (again,) = parse(first.text(), "--confidence", "--tags=predicted")
    expected = refparse.load(model).parse(WORDS).confidences
    assert (
        again.column("misc")
        == first.column("misc")
        == [f"SpaceAfter=No|Confidence={c:.4f}" for c in expected]
    )


def test_the_k_best_are_ranked_copies(parse, model):
    found = parse("# sent_id = a\n# rank = 7\n" + conllu("_ _ _ _ _ _"), "--k-best=3")
    expected = refparse.load(model).k_best(WORDS, 3)
    assert [(sentence.heads(), sentence.labels) for sentence in found] == [
        (p.heads, p.labels) for p in expected
    ]
    for rank, (sentence, tree) in enumerate(zip(found, expected), 1):
        comments = [f"# rank = {rank}", f"# probability = {tree.probability:.6g}", "# sent_id = a"]
        comments[2] += f"-rank{rank}" * (rank > 1)
        assert sentence.lines[: -len(WORDS)] == comments
        assert len(set(sentence.labels)) > 2
    assert expected[0].heads == refparse.load(model, system="scorer").parse(WORDS).heads


def test_the_list_is_shorter_where_fewer_trees_exist(model):
    parser = refparse.load(model)
    assert [len(parser.k_best(WORDS[:length], 50)) for length in (1, 2, 3, 4)] == [1, 2, 7, 30]
    assert [tree.heads for tree in parser.k_best(WORDS[:2], 5, heads=[0, None])] == [[0, 1]]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (conllu("2 1 _ _ _ _"), ["--keep-heads"], r"in:1: word 1 is on a cycle"),
        (conllu("_ _ 9 _ _ _"), ["--keep-heads"], r"in:3: HEAD 9 is out of range"),
        (conllu("_ -1 _ _ _ _"), ["--keep-heads"], r"in:2: HEAD is '-1'"),
        ("a\tX\t_\t_\n", ["--confidence"], "no room"),
        ("", ["--confidence", "--system=ch"], "which ch lacks"),
        ("", ["--k-best=10001"], "past the limit"),
        ("", ["--k-best=2", "--beta=0"], "by the scorer alone"),
        ("", ["--split-punctuation"], "needs --text"),
    ],
)
def test_what_cannot_be_answered_is_refused(tmp_path, sample_model, capsys, text, flags, message):
    (source := tmp_path / "in").write_text(text)
    assert main([str(source), f"--model={sample_model}", f"--output={tmp_path / 'out'}", *flags]) == 2
    assert re.search(message, capsys.readouterr().err) and not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda parser: parser.parse(["a", "b"], heads=[2, 1]), "cycle"),
        (lambda parser: parser.parse(["a", "b"], heads=[0]), "2 words but 1 heads"),
        (lambda parser: parser.parse(["a"], heads=[-1]), "word 1 is -1"),
        (lambda parser: parser.parse_many(["a b"]), r"sentences\[0\]: words must be a list"),
        (lambda parser: parser.parse_many([["a"]], []), "1 sentences but 0 lists of tags"),
        (lambda parser: parser.k_best(["a"], 0), "from 1 to 10,000"),
    ],
)
def test_the_api_refuses_with_the_cause(sample_model, call, message):
    with pytest.raises(refparse.InputError, match=message):
        call(refparse.load(sample_model))


def test_many_sentences_parse_as_each_does_alone(model):
    parser, sentences = refparse.load(model), [WORDS, [], *(s.words for s in read_treebank(DEV)[:5])]
    tags = [["X"] * len(WORDS)] + [None] * 6
    for found, words, given in zip(parser.parse_many(iter(sentences), tags), sentences, tags, strict=True):
        alone = parser.parse(words, given)
        assert (found, found.words, found.tags) == (alone, alone.words, alone.tags)
        assert found.confidences == pytest.approx(alone.confidences, abs=1e-4)
