"""Both pages, opened as files in each browser whose driver is on the path."""

import io
import math
import re
import shutil
from base64 import b64decode
from itertools import pairwise
from pathlib import Path

import pytest
from treebank_text import conllu, saved, with_heads

from refparse import evaluate, explain
from refparse.corpus.sentences import Analysis
from refparse.display.explanation import explain as steps_of
from refparse.inference.building import build
from refparse.inference.request import Request
from refparse.models.model import load_model

browsers, pypdf = pytest.importorskip("display.browsers"), pytest.importorskip("pypdf")
Keys = pytest.importorskip("selenium.webdriver").Keys
WebDriverWait = pytest.importorskip("selenium.webdriver.support.wait").WebDriverWait

MODEL = Path(__file__).parents[1] / "stored" / "format-2" / "model"  # never retrained, and often overruled
SHORT = "The plan to leave failed ."
LONG = " ".join(["The old dog saw a cat in the garden and"] * 6 + ["."])
MARKUP = "</script><script>hit=1</script> <!--<script> <img/src=x/onerror=hit=1> ' {DATA} &amp; 狗 \U0001fa77"


def run_at(beta, sentence=SHORT):
    pipeline = build(load_model(MODEL), Request(system="ch-global", reading="softmax", beta=beta))
    return steps_of(pipeline, Analysis(sentence.split()), [beta])[0]


def option(step, field):
    return next(each for each in step.options if getattr(each, field))


class Page:
    def __init__(self, browser):
        self.browser, self.js, self.size = browser, browser.execute_script, None

    def open(self, path, address="", width=1280, height=680):
        if self.size != (width, height):
            browsers.resize(self.browser, width, height)
        self.size = width, height
        self.browser.get("about:blank")
        self.browser.get(path.as_uri() + address)
        return self

    def each(self, selector, expression="e.textContent"):
        return self.js(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector
        )

    def text(self, selector):
        return self.each(selector, "e.innerText")[0]

    def nodes(self, selector):
        return self.each(selector, "+e.dataset.node")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def press(self, key):
        self.browser.switch_to.active_element.send_keys(key)

    def is_in_view(self, selector):
        """Whether both ends of each match are on the screen, and not hidden by the edge of a pane."""
        seen = self.each(
            selector,
            "(box => [box.left + 2, box.right - 2].every(x => e.contains("
            "document.elementFromPoint(x, (box.top + box.bottom) / 2))))(e.getBoundingClientRect())",
        )
        return bool(seen) and all(seen)

    def is_no_wider_than_the_screen(self):
        return self.js("return document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def page(request):
    if not shutil.which(driver := browsers.DRIVERS[request.param]):
        pytest.skip(f"{driver} is not on the path")
    with browsers.start(request.param) as browser:
        yield Page(browser)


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
    pdf = page.open(explained(LONG, "--system=ch", "--with-tags", " ".join(tags))).browser.print_page()
    legible = []

    def visit(text, user, matrix, font, size):
        if size * math.hypot(*user[:2]) * math.hypot(*matrix[:2]) > 4:  # points
            legible.extend(re.findall(r"T\d\d", text))

    for sheet in pypdf.PdfReader(io.BytesIO(b64decode(pdf))).pages:
        sheet.extract_text(visitor_text=visit)
    assert sorted(set(legible)) == tags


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


def test_the_errors_page(page, tmp_path):
    dogs = [
        ("Old", "ADJ", "_", 2, "amod"),
        ("dogs", "NOUN", "_", 3, "nsubj"),
        ("sleep", "VERB", "_", 0, "root"),
    ]
    relabelled = [(*dogs[0][:4], "</script>"), *dogs[1:]]
    awkward = [(word, "X", "_", index, "flat") for index, word in enumerate(MARKUP.split())]
    pairs = [(dogs, dogs), *[(dogs, relabelled)] * 1997, (dogs, [("Olddogs", "X", "_", 2, "nsubj"), dogs[2]])]
    pairs.append((awkward, with_heads(awkward, [0, 2, 1, 1, 1, 5, 6, 7])))
    gold, mine = (str(saved(tmp_path / name, conllu(*trees))) for name, trees in zip("gm", zip(*pairs)))
    assert evaluate.main([gold, mine, "--allow-cycles", "--html", str(tmp_path / "errors.html")]) == 0
    page.open(tmp_path / "errors.html", width=390)
    assert "1999 of 2000" in page.text("#count") and page.is_no_wider_than_the_screen()
    assert page.each("h2 b") == ["4 of 8 arcs wrong", "2 of 3 arcs wrong", *["1 of 3 arcs wrong"] * 23]
    assert page.each("section:first-child .word text:first-child") == ["ROOT", *MARKUP.split()]
    assert page.nodes("section:first-child .arc.wrong-head") == [2, 3, 4, 5] * 2
    assert page.each("section:nth-child(2) .arc") == ["amod", "nsubj", "root", "root"]
    assert page.each("section:nth-child(3) .arc.wrong-label") == ["amod", "</script>"]
    above, below, word = page.each("section:nth-child(3) .wrong-label", "e.getBBox().y")
    assert above < word < below and page.js("return window.hit") is None
    page.find("#more").click()
    assert len(page.each("section")) == 50
    page.find("option[value=nsubj]").click()
    WebDriverWait(page.browser, 30, 0.05).until(lambda _: " 1 of 2000" in page.text("#count"))
    assert page.each("h2") == [f"2 of 3 arcs wrong at {gold}:7993"] and page.nodes(".chosen") == [2]
