"""Small texts whose alignment can be seen. `du=de+le` is a token of two words, and `|` ends a sentence."""

import pytest
from treebank_text import saved

from refparse import InputError
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import sentence_of
from refparse.metrics.alignment import Passage, aligned, passages
from refparse.metrics.layouts import columns_of_files
from refparse.metrics.punctuation import KEEP, PTB, rule_of_tags
from refparse.metrics.report import report_of
from refparse.metrics.scorecard import Scorecard, attachments_of_file


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    """Each word's head is the word before it."""
    monkeypatch.chdir(tmp_path)

    def run(name, text, label="obj"):
        lines = []
        for sentence in text.split("|"):
            count = 0
            for token, _, words in (each.partition("=") for each in sentence.split()):
                if words:
                    lines.append(f"{count + 1}-{count + 1 + words.count('+')}\t{token}" + "\t_" * 8)
                for word in (words or token).split("+"):
                    count += 1
                    lines.append(f"{count}\t{word}\t_\tX\t,\t_\t{count - 1}\t{label}\t_\t_")
            lines.append("")
        saved(tmp_path / name, "\n".join(lines))
        return read_treebank(name)

    return run


@pytest.mark.parametrize(
    ("gold", "predicted", "pairs"),
    [
        ("a b c", "ab c", [(3, 2)]),
        ("ab c d", "a bc d", [(3, 3)]),
        ("a du=de+le b", "a du=De+la b", [(1, 1), (2, 2), (4, 4)]),
        ("a b c", "ab=a+b c", [(1, 1), (2, 2), (3, 3)]),
        ("x=a+b+c", "x=b+c+a", [(2, 1), (3, 2)]),
        ("x=b+c+a", "x=a+b+c", [(1, 2), (2, 3)]),
        ("x=a+b", "x=b+a", [(2, 1)]),
        ("x=a+b+c+a", "x=d+a+c+b+c", [(1, 2), (2, 4), (3, 5)]),
        ("x=a+b y=c+d", "x=c+d y=a+b", []),
        ("xy=a+b z=c+d", "x=e+f yz=c+d", [(3, 3), (4, 4)]),
        ("x yz=xy+z", "xy z", [(3, 2)]),
        ("xy z", "x yz=xy+z", [(2, 3)]),
        ("x=a+yz y z", "x yz", []),
        ("x=a+y y", "x y", [(3, 2)]),
        ("du=de+le", "de le", [(1, 1), (2, 2)]),
    ],
)
def test_which_words_are_paired(write, gold, predicted, pairs):
    (both,) = passages(iter(write("gold", gold)), iter(write("predicted", predicted)))
    assert [(ours.number, theirs.number) for ours, theirs in aligned(*both)] == pairs


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ("a|b c", "a", "gold:3 has 'b', past the end of the other file"),
        ("a", "a b c", "predicted:2 has 'b', past the end of the other file"),
        ("b c", "a c", "the texts differ: predicted:1 has 'a', but gold:1 has 'b'"),
        ("a b c", "a a c", "the texts differ: predicted:2 has 'a', but gold:2 has 'b'"),
        ("a", "a|" + "b" * 50, f"predicted:3 has '{'b' * 40}', past the end of the other file"),
    ],
)
def test_where_two_texts_part(write, gold, predicted, message):
    with pytest.raises(InputError) as refusal:
        list(passages(iter(write("gold", gold)), iter(write("predicted", predicted))))
    assert str(refusal.value) == message


def test_a_head_in_another_sentence_is_no_head(write):
    write("predicted", "a b c|d")
    sentences = attachments_of_file(write("gold", "a|b c d"), "predicted", KEEP)
    assert [[word.predicted_head for word in words] for words in sentences] == [[0], [-1, 1, 0]]


def test_spurious_words_lower_the_scores_and_are_in_no_confusion(write, caplog):
    write("predicted", "a b c|d e")
    report = report_of(write("gold", "a bc|d|e"), Scorecard("predicted", KEEP))
    assert [report[name] for name in ("uas", "las", "words_f1", "sentences_f1")] == pytest.approx(
        [400 / 9, 400 / 9, 600 / 9, 40]
    )
    assert (report["confusions"], report["lemmas"], report["predicted_with_cycles"]) == ([], None, 0)
    assert caplog.messages[0].startswith("note: the tokens differ")
    with pytest.raises(InputError, match="its words are not the gold ones"):
        report_of(write("gold", "a bc|d|e"), Scorecard("predicted", KEEP), Scorecard("gold", KEEP))


@pytest.mark.parametrize(
    ("gold", "predicted", "warning"),
    [
        ("dep", "root", None),
        ("obj", "obl", None),
        ("obj", "dep", "predicted has no labels"),
        ("dep", "_", "predicted has no labels"),
        ("_", "obj", "gold has no labels"),
    ],
)
def test_a_file_with_no_labels_is_named(write, caplog, gold, predicted, warning):
    write("predicted", "a", predicted)
    assert report_of(write("gold", "a", gold), Scorecard("predicted", KEEP))["labelled"] == (not warning)
    assert [message.split(",")[0] for message in caplog.messages] == (
        [f"warning: {warning}"] if warning else []
    )


@pytest.mark.parametrize(
    ("rule", "warns"),
    [
        (rule_of_tags(["X", "Y"]), True),
        (rule_of_tags(["X"]), False),
        (PTB, False),
        (rule_of_tags(["Y"], "ctb"), True),
    ],
)
def test_a_rule_whose_tags_are_not_there_is_warned_of(write, caplog, rule, warns):
    report_of(write("gold", "a"), Scorecard("gold", rule._replace(left_out=KEEP.left_out)))
    assert caplog.messages == (["warning: no word of gold has the tag 'Y'"] if warns else [])


def test_columns_describe_only_the_files_that_need_them(write, tmp_path):
    write("usual", "a b")
    saved(tmp_path / "own", "a\t2\nb\t1\n")
    assert columns_of_files("usual", ["own", "-"], "form,head", None, None) == [
        None,
        "form,head",
        "form,head",
    ]
    assert columns_of_files("usual", ["usual"], "form,_,head", None, None) == ["form,_,head"] * 2
    assert columns_of_files("usual", ["own", "own"], None, "a", "b") == ["a", "b", "b"]
    for gold_columns, predicted_columns in [("a", None), (None, "b")]:
        with pytest.raises(InputError, match="name the columns with --columns, or"):
            columns_of_files("usual", ["own"], "form", gold_columns, predicted_columns)


def test_a_word_s_own_spaces_are_no_part_of_the_text():
    sentence = sentence_of(["a b", "\u3000"], "f", 1)
    sentence.set_tree([0, 1], ["root", "dep"])
    assert Passage(sentence).text == "ab\u3000"  # unless it has nothing else


def test_a_compared_file_may_not_go_on_past_the_gold_one(write):
    write("longer", "a|b")
    with pytest.raises(InputError, match="past the end"):
        report_of(write("gold", "a"), Scorecard("gold", KEEP), Scorecard("longer", KEEP))
