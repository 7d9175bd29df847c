import pytest
from treebank_text import saved

from refparse.corpus import trees
from refparse.corpus.conversion import Constituent, arc_label
from refparse.corpus.dependency_files import read_sentences
from refparse.corpus.head_rules import HeadRules, RuleGroup
from refparse.corpus.sentences import sentence_of
from refparse.corpus.spacing import Token, WrittenSentence, tokens_of
from refparse.corpus.typed_text import split_at_spaces, warn_of_glued_punctuation


@pytest.fixture
def read(tmp_path):
    return lambda text, columns=None: next(read_sentences(saved(tmp_path / "f", text), columns))


@pytest.mark.parametrize(
    ("text", "columns", "words"),
    [
        ("#\tSYM\t0\troot", None, ["#"]),
        ("# a\tb\tc\td\nx\tX\t0\troot", None, ["x"]),
        ("#a\tb\nx\tX\t0\troot", None, ["x"]),
        ("#\tSYM\n#\t\n#a", "form,upos", ["#"]),
        ("#\n# a\nx", "form", ["#", "x"]),
        ("#\tx\n1\ty", "id,form", ["y"]),
        ("#\t1\ny\t2", "form,id", ["#", "y"]),
        ("x\tX\t0\troot\t\t", None, ["x"]),
        ("1\tx\t_\tX" + "\t" * 6, None, ["x"]),
    ],
)
def test_which_lines_are_words(read, text, columns, words):
    assert read(text, columns).words == words


def test_a_comment_is_added_after_the_header_and_the_words_keep_their_places(read):
    sentence = read("# global.columns = ID FORM\n# a = 1\n1\tx\n1.1\ty")
    sentence.add_comments({"b": 2, "c": 3})
    sentence.remove_comments("a")
    assert sentence.remove_empty_nodes() == 1
    sentence.set_tree([0], ["root"])
    assert sentence.lines == ["# global.columns = ID FORM HEAD DEPREL", "# b = 2", "# c = 3", "1\tx\t0\troot"]
    with pytest.raises(ValueError):
        sentence.set_column("head", [0, 1])


def test_a_sentence_of_words_is_conllu_from_one_line():
    sentence = sentence_of(["a"], "f", 7)
    assert (sentence.text(), sentence.place()) == ("1\ta" + "\t_" * 8 + "\n\n", "f:7")
    sentence.set_misc("A", ["1"])
    sentence.set_misc("B", ["2"])
    sentence.remove_misc("A")
    assert sentence.column("misc") == ["B=2"]


def test_a_token_s_words_are_slices_of_it_or_share_its_span():
    assert list(Token("don't", "", ["do", "n't"], start=3).spans()) == [(3, 5), (5, 8)]
    assert list(Token("du", "", ["de", "le"]).spans()) == [(0, 2), (0, 2)]
    assert list(Token("au", "", ["a", "le"]).spans()) == [(0, 2), (0, 2)]


def test_misc_keeps_what_it_takes_to_rebuild_the_text():
    tokens = [
        Token("du", "\t", ["de", "le"], line=4),
        Token("!~\x7f\uffff \U00010000\u0020\u0020a", "", line=5),
    ]
    sentence = WrittenSentence(tokens, 1, spaces_before=" ").as_conllu("f")
    assert (sentence.first_line, sentence.lines[0]) == (4, "# sent_id = 1")
    assert sentence.multiword_tokens("misc") == {1: (2, r"SpacesBefore=\s|SpacesAfter=\t")}
    assert sentence.column("misc") == ["_", "_", r"SpaceAfter=No|Typed=!~\u007F\uFFFF\s\U00010000\s\sa"]


def test_a_treebank_s_text_line_overrules_its_misc(read):
    rows = "# global.columns = ID FORM MISC\n1-2\tdu\tSpaceAfter=No\n1\tde\t_\n2\tle\t_\n3\ta\t_\n4\tb\t_"
    assert [token[:3] for token in tokens_of(read(rows))] == [
        ("du", "", ["de", "le"]),
        ("a", " ", ()),
        ("b", " ", ()),
    ]
    assert [token.spaces for token in tokens_of(read(f"# text = du ab\n{rows}"))] == [" ", "", " "]


def test_typed_words_know_their_lines_and_places():
    first, second = split_at_spaces(["\ufeffa b\n", "\n", " c\n"], "f")
    assert (first.number, first.spans, second.number, second.spans) == (1, [(1, 2), (3, 4)], 2, [(7, 8)])
    assert second.tokens[0].line == 3


@pytest.mark.parametrize(
    ("word", "warnings"), [("a" * 98 + ".", 1), ("a" * 99 + ".", 0), ("known.", 0)], ids=[99, 100, "known"]
)
def test_glued_punctuation_is_warned_of_once(caplog, word, warnings):
    warn_of_glued_punctuation([word, word], lambda each: each == "known.")
    assert len(caplog.messages) == warnings


def test_words_below_a_head_come_breadth_first_and_the_nearest_first():
    heads = [4, 1, 4, 0, 4, 4]
    assert trees._descendants(heads, 4) == [3, 5, 6, 1, 2]
    assert trees._descendants(heads, 4, without=6) == [5, 3, 1, 2]


def test_the_shortest_crossing_arc_is_lifted_first_and_lowering_undoes_it():
    heads = [3, 0, 2, 2, 3]
    labels = list("abcde")
    assert list(trees._non_projective_words(heads)) == [1, 5]
    assert trees.lifted(heads, labels) == ([2, 0, 2, 2, 2], ["a↑c", "b", "c", "d", "e↑c"])
    assert trees.restored(*trees.lifted(heads, labels)) == (heads, labels)
    assert trees.restored(*trees.lifted(heads, labels), kept=[1])[0] == [2, 0, 2, 2, 3]


@pytest.mark.parametrize(
    ("mother", "is_over_a_tag", "dependent", "label"),
    [
        ("VP", True, "NP", "OBJ"),
        ("VP", False, "NP", "VMOD"),
        ("VP", True, "NP-TMP", "VMOD"),
        ("VP", True, "VP", "VC"),
        ("VP", False, "VP", "VMOD"),
        ("VP", True, "ADJP", "VMOD"),
        ("VP", True, "WHNP", "VMOD"),
        ("VP", True, "NP-PRD", "PRD"),
        ("S", True, "NP-SBJ", "SUB"),
        ("S", True, "NP", "VMOD"),
        ("S", True, "VP", "VMOD"),
        ("WHNP", True, "NP", "NMOD"),
        ("WHNP", True, "VP", "NMOD"),
        ("VPT", True, "AD", "VC"),
        ("VPT", False, "AD", "DEP"),
        ("SBAR", True, "S", "SBAR"),
    ],
)
def test_penn2malt_s_labels(mother, is_over_a_tag, dependent, label):
    category, _, function = dependent.partition("-")
    head = Constituent("VB", "", is_over_a_tag, 1)
    assert arc_label(mother, head, Constituent(category, function, False, 2), HeadRules()) == label


def test_a_head_is_the_first_wanted_child_or_else_the_first_that_is_no_punctuation():
    rules = HeadRules({"X": [RuleGroup(True, ["A", "B"]), RuleGroup(True, ["C"]), RuleGroup(False, [])]})
    assert rules.head_child("X", ["C", "B", "A"]) == 1
    assert rules.head_child("X", ["D", "D", ","]) == 1
    assert rules.head_child("X", [",", ",", ","]) == 2
    assert rules.head_child("Y", ["D", "A"]) == 0
