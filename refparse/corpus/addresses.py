"""Patterns for web addresses, mail addresses, domains and file names. Each is one word."""

# A name's last part is as a rule short and in lower case. These are the common ones that may not be.
_KNOWN_ENDINGS = """
    com org net edu gov pdf doc docx xls xlsx ppt pptx txt csv jpg jpeg png gif zip exe htm html
    online store cloud email museum travel ipynb parquet conllu swift xhtml config sqlite
"""
# After a full stop, one of these more likely shows a missing space than a name.
_COMMON_WORDS = """
    a i am an as at be by do go he if in is it me my no of oh ok on or so to up us we
    all and any are but can did for get had has her him his how its let not now our see she the too was
    who why yes you also been does from good have here just like more some than that them then they this
    very well were what when will with your
"""


def address_pattern(letters: str) -> str:
    """`letters` is the inside of a character class: those that an address may hold, with digits and `_`.

    Each repeat that can fail is bounded, so that the time is linear in the text.
    """
    return "|".join([_mail_address(letters), _web_address(letters), _dotted_name(letters)])


def _rest_of_url(letters: str) -> str:
    """A path or a query. Its brackets are matched, and it ends in no mark of punctuation."""
    inner = rf"[{letters}\-.~:/?#@!$&*+=%;]"
    last = rf"[{letters}/=#%+]|[-~](?![-~])"
    bracketed = rf"\((?:{inner}|,){{,200}}\)|\[{inner}{{,200}}\]"
    # A comma stays between coordinates and in a query's list, and an apostrophe in a page's name.
    comma = r",(?=[-,]?\d)"
    listed = rf"=[{letters}]{{1,40}}(?:,(?!https?:|www\.)[{letters}]{{1,40}})+"
    apostrophe = rf"'(?=[{letters}]{{1,40}}_)"
    marks = r"(?:[?!:;@$&*~-]|\.(?!\.\.)){1,8}"
    return rf"(?:{listed}|{last}|{bracketed}|{comma}|{apostrophe}|{marks}(?=[{letters}/=#%+]))"


def _web_address(letters: str) -> str:
    start = r"(?i:[a-z]{2,10}://|www\.|mailto:|doi:(?=10\.))"
    return rf"(?<![{letters}]){start}{_rest_of_url(letters)}++"


def _mail_address(letters: str) -> str:
    name = rf"[{letters}](?:[{letters}.+-]|(?<=\b[OoDd])'){{,63}}"
    return rf"(?<![{letters}]){name}@[{letters}-]{{1,63}}(?:\.[{letters}-]{{1,63}})+"


def _dotted_name(letters: str) -> str:
    """A domain or a file's name, with any folders before it, and any port and path after it."""
    part = rf"[{letters}](?:[{letters}]|-(?!-)){{,62}}+"
    folders = rf"(?:~?/|\.\.?/|[A-Z]:\\)?(?:{part}[/\\]){{,8}}"
    known = "|".join(f"{_KNOWN_ENDINGS} {_KNOWN_ENDINGS.upper()} Com Org".split())
    common = "|".join(_COMMON_WORDS.split())
    short = r"(?:[a-z][a-z0-9]{1,3}|7z|(?<=\w\w\.)[chR])"
    endings = [
        rf"(?:{part}\.){{1,8}}(?:{known}|(?!(?:{common})\b){short})",
        rf"(?:{part}\.){{2,8}}[a-z]{{2,20}}",  # three parts are no slip of the keys
        rf"{part}\.[a-z]{{2}}(?=/\w)",  # nor is a path
    ]
    path = rf"(?::\d{{2,5}}\b)?(?:(?:/|\?(?=\w{{1,40}}=)){_rest_of_url(letters)}*+)?"
    start = rf"(?<![{letters}])(?![a-z]\.[a-z]\.)"  # e.g. and i.e. start no name
    return rf"{start}{folders}(?:{'|'.join(endings)})(?![{letters}]){path}"
