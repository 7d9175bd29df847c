"""What an audit of a trace found, over all its sentences."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from refparse.auditing.report import FAIL, PASS, printable
from refparse.auditing.targets.protocol import brief, spelled
from refparse.auditing.traces.layers import PARSER_LAYERS, SCORER_LAYERS
from refparse.auditing.traces.replay import Measurement, TraceDifference
from refparse.display.widths import table

# No quantity is computed from a later one within a step, so the first that differs is the one to mend.
ORDER = [
    *(f"scorer/{layer}" for layer in SCORER_LAYERS),
    "scores",
    *(f"{parser}/{layer}" for layer in PARSER_LAYERS for parser in ("base", "ch")),
    "log_probabilities",
    "rewards",
    "choice",
    "state",
    "length",
]
MOST_LISTED = 10  # sentences that differ
# What the words of the sentences that differ may have in common.
TRAITS: dict[str, Callable[[str], bool]] = {
    "a digit": lambda word: any(map(str.isdecimal, word)),
    "a capital letter": lambda word: word != word.lower(),
    "a character outside ASCII": lambda word: not word.isascii(),
}


class ComparedSentence(NamedTuple):
    number: int  # from 1
    words: Sequence[str]
    steps: int
    compared: dict[str, Measurement | None]  # by quantity
    differences: dict[str, TraceDifference]  # the first in each quantity

    @property
    def first_difference(self) -> TraceDifference:
        """That of the earliest step, since a wrong state or choice makes all that follows differ."""

        def when(difference: TraceDifference) -> tuple[int, int]:
            step = -1 if difference.step is None else difference.step
            return step, ORDER.index(difference.quantity)

        return min(self.differences.values(), key=when)


@dataclass
class TraceReport:
    target: str
    sentences: list[ComparedSentence]

    @property
    def differing(self) -> list[ComparedSentence]:
        return [sentence for sentence in self.sentences if sentence.differences]

    @property
    def verdict(self) -> str:
        return FAIL if self.differing else PASS

    @property
    def steps(self) -> int:
        return sum(sentence.steps for sentence in self.sentences)

    @property
    def finding(self) -> dict[str, Any] | None:
        """The first difference. A small fault may pass in its own layer in some sentences, and show later."""
        if not self.differing:
            return None
        return _fields(min(self.differing, key=lambda each: ORDER.index(each.first_difference.quantity)))

    def quantities(self) -> dict[str, dict[str, Any]]:
        """For each quantity that was compared: in how many sentences, and how well it agreed."""
        summaries = {}
        for quantity in ORDER:
            measurements = [each.compared[quantity] for each in self.sentences if quantity in each.compared]
            if not measurements:
                continue
            differing = sum(quantity in sentence.differences for sentence in self.sentences)
            summary: dict[str, Any] = {"sentences": len(measurements), "differing": differing}
            numeric = [each for each in measurements if each]
            if numeric:
                error, tolerance, share = reduce(Measurement.merged, numeric)
                summary |= {"largest_error": error, "tolerance": tolerance, "share_of_tolerance": share}
            summaries[quantity] = summary
        return summaries

    def clues(self) -> list[str]:
        """What sets the sentences that differ apart from the others."""
        differing = self.differing
        others = [sentence for sentence in self.sentences if not sentence.differences]
        if len(differing) < 2 or not others:
            return []
        clues = []
        for trait, has_it in TRAITS.items():
            others_with_it = sum(any(map(has_it, sentence.words)) for sentence in others)
            if all(any(map(has_it, each.words)) for each in differing) and others_with_it < len(others) / 2:
                clues.append(f"Each of them has {trait}, as do {others_with_it} of the {len(others)} others.")
        shortest = min(len(sentence.words) for sentence in differing)
        if all(len(sentence.words) < shortest for sentence in others):
            clues.append(f"Each of them has at least {shortest} words, and no other sentence has.")
        return clues

    def as_json(self) -> str:
        report = {
            "kind": "trace",
            "target": self.target,
            "verdict": self.verdict,
            "passed": self.verdict == PASS,
            "sentences": len(self.sentences),
            "steps": self.steps,
            "compared": self.quantities(),
            "clues": self.clues(),
            "finding": self.finding,
            "findings": [_fields(sentence) for sentence in self.differing],
        }
        return json.dumps(spelled(report))

    def as_text(self) -> str:
        lines = [f"{self.verdict.upper()}: trace {self.target}"]
        finding = self.finding
        if finding:
            lines += [*_finding_lines(finding), "", *self._sentence_lines()]
        else:
            steps = f" and {self.steps} steps" if self.steps else ""  # the scorer alone takes none
            lines.append(f"{len(self.sentences)} sentences{steps} agree.")
        rows = [["compared", "sentences", "that differ", "largest error", "its tolerance"]]
        for quantity, summary in self.quantities().items():
            errors = [
                f"{summary[key]:.2g}" if key in summary else "" for key in ("largest_error", "tolerance")
            ]
            rows.append([quantity, str(summary["sentences"]), str(summary["differing"]), *errors])
        return printable("\n".join([*lines, "", *table(rows, "<>>>>")]))

    def _sentence_lines(self) -> list[str]:
        differing = self.differing
        lines = [f"{len(differing)} of {len(self.sentences)} sentences differ.", *self.clues()]
        for sentence in differing[:MOST_LISTED]:
            first = sentence.first_difference
            lines.append(f"  sentence {sentence.number}, {_when(first.step)}: {first.quantity}, {first.item}")
        if len(differing) > MOST_LISTED:
            lines.append(f"  and {len(differing) - MOST_LISTED} more, which --json lists")
        return lines


def _fields(sentence: ComparedSentence) -> dict[str, Any]:
    return {"sentence": sentence.number, "words": list(sentence.words), **sentence.first_difference._asdict()}


def _when(step: int | None) -> str:
    return "before step 0" if step is None else f"step {step}"


def _finding_lines(finding: dict[str, Any]) -> list[str]:
    where = f"{finding['place']}: sentence {finding['sentence']}, {_when(finding['step'])}"
    found = _value(finding["found"])
    expected = _value(finding["expected"])
    return [
        f"{where}: the first difference is in {finding['quantity']}.",
        f"For {finding['item']}, the trace has {found} and refparse has {expected}.",
        f"words: {' '.join(finding['words'])}",
    ]


def _value(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.7g}"
    return value if isinstance(value, str) else brief(value)
