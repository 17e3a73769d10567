"""Reading a source on a thread of its own, to know how far behind it the work has fallen."""

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from hoglab.inference.interrupts import interrupted

MAX_BYTES = 128 * 2**20
"""With this much unread, the source is made to wait."""
MAX_LAG_SECONDS = 0.2
LIVE_SPEED = 1.5
"""A live source gives a second of video each second. A file comes faster than this many."""
SECONDS_TO_JUDGE = 1.0
_POLL_SECONDS = 0.1
"""How often a wait looks for Ctrl-C."""


class Piece(NamedTuple):
    """A packet of video, or a camera's image."""

    content: Any
    size: int
    seconds: float
    """How long it plays."""


class Backlog:
    """What has arrived and is not yet taken. The source is opened and closed on the thread too."""

    def __init__(self, source: AbstractContextManager[Iterator[Piece]]) -> None:
        self._source = source
        self._waiting: deque[tuple[float, Piece]] = deque()
        """Each with its time of arrival."""
        self._bytes = 0
        self._seconds_received = self._seconds_waited = 0.0
        self._has_ended = self._is_abandoned = False
        self._error: Exception | None = None
        self._changed = threading.Condition()

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def comes_in_real_time(self) -> bool:
        """Whether the source itself sets the pace, at about the speed at which it plays."""
        waited = self._seconds_waited
        return waited > SECONDS_TO_JUDGE and self._seconds_received < LIVE_SPEED * waited

    def __iter__(self) -> Iterator[tuple[Any, bool]]:
        """Each piece's content, and whether it is stale: a much later one is waiting."""
        # A daemon, since nothing can wake it from reading a silent source.
        threading.Thread(target=self._receive, daemon=True).start()
        try:
            while taken := self._take():
                yield taken
        finally:
            with self._changed:
                self._is_abandoned = True
                self._changed.notify_all()

    def _take(self) -> tuple[Any, bool] | None:
        with self._changed:
            while not (self._waiting or self._has_ended or interrupted.is_set()):
                self._changed.wait(_POLL_SECONDS)
            if interrupted.is_set():
                raise InterruptedError
            if not self._waiting:
                if self._error:
                    raise self._error
                return None
            latest = self._waiting[-1][0]
            arrival, piece = self._waiting.popleft()
            self._bytes -= piece.size
            self._changed.notify_all()
            return piece.content, latest - arrival > MAX_LAG_SECONDS

    def _receive(self) -> None:
        try:
            with self._source as pieces:
                try:
                    self._store(pieces)
                except Exception as error:
                    self._error = error
                self._end()  # Before the source closes: its packets may still need it.
        except Exception as error:
            self._error = error
            self._end()

    def _store(self, pieces: Iterator[Piece]) -> None:
        asked = time.monotonic()
        for piece in pieces:
            arrival = time.monotonic()
            with self._changed:
                self._seconds_waited += arrival - asked
                self._seconds_received += piece.seconds
                self._waiting.append((arrival, piece))
                self._bytes += piece.size
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._bytes < MAX_BYTES or self._is_abandoned)
                if self._is_abandoned:
                    return
            asked = time.monotonic()

    def _end(self) -> None:
        with self._changed:
            self._has_ended = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._is_abandoned)
