"""The calls of an audit, in one stage for each sentence length.

The flags and the seed alone fix them. A stage does not depend on the later ones, so an audit that stops
after the stage of N words has made exactly the calls of `--max-length N`.
"""

import math
from collections import deque
from collections.abc import Iterator
from itertools import cycle, islice
from typing import NamedTuple

import numpy as np

from refparse.auditing.cases.calls import AuditCase, Call
from refparse.auditing.cases.families import FAMILIES, Draw, MatrixMaker
from refparse.auditing.kinds import Kind
from refparse.auditing.truth.rounding import as_sent

# Around each power of two, n + 1 meets it and passes it, and so does n.
_AROUND_POWERS = [power + step for power in (32, 64, 128, 256, 512) for step in (-1, 0, 1)]
LENGTHS = sorted([*range(1, 19), 20, 23, 26, 30, 40, 50, 62, 80, 100, 126, 160, *_AROUND_POWERS])
# How many random calls a stage has, if its sentences have up to so many words.
CALLS_UP_TO = {6: 240, 10: 120, 18: 40, 33: 20, 65: 12, 160: 6, 257: 3, math.inf: 1}
# The sizes of the large batches, by the length of their longest sentence.
BATCHES = {
    2: [33, 65, 130],
    8: [2**power + step for power in range(3, 11) for step in (0, 1)],
    20: [16, 64, 257, 1025],
    40: [8, 33, 128],
    65: [17, 65],
    129: [5, 33],
    257: [5],
    513: [2],
}
REPEATS = "repeats"


class Stage(NamedTuple):
    words: int
    calls: list[Call]


class CasePlan:
    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.settings = kind.settings
        self.rng = np.random.default_rng(self.settings.seed)
        self.draws = {name: cycle(draws) for name, draws in FAMILIES.items() if self.settings.supports(name)}
        # Families take turns, and each carries on from stage to stage, so that any few calls are varied.
        self.turns = cycle(self.draws)
        # A bug that needs a long sentence shows best where the best tree is sure, random, deep or wide.
        self.long_turns = cycle(["peaked", "gaussian", "chains-and-long-arcs"])
        self.paddings = cycle(self._junk())
        self.to_repeat: deque[Call] = deque()

    def _junk(self) -> list[float]:
        """The values that take turns in the padding."""
        junk = [0.0, 1000.0, 2.0**14 if self.settings.precision == "float16" else 2.0**30]
        if not self.settings.weights:
            junk.append(-1000.0)
        if self.settings.supports("nan-padding"):
            junk.append(math.nan)
        return junk

    def stages(self) -> Iterator[Stage]:
        longest = self.settings.max_length
        shorter = [words for words in LENGTHS if words < longest]
        for words in [*shorter, longest]:
            calls = [
                *self._random_calls(words),
                *self._systematic_calls(words),
                *self._large_batches(words),
                *self._one_score_apart(words),
            ]
            calls = [call for call in calls if call.cases]
            if words <= 6:
                self.to_repeat.extend(calls[:6])
            yield Stage(words, [*calls, *self._repeats()])

    def _call(self, family: str, cases: list[AuditCase]) -> Call:
        """A call of those cases that can fairly be asked, which may be none."""
        call = Call(family, tuple(filter(self.kind.admits, cases)))
        if self.settings.padded and call.mixes_lengths:
            return call._replace(padding=next(self.paddings))
        return call

    def _random_calls(self, words: int) -> list[Call]:
        usual_count = next(count for longest, count in CALLS_UP_TO.items() if words <= longest)
        count = usual_count * self.kind.share_of_calls
        if self.settings.takes_batches:
            count /= 2
        families = list(islice(self.long_turns, min(usual_count, 3))) if words > 18 else []
        families += islice(self.turns, max(0, int(count) - len(families)))
        return [self._random_call(family, words) for family in families]

    def _random_call(self, family: str, words: int) -> Call:
        draw = next(self.draws[family])
        # A sentence without a tree gets ordinary neighbours, whose answers it must not spoil.
        neighbour: Draw = MatrixMaker.gaussian if family == "no-tree" else draw
        draws = [draw] + [neighbour] * (self._batch_size(words) - 1)
        cases = self._sentences(draws, words, mixed=self.rng.random() < 0.7)
        return self._call(family if cases[0].has_scores else "random-states", cases)

    def _batch_size(self, words: int) -> int:
        if not self.settings.takes_batches or words > 160:
            return 1
        # A batch of n + 1 sentences has three equal axes, which hides a mix-up from any check of shapes.
        sizes = [1, 2, 2, 3, 3, 4, words + 1, 9] if words <= 5 else [1, 2, 3]
        return int(self.rng.choice(sizes))

    def _sentences(self, draws: list[Draw], words: int, mixed: bool) -> list[AuditCase]:
        """One case for each draw, in a random order. If `mixed`, all but the first may be shorter."""
        lengths = [words] * len(draws)
        if mixed and self.settings.supports("mixed-lengths"):
            lengths[1:] = self.rng.integers(1, words + 1, len(draws) - 1).tolist()
        cases = [self.kind.drawn(self.rng, draw, length) for draw, length in zip(draws, lengths)]
        return [cases[index] for index in self.rng.permutation(len(cases))]

    def _systematic_calls(self, words: int) -> Iterator[Call]:
        size = 8 if self.settings.takes_batches else 1
        for family, cases in self.kind.systematic(self.rng, words).items():
            for start in range(0, len(cases), size):
                yield self._call(family, cases[start : start + size])

    def _large_batches(self, words: int) -> Iterator[Call]:
        """Odd sizes mix lengths. The rows are dealt from a few sentences, whose truth is found once."""
        if not self.settings.takes_batches:
            return
        for size in BATCHES.get(words, []):
            distinct = min(size, 2 + 400 // words)
            draws = list(islice(cycle(FAMILIES["peaked"] + FAMILIES["gaussian"]), distinct))
            few = self._sentences(draws, words, mixed=size % 2 == 1 or words > 257)
            yield self._call("large-batches", [few[row % distinct] for row in self.rng.permutation(size)])

    def _one_score_apart(self, words: int) -> list[Call]:
        """Two calls that a cache with a careless key takes for one."""
        if words > 65:
            return []
        scores = self.rng.normal(size=(words + 1, words + 1))
        first = self.kind.drawn(self.rng, lambda _: scores, words)
        if not first.has_scores:
            return []
        changed = scores.copy()
        changed[max(words // 2 - 1, 0), words // 2 + 1] += 8  # in the middle, far from the matrix's edges
        second = AuditCase(as_sent(changed, self.settings), first.extras)
        return [self._call(REPEATS, [first]), self._call(REPEATS, [second])]

    def _repeats(self) -> list[Call]:
        """Two short calls again, twice each. They show what a longer sentence, or the same, leaves behind."""
        chosen = [call._replace(family=REPEATS) for call in islice(self.to_repeat, 2)]
        self.to_repeat.rotate(-2)
        return [call for call in chosen for _ in range(2)]
