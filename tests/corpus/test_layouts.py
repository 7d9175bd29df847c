import json
import re

import pytest
from treebank_text import conllu, malt, saved

import refparse
from refparse import evaluate, parse, train
from refparse.corpus.dependency_files import read_sentences, read_treebank
from refparse.runtime.errors import InputError

OWLS = [("Owls", "NOUN", "NNS", 2, "nsubj"), ("hoot", "VERB", "VBP", 0, "root")]


def tabbed(text):
    """Rows end in `;`, and spaces stand for tabs except in comments."""
    return (
        "".join((row if row[:2] == "# " else row.replace(" ", "\t")) + "\n" for row in text.split(";")) + "\n"
    )


@pytest.mark.parametrize(
    ("text", "columns", "labels"),
    [
        ("Owls NOUN 2;hoot VERB 0", "form,upos,head", "_ _"),
        ("1 Owls owl NOUN O 2 a;2 hoot hoot VERB O 0 b", "ID, Form,lemma,UPOS,_,head,deprel", "a b"),
        ("1 Owls NOUN 2 a A0;2 hoot VERB 0 b Y hoot.01", "id,form,xpos,head,deprel", "a b"),
        ("# global.columns = DEPREL HEAD MY:X FORM UPOS;a 2 * Owls NOUN;b 0 * hoot VERB", None, "a b"),
        ("#global.columns=ID FORM UPOS HEAD\t\t;;1 Owls NOUN 2;2 hoot VERB 0", None, "_ _"),
        ("# global.columns = ID FORM MISC A:B;1 Owls NOUN 2;2 hoot VERB 0", "id,form,upos,head", "_ _"),
    ],
)
def test_named_columns_are_read(tmp_path, text, columns, labels):
    [sentence] = read_treebank(saved(tmp_path / "f", tabbed(text)), columns)
    assert (sentence.words, sentence.tags(), sentence.heads()) == (["Owls", "hoot"], ["NOUN", "VERB"], [2, 0])
    assert sentence.labels == labels.split()


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        ("Owls NOUN;hoot VERB", ["--columns=form,upos"], "Owls NOUN 2 nsubj;hoot VERB 0 root"),
        ("Owls NOUN x;hoot VERB y z", ["--columns=form,upos"], "Owls NOUN 2 nsubj x;hoot VERB 0 root y z"),
        (
            "# global.columns = ID FORM UPOS MISC;1-2 Oh _ _;1 Owls NOUN _;2 hoot VERB A=b",
            [],
            "# global.columns = ID FORM UPOS MISC HEAD DEPREL;1-2 Oh _ _ _ _;"
            "1 Owls NOUN _ 2 nsubj;2 hoot VERB A=b 0 root",
        ),
        (
            "# global.columns = FORM UPOS HEAD A:B DEPS;;Owls NOUN 0 x 0:root;hoot VERB 1 * 1:acl",
            [],
            "# global.columns = FORM UPOS HEAD A:B DEPS DEPREL;;Owls NOUN 2 x _ nsubj;hoot VERB 0 * _ root",
        ),
        (
            "1 Owls _ NOUN _ _ 0 root 0:root _;2 hoot _ VERB _ _ 1 acl 1:acl _",
            [],
            "1 Owls _ NOUN _ _ 2 nsubj _ _;2 hoot _ VERB _ _ 0 root _ _",
        ),
    ],
)
def test_parse_keeps_the_columns_adds_a_tree_and_empties_deps(tmp_path, text, flags, expected):
    path = saved(tmp_path / "f", tabbed(text))
    assert parse.main([str(path), "-o", str(tmp_path / "out"), "--jobs=1", *flags]) == 0
    assert (tmp_path / "out").read_text() == tabbed(expected)


def test_evaluate_reads_both_files_by_the_named_columns(tmp_path, capfd):
    gold = saved(tmp_path / "gold", tabbed("2 Owls;0 hoot;2 loudly;2 ."))
    predicted = saved(tmp_path / "predicted", tabbed("2 Owls a;0 hoot b;2 loudly c;3 . d"))
    assert evaluate.main([str(gold), str(predicted), "--columns=head,form", "--json"]) == 0
    assert json.loads(capfd.readouterr().out)["uas"] == 75
    assert refparse.evaluate_files(gold, predicted, columns="head,form").uas == 75


def test_train_learns_from_the_named_columns(tmp_path):
    path = saved(tmp_path / "f", tabbed("a 2 Owls NOUN;b 0 hoot VERB"))
    flags = [f"--train={path}", f"--dev={path}", f"--model={tmp_path / 'm'}", "--system=nivre", "--jobs=1"]
    assert train.main([*flags, "--epochs=1", "--columns=deprel,head,form,upos"]) == 0
    parse = refparse.load(tmp_path / "m").parse(["Owls", "hoot"], ["NOUN", "VERB"])
    assert (parse.heads, parse.labels) == ([2, 0], ["a", "b"])


def test_joined_files_are_each_read_by_their_own_header(tmp_path):
    text = tabbed("# global.columns = FORM UPOS;# X") + tabbed("# global.columns = UPOS FORM;NOUN Owls")
    path = saved(tmp_path / "f", text.replace("# X", "#\tX"))
    assert [(each.words, each.tags()) for each in read_sentences(path)] == [
        (["#"], ["X"]),
        (["Owls"], ["NOUN"]),
    ]


@pytest.mark.parametrize(("text", "warning"), [("Title ;Owls X", "a title"), ('"a" "X"', "a spreadsheet")])
def test_a_title_and_quoted_rows_are_warned_of(tmp_path, caplog, text, warning):
    read_treebank(saved(tmp_path / "f", tabbed(text)), "form,upos")
    assert [warning in message for message in caplog.messages] == [True]


def test_a_lone_column_may_hold_a_hash_sign(tmp_path):
    [sentence] = read_sentences(saved(tmp_path / "f", "# a comment\n#owls\n#\n"), "form")
    assert sentence.words == ["#owls", "#"]


def test_the_header_stays_the_first_line(tmp_path):
    text = tabbed("# global.columns = FORM HEAD DEPREL;Hoot 0 root")
    [sentence] = read_sentences(saved(tmp_path / "f", text))
    sentence.add_comments({"rank": 1})
    assert sentence.text() == text.replace("Hoot", "# rank = 1\nHoot")


def test_multiword_tokens_are_found_by_name(tmp_path):
    text = "# global.columns = FORM ID MISC;# a-b;a-b 1-2 A=b;a 1 _;x 1.1 _;b 2 _"
    [sentence] = read_sentences(saved(tmp_path / "f", tabbed(text)))
    found = [sentence.multiword_tokens(column) for column in ("form", "misc", "lemma")]
    assert found == [{1: (2, "a-b")}, {1: (2, "A=b")}, {1: (2, "_")}]
    assert next(read_sentences(saved(tmp_path / "f", malt(OWLS)))).multiword_tokens() == {}


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("Owls NOUN", None, ":1: 2 tab-separated columns, not CoNLL's 10 or Penn2Malt's 4"),
        ("1 Owls owl NOUN O 2 a", None, ":1: 7 tab-separated columns"),
        ("1 Owls NOUN _", None, ":1: the third of four columns is 'NOUN', not a head"),
        ("Owls NOUN 2;hoot VERB", "form,upos,head", ":2: 2 tab-separated columns, not the 3 of --columns"),
        ("# global.columns = ID FORM;1 Owls NOUN", None, ":2: 3 tab-separated columns, not the 2 of global"),
        ("Owls NOUN", "word,upos", "--columns has 'word'"),
        ("Owls NOUN", "form,form", "--columns has 'form'; name once"),
        ("Owls NOUN", "_,upos", "--columns must name the words' column"),
    ],
)
def test_a_refusal_names_the_flag(tmp_path, text, columns, message):
    with pytest.raises(InputError, match=re.escape(message)) as caught:
        read_treebank(saved(tmp_path / "f", tabbed(text)), columns)
    assert "--columns" in str(caught.value)


@pytest.mark.parametrize(
    ("forms", "warning"),
    [
        (['""""', "hoot"], ":1: a spreadsheet"),
        (["a", '"5"""'], ":2: a spreadsheet"),
        (["a", '","'], ":2: a spreadsheet"),
        (["_", "_"], ":1: the words are all '_'"),
        *((forms, None) for forms in (['"', '""'], ['"a"', "_"], ["_"], ['"', ","])),
    ],
)
def test_spoilt_words_are_warned_of_once(tmp_path, caplog, forms, warning):
    sentence = [(form, *word[1:]) for form, word in zip(forms, OWLS)]
    assert read_treebank(saved(tmp_path / "f", conllu(sentence, sentence)))[1].words == forms
    assert [warning in message for message in caplog.messages] == [True] * bool(warning)
