"""A child process that answers each line with a line, and may hang, die or flood its pipes."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from refparse.auditing.cases import CRASH, HANG, MALFORMED

LONGEST_REPLY, KEPT_OF_STDERR, CHUNK = 1 << 26, 1500, 1 << 16


class NoReply(Exception):
    """Its arguments are the kind of failure and a description."""


class Process:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        pipe = subprocess.PIPE
        # A session of its own, so that whatever it starts can be ended with it.
        self.child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, bufsize=0, start_new_session=True
        )
        self.pipes = [each for each in (self.child.stdin, self.child.stdout, self.child.stderr) if each]
        self.input, self.output, self.errors = (each.fileno() for each in self.pipes)
        os.set_blocking(self.input, False)
        self.selector = selectors.DefaultSelector()
        self.selector.register(self.output, selectors.EVENT_READ)
        self.selector.register(self.errors, selectors.EVENT_READ)
        self.received, self.printed = bytearray(), b""

    def exchange(self, line: str, timeout: float) -> str:
        """Sends `line` and returns the next line that is not blank. Raises NoReply."""
        deadline, self.printed = time.monotonic() + timeout, b""
        unsent = self._send(memoryview(line.encode()))
        complete = b"\n" in self.received
        while unsent or not complete:
            ready = [key.fd for key, _ in self.selector.select(0.05)]
            if self.input in ready:
                unsent = self._send(unsent)
            if self.errors in ready:
                self.printed = (self.printed + self._read(self.errors))[-KEPT_OF_STDERR:]
            if self.output in ready:
                chunk = self._read(self.output) if self.received else self._read(self.output).lstrip()
                self.received += chunk
                complete = complete or b"\n" in chunk
            if len(self.received) > LONGEST_REPLY:
                raise NoReply(MALFORMED, f"the reply is longer than {LONGEST_REPLY >> 20} MB")
            if not ready and self.child.poll() is not None:
                raise NoReply(CRASH, self._ending())
            if not complete and time.monotonic() > deadline:
                raise NoReply(HANG, f"no reply in {timeout:.3g} seconds")
            if unsent and time.monotonic() > deadline:
                raise NoReply(MALFORMED, "it replied without reading the whole request")
        reply, _, rest = self.received.partition(b"\n")
        self.received = rest.lstrip()
        return reply.decode(errors="replace")

    def close(self, grace: float) -> None:
        self.selector.close()
        self.pipes[0].close()
        with suppress(subprocess.TimeoutExpired):
            self.child.wait(grace)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.child.pid, signal.SIGKILL)
        self.child.wait()
        for pipe in self.pipes:
            pipe.close()

    def _send(self, unsent: memoryview) -> memoryview:
        """Writes what the pipe will take, and watches the pipe for as long as more is left."""
        try:
            unsent = unsent[os.write(self.input, unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:  # its exit status will say why
            unsent = unsent[:0]
        watched = self.input in self.selector.get_map()
        if unsent and not watched:
            self.selector.register(self.input, selectors.EVENT_WRITE)
        elif watched and not unsent:
            self.selector.unregister(self.input)
        return unsent

    def _read(self, pipe: int) -> bytes:
        if not (chunk := os.read(pipe, CHUNK)):
            self.selector.unregister(pipe)
        return chunk

    def _ending(self) -> str:
        status = self.child.returncode
        if status < 0:
            return f"it was killed by signal {-status} ({signal.strsignal(-status)})"
        return f"it exited with status {status} without a reply"
