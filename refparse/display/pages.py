"""Self-contained web pages, and their SVG pictures of trees."""

import json
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import accumulate, zip_longest

from refparse.corpus.sentences import Sentence
from refparse.corpus.trees import NO_HEAD
from refparse.display.widths import shown, width
from refparse.metrics.attachment import Attachment, scored

CELL, GAP, LEVEL, ROW = 9, 18, 22, 42  # pixels: a character, a space, an arc's rise, the words and tags
_GROUP, _PATH = "<g class='{}' data-node='{}'>{}</g>", "<path d='{}' fill='none' stroke='currentColor'/>"
Heads = Sequence[int]
Row = Sequence[str]


def tree_svg(words: Row, tags: Row, heads: Heads, labels: Row, below: tuple[Heads, Row] = ((), ())) -> str:
    """Word i has the class `word` and `data-node="i"`; an arc into it has the class `arc` and the same."""
    rows = (map(shown, row) for row in (words, tags, labels, below[1]))
    nodes = [("ROOT", "", "", ""), *zip_longest(*rows, fillvalue="")]
    widths = [CELL * max(width(word), 0.8 * max(map(width, small))) + GAP for word, *small in nodes]
    centres = [round(end - size / 2) for end, size in zip(accumulate(widths), widths)]
    parts, edges = [], [0, ROW]
    for side, (base, outward, tree) in enumerate([(0, -1, heads), (ROW, 1, below[0])]):
        for node, level in sorted(_levels(tree).items()):
            head, end, far = tree[node - 1], centres[node], base + outward * LEVEL * level
            # An arc leaves its head nearer the middle the higher it rises, so that no two cross.
            start = centres[head] + (1 if node > head else -1) * (3 + 12 // level)
            line = f"M{start} {base}V{far}H{end}V{base}m-3 {7 * outward}l3 {-7 * outward} 3 {7 * outward}"
            label = _text(nodes[node][2 + side], (start + end) // 2, far + 4 + 8 * outward, 11)
            parts.append(_GROUP.format("arc", node, _PATH.format(line) + label))
            edges.append(far + 16 * outward)
    for node, ((word, tag, *_), x) in enumerate(zip(nodes, centres)):
        parts.append(_GROUP.format("word", node, _text(word, x, 18, 14) + _text(tag, x, 35, 11)))
    across, down = round(sum(widths)), max(edges) - min(edges)
    return (
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{across}' height='{down}' role='img' "
        f"viewBox='0 {min(edges)} {across} {down}' aria-label='dependency tree' font-family='monospace' "
        f"text-anchor='middle' fill='currentColor'>{''.join(parts)}</svg>"
    )


def _text(text: str, x: int, y: int, size: int) -> str:
    return f"<text x='{x}' y='{y}' font-size='{size}'>{escape(text)}</text>"


def _levels(heads: Heads) -> dict[int, int]:
    """By dependent: each arc stands one level beyond the shorter ones that it overlaps."""
    highest, levels = [0] * len(heads), {}  # over each gap between two nodes
    for node, head in sorted(enumerate(heads, 1), key=lambda arc: abs(arc[0] - arc[1])):
        if head != NO_HEAD:
            first, last = sorted((node, head))
            levels[node] = max(highest[first:last], default=0) + 1
            highest[first:last] = [levels[node]] * (last - first)
    return levels


def page(template: str, **data: object) -> str:
    head, body = ((files(__package__) / name).read_text("utf-8") for name in ("page_head.html", template))
    # With these two escaped, no word can end the script, or keep it from ending.
    literal = json.dumps(data, separators=(",", ":")).replace("</", "<\\/").replace("<!", "<\\u0021")
    return head.replace("{DATA}", literal) + body


def errors_page(gold: Sequence[Sentence], attachments: Sequence[Sequence[Attachment]], heading: str) -> str:
    sentences = []
    for sentence, words in zip(gold, attachments):
        if errors := [word._asdict() for word in scored(words) if not word.has_head_and_label]:
            _, gold_heads, heads, gold_labels, labels, _ = zip(*words)
            picture = tree_svg(sentence.words, sentence.tags(), gold_heads, gold_labels, (heads, labels))
            sentences.append({"place": sentence.place(), "picture": picture, "errors": errors})
    return page("errors_page.html", heading=heading, total=len(gold), sentences=sentences)
