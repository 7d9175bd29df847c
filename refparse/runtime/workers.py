"""An ordered map over several processes, and arrays that they share."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, as_completed
from contextlib import suppress
from multiprocessing.reduction import ForkingPickler
from operator import methodcaller
from typing import Any, Generic, Self, TypeVar

import numpy as np

from refparse.runtime.batching import keep_freed_memory

_Context = TypeVar("_Context")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_SPAWN = multiprocessing.get_context("spawn")  # the one way that every platform has
_context_of_this_worker: Any = None
ITEMS_AHEAD = 2  # for each worker, so that none waits for its next item


class Workers(Generic[_Context]):
    """Each process gets `context` once. With one job, the work runs in this process."""

    def __init__(self, jobs: int, context: _Context) -> None:
        self.jobs = jobs
        self.context = context
        # Each process has a pool to itself: a larger pool hangs if one dies while it is starting another.
        self._pools: list[ProcessPoolExecutor] = []
        if jobs > 1:
            self._pools = [ProcessPoolExecutor(1, _SPAWN, _start, (_Parcel(context),)) for _ in range(jobs)]

    def __enter__(self) -> Self:
        keep_freed_memory()
        return self

    def __exit__(self, *_: object) -> None:
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)

    def map(
        self, function: Callable[[_Context, _Item], _Result], items: Iterable[_Item]
    ) -> Iterator[_Result]:
        """`function(context, item)` for each item in order, reading only a few items ahead."""
        if not self._pools:
            yield from (function(self.context, item) for item in items)
            return

        pending: deque[tuple[Future[_Result], ProcessPoolExecutor]] = deque()

        def unfinished_items(pool: ProcessPoolExecutor) -> int:
            return sum(its_pool is pool and not future.done() for future, its_pool in pending)

        for item in items:
            least_busy = min(self._pools, key=unfinished_items)
            pending.append((least_busy.submit(_call, function, item), least_busy))
            if len(pending) > ITEMS_AHEAD * self.jobs:
                oldest, _ = pending.popleft()
                yield oldest.result()
        while pending:
            oldest, _ = pending.popleft()
            yield oldest.result()

    def map_long_items(
        self, function: Callable[[_Context, _Item], _Result], items: Iterable[_Item]
    ) -> list[_Result]:
        """As `map`, but an item waits for the first worker that is free, and never behind a longer item."""
        if not self._pools:
            return list(self.map(function, items))

        futures: list[Future[_Result]] = []
        busy: dict[Future[_Result], ProcessPoolExecutor] = {}
        free = list(self._pools)
        for item in items:
            if not free:
                finished = next(as_completed(busy))
                finished.result()  # so that a failure stops the rest from starting
                free.append(busy.pop(finished))
            pool = free.pop()
            future = pool.submit(_call, function, item)
            futures.append(future)
            busy[future] = pool
        return [future.result() for future in futures]


class _Parcel:
    """A context that reaches its worker by a pipe of its own.

    Python writes a new process's arguments to it before it watches that process. So if the context were
    among them, and the worker died while reading it, the parent would hang.
    """

    def __init__(self, context: object) -> None:
        self.context = context
        self.open_ends: list[object] = []

    def __reduce__(self) -> Any:
        reader, writer = _SPAWN.Pipe(duplex=False)
        self.open_ends.append(reader)

        def send(content: bytes) -> None:
            with suppress(OSError), writer:
                writer.send_bytes(content)

        threading.Thread(target=send, args=[ForkingPickler.dumps(self.context)], daemon=True).start()
        return methodcaller("recv"), (reader,)


def _start(context: Any) -> None:
    global _context_of_this_worker
    _context_of_this_worker = context
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    keep_freed_memory()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)


def _call(function: Callable[[Any, _Item], _Result], item: _Item) -> _Result:
    return function(_context_of_this_worker, item)


class SharedArrays:
    """A float32 copy of some named arrays, which stays shared when it is part of a `Workers` context."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._shapes = {name: array.shape for name, array in arrays.items()}
        self._sizes = [array.size for array in arrays.values()]
        try:
            self._memory = _SPAWN.RawArray("f", sum(self._sizes))
        except OSError as error:
            raise OSError(error.errno, error.strerror, "shared memory, in /dev/shm or TMPDIR") from None
        self.assign(arrays)

    def views(self) -> dict[str, np.ndarray]:
        numbers = np.frombuffer(memoryview(self._memory), np.float32)
        parts = np.split(numbers, np.cumsum(self._sizes)[:-1])
        return {name: part.reshape(shape) for (name, shape), part in zip(self._shapes.items(), parts)}

    def assign(self, arrays: dict[str, np.ndarray]) -> None:
        for name, view in self.views().items():
            view[...] = arrays[name]
