"""The errors' page, opened as a file in each browser whose driver is on the path."""

import re

import pytest
from treebank_text import conllu, saved, with_heads

from refparse import evaluate
from refparse.display import errors_page

pytestmark = pytest.mark.slow

DOGS = [
    ("Old", "ADJ", "JJ", 2, "amod"),
    ("dogs", "NOUN", "NNS", 3, "nsubj"),
    ("sleep", "VERB", "VBP", 0, "root"),
]
CATS = [
    ("Cats", "NOUN", "NNS", 2, "nsubj"),
    ("purr", "VERB", "VBP", 0, "root"),
    (".", "PUNCT", ".", 2, "punct"),
]
MARKUP = "</script><script>hit=1</script> <!--<script> <img/src=x/onerror=hit=1> ' {DATA} &amp; 狗 \U0001fa77"
LONG = [
    (f"word{number:02}", "X", "X", number - 1, "obl" if number % 20 == 0 else "flat")
    for number in range(1, 61)
]


def relabelled(sentence, word, label):
    return [(*row[:4], label if number == word else row[4]) for number, row in enumerate(sentence, 1)]


def page_of(folder, pairs, *flags):
    """The pairs are (gold, predicted), and the gold sentences get the ids s1, s2 and so on."""
    gold = "".join(f"# sent_id = s{number}\n{conllu(tree)}" for number, (tree, _) in enumerate(pairs, 1))
    mine = conllu(*(tree for _, tree in pairs))
    paths = [saved(folder / "gold", gold), saved(folder / "mine", mine), "--html", folder / "errors.html"]
    assert evaluate.main([*map(str, paths), *flags]) == 0
    return folder / "errors.html"


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """s1 is right, s2 to s200 have a wrong label, and s201 has a wrong head in its last word."""
    pairs = [(CATS, CATS), *[(DOGS, relabelled(DOGS, 1, "det"))] * 199, (CATS, with_heads(CATS, [2, 0, 1]))]
    return page_of(tmp_path_factory.mktemp("many"), pairs)


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    """A long sentence in which every tenth word has the wrong head, and then 29 short ones."""
    heads = [head - 1 if number % 10 == 0 else head for number, (*_, head, _) in enumerate(LONG, 1)]
    pairs = [(LONG, with_heads(LONG, heads)), *[(DOGS, relabelled(DOGS, 1, "det"))] * 29]
    return page_of(tmp_path_factory.mktemp("long"), pairs)


def search(page, text):
    page.find("#search").clear()
    page.find("#search").send_keys(text)
    return page.each("h2 a")


def at_the_top(page):
    return page.js(
        "return document.elementFromPoint(innerWidth / 2, 5).closest('section').querySelector('a').text"
    )


def test_draws_both_trees_and_keeps_words_as_text(page, tmp_path):
    awkward = [(word, "X", "_", index, "flat") for index, word in enumerate(MARKUP.split())]
    pairs = [
        (DOGS, DOGS),
        (DOGS, relabelled(DOGS, 1, "</script>")),
        (DOGS, [("Olddogs", "X", "_", 2, "nsubj"), DOGS[2]]),
        (awkward, with_heads(awkward, [0, 2, 1, 1, 1, 5, 6, 7])),
    ]
    page.open(page_of(tmp_path, pairs, "--allow-cycles"))
    assert "errors in 3 of 4 sentences" in page.text("#count")
    assert page.each("h2 b") == [f"{count} scored arcs wrong" for count in ("4 of 8", "2 of 3", "1 of 3")]
    assert page.each("h2 .place")[1] == f"{tmp_path / 'gold'}:11"
    assert page.each("section:first-child .word text:first-child") == ["ROOT", *MARKUP.split()]
    assert page.nodes("section:first-child .arc.wrong-head") == [2, 3, 4, 5] * 2
    assert page.each("section:nth-child(2) .arc") == ["amod", "nsubj", "root", "root"]
    assert "cut differently" in page.each("section:nth-child(2) li")[0]
    assert page.each("section:nth-child(3) .arc.wrong-label") == ["amod", "</script>"]
    above, below, word = page.each("section:nth-child(3) svg .wrong-label", "e.getBBox().y")
    assert above < word < below
    assert search(page, "<img/src") == ["s4"] and page.js("return window.hit") is None
    assert page.js("return performance.getEntriesByType('resource')") == []


def test_a_sentence_is_found_by_its_id_or_a_word_or_said_to_have_no_errors(page, many):
    page.open(many)
    assert search(page, "s177") == ["s177"]
    assert page.text("section .text") == "Old dogs sleep" and page.each("section .arc.wrong-label")
    assert search(page, "s1")[0] == "s1"  # before s10, though it has fewer errors
    assert search(page, "PURR") == ["s201", "s1"]
    assert page.each("h2 b") == ["1 of 3 scored arcs wrong", "No errors"]
    page.browser.refresh()
    assert page.each("h2 a") == ["s201", "s1"]
    assert search(page, "ferret") == [] and "No sentence has “ferret”" in page.text("#count")


def test_a_whole_word_comes_before_part_of_a_word_and_part_of_an_id(page, tmp_path):
    def with_first_word(form):
        return [(form, *DOGS[0][1:]), *DOGS[1:]]

    worst = [(word, *rest) for word, (_, *rest) in zip("abc", DOGS)]  # only its id has an s
    pairs = [(worst, with_heads(worst, [0, 1, 1])), (DOGS, DOGS), (with_first_word("s"),) * 2]
    assert search(page.open(page_of(tmp_path, pairs)), "s") == ["s3", "s2", "s1"]


def test_the_address_keeps_the_151st_sentence(page, many):
    page.open(many).find("#more").click()
    assert len(page.each("section")) == 50 and "Showing 50 of 200" in page.text("#shown")
    page.find("#all").click()
    page.js("document.querySelector('section:nth-child(151)').scrollIntoView()")
    page.wait_until(lambda: page.browser.current_url.endswith("#sentence=152"))
    assert at_the_top(page) == "s152"
    page.browser.refresh()
    assert at_the_top(page) == "s152"
    assert at_the_top(page.open(many, "#sentence=152", width=800)) == "s152"
    assert "25 of 200, worst first, from number 151" in page.text("#shown")
    page.find("#earlier").click()
    page.find("#more").click()
    assert page.each("h2 a") == [f"s{number}" for number in range(127, 202)]
    assert at_the_top(page.open(many, "#label=det&sentence=200")) == "s200"  # the last of its list


@pytest.mark.parametrize(
    ("address", "notice"), [("#label=obl", "label “obl”"), ("#sentence=1", "sentence 1,")]
)
def test_says_when_it_cannot_obey_the_address(page, many, address, notice):
    assert notice in page.open(many, address).text("#notice") and len(page.each("section")) == 25


@pytest.mark.parametrize("width", [1280, 390])
def test_filtered_errors_stand_out_and_are_in_view_and_are_told(page, long, width):
    page.open(long, width=width).find("option[value=obl]").click()
    page.wait_until(lambda: "obl in 1 of 30" in page.text("#count"))
    assert page.nodes(".word.chosen") == page.nodes(".word.wrong-head") == [20, 40, 60]
    assert page.nodes(".word.other-error") == [10, 30, 50]
    colours = [
        set(page.each(f".arc{kind}", "getComputedStyle(e).color")) for kind in (".chosen", ":not(.chosen)")
    ]
    assert len(colours[0]) == len(colours[1]) == 1 and colours[0] != colours[1]
    assert page.each("li")[0] == "word20 (word 20) should be obl of word19 (19), but is obl of word18 (18)."
    assert len(page.each("li")) == 3 and page.find("li").is_displayed()
    for node in (20, 40, 60):
        word = f".word[data-node='{node}'] text:first-child"
        page.js(f'scrollBy(0, document.querySelector("{word}").getBoundingClientRect().top - 100)')
        assert page.is_in_view(word)
    assert page.is_no_wider_than_the_screen()
    page.browser.back()
    page.wait_until(lambda: len(page.each("section")) == 25)


def test_print_says_how_many_it_has_and_long_trees_can_be_read(page, long):
    page.open(long).js("document.querySelector('.text').remove()")  # so that the words come from the tree
    printed = page.printed(least_points=6)
    assert "Showing 25 of 30" in printed and printed.count("arcs wrong") == 25
    assert re.findall(r"word\d\d", printed) == [form for form, *_ in LONG]
    assert printed.count("obl") >= 6  # the labels are the smallest type
    page.find("#all").click()
    printed = page.printed(least_points=6)
    assert "Showing all 30" in printed and printed.count("arcs wrong") == 30


def test_the_counts_follow_the_punctuation_rule(page, tmp_path):
    pairs = [(CATS, with_heads(CATS, [2, 0, 1])), (CATS, relabelled(with_heads(CATS, [2, 0, 1]), 1, "obj"))]
    page.open(page_of(tmp_path, pairs, "--punct=ptb"))
    assert "Punctuation: ptb (leaves out the gold tags" in page.text("#rules")
    assert page.each("h2 b") == ["1 of 2 scored arcs wrong"] and "1 of 2 sentences" in page.text("#count")


def test_without_labels_only_heads_count(page, tmp_path):
    bare = [(*row[:4], "_") for row in CATS]
    page.open(page_of(tmp_path, [(CATS, bare), (CATS, with_heads(bare, [2, 0, 1]))]))
    assert "only a wrong head is an error" in page.text("#rules") and "LAS" not in page.text("h1")
    assert page.each("h2 b") == ["1 of 3 scored arcs wrong"]
    assert page.each("li") == [". (word 3) should be punct of purr (2), but is a dependent of Cats (1)."]


def test_past_its_limit_it_keeps_the_worst_and_says_so(page, tmp_path, monkeypatch):
    monkeypatch.setattr(errors_page, "MAX_DRAWN", 2)
    slightly, badly = (DOGS, relabelled(DOGS, 1, "det")), (DOGS, with_heads(DOGS, [0, 1, 1]))
    page.open(page_of(tmp_path, [slightly, badly, slightly, badly]))
    assert page.each("h2 a") == ["s2", "s4"] and "only the 2 worst of the 4" in page.text("#limit")
    assert search(page, "s3") == ["s3"] and "so it is not drawn" in page.text("section")
    assert page.each("h2 b") == ["1 of 3 scored arcs wrong"]
