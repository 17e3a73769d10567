"""Opening standard input and URLs with FFmpeg. Neither can always go back, as a file can."""

import errno
import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import Any, BinaryIO
from urllib.request import urlopen

from av import Packet

from hoglab.data.video import open_video

TIMEOUT_SECONDS = 30
"""How long a server may stay silent."""
_SHORT_PROBE = {"analyzeduration": "1000000"}
"""In microseconds. FFmpeg's own 5 seconds would hold the first rows back for that long."""
_HTTP_WITHOUT_PASSWORD = re.compile(r"https?://[^/@]+/")


@contextmanager
def open_standard_input() -> Iterator[tuple[Any, Any]]:
    """FFmpeg's container, and its video stream."""
    # Not sys.stdin, which Python cannot close at exit while a thread is waiting on it.
    with open(0, "rb", closefd=False) as piped:
        if piped.seekable():
            opening = _open_alone(piped, "stdin")
        elif _is_mp4_with_index_last(piped.peek()):
            opening = _open_copy(piped, "stdin")
        else:  # `read` would wait for a full buffer.
            opening = _open_alone(SimpleNamespace(read=piped.read1), "stdin")
        with opening as opened:
            yield opened


@contextmanager
def open_url(url: str, name: str) -> Iterator[tuple[Any, Any]]:
    """FFmpeg's container, and its video stream."""
    with open_video(url, name, options=_SHORT_PROBE, timeout=TIMEOUT_SECONDS) as opened:
        stream = opened[1]
        # As when an MP4's index comes last, and the server cannot go back.
        frames_are_out_of_reach = stream.frames and stream.codec_context.format is None
        if not (frames_are_out_of_reach and _HTTP_WITHOUT_PASSWORD.match(url)):
            yield opened
            return
    with urlopen(url, timeout=TIMEOUT_SECONDS) as served, _open_copy(served, name) as opened:
        yield opened


@contextmanager
def _open_copy(source: BinaryIO, name: str) -> Iterator[tuple[Any, Any]]:
    with TemporaryFile() as copy:
        shutil.copyfileobj(source, copy)
        copy.seek(0)
        with _open_alone(copy, name) as opened:
            yield opened


def _open_alone(file: Any, name: str) -> AbstractContextManager[tuple[Any, Any]]:
    """If it is a playlist, nothing that it names is opened."""
    return open_video(file, name, options=_SHORT_PROBE | {"protocol_whitelist": "none"})


def _is_mp4_with_index_last(start: bytes) -> bool:
    """An MP4 is a row of boxes, each led by its size and kind. `moov` is the index."""
    second = start[int.from_bytes(start[:4]) :]
    return start[4:8] == b"ftyp" and second[4:8] not in (b"moov", b"")


def until_hang_up(container: Any, stream: Any) -> Iterator[Any]:
    """A server that gave no length can end only by hanging up, which FFmpeg takes for an error."""
    try:
        yield from container.demux()
    except OSError as error:
        if error.errno != errno.EIO:
            raise
        last = Packet()  # An empty one makes the decoder give up the frames that it holds.
        last.stream, last.time_base = stream, stream.time_base
        yield last
