"""Shares the time budget among the stages, and tells a slow target from one that hangs."""

import math

from refparse.auditing.settings import Settings

NOTICEABLE = 0.1  # seconds
STEEP = 2.5  # the growth in time from one length to the next that marks an exponential algorithm


class Pace:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.spent = settings, 0.0
        self.slowest: dict[int, float] = {}  # by length

    @property
    def left(self) -> float:
        return self.settings.budget - self.spent

    @property
    def timeout(self) -> float:
        return max(self.settings.timeout, 5 * max(self.slowest.values(), default=0))

    def note(self, words: int, seconds: float) -> None:
        """The first call is free, since it may compile a kernel."""
        self.spent += seconds if self.slowest else 0
        self.slowest[words] = max(self.slowest.get(words, 0), seconds if self.slowest else 0)

    def share(self, words: int, stages_left: int) -> float:
        """The seconds for one stage. Short sentences find most bugs, so they get more."""
        return self.left * min(1, (3 if words <= 6 else 1) / max(stages_left, 1))

    def is_out_of_reach(self, words: int) -> bool:
        """Whether time has grown so steeply that a first call of this length would take too long."""
        if words in self.slowest or len(times := self._times_below(words)) < 3:
            return False
        first, second, last = times[-3:]
        steep = last > NOTICEABLE and last > STEEP * second > STEEP**2 * first > 0
        return steep and last * last / second > min(self.left, self.settings.timeout / 3)

    def explains_silence(self, words: int) -> bool:
        """Whether a timeout may be slowness: time was noticeable already, and was growing with length."""
        times = [seconds for seconds in self._times_below(words) if seconds > 0]
        return bool(times) and times[-1] > max(NOTICEABLE, 2 * min(times[:-1], default=math.inf))

    def _times_below(self, words: int) -> list[float]:
        return [seconds for length, seconds in sorted(self.slowest.items()) if length < words]
