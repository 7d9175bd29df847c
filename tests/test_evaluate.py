import gzip
import json

import pytest
from treebank_text import conllu, malt, saved, with_heads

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
        (conllu(STOP, DOGS), "mine:1: word 1 of sentence 1 is 'Stop', but GOLD:1 has 'Old'"),
        (conllu(DOGS[:3], STOP), "mine:3: sentence 1 has 3 words, but 4 at GOLD:3"),
        (conllu(DOGS), "GOLD:6: sentence 2 of 2 is missing from"),
        (conllu(DOGS, STOP, STOP), "mine:9: sentence 3 of 3 is missing from GOLD"),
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
