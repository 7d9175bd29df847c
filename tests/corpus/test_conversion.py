import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from treebank_text import saved

from refparse.corpus.brackets import MAX_DEPTH
from refparse.corpus.conversion import converted, tree_files
from refparse.corpus.head_rules import BUILT_IN, read_head_rules
from refparse.corpus.trees import is_projective
from refparse.runtime.errors import InputError

CATS = "(S (NP-SBJ (NNS Cats)) (VP (VBP purr)) (. .))"
CATS_ARCS = "Cats/NNS/2/SUB purr/VBP/0/ROOT ././2/P"


def arcs(folder, text, rules="ptb-ym"):
    return [
        " ".join(f"{w}/{t}/{h}/{r}" for w, t, h, r in zip(each.words, each.tags(), each.heads(), each.labels))
        for each in converted([saved(folder / "f", text)], read_head_rules(str(rules)), "UTF-8")
    ]


def test_every_label_rule(tmp_path):
    tree = """( (S (NP-SBJ-1 (DT The) (NN cook))
        (VP (MD will) (VP (VB tell) (NP (PRP us)) (NP-TMP-2 (NN today))
          (SBAR (IN that) (S (NP-SBJ (NN soup)) (VP (VBZ is) (ADJP-PRD (RB too) (JJ hot))
            (PP (IN for) (NP (UCP (NNS cats) (CC and) (JJ such)))))))))
        (-RRB- -RRB-)))"""
    assert arcs(tmp_path, tree)[0].split() == [
        *("The/DT/2/NMOD", "cook/NN/3/SUB", "will/MD/0/ROOT", "tell/VB/3/VC", "us/PRP/4/OBJ"),
        *("today/NN/4/VMOD", "that/IN/4/VMOD", "soup/NN/9/SUB", "is/VBZ/7/SBAR", "too/RB/11/AMOD"),
        *("hot/JJ/9/PRD", "for/IN/9/VMOD", "cats/NNS/12/PMOD", "and/CC/13/DEP", "such/JJ/13/DEP"),
        "-RRB-/-RRB-/3/P",
    ]


@pytest.mark.parametrize(
    "text",
    [
        CATS,
        f"( {CATS} )",
        f"(({CATS}))",
        f"(ROOT {CATS})",
        f"\ufeff({CATS})\r\n".replace(" ", "\r\n\t"),
        f"*x* A banner (c) *x*\n\n({CATS})",
        f"<DOC>\n<DATE>\nMay (the first)\n</DATE>\n<S ID=1>\n</S>\n<S ID=2>\n({CATS})\n</S>\n</DOC>",
        f"<S ID=1>({CATS})</S>",
        f'<segment id="1">\n({CATS})\n</segment>',
        f"( (X (-NONE- *)) ) () ({CATS})",
        CATS.replace("(VP", "(VP (NP (-NONE-1 *T*))) (VP"),
    ],
)
def test_layouts_give_the_same_tree(tmp_path, text):
    assert arcs(tmp_path, text) == [CATS_ARCS]


def test_chinese_irregularities(tmp_path):
    text = """<S ID=1>\n( (IP (NP-SBJ (NR-SHORT 京)) (VP (VV-2 有) (NP-OBJ (NN 雨)))) (PU 。) )\n</S>
        <S ID=2>\n(VV 完)\n</S>\n<S ID=3>\n( (FRAG (PU <) (NN \u3000) (PU >)) )\n</S>"""
    assert arcs(tmp_path, text, "ctb-zhang-clark") == [
        "京/NR/2/SUB 有/VV/0/ROOT 雨/NN/2/OBJ 。/PU/2/P",
        "完/VV/0/ROOT",
        "</PU/2/P \u3000/NN/0/ROOT >/PU/2/P",
    ]


@pytest.mark.parametrize(
    ("rules", "tree", "labels"),
    [
        ("ptb-ym", "(S (NP-SBJ=2 (NN a)) (NP-PN-SBJ (NN b)) (VP (VB c)))", "VMOD VMOD ROOT"),
        (
            "ptb-ym",
            "(VP (VB a) (NP-CLR (NN b)) (NP-TTL-TMP (NN c)) (PP-LOC-PRD (IN d)))",
            "ROOT VMOD OBJ VMOD",
        ),
        ("ptb-ym", "(SBAR (RB a) (IN b) (S (VB c)))", "DEP ROOT SBAR"),
        ("ptb-ym", "(SBARQ (WHNP (WP a)) (SQ (VBZ b)))", "VMOD ROOT"),
        ("ptb-ym", "(ADVP|PRT (RB a) (RB b))", "ROOT AMOD"),
        ("ctb-zhang-clark", "(VP (VV a) (NP (NN b)) (NP-OBJ (NN c)) (IP-OBJ (VV d)))", "ROOT VMOD OBJ VMOD"),
        ("ctb-zhang-clark", "(VP (VP (VV a)) (NP-OBJ (NN b)) (VP (VV c)))", "ROOT VMOD VMOD"),
        ("ctb-zhang-clark", "(CP (IP (VV a)) (IP (VV b)) (DEC c))", "SBAR ROOT DEP"),
        ("ctb-zhang-clark", "(VRD (VP (VV a)) (PU b) (AD c))", "ROOT P VC"),
        ("ctb-zhang-clark", "(VNV (VV a) (AD b) (VV c))", "ROOT VC VC"),
        ("ctb-zhang-clark", "(VPT (VP (VV a)) (AD b))", "ROOT DEP"),
        ("ctb-zhang-clark", "(IP (LCP (LC a)) (PU b))", "VMOD ROOT"),
    ],
)
def test_labels_follow_penn2malt(tmp_path, rules, tree, labels):
    assert [word.split("/")[3] for word in arcs(tmp_path, tree, rules)[0].split()] == labels.split()


def test_categories_that_the_table_lacks_are_counted_where_a_head_was_chosen(tmp_path, caplog):
    arcs(tmp_path, "(TOP (NP (NML (JJ a) (NN b)) (NN c)))" * 2 + "(IP (NN a) (VV b))" + CATS)
    assert ["the head table lacks NML (2), IP (1), so" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize(
    "text", ["T\n?", "?T", "T ?", "<S>\nT</S>?", "?<S>\nT\n</S>", "<P>\n?\n?T", "\x1aT?"]
)
def test_a_stray_byte_outside_the_trees_is_only_warned_of(tmp_path, caplog, text):
    assert arcs(tmp_path, text.replace("T", CATS).encode().replace(b"?", b"\xff")) == [CATS_ARCS]
    assert ["skipped bytes that are not UTF-8" in message for message in caplog.messages] == [True]


def test_a_group_is_a_set_in_one_table_and_a_priority_in_the_other(tmp_path):
    tree = "(NP (NN 首都) (NR 北京))"
    assert arcs(tmp_path, tree, "ctb-zhang-clark") == ["首都/NN/2/NMOD 北京/NR/0/ROOT"]
    assert arcs(tmp_path, tree, "ctb-sun-jurafsky") == ["首都/NN/0/ROOT 北京/NR/1/NMOD"]


@pytest.mark.parametrize(
    ("table", "root"),
    [
        ("X\tl B A;r", "a"),
        ("\ufeff# mine\r\n\r\nX  l B|A ; r ;\r\n", "a"),
        ("@groups priority\nX\tl B A;r", "b"),
        ("X\tl Z;r", "b"),
        ("X\tl Z", "a"),
        ("Y\tr", "a"),
        ("@punctuation B\nX\tr", "."),
        ("@punctuation A B .\nX\tl", "a"),
    ],
)
def test_own_tables(tmp_path, table, root):
    [tree] = arcs(tmp_path, "(X (A a) (B b) (. .))", saved(tmp_path / "rules", table))
    assert [word[0] for word in tree.split() if word.endswith("ROOT")] == [root]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("", "has no head rules"),
        ("X\tleft A", ":1: a group starts with l or r, not 'left'"),
        ("X", ":1: a group starts with l or r"),
        ("X\tl A r B", ":1: a ';' is missing"),
        ("X\tl;r A", ":1: a group with no categories"),
        ("X\tl\nX\tr", ":2: a second rule for X"),
        ("@groups both", ":1: the settings are"),
    ],
)
def test_bad_tables_are_refused_by_line(tmp_path, table, message):
    with pytest.raises(InputError, match=message):
        read_head_rules(str(saved(tmp_path / "rules", table)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"({CATS})\n({CATS}\n({CATS})", ":2: the tree that starts here is never closed"),
        (f"({CATS[:-1]}\n({CATS})", ":2: a bracket with no label inside the tree of line 1"),
        (f"<S ID=1>\n({CATS}\n</S>", ":2: the tree that starts here is still open at the markup on line 3"),
        (f"({CATS}))", ":1: a ')' closes nothing"),
        ("Cats purr .", ":1: 'Cats' is outside any bracket"),
        ("<S ID=1>\nCats purr .\n</S>", ":2: 'Cats' is outside any bracket"),
        ("(NP (NNP New York))", ":1: 'York' has no tag of its own"),
        ("(NP (DT the) cat)", ":1: 'cat' has no tag of its own"),
        ("(NP (DT the (NN cat)))", ":1: a '(' follows the word 'the'"),
        (b"(NP\n(NN c\xfft))", ":2: not UTF-8 text; give the right --encoding"),
        (CATS.encode("utf-16"), ":1: not UTF-8 text"),
        ("(NP (cat))", ":1: (cat) lacks a tag or a word"),
        ("(X " * MAX_DEPTH + "(NN deep)", ":1: brackets are nested more than 2,000 deep"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_trees_are_refused_by_line(tmp_path, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        arcs(tmp_path, text)


def test_a_tree_at_the_depth_limit_converts(tmp_path):
    [tree] = arcs(tmp_path, "(VP (VB go) " * (MAX_DEPTH - 1) + ")" * (MAX_DEPTH - 1))
    assert tree.endswith(f"go/VB/{MAX_DEPTH - 2}/VC")


LEAVES = st.tuples(st.sampled_from(["NN", "VV", "IN", ",", "PU", "-NONE-"]), st.text("a<>#_*中", min_size=1))
PHRASES = st.sampled_from(["NP-SBJ", "VP", "S", "PP=1", "IP", "UNLISTED"])


def joined(phrase):
    label, children = phrase
    return f"({label} {' '.join(text for text, _ in children)})", [w for _, words in children for w in words]


@given(
    st.recursive(
        LEAVES.map(lambda leaf: (f"({leaf[0]} {leaf[1]})", [] if leaf[0] == "-NONE-" else [leaf[1]])),
        lambda trees: st.tuples(PHRASES, st.lists(trees, min_size=1, max_size=4)).map(joined),
        max_leaves=15,
    ),
    st.sampled_from(BUILT_IN),
)
def test_any_tree_keeps_its_words_under_one_projective_root(tmp_path_factory, tree, rules):
    text, words = tree
    path = saved(tmp_path_factory.mktemp("any") / "f", f"( {text} )")
    sentences = list(converted([path], read_head_rules(rules), "UTF-8"))
    assert [sentence.words for sentence in sentences] == ([words] if words else [])
    for sentence in sentences:
        heads = sentence.heads()
        assert is_projective(heads) and heads.count(0) == 1
        assert [label == "ROOT" for label in sentence.labels] == [head == 0 for head in heads]


def test_gives_every_head_of_the_wsj_sample():
    if not (sample := os.environ.get("REFPARSE_WSJ_SAMPLE")):
        pytest.skip("REFPARSE_WSJ_SAMPLE is not set")
    files = sorted(Path(sample).glob("wsj-dp/*.dp"))
    expected = [line for path in files for line in path.read_text().splitlines() if line]
    sentences = converted(tree_files(Path(sample, "wsj-mrg")), read_head_rules("ptb-ym"), "UTF-8")
    found = [f"{w}\t{t}\t{h}" for each in sentences for w, t, h in zip(each.words, each.tags(), each.heads())]
    assert len(found) == 94_084
    assert found == expected
