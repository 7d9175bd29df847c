"""The process that a Python target runs in, so that nothing it does can harm the audit."""

import faulthandler
import importlib
import importlib.util
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path
from typing import Any

from refparse.auditing.adapters import ADAPTERS, adapter_keywords
from refparse.auditing.calling import described, outcome
from refparse.auditing.protocol import call_of
from refparse.auditing.settings import Settings


def load(target: str, settings: Settings) -> Callable[..., Any]:
    if target in ADAPTERS:
        adapter, package = ADAPTERS[target]
        importlib.import_module(package)
        return partial(adapter, **adapter_keywords(settings))
    place, _, name = target.rpartition(":")
    module = _load_file(Path(place)) if place.endswith(".py") else importlib.import_module(place)
    function: Any = reduce(getattr, name.split("."), module)
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    return function


def _load_file(path: Path) -> Any:
    sys.path.insert(0, str(path.resolve().parent))
    name = "audited" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _end_with_the_audit(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


def serve() -> None:
    """Says whether the target loads, as reply 0, then answers each request."""
    target, settings = sys.argv[1], Settings(**json.loads(sys.argv[2]))
    sys.argv = [target]
    # The protocol moves to private descriptors: the target's prints go to standard error.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable(all_threads=False)
    threading.Thread(target=_end_with_the_audit, args=(os.getppid(),), daemon=True).start()

    def reply(number: int, fields: dict[str, Any]) -> None:
        print(json.dumps({"id": number, **fields}), file=replies, flush=True)

    try:
        function = load(target, settings)
    except BaseException as error:
        return reply(0, {"error": described(error)})
    reply(0, {"answer": "ready"})
    for line in requests:
        request = json.loads(line)
        reply(request["id"], outcome(function, call_of(request), settings.batched))
    return None
