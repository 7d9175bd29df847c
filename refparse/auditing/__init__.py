"""Checks someone else's decoder, oracle or port against refparse. `check` is the one public name.

An audit goes through these folders. `cases/` plans the calls, `targets/` puts them to the code under audit,
and `kinds/` judges each reply with the help of `truth/`. `running/` ties those together, and `report.py`
says what was found. `traces/` and `gradients.py` audit a port of a whole model.
"""

import os
from collections.abc import Callable
from typing import Any

__all__ = ["check"]


def check(kind: str, target: Callable[..., Any] | str, **flags: Any) -> None:
    """`refparse audit KIND TARGET` for a test suite. Raises AssertionError unless the whole audit passes.

    `flags` are the command's, such as `multi_root=True` or `unsupported=["masks"]`. A function runs in this
    process. A name such as "FILE.py:function" runs in a process of its own, so that a crash is caught too.
    """
    # Imported here, because the command imports this package before it may import NumPy.
    from refparse.auditing.kinds import checked_settings
    from refparse.auditing.running.runner import audit
    from refparse.auditing.targets.function import Function
    from refparse.auditing.targets.program import Worker
    from refparse.runtime.errors import InputError

    __tracebackhide__ = True
    if isinstance(flags.get("unsupported"), str):
        flags["unsupported"] = flags["unsupported"].split(",")
    settings = checked_settings(kind, flags)
    if isinstance(target, str):
        report = audit(Worker(target, settings, os.environ))
    elif callable(target):
        report = audit(Function(target, settings))
    else:
        raise InputError(f"the target must be a function or the name of one, not {target!r}")
    if not report.passed:
        raise AssertionError(report.as_text())
