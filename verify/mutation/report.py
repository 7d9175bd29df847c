"""The survivors, and the share of mutants that were caught."""

import tomllib
from collections import Counter
from pathlib import Path

from .trial import Outcome

CAUGHT, SURVIVED, HARMLESS = VERDICTS = "caught", "survived", "harmless"

_LISTED = tomllib.loads(Path(__file__).with_name("harmless.toml").read_text("utf-8"))["harmless"]
_HARMLESS = {(entry["path"], entry["old"], entry["new"].replace(" ", "")) for entry in _LISTED}


def verdict(outcome: Outcome) -> str:
    if outcome.caught_by:
        return CAUGHT
    if (outcome.path, outcome.old, outcome.new.replace(" ", "")) in _HARMLESS:
        return HARMLESS
    return SURVIVED


def _survivor(outcome: Outcome) -> str:
    if outcome.is_run:
        tried = f"passed {outcome.checks_run} of the {outcome.checks_near} checks that run it"
    else:
        tried = f"passed {outcome.checks_run} nearby checks; none is known to run it"
    return f"refparse/{outcome.path}:{outcome.line} {tried}\n  - {outcome.old}\n  + {outcome.new}\n"


def _table(outcomes: list[Outcome]) -> list[str]:
    counts: dict[str, Counter[str]] = {}
    for outcome in sorted(outcomes, key=lambda each: each.path):
        folder, slash, _ = outcome.path.partition("/")
        counts.setdefault(folder + slash, Counter())[verdict(outcome)] += 1
    rows = [f"{'':14}" + "".join(f"{name:>10}" for name in VERDICTS)]
    for folder, count in counts.items():
        rows.append(f"{folder:14}" + "".join(f"{count[name]:10}" for name in VERDICTS))
    return rows


def report(outcomes: list[Outcome]) -> str:
    counts = Counter(map(verdict, outcomes))
    survivors = [each for each in outcomes if verdict(each) == SURVIVED]
    survivors.sort(key=lambda each: (each.path, each.line))
    counted = counts[CAUGHT] + counts[SURVIVED]
    summary = f"{counts[CAUGHT]} of {counted} mutants caught ({counts[CAUGHT] / max(counted, 1):.1%})"
    if counts[HARMLESS]:
        summary += f", leaving out {counts[HARMLESS]} that harmless.toml lists"
    return "\n".join([*map(_survivor, survivors), *_table(outcomes), "", summary])
