"""Shares the time budget among the stages, and tells a slow target from one that hangs."""

from statistics import median

from refparse.auditing.settings import Settings

STEEP = 2.5  # the growth in time from one length to the next that marks an exponential algorithm
OVERDRAFT = 0.5  # of the budget, so that a slow target still meets each length


class Pace:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.spent, self.slowest = settings, 0.0, 0.0
        self.times: dict[int, list[float]] = {}  # by length
        self.is_warm = False

    @property
    def left(self) -> float:
        return self.settings.budget - self.spent

    @property
    def timeout(self) -> float:
        return max(self.settings.timeout, 5 * self.slowest)

    def note(self, words: int, seconds: float) -> None:
        """The first call is free, since it may compile a kernel."""
        if self.is_warm:
            self.spent, self.slowest = self.spent + seconds, max(self.slowest, seconds)
            self.times.setdefault(words, []).append(max(seconds, 1e-6))
        self.is_warm = True

    def share(self, words: int, stages_left: int) -> float:
        """The seconds for one stage. Short sentences find most bugs, so they get more."""
        fair = self.left * min(1, (3 if words <= 6 else 1) / stages_left)
        return max(fair, self.settings.budget / 100 if self.left > -OVERDRAFT * self.settings.budget else 0)

    def is_out_of_reach(self, words: int) -> bool:
        """Whether time has grown so steeply that a first call of this length would take too long."""
        if words in self.times or len(times := self._times_below(words)) < 3:
            return False
        first, second, last = times[-3:]
        growth = min(last / second, 2 * second / first)
        return last > STEEP * second > STEEP**2 * first and last * growth > self.settings.timeout / 3

    def explains_silence(self, words: int) -> bool:
        """Whether shorter sentences foretold a time within ten times of the timeout."""
        if len(times := self._times_below(words)) < 2:
            return False
        growth = min(max(times[-1] / times[-2], 1), 20)
        return 10 * times[-1] * growth > self.settings.timeout

    def _times_below(self, words: int) -> list[float]:
        """The first call of a length may fill a cache. Any other slow one is likely to be a busy machine."""
        return [max(each[0], median(each)) for length, each in sorted(self.times.items()) if length < words]
