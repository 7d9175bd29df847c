"""Python imports this as it starts, in every process that runs in the copy of the tree."""

import os
import socket
from typing import Any

_getaddrinfo = socket.getaddrinfo


def _on_this_machine_only(host: str | None, *arguments: Any, **keywords: Any) -> Any:
    """A mutant of the downloader might pass over the test's own server, and ask a real one."""
    if host not in (None, "localhost", "127.0.0.1", "::1"):
        raise OSError(f"a mutant may not reach {host}")
    return _getaddrinfo(host, *arguments, **keywords)


socket.getaddrinfo = _on_this_machine_only  # type: ignore[assignment]

if "COVERAGE_PROCESS_START" in os.environ:
    import coverage

    coverage.process_startup()
