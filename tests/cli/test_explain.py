import math
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import refparse
from refparse.bundle import DATA, ENGLISH
from refparse.corpus.dependency_files import read_treebank
from refparse.corpus.sentences import Analysis
from refparse.display.explanation import explain
from refparse.display.widths import shown, width
from refparse.explain import main
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models.model import load_model
from refparse.models.systems import READINGS

MARKUP = "</script><script>window.hit=1</script> <img/src=x/onerror=hit=1> 狗狗 {DATA} & \x1b[2J"
AWKWARD = f"The {MARKUP} plan to leave failed ."


@pytest.mark.parametrize("reading", READINGS)
@pytest.mark.parametrize("model", [ENGLISH, Path(__file__).parents[1] / "stored" / "format-1" / "model"])
def test_the_steps_are_those_of_the_parse(model, reading):
    pipeline = build(load_model(model), Request(system="ch-global", reading=reading, beta=0.3))
    for sentence in read_treebank(DATA / "sample" / "dev.conllu")[:4]:
        words, tags = sentence.words, sentence.tags()[::-1]  # wrong tags make the networks disagree
        betas = [0.3, 0, 1]
        runs = explain(pipeline, Analysis(words, tags), betas)
        assert [runs[0][1]] == pipeline.parse([Analysis(words, tags)])
        for beta, (steps, parse) in zip(betas, runs):
            is_overruled = any(o.is_taken != o.is_greedy for step in steps for o in step.options)
            assert not is_overruled if beta == 1 else is_overruled or parse == runs[2][1]
            for step in steps:
                check_step(step.options, reading, beta)


def check_step(options, reading, beta):
    (taken,), (greedy,) = [o for o in options if o.is_taken], [o for o in options if o.is_greedy]
    assert greedy.probability == max(option.probability for option in options)
    rivals = [o for o in options if o.mixed is not None and o.reward > -math.inf]
    assert taken.mixed == pytest.approx(max(option.mixed for option in rivals))
    for option in rivals:
        p = math.log(option.probability) if reading.startswith("log") else option.probability
        softmax = 1 / sum(math.exp(rival.reward - option.reward) for rival in rivals)
        expected = beta * p + (1 - beta) * (softmax if reading == "softmax" else option.reward)
        assert option.mixed == pytest.approx(expected, abs=1e-5)


def test_text_lines_up_and_words_stay_text(command):
    result = command("explain", AWKWARD, "--beta=0", LC_ALL="C.UTF-8")
    assert result.returncode == 0 and "\x1b" not in result.stdout and r"\x1b[2J" in result.stdout
    header, *rows = result.stdout.splitlines()[-len(AWKWARD.split()) - 1 :]
    starts = {width(re.match(r" *\d+  \S+ +", row)[0]) for row in rows}
    assert starts == {header.index("tag")} and width("狗狗e\u0301") == 5
    overruled = result.stdout.count("! the greedy choice")
    assert overruled and f"overruled the greedy choice in {overruled} of" in result.stdout


def test_only_controls_are_escaped():
    text = "\U0001fa77 \U0001fae9 \u0645\u06cc\u200c\u0631\u0648\u0645 \U0001f3f4\U000e0067\U000e007f"
    assert shown(text) == text and shown("\x9b\u202e\udc80\uffff") == r"\x9b\u202e\udc80\uffff"


def test_a_system_without_a_scorer_shows_no_reward(command):
    output = command("explain", "--system=ch", "She", "sleeps").stdout
    assert "left-arc nsubj" in output and "mixed" not in output and "reward" not in output


def test_the_sentence_may_follow_the_html_flag(command):
    assert command("explain", "--html", "Dogs bark").stdout.startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([" "], "give a sentence"),
        (["a " * 201], "limit of 200"),
        (["a b", "--with-tags=X"], "2 words but 1 tags"),
        (["a", "--system=scorer"], "is not one"),
    ],
)
def test_bad_input_is_refused(capsys, arguments, message):
    assert main(arguments) == 2 and message in capsys.readouterr().err


def test_a_parse_draws_itself():
    parse = refparse.load().parse(AWKWARD.split())
    texts = [node.text for node in ElementTree.fromstring(parse._repr_svg_()).findall(".//{*}text")]
    assert texts[: len(parse.labels)] == parse.labels
    assert texts[len(parse.labels) :: 2] == ["ROOT", *AWKWARD.replace("\x1b", r"\x1b").split()]
