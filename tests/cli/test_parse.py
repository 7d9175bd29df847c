import gzip
import subprocess
import sys

import pytest

import refparse
from refparse.bundle import DATA
from refparse.corpus.dependency_files import read_sentences, read_treebank
from refparse.corpus.trees import is_projective
from refparse.models.systems import READINGS
from refparse.runtime.errors import MAX_WORDS

DEV = DATA / "sample" / "dev.conllu"
AWKWARD = """\
# sent_id = 1
1-2	cannot	_	_	_	_	_	_	_	_
1	can	can	AUX	MD	_	_	_	_	_
2	not	not	NEVER-SEEN	RB	_	99	never:seen	_	_
3	#	_	SYM	_	_	3	x	_	_
4	New York	_	PROPN	_	A=b	x	_	_	SpaceAfter=No
5	a\u2028b	_	X	_	_	_	_	_	_
6	_	_	X	_	_	_	_	_	_

# only a comment

1	Untagged	_	_	_	_	_	_	_	_

"""


@pytest.fixture
def parse(tmp_path, sample_model):
    """Parses in this process, and returns the output's path."""
    from refparse.parse import main

    def run(source, *flags):
        output = tmp_path / f"output-{len(list(tmp_path.iterdir()))}.conllu"
        assert main([*map(str, [source, "--model", sample_model, "-o", output, *flags])]) == 0
        return output

    return run


def heads(path):
    return [sentence.heads() for sentence in read_treebank(path)]


def without_trees(text):
    rows = [line.split("\t") for line in text.split("\n")]
    return [row[:6] + row[8:] if row[0].isdecimal() else row for row in rows]


def words_of(count):
    return "".join(f"{i}\tword\t_\tNOUN\t_\t_\t_\t_\t_\t_\n" for i in range(1, count + 1)) + "\n"


@pytest.mark.parametrize("system", ["scorer", "ch", "ch-global"])
def test_only_head_and_label_change_and_they_form_a_tree(parse, tmp_path, system):
    text = AWKWARD + DEV.read_text("utf-8")
    (source := tmp_path / "in.conllu").write_text(text, "utf-8")
    output = parse(source, "--system", system)
    untagged = next(each for each in read_treebank(output) if each.words[0] == "Untagged")
    assert "_" not in untagged.tags()
    for word, tag in zip(untagged.words, untagged.tags()):  # it gains the tags that were used
        text = text.replace(f"\t{word}\t_\t_\t", f"\t{word}\t_\t{tag}\t")
    assert without_trees(output.read_text("utf-8")) == without_trees(text)
    known = {label for each in read_treebank(DATA / "sample" / "train.conllu") for label in each.labels}
    for sentence in read_treebank(output):
        assert sentence.heads().count(0) == 1 and is_projective(sentence.heads())
        assert [label == "root" for label in sentence.labels] == [head == 0 for head in sentence.heads()]
        assert set(sentence.labels) <= known | {"dep"}


def test_the_input_tree_is_never_read(parse, tmp_path):
    with (blank := tmp_path / "blank.conllu").open("w", encoding="utf-8") as file:
        for sentence in read_sentences(DEV):
            sentence.set_tree(["_"] * len(sentence), ["_"] * len(sentence))
            file.write(sentence.text())
    assert parse(blank).read_bytes() == parse(DEV).read_bytes()


@pytest.mark.parametrize("reading", READINGS)
def test_beta_runs_from_the_scorer_to_the_transition_parser(parse, reading):
    greedy, scorer = parse(DEV, "--system", "ch"), parse(DEV, "--system", "scorer")
    assert heads(greedy) != heads(scorer)
    assert parse(DEV, "--beta", 1, "--reading", reading).read_bytes() == greedy.read_bytes()
    assert heads(parse(DEV, "--beta", 0, "--reading", reading)) == heads(scorer)


@pytest.mark.parametrize("reading", ["log", "log-sum"])
def test_both_engines_give_the_same_trees(parse, reading):
    flags = "--beta", 0.6, "--reading", reading
    assert parse(DEV, *flags, "--engine", "literal").read_bytes() == parse(DEV, *flags).read_bytes()


@pytest.mark.parametrize("engine", ["printed-theorem", "printed-eq8"])
def test_the_printed_sets_give_trees_but_not_the_scorers_best(parse, engine):
    trees = heads(parse(DEV, "--beta", 0, "--engine", engine))
    assert all(is_projective(tree) and tree.count(0) == 1 for tree in trees)
    assert trees != heads(parse(DEV, "--system", "scorer"))


def test_a_sentence_parses_alone_as_it_does_in_a_batch(parse, sample_model):
    parser = refparse.load(sample_model)
    for sentence in read_treebank(parse(DEV)):
        alone = parser.parse(sentence.words, sentence.tags())
        assert (alone.heads, alone.labels) == (sentence.heads(), sentence.labels)


def test_many_chunks_keep_their_order_on_any_number_of_cores(parse, tmp_path, monkeypatch):
    text = DEV.read_text("utf-8") * 12
    text += words_of(150) + text
    monkeypatch.setattr("refparse.inference.streaming.CHUNK_LINES", text.count("\n") // 3)
    (source := tmp_path / "long.conllu").write_text(text, "utf-8")
    one, two = (parse(source, "--jobs", jobs).read_text("utf-8") for jobs in (1, 2))
    assert one == two and without_trees(one) == without_trees(text)


def test_a_sentence_of_600_words_parses(parse, tmp_path):
    (source := tmp_path / "long.conllu").write_text(words_of(600))
    assert [(len(tree), tree.count(0)) for tree in heads(parse(source))] == [(600, 1)]


def test_penn2malt_columns_give_the_same_trees(parse, tmp_path):
    rows = ["".join(f"{w}\t{t}\t_\t_\n" for w, t in zip(s.words, s.tags())) for s in read_treebank(DEV)]
    (source := tmp_path / "dev.malt.gz").write_bytes(gzip.compress("\r\n".join(rows).encode("utf-8-sig")))
    output = parse(source)
    assert heads(output) == heads(parse(DEV))
    assert output.read_text("utf-8").split("\n")[0].count("\t") == 3


def test_text_is_tagged_and_parsed_as_the_api_does(command, sample_model):
    result = command(
        "parse", "--text", "--model", sample_model, stdin="The dog sleeps .\n\n狗 #\n", LC_ALL="C"
    )
    rows = [line.split("\t") for line in result.stdout.split("\n") if line[:1].isdigit()]
    assert [row[1] for row in rows] == ["The", "dog", "sleeps", ".", "狗", "#"]
    assert (rows[0][3], rows[3][3]) == ("DET", "PUNCT")
    expected = refparse.load(sample_model).parse(["The", "dog", "sleeps", "."])
    assert ([int(row[6]) for row in rows[:4]], [row[7] for row in rows[:4]]) == (
        expected.heads,
        expected.labels,
    )


def test_an_empty_input_gives_an_empty_output(command, sample_model):
    result = command("parse", "--model", sample_model, stdin="")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_tags_from_another_tag_set_get_a_warning(command, sample_model):
    result = command("parse", "--model", sample_model, stdin="The\tDT\t_\t_\ndog\tNN\t_\t_\n")
    assert result.returncode == 0 and "knows few of these tags" in result.stderr


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (words_of(2) + "1\tshort\trow\n", [], "in.conllu:4: 3 tab-separated columns"),
        (words_of(2) + words_of(MAX_WORDS + 1), [], "in.conllu:4: a sentence of 1,001 words"),
        (AWKWARD, ["--tags", "gold"], "in.conllu:12: has no tags"),
        (words_of(2), ["--system", "base"], "it can parse as scorer, ch, ch-global"),
        (words_of(2), ["--system", "ch", "--beta", "0.5"], "--beta needs a system with future reward"),
        (words_of(2), ["--beta", "nan"], "from 0 to 1"),
    ],
    ids=["short row", "too long", "no tags", "no such network", "no reward", "bad beta"],
)
def test_bad_input_is_refused_and_the_output_is_kept(command, sample_model, tmp_path, text, flags, message):
    (source := tmp_path / "in.conllu").write_text(text, "utf-8")
    (output := tmp_path / "out.conllu").write_text("precious")
    result = command("parse", source, "--model", sample_model, "-o", output, *flags)
    assert result.returncode == 2 and message in result.stderr and result.stderr.count("\n") == 1
    assert output.read_text() == "precious" and len(list(tmp_path.iterdir())) == 2


def test_a_closed_pipe_ends_quietly(sample_model, tmp_path):
    (source := tmp_path / "long.conllu").write_bytes(DEV.read_bytes() * 10)
    arguments = [sys.executable, "-m", "refparse.parse", source, "--model", sample_model]
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=DATA.parent
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("words", "tags"),
    [("a string", None), (["a", 1], None), (["a"], ["X", "Y"]), (["a"], []), (["a"] * (MAX_WORDS + 1), None)],
)
def test_the_api_refuses_what_is_not_a_sentence(sample_model, words, tags):
    with pytest.raises(refparse.InputError):
        refparse.load(sample_model).parse(words, tags)


def test_the_api_parses_no_words_and_one_word(sample_model):
    parser = refparse.load(str(sample_model))
    assert parser.parse([]) == refparse.Parse(words=[], heads=[], labels=[])
    for parse in (parser.parse(["Go"]), parser.parse([""], ["X"])):
        assert (parse.heads, parse.labels) == ([0], ["root"])
