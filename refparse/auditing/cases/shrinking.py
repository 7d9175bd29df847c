"""Makes a failing call smaller while it still fails as badly: few sentences, few words, small integers."""

import math
import time
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from refparse.auditing.cases.calls import AuditCase, Call, Finding, ReplyProblem
from refparse.auditing.kinds import Kind
from refparse.auditing.truth.rounding import as_meant, ignored_cells, rounded

MOST_TRIES = 3000
SCORES_A_TRY = 2000  # a try counts once more for every so many scores in it
FEW = 20  # items, which are few enough to try leaving out each
LARGE = 25  # the size past which a score is out of the ordinary


def oddities(call: Call, kind: Kind) -> frozenset[str]:
    """What is out of the ordinary in a call, in the report's words."""
    settings = kind.settings
    found = set()
    for case in set(call.cases):
        if not case.has_scores:
            continue
        scores = as_meant(case.values, settings)
        is_infinite = np.isinf(scores)
        if not settings.supports("ignored-cells"):  # then the audit itself blanks those
            is_infinite &= ~ignored_cells(len(scores))
        if is_infinite.any():
            found.add("weights of 0" if settings.weights else "scores of -inf")
        if (np.abs(scores[np.isfinite(scores)]) > LARGE).any():
            found.add("extreme weights" if settings.weights else "large scores")
    if math.isnan(call.padding):
        found.add("NaN in the padding")
    if abs(call.padding) > LARGE:
        found.add("large values in the padding")
    return frozenset(found)


class Shrinker:
    """Tries simpler calls. `fails` puts one to the target, and gives its problem if the fault is the same."""

    def __init__(self, kind: Kind, fails: Callable[[Call], ReplyProblem | None], seconds: float) -> None:
        self.kind = kind
        self.fails = fails
        self.deadline = time.monotonic() + seconds
        self.tried: set[int] = set()
        self.tries = 0

    def shrink(self, finding: Finding) -> Finding:
        """After a success it goes on from the same place among the simpler calls, and then starts again."""
        place = 0
        while True:
            success = self._first_simpler_failure(finding, place)
            if success:
                finding, place = success
            elif place > 0:
                place = 0
            else:
                return finding

    def _first_simpler_failure(self, finding: Finding, start: int) -> tuple[Finding, int] | None:
        size = _size(finding.call)
        known_oddities = oddities(finding.call, self.kind)
        for place, call in islice(enumerate(_simpler_calls(finding, self.kind)), start, None):
            if self.tries >= MOST_TRIES or time.monotonic() > self.deadline:
                return None
            if not call.mixes_lengths:
                call = call._replace(padding=0.0)
            key = hash(call.key)
            if key in self.tried or _size(call) >= size or oddities(call, self.kind) - known_oddities:
                continue
            self.tried.add(key)
            self.tries += 1 + sum(case.values.size for case in call.cases) // SCORES_A_TRY
            problem = self.fails(call) if self._is_fair(call) else None
            if problem:
                return Finding(call, problem), place
        return None

    def _is_fair(self, call: Call) -> bool:
        if call.mixes_lengths and not self.kind.settings.supports("mixed-lengths"):
            return False
        return all(map(self.kind.admits, call.cases))


def _size(call: Call) -> tuple[float, ...]:
    """Orders calls from the simple to the complex."""
    cells = np.concatenate([case.values.ravel() for case in call.cases]).clip(min=-1e20)
    words = sum(case.words for case in call.cases)
    extras = sum(len(each) if isinstance(each, list) else each for each in call.cases[0].extras.values())
    fraction_digits = sum(int(np.count_nonzero(cells * 16**digits % 1)) for digits in (0, 1, 2, 4, 6))
    magnitude = np.log2(1 + np.abs(cells)).sum() + np.count_nonzero(cells)
    return words, extras, call.padding != 0, fraction_digits, magnitude


def _chunks(count: int) -> Iterator[range]:
    """Halves, then quarters, and so on down to single items. Of many items, only those at the two ends."""
    size = count
    while size > 1:
        size = (size + 1) // 2
        stops = range(count, size - 1, -size) if count <= FEW else (count, size)
        for stop in stops:
            yield range(stop - size, stop)


def _simpler_calls(finding: Finding, kind: Kind) -> Iterator[Call]:
    """The boldest cuts come first."""
    call = finding.call
    cases = call.cases
    blamed = finding.problem.sentence
    yield call._replace(padding=0.0)
    if len(cases) > 1:
        yield call._replace(cases=(cases[blamed],))
        for rows in _chunks(len(cases)):
            yield call._replace(cases=cases[: rows.start] + cases[rows.stop :])
        for places in _chunks(call.words):
            shorter = {case: _without(case, places, kind) for case in set(cases)}
            yield call._replace(cases=tuple(shorter[case] for case in cases))
        zeroed = {case: AuditCase(np.zeros_like(case.values)) for case in set(cases)}
        only_blamed = [case if row == blamed else zeroed[case] for row, case in enumerate(cases)]
        yield call._replace(cases=tuple(only_blamed))
    first_others = [row for row in range(min(len(cases), 4)) if row != blamed]
    for row in [blamed, *first_others]:
        for simpler in _simpler_cases(cases[row], kind):
            yield call._replace(cases=(*cases[:row], simpler, *cases[row + 1 :]))


def _simpler_cases(case: AuditCase, kind: Kind) -> Iterator[AuditCase]:
    for places in _chunks(case.words):
        yield _without(case, places, kind)
    for extras in kind.simpler_extras(case):
        yield AuditCase(case.values, case.extras | extras)
    if case.has_scores:
        for values in _simpler_matrices(case.values, kind.settings.transposed):
            yield AuditCase(rounded(values, kind.settings.precision), case.extras)


def _without(case: AuditCase, places: range, kind: Kind) -> AuditCase:
    """The sentence without the words at these places, counted from 0, unless it has no others."""
    gone = range(places.start + 1, places.stop + 1)
    kept = [node for node in range(case.words + 1) if node not in gone]
    if len(kept) == 1:
        return case
    extras = kind.extras_without(case, gone)
    if case.has_scores:
        return AuditCase(case.values[np.ix_(kept, kept)], extras)
    # In a gold tree, a word that loses its head goes to its nearest ancestor that is kept.
    heads = np.array([0, *case.values])
    for word in gone:
        heads[heads == word] = heads[word]
    return AuditCase(np.searchsorted(kept, heads[kept[1:]]), extras)


def _simpler_matrices(values: np.ndarray, transposed: bool) -> Iterator[np.ndarray]:
    yield np.zeros_like(values)
    ignored = ignored_cells(len(values))
    yield np.where(ignored.T if transposed else ignored, 0, values)
    for stand_in in (0, -9):
        yield np.nan_to_num(values, neginf=stand_in)
    yield from _with_fewer_digits(values)
    for chunk in _chunks(len(values)):
        is_chosen = np.isin(range(len(values)), chunk)
        yield np.where(is_chosen[:, None], 0, values)  # rows
        yield np.where(is_chosen, 0, values)  # columns
    if np.count_nonzero(values) <= FEW**2:
        yield from _with_one_cell_smaller(values)


def _with_fewer_digits(values: np.ndarray) -> Iterator[np.ndarray]:
    finite = values[np.isfinite(values)].tolist() or [0]
    centred = values - np.median(finite)
    half_range = np.ptp(finite) / 2 or 1
    for steps in (1, 2, 4, 9, 99):
        yield (centred * steps / half_range).round()
    for factor in (0.001, 0.1, 0.5, 1, 2, 10, 100):
        yield (values * factor).round()
    for digits in (1, 2, 4, 6):
        yield (values * 16**digits).round() / 16**digits


def _with_one_cell_smaller(values: np.ndarray) -> Iterator[np.ndarray]:
    for row, column in np.argwhere(values):
        value = values[row, column] if values[row, column] > -np.inf else -9
        first_digit_only = float(f"{value:.0e}")
        for smaller in (0, np.sign(value), first_digit_only, round(value / 2), round(value)):
            changed = values.copy()
            changed[row, column] = smaller
            yield changed
