"""Threads and progress. Kernels, OpenCV and the decoders release the GIL, so threads suffice."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cache
from operator import length_hint
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_threads = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_listener: Callable[[str], object] | None = None
_loops: list["_Loop"] = []
"""Those under way, from the outermost."""
_last_told = 0.0


def set_threads(count: int) -> None:
    """Give `ordered_map` this many threads, and OpenCV none of its own on top of them."""
    import cv2

    global _threads
    _threads = count
    cv2.setNumThreads(1)


def thread_count() -> int:
    return _threads


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    may_read_ahead: Callable[[int], bool] = lambda pending: True,
) -> Iterator[Result]:
    """Like `map`, on all threads, reading only a few items ahead so that memory stays flat.

    `may_read_ahead` is told how many results are pending, and can have them given out first.
    """
    if _threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(_threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (len(pending) > 3 * _threads or not may_read_ahead(len(pending))):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def shard_of(items: Sequence[Item], shard: int, shards: int) -> Sequence[Item]:
    """One job's part of the work. Shards are consecutive, so joining them restores the order."""
    return items[len(items) * shard // shards : len(items) * (shard + 1) // shards]


def single_threaded_blas() -> AbstractContextManager[object]:
    """For work spread by `ordered_map`, whose threads would otherwise each start more."""
    return _native_pools().limit(limits=1, user_api="blas")


@cache
def _native_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def progress(
    items: Iterable[Item], label: str, total: int | None = None, first: int = 0
) -> Iterable[Item]:
    """Show a bar on standard error, once the work has taken a few seconds.

    Work that is resumed counts on from `first`.
    """
    if _listener:
        return _counted(items, _Loop(label, total or length_hint(items), first), _listener)
    from tqdm import tqdm

    interval = 0.5 if sys.stderr.isatty() else 15
    pace = {"delay": 3, "mininterval": interval, "maxinterval": 30}
    return tqdm(items, label, total, leave=False, initial=first, **pace)


def send_progress_to(listener: Callable[[str], object]) -> None:
    """In place of bars, say in words where the work is: "round 2 of 6, mining 40 of 300"."""
    global _listener
    _listener = listener


@dataclass(eq=False)
class _Loop:
    label: str
    total: int
    first: int
    done: int = 0
    start: float = field(default_factory=time.monotonic)

    def __str__(self) -> str:
        text = f"{self.label} {self.done + 1:,}" + (f" of {self.total:,}" if self.total else "")
        spent, timed = time.monotonic() - self.start, self.done - self.first
        left = spent * (self.total - self.done) / timed if timed and spent > 5 else 0
        return f"{text} ({left / 60:.0f} min left)" if left > 45 else text


def _counted(
    items: Iterable[Item], loop: _Loop, listener: Callable[[str], object]
) -> Iterator[Item]:
    global _last_told
    _loops.append(loop)
    try:
        for done, item in enumerate(items, loop.first):
            loop.done = done
            if time.monotonic() > _last_told + 0.5:
                _last_told = time.monotonic()
                listener(", ".join([str(each) for each in _loops if each.total != 1][:3]))
            yield item
    finally:
        _loops.remove(loop)
