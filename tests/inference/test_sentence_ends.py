"""Where the bundled model ends sentences in text as people lay it out. `‖` marks each end."""

import textwrap

import pytest

from refparse.bundle import ENGLISH
from refparse.inference.raw_text import split_running_text
from refparse.models.model import load_model

TEXTS = {
    "dashes": "Bring these:‖\n- a torch‖\n- two warm hats‖\n-rope‖",
    "bullets": "• The roof leaks‖\n  ◦ mostly at night‖\n• The gate sticks.‖ We oiled it.‖",
    "numbers": "1. Unplug it.‖\n2. Wait until the light has gone out, which can take as long as\n"
    "   Two Minutes‖\n3) plug it in‖",
    "letters": "(a) the rent is due monthly;‖\n(b) the garden is kept tidy; and‖\n(c) no pets come in.‖",
    "no bullets": "milk‖\nbrown bread‖\nolive oil‖",
    "long items": "Hire two more cooks for the summer season‖\nFinish the move to the new booking system‖\n"
    "Cut the waiting list in half before the autumn‖",
    "heading": "Storm shuts the harbour‖\nBoats stayed in port on Monday as the wind rose.‖",
    "markdown": "## Setting up‖\nunpack the archive first.‖\n---‖\nThat is all.‖",
    "table": "Name\tTown‖\nann\tLima‖",
    "headers": "From: Ann Lee <ann@example.com>‖\nTo: Chan, Bo; Diaz, Cy‖\nSubject: Re: the boiler‖",
    "letter": "Hi all,‖\njust a note that the office will be shut on Friday.‖\nBest wishes,‖\nAnn Lee‖",
    "quoted": "> I tried the new build last night and it fails as soon as I open the\n> settings page.‖\n"
    "> Is that known?‖\nYes, it is.‖",
    "speakers": "HOST: So when did you move?‖\nDr. Kim: oh, years ago‖\n[00:01:12] Speaker 2: me too‖",
    "titles": "We met Gov. Reyes and Mrs.\nLind.‖ Lund et al. (2019) agree.‖ It is approx. Five Miles.‖",
    "final stops": "It shut at 3 p.m.‖ We left at 6 a.m. Saturday for Acme Inc. in the U.S.‖ It rained.‖",
    "a wrapped dash": "The storm, which was the third this month - and the worst so far\n"
    "- brought down two power lines near the old harbour wall.‖",
    "initials": "Present: A. Jones, B. Singh, C. Wu‖\nWe chose plan B.‖ The vote was close.‖",
    "a smiley": "I was out all week :(‖ Can we meet on Monday?‖",
    "a wrapped name": "The committee will meet on\nTuesday in the hall.‖",
}
PROSE = (
    "The inquiry, led by Prof. Helen Marsh, found that St. Anne's Hospital had ignored warnings since March "
    "2019.‖ Its report names 14 managers - some of them still in post - and runs to 412 pages.‖ Mrs. Okafor, "
    'who lives in New York, told the BBC: "I feel numb."‖ The European Union and the United States have both '
    "offered help, and I expect that the Health Minister will accept it on Monday.‖"
)


@pytest.fixture(scope="module")
def english():
    return load_model(ENGLISH)


def sentences(model, text):
    lines = text.splitlines(keepends=True)
    return [" ".join(each.text.split()) for each in split_running_text(model, lines, "text")]


def marked_in(text):
    return [" ".join(each.split()) for each in text.split("‖")[:-1]]


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["LF", "CRLF"])
@pytest.mark.parametrize("kind", TEXTS)
def test_sentences_end_where_the_writer_meant(english, kind, ending):
    text = TEXTS[kind].replace("\n", ending)
    assert sentences(english, text.replace("‖", "")) == marked_in(text)


def test_wrapping_at_any_width_changes_nothing(english):
    for width in range(40, 121):
        assert sentences(english, textwrap.fill(PROSE.replace("‖", ""), width)) == marked_in(PROSE), width
