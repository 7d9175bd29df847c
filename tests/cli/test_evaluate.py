import gzip
import json
import tracemalloc

import pytest
from treebank_text import conllu, malt, saved, with_heads

import refparse

DOGS = [
    ("Old", "ADJ", "JJ", 2, "amod"),
    ("dogs", "NOUN", "NNS", 3, "nsubj:pass"),
    ("sleep", "VERB", "VBP", 0, "root"),
    (".", "PUNCT", ".", 3, "punct"),
]
STOP = [("Stop", "VERB", "VB", 0, "root"), ("now", "ADV", "RB", 1, "advmod")]
# Wrong: the label of `Old` and the head of `.`; both heads of the second sentence.
GUESSES = (
    [(*DOGS[0][:4], "det"), (*DOGS[1][:4], "nsubj"), DOGS[2], (*DOGS[3][:3], 1, "punct")],
    with_heads(STOP, [2, 0]),
)


@pytest.fixture
def evaluate(command, tmp_path):
    def run(gold, predicted, *options):
        return command(
            "evaluate", saved(tmp_path / "gold", gold), saved(tmp_path / "mine", predicted), *options
        )

    return run


def figures(result, *names):
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    return [report[name] for name in names]


@pytest.mark.parametrize(
    ("write_gold", "write_predicted"), [(conllu, conllu), (malt, conllu), (conllu, malt)]
)
def test_scores_in_any_pair_of_formats(evaluate, write_gold, write_predicted):
    files = write_gold(DOGS, STOP), write_predicted(*GUESSES)
    names = "uas", "las", "da", "ra", "cm", "words_left_out"
    assert figures(evaluate(*files, "--json"), *names) == pytest.approx([50, 100 / 3, 50, 50, 0, 0])
    assert figures(evaluate(*files, "--json", "--punct", "ptb"), *names) == pytest.approx(
        [60, 40, 200 / 3, 50, 50, 1]
    )


def test_text_names_the_rule_and_the_words_left_out(evaluate):
    text = evaluate(conllu(DOGS, STOP), conllu(*GUESSES), "--punct-tags", "PUNCT RB", "--details").stdout
    assert text.startswith("UAS   75.00")
    assert "leaves out the gold tags PUNCT RB" in text
    assert "4 words scored, 2 left out" in text
    assert "root 2 1 100.00 50.00 66.67" in " ".join(text.split())


@pytest.mark.parametrize("rule", [("--punct", "ctb"), ("--punct-tags", "PUNCT,SYM")])
def test_warns_of_tags_that_no_word_has(evaluate, rule):
    result = evaluate(conllu(DOGS), conllu(DOGS), *rule)
    assert result.returncode == 0
    assert "no word of" in result.stderr


def test_compares_two_outputs(evaluate, tmp_path):
    gold = conllu(*[DOGS, STOP] * 20)
    other = saved(tmp_path / "other", malt(*GUESSES * 20))
    [comparison] = figures(evaluate(gold, gold, "--compare", other, "--json"), "comparison")
    assert comparison["uas"]["other"] == comparison["uas"]["difference"] == 50
    assert comparison["uas"]["p_value"] < 0.001
    assert "+50.00" in evaluate(gold, gold, "--compare", other).stdout


def test_compares_with_each_file_given_but_not_by_labels_that_one_lacks(command, tmp_path):
    plain = [[(*word[:4], "dep" if word[3] else "root") for word in words] for words in (DOGS, STOP)]
    paths = [saved(tmp_path / name, conllu(*trees)) for name, trees in (("a", GUESSES), ("b", plain))]
    mine = saved(tmp_path / "mine", conllu(DOGS, STOP))
    arguments = "evaluate", "-", mine, "--compare", paths[0], "--compare", paths[1]
    result = command(*arguments, "--json", stdin=conllu(DOGS, STOP))
    [comparisons] = figures(result, "comparisons")
    differences = [{name: row["difference"] for name, row in comparisons[str(p)].items()} for p in paths]
    assert differences == [pytest.approx({"uas": 50, "las": 200 / 3}), {"uas": 0}]
    assert result.stderr == f"warning: {paths[1]} has no labels, so its LAS means nothing\n"
    text = command(*arguments, stdin=conllu(DOGS, STOP)).stdout
    assert [text.count(str(path)) for path in paths] == [1, 1]


def test_whole_labels_keep_their_subtypes(evaluate):
    files = conllu(DOGS), conllu([DOGS[0], GUESSES[0][1], *DOGS[2:]])
    assert figures(evaluate(*files, "--json"), "las", "confusions") == [100, []]
    whole = evaluate(*files, "--json", "--labels=whole")
    assert figures(whole, "las", "confusions") == [75, [["nsubj:pass", "nsubj", 1]]]
    assert "Label subtypes count" in evaluate(*files, "--labels=whole").stdout


def test_details_list_the_commonest_confusions_first(evaluate):
    mine = [STOP[0], (*STOP[1][:4], "obj")]
    text = evaluate(conllu(DOGS, STOP, STOP), conllu(GUESSES[0], mine, mine), "--details").stdout
    assert text.split("predicted label\n")[1].split() == [
        "2",
        "advmod",
        "->",
        "obj",
        "1",
        "amod",
        "->",
        "det",
    ]


def test_tags_are_scored_only_where_the_gold_file_has_them(evaluate):
    untagged = conllu([(form, "_", "_", *arc) for form, _, _, *arc in STOP])
    assert figures(evaluate(untagged, untagged, "--json"), "upos") == [None]
    assert "UPOS" not in evaluate(untagged, untagged).stdout
    assert "UPOS  50.00" in evaluate(conllu(STOP), conllu(STOP).replace("ADV", "X")).stdout


def test_different_tokens_are_aligned_with_a_note(evaluate, tmp_path):
    joined = conllu([("Olddogs", "NOUN", "NNS", 2, "nsubj"), DOGS[2], (*DOGS[3][:3], 2, "punct")])
    result = evaluate(conllu(DOGS), joined, "--json")
    assert figures(result, "words_f1", "uas", "las", "upos") == pytest.approx([400 / 7] * 4)
    assert "the tokens differ" in result.stderr
    assert [figures(result, "by_label")[0]["nsubj"][n] for n in ("gold", "predicted", "correct")] == [1, 1, 0]
    assert "Tokens 57.14, Sentences 100.00, Words 57.14" in evaluate(conllu(DOGS), joined).stdout
    assert "--compare needs" in evaluate(conllu(DOGS), joined, "--compare", tmp_path / "gold").stderr


def test_a_format_without_multiword_tokens_is_matched_by_its_words(evaluate):
    result = evaluate("1-2\tStop'n" + "\t_" * 8 + "\n" + conllu(STOP), malt(STOP), "--json")
    assert (figures(result, "las", "tokens_f1"), result.stderr) == ([100, 100], "")


def test_accents_match_composed_or_not(evaluate):
    composed, decomposed = (conllu(STOP).replace("now", form) for form in ("n\u00f3w", "no\u0301w"))
    assert figures(evaluate(composed, decomposed, "--json"), "las", "words_f1") == [100, 100]


def test_neither_file_is_held_in_memory(tmp_path):
    def peak(copies):
        path = saved(tmp_path / "trees", conllu(DOGS * 5) * copies)
        tracemalloc.start()
        refparse.evaluate_files(path, path)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)  # imports
    assert (peak(300) - peak(100)) / (200 * 20) < 50  # bytes a word; a file's rows take 900


def test_reads_gzip_and_standard_input(command, tmp_path):
    gold = saved(tmp_path / "gold.gz", gzip.compress(conllu(DOGS).encode()))
    assert figures(command("evaluate", gold, "-", "--json", stdin=malt(DOGS)), "las") == [100]
    assert "only one of the files" in command("evaluate", "-", "-", stdin="").stderr


def test_scores_several_roots_and_counts_them(evaluate):
    roots = conllu(with_heads(STOP, [0, 0]))
    names = "uas", "ra", "predicted_with_several_roots"
    assert figures(evaluate(conllu(STOP), roots, "--json"), *names) == [50, 100, 1]
    assert figures(evaluate(roots, conllu(STOP), "--json"), *names) == [50, 50, 0]


def test_scores_a_predicted_cycle_only_on_request(evaluate):
    cycle = conllu(with_heads(STOP, [2, 1]))
    refusal = evaluate(conllu(STOP), cycle)
    assert (refusal.returncode, "mine:1: word 1 is on a cycle" in refusal.stderr) == (2, True)
    result = evaluate(conllu(STOP), cycle, "--json", "--allow-cycles")
    assert figures(result, "uas", "predicted_with_cycles") == [50, 1]
    assert "gold:1: word 1 is on a cycle" in evaluate(cycle, conllu(STOP), "--allow-cycles").stderr


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (conllu(STOP, DOGS), "mine:1 has 'Stop', but GOLD:1 has 'Old'"),
        (conllu(DOGS[:3], STOP), "mine:5 has 'Stop', but GOLD:4 has '.'"),
        (conllu(DOGS), "GOLD:6 has 'Stop', past the end of the other file"),
        (conllu(DOGS, STOP[:1]), "GOLD:7 has 'now', past the end"),
        (conllu(DOGS, STOP, STOP), "mine:9 has 'Stop', past the end"),
        (conllu(DOGS, with_heads(STOP, [0, "_"])), "mine:7: HEAD is '_'"),
        ("", "mine: has no sentences"),
    ],
)
def test_names_the_first_difference(evaluate, tmp_path, predicted, message):
    result = evaluate(conllu(DOGS, STOP), predicted)
    assert (result.returncode, result.stdout) == (2, "")
    assert message.replace("GOLD", str(tmp_path / "gold")) in result.stderr


def test_refuses_to_score_nothing(evaluate):
    result = evaluate(conllu(STOP), conllu(STOP), "--punct-tags", "VB RB")
    assert (result.returncode, "no word is left to score" in result.stderr) == (2, True)


def with_morphology(*cells):
    """One sentence, with a word for each (lemma, FEATS)."""
    rows = (
        f"{n}\tw\t{lemma}\tX\t_\t{feats}\t{n - 1}\tx\t_\t_\n" for n, (lemma, feats) in enumerate(cells, 1)
    )
    return "".join(rows)


def test_scores_features_and_lemmas(evaluate):
    gold = with_morphology(("a", "Case=Nom|Number=Sing"), ("_", "Typo=Yes"), ("c", "Case=Nom"), ("d", "_"))
    mine = with_morphology(("a", "Number=Sing|Case=Nom"), ("b", "_"), ("C", "Case=Acc"), ("_", "_"))
    assert figures(evaluate(gold, mine, "--json"), "feats", "lemmas") == [75, 50]
    text = " ".join(evaluate(gold, mine).stdout.split())
    assert "FEATS 75.00" in text and "LEMMAS 50.00" in text


def test_a_column_that_a_file_lacks_is_not_scored(evaluate):
    assert figures(evaluate(conllu(DOGS), conllu(DOGS), "--json"), "feats", "lemmas") == [None, None]
    result = evaluate(with_morphology(("a", "Case=Nom")), "w\tX\t0\tx\n", "--json")
    assert figures(result, "upos", "feats", "lemmas") == [100, None, None]


def in_layout(names, *sentences):
    order = [["form", "upos", "xpos", "head", "deprel"].index(name) for name in names.split(",")]
    blocks = ("".join("\t".join(str(word[i]) for i in order) + "\n" for word in words) for words in sentences)
    return "\n".join(blocks)


def test_the_two_files_may_have_different_layouts(evaluate, tmp_path):
    one, another = "form,head,deprel", "head,upos,deprel,xpos,form"
    for gold, mine, keywords in [
        (conllu(DOGS, STOP), in_layout(one, *GUESSES), {"columns": one}),
        (in_layout(one, DOGS, STOP), malt(*GUESSES), {"columns": one}),
        (in_layout(one, DOGS, STOP), in_layout(one, *GUESSES), {"columns": one}),
        (conllu(DOGS, STOP), in_layout(one, *GUESSES), {"predicted_columns": one}),
        (
            in_layout(one, DOGS, STOP),
            in_layout(another, *GUESSES),
            {"gold_columns": one, "predicted_columns": another},
        ),
    ]:
        flags = [f"--{name.replace('_', '-')}={names}" for name, names in keywords.items()]
        assert figures(evaluate(gold, mine, "--json", *flags), "uas", "las") == pytest.approx([50, 100 / 3])
        uas, las, *others = refparse.evaluate_files(tmp_path / "gold", tmp_path / "mine", **keywords)
        assert [uas, las, *others] == pytest.approx([50, 100 / 3, 50, 50, 0, 2, 6, 0])


def test_warns_of_a_gold_file_without_labels(evaluate, tmp_path):
    result = evaluate(in_layout("form,head", DOGS), conllu(DOGS), "--columns=form,head", "--json")
    assert figures(result, "uas", "labelled") == [100, False]
    assert f"{tmp_path / 'gold'} has no labels" in result.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--html", "-", "--json"], "--json would do nothing"),
        (["--html", "-", "--details"], "--details would do nothing"),
        (["--html", "-", "--compare", "other"], "--compare would do nothing"),
        (["--html", ""], "--html needs"),
        (["--columns=form,head", "--gold-columns=form,head"], "or with --gold-columns"),
        (["--columns=form,upos,head"], "HEAD is '_'"),  # they fit neither file
    ],
)
def test_refuses_a_flag_that_would_do_nothing(evaluate, flags, message):
    result = evaluate(conllu(DOGS), conllu(DOGS), *flags)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
