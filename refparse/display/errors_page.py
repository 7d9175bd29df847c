"""The page of `evaluate --html`: the gold and the predicted tree of each sentence that has errors."""

import heapq
import re
from collections.abc import Sequence
from typing import Any

from refparse.corpus.sentences import EMPTY, Sentence
from refparse.display.pages import page
from refparse.display.scores_text import rules_used
from refparse.display.tree_picture import LABEL_ROOM, LEVEL, ROW, arc_levels, node_edges
from refparse.display.widths import shown
from refparse.metrics.attachment import Attachment, scored
from refparse.metrics.report import ScoreReport

MAX_DRAWN = 5_000  # sentences whose trees the page holds. The others can still be searched for.


def errors_page(
    gold: Sequence[Sentence], attachments: Sequence[Sequence[Attachment]], report: ScoreReport, name: str
) -> str:
    """`name` is the predicted file's. If either file has no labels, only a wrong head is an error."""
    is_labelled = report["labelled"]
    wrong = [_wrong_words(words, is_labelled) for words in attachments]
    with_errors = [index for index, words in enumerate(wrong) if words]
    worst = set(heapq.nlargest(MAX_DRAWN, with_errors, key=lambda index: len(wrong[index])))

    sentences = []
    for index, (sentence, words) in enumerate(zip(gold, attachments, strict=True)):
        entry: dict[str, Any] = {
            "id": _comment(sentence, "sent_id") or str(index + 1),
            "line": sentence.first_line,
            "text": _comment(sentence, "text") or shown(" ".join(sentence.words)),
            "scored": len(scored(words)),
            "wrong": wrong[index],
        }
        if index in worst:
            entry["trees"] = _trees(sentence, words, is_labelled)
        else:
            entry["hiddenWords"] = [shown(word) for word in sentence.words if word not in entry["text"]]
        sentences.append(entry)

    heading = f"{name}: UAS {report['uas']:.2f}"
    if is_labelled:
        heading += f", LAS {report['las']:.2f}"
    return page(
        "errors_page.html",
        heading=heading,
        rules=rules_used(report),
        isLabelled=is_labelled,
        goldFile=gold[0].source,
        sizes={"level": LEVEL, "row": ROW, "labelRoom": LABEL_ROOM},
        sentences=sentences,
    )


def _wrong_words(words: Sequence[Attachment], is_labelled: bool) -> list[int]:
    if is_labelled:
        return [each.word for each in scored(words) if not each.has_head_and_label]
    return [each.word for each in scored(words) if not each.has_head]


def _comment(sentence: Sentence, name: str) -> str:
    """The value in a comment such as `# sent_id = 12`, or "" if the sentence has none."""
    for line in sentence.lines:
        match = re.match(rf"#\s*{name}\s*=(.*)", line)
        if match:
            return shown(match[1].strip())
    return ""


def _trees(sentence: Sentence, words: Sequence[Attachment], is_labelled: bool) -> dict[str, Any]:
    """What two_trees.js draws from. It is far smaller than the finished picture."""
    forms = [shown(form) for form in sentence.words]
    tags = [shown(tag) for tag in sentence.tags()]
    gold = _tree([each.gold_head for each in words], [each.gold_label for each in words])
    predicted_labels = [each.predicted_label if is_labelled else "" for each in words]
    predicted = _tree([each.predicted_head for each in words], predicted_labels)
    edges = node_edges(forms, tags, gold["labels"], predicted["labels"])
    return {"words": forms, "tags": tags, "edges": edges, "gold": gold, "predicted": predicted}


def _tree(heads: list[int], labels: list[str]) -> dict[str, Any]:
    labels = ["" if label == EMPTY else shown(label) for label in labels]
    return {"heads": heads, "labels": labels, "levels": arc_levels(heads)}
