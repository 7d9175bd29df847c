"""Checks someone else's decoder or oracle against refparse. `check` is the one public name."""

import os
from collections.abc import Callable
from typing import Any

__all__ = ["check"]


def check(kind: str, target: Callable[..., Any] | str, **flags: Any) -> None:
    """`refparse audit KIND TARGET` for a test suite: raises AssertionError with the smallest failing case.

    `flags` are the command's, such as `multi_root=True` or `unsupported=["masks"]`. A function runs in this
    process; a name such as "FILE.py:function" runs in one of its own, which also catches crashes and hangs.
    """
    # Imported here because the command imports this package before NumPy may be.
    from refparse.auditing import pytest_case, runner, targets
    from refparse.auditing.settings import Settings

    __tracebackhide__ = True
    unsupported = flags.pop("unsupported", ())
    behaviours = unsupported.split(",") if isinstance(unsupported, str) else unsupported
    settings = Settings(kind, unsupported=tuple(behaviours), **flags)
    if isinstance(target, str):
        named = targets.NamedFunction(target, settings, os.environ)
        report = runner.audit(named, target, pytest_case.named_preamble(target, settings), settings)
    else:
        name = getattr(target, "__name__", "the function")
        report = runner.audit(
            targets.Function(target, settings), name, pytest_case.blank_preamble(), settings
        )
    if not report.passed:
        raise AssertionError(report.as_text())
