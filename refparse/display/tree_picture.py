"""Where a tree's words and arcs go in a picture, and the picture as SVG. All sizes are in pixels."""

from collections.abc import Sequence
from html import escape
from itertools import accumulate, pairwise

from refparse.corpus.trees import NO_HEAD
from refparse.display.widths import shown, width

CHARACTER = 9  # the width of one in a word
SMALL_CHARACTER = 0.8 * CHARACTER  # and of one in a tag or a label
GAP = 18  # between two words
LEVEL = 22  # how far an arc rises above the arcs that it spans
ROW = 42  # the height of the words with their tags
LABEL_ROOM = 18  # above the highest arc


def node_edges(words: Sequence[str], *small_rows: Sequence[str]) -> list[int]:
    """Node i lies between edges i and i + 1, and node 0 is ROOT. A word has room for its tag and label."""
    widths: list[float] = [CHARACTER * len("ROOT") + GAP]
    for word, *small_texts in zip(words, *small_rows, strict=True):
        widest_small = max(map(width, small_texts))
        widths.append(max(CHARACTER * width(word), SMALL_CHARACTER * widest_small) + GAP)
    return [round(edge) for edge in accumulate(widths, initial=0)]


def arc_levels(heads: Sequence[int]) -> list[int]:
    """For each word, how high its arc stands: one level above the shorter arcs that it overlaps.

    A word with no head has level 0.
    """
    levels = [0] * len(heads)
    highest = [0] * len(heads)  # over each gap between two nodes
    words = [word for word, head in enumerate(heads, 1) if head != NO_HEAD]
    for word in sorted(words, key=lambda word: abs(word - heads[word - 1])):
        first, last = sorted([word, heads[word - 1]])
        level = max(highest[first:last], default=0) + 1
        highest[first:last] = [level] * (last - first)
        levels[word - 1] = level
    return levels


def tree_svg(words: Sequence[str], tags: Sequence[str], heads: Sequence[int], labels: Sequence[str]) -> str:
    """Word i has the class `word` and `data-node="i"`; the arc into it has the class `arc` and the same."""
    words = [shown(word) for word in words]
    tags = [shown(tag) for tag in tags] or [""] * len(words)
    labels = [shown(label) for label in labels]
    edges = node_edges(words, tags, labels)
    centres = [(left + right) // 2 for left, right in pairwise(edges)]
    levels = arc_levels(heads)

    parts = []
    for node, (head, label, level) in enumerate(zip(heads, labels, levels), 1):
        if head != NO_HEAD:
            parts.append(_group("arc", node, _arc(centres[head], centres[node], level, label)))
    for node, (word, tag, x) in enumerate(zip(["ROOT", *words], ["", *tags], centres)):
        parts.append(_group("word", node, _text(word, x, y=18, size=14) + _text(tag, x, y=35, size=11)))

    # The arcs stand on the line y = 0, and the words hang below it.
    above = LEVEL * max(levels) + LABEL_ROOM
    return (
        f"<svg xmlns='http://www.w3.org/2000/svg' width='{edges[-1]}' height='{above + ROW}' "
        f"viewBox='0 {-above} {edges[-1]} {above + ROW}' role='img' aria-label='dependency tree' "
        f"font-family='monospace' text-anchor='middle' fill='currentColor'>{''.join(parts)}</svg>"
    )


def _arc(head_x: int, word_x: int, level: int, label: str) -> str:
    # An arc leaves its head nearer the middle the higher it rises, so that no two cross.
    offset = 3 + 12 // level
    start_x = head_x + offset if word_x > head_x else head_x - offset
    top = -LEVEL * level
    line = f"M{start_x} 0 V{top} H{word_x} V0"
    arrowhead = "m-3 -7 l3 7 l3 -7"
    path = f"<path d='{line} {arrowhead}' fill='none' stroke='currentColor'/>"
    return path + _text(label, (start_x + word_x) // 2, y=top - 4, size=11)


def _text(text: str, x: int, y: int, size: int) -> str:
    return f"<text x='{x}' y='{y}' font-size='{size}'>{escape(text)}</text>"


def _group(kind: str, node: int, content: str) -> str:
    return f"<g class='{kind}' data-node='{node}'>{content}</g>"
