"""`evaluate`'s report, for the terminal."""

from collections.abc import Iterator

from refparse.display.widths import shown
from refparse.metrics.report import UNITS, ScoreReport

CONFUSIONS_SHOWN = 10
_MEASURES = {
    "uas": "words with the right head",
    "las": "words with the right head and label",
    "da": "words with the right head, of those that are not roots",
    "ra": "gold roots found",
    "cm": "sentences with every scored head right",
    "upos": "words with the right tag",
    "feats": "words with the right universal features",
    "lemmas": "words with the right lemma",
}


def report_lines(report: ScoreReport, details: bool) -> Iterator[str]:
    yield from _scores(report)
    yield ""
    yield rules_used(report)
    yield from _counts(report)
    for path, rows in report.get("comparisons", {}).items():
        yield ""
        yield from _comparison(report, path, rows)
    if details:
        yield ""
        yield from _scores_by_kind("arc length", report["by_length"])
        yield ""
        yield from _scores_by_kind("label", report["by_label"])
        yield ""
        yield from _confusions(report)


def rules_used(report: ScoreReport) -> str:
    subtypes = "count" if report["labels"] == "whole" else "are ignored"
    return f"Punctuation: {report['punctuation']} ({report['punctuation_rule']}). Label subtypes {subtypes}."


def _scores(report: ScoreReport) -> Iterator[str]:
    for name, meaning in _MEASURES.items():
        if report[name] is not None:
            heading = name.upper()
            digits = 10 - len(heading)  # so that the figures end in one column
            yield f"{heading} {report[name]:{digits}.2f}  {meaning}"
    segmentation = {unit.title(): report[f"{unit}_f1"] for unit in UNITS}
    if min(segmentation.values()) < 100:
        yield ""
        yield "F1: " + ", ".join(f"{unit} {f1:.2f}" for unit, f1 in segmentation.items())


def _counts(report: ScoreReport) -> Iterator[str]:
    sentences = _counted(report["sentences"], "sentence")
    words = _counted(report["words_scored"], "word")
    yield f"{sentences}, {words} scored, {report['words_left_out']:,} left out."
    for fault in ("several_roots", "cycles"):
        count = report[f"predicted_with_{fault}"]
        if count:
            yield f"Predicted sentences with {fault.replace('_', ' ')}: {count:,}."


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _comparison(report: ScoreReport, path: str, rows: ScoreReport) -> Iterator[str]:
    yield f"Paired bootstrap over sentences, two-sided, against {path}"
    yield "    predicted    other  difference      95% interval       p"
    for name, row in rows.items():
        scores = f"{report[name]:10.2f}{row['other']:9.2f}{row['difference']:+12.2f}"
        interval = f"[{row['low']:+.2f}, {row['high']:+.2f}]"
        yield f"{name.upper()}{scores}{interval:>18}{row['p_value']:8.4f}"


def _scores_by_kind(title: str, rows: ScoreReport) -> Iterator[str]:
    width = max(10, *map(len, rows))
    yield f"{title:<{width}}     gold  predicted  precision   recall       F1"
    for kind, row in rows.items():
        figures = "{gold:9,}{predicted:11,}{precision:11.2f}{recall:9.2f}{f1:9.2f}".format_map(row)
        yield shown(kind).ljust(width) + figures


def _confusions(report: ScoreReport) -> Iterator[str]:
    yield "    words  gold label -> predicted label"
    for gold, predicted, count in report["confusions"][:CONFUSIONS_SHOWN]:
        yield f"{count:9,}  {shown(gold)} -> {shown(predicted)}"
