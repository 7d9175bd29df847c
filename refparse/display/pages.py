"""Puts a web page together as one file, which fetches nothing."""

import json
import re
from importlib.resources import files

_SCRIPT_FILE = re.compile(r'<script src="([\w.]+)"></script>')


def page(template: str, **data: object) -> str:
    """The common head, and the template with its scripts written in. They find the keywords in `data`."""
    literal = json.dumps(data, separators=(",", ":"))
    # With these two escaped, no word can end the script, or keep it from ending.
    literal = literal.replace("</", "<\\/").replace("<!", "<\\u0021")
    head = _read("page_head.html").replace("{DATA}", literal)
    body = _SCRIPT_FILE.sub(lambda match: f"<script>\n{_read(match[1])}</script>", _read(template))
    return head + body


def _read(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")
