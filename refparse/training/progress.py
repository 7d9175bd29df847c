"""Words a second and time left, on standard error."""

import sys
import time

from refparse.runtime.errors import log

SECONDS_BETWEEN_REDRAWS = 0.5  # on a terminal
SECONDS_BETWEEN_LINES = 20  # anywhere else
_ERASE_TO_END_OF_LINE = "\x1b[K"


def duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}"


class Progress:
    """One network's training. A terminal gets one line that is redrawn; a log gets a line now and then."""

    def __init__(self, name: str, epochs: int, words_an_epoch: int, epochs_done: int = 0) -> None:
        self.name = name
        self.epochs = epochs
        self.words_an_epoch = words_an_epoch
        self.words_to_do = (epochs - epochs_done) * words_an_epoch
        self.words_done = 0.0
        self.started = time.monotonic()
        self.last_shown = self.started
        self.on_terminal = sys.stderr.isatty()

    def advance(self, epoch: int, words: float) -> None:
        self.words_done += words
        pause = SECONDS_BETWEEN_REDRAWS if self.on_terminal else SECONDS_BETWEEN_LINES
        if time.monotonic() - self.last_shown < pause:
            return
        self.last_shown = time.monotonic()
        share_of_epoch = (self.words_done - 1) / self.words_an_epoch % 1  # less 1, so that its end is not 0%
        title = f"{self.name} epoch {epoch}/{self.epochs}" if self.epochs > 1 else self.name
        line = f"{title}: {share_of_epoch:.0%}, {self._pace()}"
        if self.on_terminal:
            print(line + _ERASE_TO_END_OF_LINE, end="\r", file=sys.stderr, flush=True)
        else:
            log.info("%s", line)

    def end_epoch(self, epoch: int, loss: float, dev: dict[str, float], is_best: bool) -> None:
        scores = " ".join(f"{name.upper()} {score:.2f}" for name, score in dev.items()) or "has no tags"
        if is_best:
            scores += " (best)"
        if self.on_terminal:
            print(_ERASE_TO_END_OF_LINE, end="", file=sys.stderr, flush=True)
        title = f"{self.name} epoch {epoch}/{self.epochs}"
        log.info("%s: loss %.3f, dev %s, %s", title, loss, scores, self._pace())
        self.last_shown = time.monotonic()

    def _pace(self) -> str:
        speed = self.words_done / max(time.monotonic() - self.started, 1e-6)
        seconds_left = (self.words_to_do - self.words_done) / max(speed, 1)
        return f"{speed:,.0f} words/s, {duration(seconds_left)} left"
