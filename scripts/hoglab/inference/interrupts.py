"""Ctrl-C as a request to stop reading, so that what was read is still written out whole."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

interrupted = threading.Event()


@contextmanager
def finishing_on_ctrl_c() -> Iterator[threading.Event]:
    """The first Ctrl-C, or `kill`, only sets `interrupted`. A second one acts as usual."""
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, handler)

    def request_stop(*_: object) -> None:
        interrupted.set()
        restore()

    for number in usual:
        signal.signal(number, request_stop)
    try:
        yield interrupted
    finally:
        restore()
        interrupted.clear()
