"""Common abbreviations. A treebank shows most of them too seldom for a tokenizer to learn them."""

import re

# These lead up to the next word, so they end no sentence.
_LEADING = """
    Mr Mrs Ms Mx Messrs Mme Mlle Dr Drs Prof Profs Rev Fr Hon Pres Gov Sen Sens Rep Reps Amb Atty Supt Insp
    Det Gen Col Maj Capt Cmdr Adm Lt Sgt Cpl Brig Asst Mt Attn MR MRS DR PROF SEN REP GOV
    approx cf vs viz incl excl esp e.g i.e a.k.a P.S PS N.B
"""
# These may be the last word of a sentence.
_TRAILING = """
    Inc Ltd Co Corp Bros Pty Pvt INC LTD CORP PVT Jr Sr Esq St Ft Ave Blvd Rd Hwy Dept Univ Assn Assoc Govt
    Jan Feb Apr Aug Sep Sept Oct Nov Dec Tue Tues Thur Thurs Fri
    Calif Fla Ariz Conn Mich Minn Okla Tenn
    etc dept govt misc ibid appt lb lbs oz tsp tbsp sq ft hr hrs mins yr yrs
"""
# These are ordinary words too, and are abbreviations only before a number.
_BEFORE_NUMBER = """
    no nos fig figs eq eqs vol vols ch chap sec sect art para p pp ca ext tel apt ste rm ref est ver
    mar jun jul mon wed thu sat sun
"""
# And these only where the sentence plainly goes on.
_INSIDE_SENTENCE = """
    min max sec avg mo mos wk wks pt pts qt pkg doz mi est ed eds resp intl natl admin asst mgr
    Mon Wed Thu Sat
    Ala Colo Del Ga Ill Ind Kan Ky La Mass Md Miss Mont Neb Nev Ore Pa Va Vt Wash Wis Wyo
"""
# After an abbreviation's full stop, one of these is no part of a name: it starts a sentence.
_OPENERS = """
    A An The This That These Those There Here I We You He She It They My Our Your His Her Its Their
    But And So Yet However If When While After Before Although Because In On At For As By With
    What Why How Who Where Please Let Then Now Nobody Everyone Some Many Most All Both Each No Not
    Is Are Was Were Do Does Did Can Could Would Should Thanks Thank See
"""
SENTENCE_OPENERS = frozenset(_OPENERS.split())


def _any_of(listed: str) -> str:
    """A pattern for the words as they are listed, or with a capital first."""
    words = listed.split()
    spellings = {*words, *(word[0].upper() + word[1:] for word in words)}
    return "|".join(map(re.escape, sorted(spellings)))


# After one of these words, or a number, a letter is a label or a unit and no initial.
_LETTERED = "plan vitamin option grade type appendix exhibit series section part room gate hepatitis"
_NO_LABEL = r"(?<!°)(?<!\d\s)" + "".join(rf"(?<!(?i:\b{word})\s)" for word in _LETTERED.split())
_PATTERNS = [
    r"[A-Za-z]{1,2}\.(?:[A-Za-z]\.)+",  # initials, as in U.S. and Ph.D.
    rf"(?=[A-Z]\.){_NO_LABEL}[A-HJ-Z]\.(?=\s+[A-Z]|\s*$)",  # a name's initial
    r"(?<=\d\s)[NSEW]\.(?=\s+[A-Z\d])",  # a street's side, as in 12 W. Elm St.
    rf"(?:{_any_of(_LEADING + _TRAILING)})\.",
    r"(?:(?<=\bet\s)|^)al\.",  # a line may be wrapped after the "et"
    r"(?<=\w\s)v\.(?=\s[A-Z])",  # between the parties to a lawsuit
    rf"(?i:{_any_of(_BEFORE_NUMBER)})\.(?=\s?\d)",
    rf"(?:{_any_of(_INSIDE_SENTENCE)})\.(?=,|\s[a-z\d(])",
]
# An apostrophe before it makes it the end of another word, and more dots after it are an ellipsis.
ABBREVIATION = rf"(?<![\w'])(?:{'|'.join(_PATTERNS)})(?!\.\.)"
_LEADING_WORD = re.compile(_any_of(_LEADING))


def leads_on(abbreviation: str) -> bool:
    """Whether it leads up to the next word, as a title does."""
    word = abbreviation.removesuffix(".")
    return _LEADING_WORD.fullmatch(word) is not None
