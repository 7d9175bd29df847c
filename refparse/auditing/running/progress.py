"""Tells someone at a terminal that an audit is under way. A log or a pipe gets none of it."""

import sys
import time

from refparse.runtime.errors import log


class AuditProgress:
    def __init__(self) -> None:
        self.shown_at = time.monotonic()

    def show(self, message: str) -> None:
        """At most one message a second."""
        if time.monotonic() > self.shown_at + 1 and sys.stderr.isatty():
            self.shown_at = time.monotonic()
            log.info("%s", message)
