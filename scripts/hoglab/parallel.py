"""Threads and progress. Kernels, OpenCV and the decoders release the GIL, so threads suffice."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_threads = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def set_threads(count: int) -> None:
    """Give `ordered_map` this many threads, and OpenCV none of its own on top of them."""
    import cv2

    global _threads
    _threads = count
    cv2.setNumThreads(1)


def thread_count() -> int:
    return _threads


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, on all threads, reading only a few items ahead so that memory stays flat."""
    if _threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(_threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 3 * _threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def single_threaded_blas() -> AbstractContextManager[object]:
    """For work spread by `ordered_map`, whose threads would otherwise each start more."""
    return _native_pools().limit(limits=1, user_api="blas")


@cache
def _native_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Show a bar on standard error, once the work has taken a few seconds."""
    from tqdm import tqdm

    interval = 0.5 if sys.stderr.isatty() else 15
    return tqdm(items, label, total, leave=False, delay=3, mininterval=interval, maxinterval=30)
