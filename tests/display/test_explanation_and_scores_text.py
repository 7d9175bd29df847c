from math import exp

import pytest
from tiny_models import PAPER

from refparse.corpus.sentences import Analysis
from refparse.display import explanation, scores_text
from refparse.display.explanation import ExplainedOption, ExplainedStep
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models.model import load_model

SENTENCE = Analysis(["Owls", "hunt", "."], ["NOUN", "VERB", "PUNCT"])
TAKEN = ExplainedOption("shift", 0.25, -0.0001, 1, is_taken=True, is_greedy=False)
OVERRULED = ExplainedOption("left-arc det", 0.75, 2, None, is_taken=False, is_greedy=True)


def pipeline(**request):
    return build(load_model(PAPER), Request(**request))


@pytest.mark.parametrize("beta", [0, 0.25, 1])
def test_each_option_has_the_terms_of_its_mixed_score_and_the_best_is_taken(beta):
    ((steps, parse),) = explanation.explain(pipeline(system="ch-global", reading="log"), SENTENCE, [beta])
    assert (steps[0].stack, steps[0].front) == ([0], 1)
    assert [option.action for option in steps[0].options] == ["shift", "right-arc root"]
    assert parse.heads == pipeline(system="ch-global", reading="log", beta=beta).parse([SENTENCE])[0].heads
    for step in steps:
        assert [option for option in step.options if option.is_taken] == [
            max(step.options, key=lambda o: o.mixed)
        ]
        greedy = max(step.options, key=lambda option: option.probability)
        assert [option for option in step.options if option.is_greedy] == [greedy]
        for option in step.options:
            assert exp(option.mixed - (1 - beta) * option.reward) == pytest.approx(
                option.probability**beta, 1e-5
            )


def test_a_row_marks_the_action_that_is_taken_and_the_one_that_is_overruled():
    assert explanation._row(TAKEN) == [">", "shift", "0.250", "0.000", "1.000", ""]
    assert explanation._row(TAKEN._replace(is_greedy=True))[-1] == ""
    assert explanation._row(OVERRULED._replace(mixed=1))[-1] == "! the greedy choice, overruled"
    assert explanation._row(OVERRULED)[-1].endswith("picks the label")


@pytest.mark.parametrize(
    ("words", "state"),
    [
        (7, "[a b c d e f g]  buffer [t u v w x y z]"),
        (8, "[a b c d e f g h]  buffer [s t u v w x y z]"),
        (9, "[… b c d e f g h i]  buffer [r s t u v w x y …]"),
    ],
)
def test_eight_words_of_the_stack_and_of_the_buffer_are_shown(words, state):
    step = ExplainedStep(list(range(words)), 26 - words, [TAKEN])
    lines = explanation._table_of_steps([step], list("abcdefghijklmnopqrstuvwxyz"), has_rewards=False)
    assert list(lines) == [
        "       action  probability",
        f"step 1  stack {state}",
        "    >  shift         0.250",
    ]


@pytest.mark.parametrize("system", ["ch", "ch-global"])
def test_the_text_counts_the_overruled_steps_and_ends_with_the_tree(monkeypatch, system):
    steps = [
        ExplainedStep([0], 1, [TAKEN, OVERRULED]),
        ExplainedStep([0], 2, [TAKEN._replace(is_greedy=True)]),
    ]
    tree = SENTENCE._replace(heads=[2, 0, 2], labels=["nsubj", "root", "punct"])
    monkeypatch.setattr(explanation, "explain", lambda *_: [(steps, tree)])
    lines = list(explanation.steps_lines(pipeline(system=system), SENTENCE))
    has_rewards = system == "ch-global"
    assert ("likeliest action" not in lines[0]) == has_rewards
    assert ("The future reward overruled the greedy choice in 1 of 2 steps.\n" in lines) == has_rewards
    assert lines[-3:-1] == ["1  Owls  NOUN   nsubj  2  hunt", "2  hunt  VERB   root   0  ROOT"]


def test_the_page_has_a_parse_for_each_stop_of_the_slider_and_for_the_model_s_beta(monkeypatch):
    monkeypatch.setattr(explanation, "page", lambda template, **data: data)
    word = Analysis(["Hunt"], ["VERB"])
    data = explanation.steps_page(pipeline(system="ch-global", beta=0.01), word)
    assert [round(100 * run["beta"], 6) for run in data["runs"]] == [0, 1, *range(5, 101, 5)]
    assert {run["picture"] for run in data["runs"]} == {0}
    assert data["runs"][0]["steps"][0]["options"][0]["action"] == "right-arc root"
    assert len(explanation.steps_page(pipeline(system="ch"), word)["runs"]) == 1


def test_one_of_a_thing_is_singular_and_ten_confusions_are_shown():
    assert [scores_text._counted(count, "word") for count in (0, 1, 2)] == ["0 words", "1 word", "2 words"]
    assert len(list(scores_text._confusions({"confusions": [["a", "b", 1]] * 12}))) == 1 + 10


@pytest.mark.parametrize(("f1", "lines"), [(99.9, 2), (100, 0)])
def test_segmentation_is_shown_only_if_it_is_not_perfect(f1, lines):
    report = dict.fromkeys(scores_text._MEASURES) | {"tokens_f1": 100, "sentences_f1": f1, "words_f1": 100}
    assert len(list(scores_text._scores(report))) == lines
