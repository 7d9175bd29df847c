"""The steps' page, opened as a file in each browser whose driver is on the path."""

import math
import re
from itertools import pairwise
from pathlib import Path

import pytest

from refparse import explain
from refparse.corpus.sentences import Analysis
from refparse.display.explanation import explain as steps_of
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models.model import load_model

pytestmark = pytest.mark.slow

Keys = pytest.importorskip("selenium.webdriver").Keys

MODEL = Path(__file__).parents[1] / "stored" / "format-2" / "model"  # never retrained, and often overruled
SHORT = "The plan to leave failed ."
LONG = " ".join(["The old dog saw a cat in the garden and"] * 6 + ["."])
MARKUP = "</script><script>hit=1</script> <!--<script> <img/src=x/onerror=hit=1> ' {DATA} &amp; 狗 \U0001fa77"


def run_at(beta, sentence=SHORT):
    pipeline = build(load_model(MODEL), Request(system="ch-global", reading="softmax", beta=beta))
    return steps_of(pipeline, Analysis(sentence.split()), [beta])[0]


def option(step, field):
    return next(each for each in step.options if getattr(each, field))


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    paths = {}

    def path_of(*arguments):
        if arguments not in paths:
            paths[arguments] = path = tmp_path_factory.mktemp("page") / "steps.html"
            mixing = [] if "--system=ch" in arguments else ["--reading=softmax", "--beta=0.5"]
            assert explain.main(["--model", str(MODEL), *mixing, "--html", str(path), *arguments]) == 0
        return paths[arguments]

    return path_of


def test_each_step_is_shown_and_its_choice_explained(page, explained):
    steps, parse = run_at(0.5)
    overruled = [n for n, step in enumerate(steps, 1) if not option(step, "is_taken").is_greedy]
    assert page.open(explained(SHORT)).text("#verdict").startswith(f"Step {overruled[0]}:")
    assert page.each("button.overruled") == [f"{number}!" for number in overruled]
    page.find("#steps button").click()
    built = set()
    for step in steps:
        taken, greedy, verdict = option(step, "is_taken"), option(step, "is_greedy"), page.text("#verdict")
        assert page.nodes(".stacked.word") == step.stack
        assert set(page.nodes(".arc:not(.waiting, .next)")) == built
        built |= set(page.nodes(".arc.next"))
        assert page.each(".taken td") == [f"{taken.action} (taken)", *(f"{x:z.3f}" for x in taken[1:4])]
        if taken is greedy:
            assert f"the greedy choice, {taken.action}, stands" in verdict
        else:
            assert f"{taken.action} overrules the greedy choice, {greedy.action}." in verdict
        if taken is not greedy and greedy.mixed is not None and greedy.reward > -math.inf:
            assert f"a better tree ({taken.reward:.3f} against {greedy.reward:.3f})" in verdict
        page.press(Keys.RIGHT)
    assert page.each(".arc:not(.waiting) text") == list(parse.labels) and len(built) == 6
    assert all(term in page.text("dl") for term in ("shift", "reduce", "left-arc", "greedy choice", "β"))


def test_a_choice_between_labels_is_explained(page, explained):
    steps, _ = run_at(0.5, LONG)
    number, step = next((n, s) for n, s in enumerate(steps, 1) if option(s, "is_greedy").mixed is None)
    greedy = option(step, "is_greedy")
    (winner,) = [o for o in step.options if o is not greedy and o.action[:5] == greedy.action[:5]]
    ours, theirs = (0.5 * math.log(o.probability) + 0.5 * o.reward for o in (winner, greedy))
    verdict = page.open(explained(LONG), f"#step={number}").text("#verdict")
    assert f"β log p + (1 - β) R, and there {winner.action} beats {greedy.action}" in verdict
    assert f"{ours:.3f} against {theirs:.3f}" in verdict and ours > theirs
    assert page.each("tr.overruled td")[-1] == "–"


def test_moving_beta_marks_and_names_the_arcs_that_change(page, explained):
    (_, before), (_, after) = run_at(0.5), run_at(1)
    changed = [i + 1 for i in range(6) if [row[i] for row in before[2:4]] != [row[i] for row in after[2:4]]]
    place = page.open(explained(SHORT), "#step=end").find("#beta").rect
    page.find("#beta").send_keys(Keys.END)
    assert page.nodes(".arc.changed") == changed and f"{len(changed)} of the 6" in page.text("#change-count")
    assert page.each("#changes q:first-child") == [after.words[node - 1] for node in changed]
    assert page.find("#beta").rect == place and page.each("button.overruled") == []
    page.open(explained("Stop"), "#step=end&beta=0.55")
    assert "none of the 1 arcs changed" in page.text("#change-count")


def test_the_mixed_scores_follow_the_formula_at_beta_0(page, explained):
    page.open(explained(SHORT), "#step=2&beta=0")
    rows = [row for row in page.each("#options tr", "[...e.cells].map(c => c.textContent)") if row[3] != "–"]
    weights = [math.exp(float(row[2].replace("∞", "inf"))) for row in rows]
    assert "softmax(R)" in page.text("#method") and len(rows) > 1
    assert [float(row[3]) for row in rows] == pytest.approx([w / sum(weights) for w in weights], abs=0.002)


def test_half_way_through_a_long_sentence_the_decision_is_in_view(page, explained):
    steps, _ = run_at(0.5, LONG)
    number = next(n for n, step in enumerate(steps, 1) if step.stack[-1] > 30)
    page.open(explained(LONG), f"#step={number}")
    for part in (".deciding text", "#stack :last-child", "#verdict", "#options tr", "[aria-current=true]"):
        assert page.is_in_view(part), part


def test_on_a_phone_nothing_needs_a_sideways_scroll(page, explained):
    page.open(explained(SHORT), width=390, height=844)
    assert page.is_no_wider_than_the_screen() and page.is_in_view("#verdict, #options td")
    assert page.open(explained("a " + "long" * 80), width=390).is_no_wider_than_the_screen()


def test_the_step_and_beta_survive_reloading_sharing_and_going_back(page, explained):
    def state():
        return page.each("#beta-value, #verdict, #tree"), page.each("#beta", "e.value")

    opening = page.open(explained(SHORT)) and state()
    page.find("#beta").send_keys(Keys.HOME)
    page.find("#steps :nth-child(5)").click()
    chosen, address = state(), page.browser.current_url
    assert address.endswith("#step=5&beta=0") and chosen != opening
    page.browser.refresh()
    assert state() == chosen
    page.browser.get(explained("Stop").as_uri())
    page.browser.back()
    assert state() == chosen
    assert page.open(explained(SHORT), "#step=5&beta=0") and state() == chosen
    assert page.open(explained(SHORT), "#step=x&beta=7") and state() == opening


def test_the_arrow_keys_step_after_a_click_on_the_slider(page, explained):
    page.open(explained(SHORT), "#step=1&beta=0").find("#beta").click()
    page.press(Keys.RIGHT)
    assert page.browser.current_url.endswith("#step=2&beta=0.5")


def test_a_long_tree_is_printed_whole(page, explained):
    tags = [f"T{number:02}" for number in range(61)]
    printed = page.open(explained(LONG, "--system=ch", "--with-tags", " ".join(tags))).printed(least_points=4)
    assert sorted(set(re.findall(r"T\d\d", printed))) == tags


def test_a_system_without_a_scorer_speaks_of_no_reward(page, explained):
    text = page.open(explained(SHORT, "--system=ch")).text("body")
    assert "is the likeliest action" in text and page.each("th") == ["action", "probability p"]
    assert not re.search("reward|greedy|β|mixed|scorer", text)


def test_words_stay_text(page, explained):
    page.open(explained(f"{MARKUP} \x1b"))
    assert page.each(".word text:first-child") == ["ROOT", *MARKUP.split(), r"\x1b"]
    assert page.text("h1") == MARKUP + r" \x1b" and page.js("return window.hit") is None
    assert page.js("return performance.getEntriesByType('resource')") == []
    boxes = page.each(".word", "e.getBoundingClientRect().toJSON()")
    assert all(left["right"] < right["left"] for left, right in pairwise(boxes))
    assert page.open(explained("ذهب الولد .")).each("h1", "getComputedStyle(e).direction") == ["rtl"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_faint_text_can_be_read(page, explained, scheme):
    def luminance(colour):
        shares = (int(each) / 255 for each in re.findall(r"\d+", colour))
        return sum(w * ((s + 0.055) / 1.055) ** 2.4 for w, s in zip((0.2126, 0.7152, 0.0722), shares)) + 0.05

    page.open(explained(SHORT), "#step=5&beta=1")
    page.js(f"document.documentElement.style = 'color-scheme: {scheme}; background: Canvas'")
    (paper,) = map(luminance, page.each("html", "getComputedStyle(e).backgroundColor"))
    inks = {luminance(colour) for colour in page.each("svg text", "getComputedStyle(e).fill")}
    assert (paper < 0.5) == (scheme == "dark") and len(inks) >= 3
    assert set(page.each("svg *", "getComputedStyle(e).opacity")) == {"1"}
    assert all(max(ink / paper, paper / ink) >= 4.5 for ink in inks)


def test_the_arc_being_built_is_whole_in_a_laptops_window(page, explained):
    page.open(explained(LONG), "#step=1", height=560)
    arcs = page.js("""
        const pane = document.getElementById("tree"), seen = [];
        while (document.getElementById("verdict").textContent.startsWith("Step")) {
            const arc = pane.querySelector(".arc.next"), view = pane.getBoundingClientRect();
            if (arc) {
                const label = arc.querySelector("text").getBoundingClientRect();
                const word = pane.querySelector(".deciding").getBoundingClientRect();
                const isInView = label.top >= view.top && word.bottom <= Math.min(view.bottom, innerHeight)
                    && label.left >= view.left && label.right <= view.right;
                seen.push({ isInView, height: arc.getBBox().height, labelHeight: label.height });
            }
            document.getElementById("next").click();
        }
        return seen;
    """)
    assert len(arcs) == 61 and max(arc["height"] for arc in arcs) > 560 - 28 * 16  # the pane's usual height
    assert [arc for arc in arcs if not arc["isInView"] or arc["labelHeight"] < 8] == []


@pytest.mark.parametrize(
    ("address", "beta", "notice"),
    [
        ("#beta=1.0", "1", ""),
        ("#beta=.250", "0.25", ""),
        ("#beta=0.33", "0.35", "no parse for β = 0.33"),
        ("#beta=7", "0.5", "not a number from 0 to 1"),
        ("#beta=0&step=99", "0", "asks for step 99"),
    ],
)
def test_the_address_is_obeyed_or_the_page_says_why_not(page, explained, address, beta, notice):
    assert page.open(explained(SHORT), address).text("#beta-value") == beta
    assert notice in page.text("#notice") and bool(notice) == bool(page.text("#notice"))
