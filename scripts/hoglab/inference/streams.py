"""Video that is not a file: standard input, a URL or a camera. A live one may drop frames."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import Any

import cv2

from hoglab.data.clips import Clip, Frame
from hoglab.data.pixel_range import PixelRange
from hoglab.errors import InputError
from hoglab.inference.backlog import Backlog, Piece
from hoglab.parallel import thread_count

STANDARD_INPUT = "-"

_URL = re.compile(r"[a-z][a-z\d+.-]+://.+", re.IGNORECASE)
_SECRETS = re.compile(r"(?<=://)[^/]*@|\?.*")
_CAMERA = re.compile(r"(?:camera:|/dev/video)(\d+)")


def find_stream(
    inputs: Sequence[str], live: bool | None, pixel_range: PixelRange | None
) -> "Stream | None":
    """None if the inputs are files and folders."""
    for address in inputs:
        if camera := _CAMERA.fullmatch(address):
            stream: Stream = Camera(address, live is not False, int(camera[1]))
        elif address == STANDARD_INPUT or _URL.fullmatch(address):
            stream = VideoStream(address, live, pixel_range)
        else:
            continue
        if len(inputs) > 1:
            raise InputError(f"{stream.name} is a stream, which may never end. Give it alone.")
        return stream
    return None


class Stream(Clip):
    """A clip whose frames keep their numbers in the source, so dropped ones leave gaps."""

    def __init__(self, address: str, live: bool | None) -> None:
        super().__init__(paths=[])
        self.address = address
        self.live = live
        """None leaves it to the pace at which frames come."""
        self.dropped = 0
        self.backlog = Backlog(contextmanager(self._connect)())

    @property
    def is_video(self) -> bool:
        return True

    @property
    def name(self) -> str:
        """It goes into rows and messages, so a URL loses its password and its query."""
        return "stdin" if self.address == STANDARD_INPUT else _SECRETS.sub("", self.address)

    def may_read_ahead(self, pending: int) -> bool:
        return len(self.backlog) > 0 and pending <= thread_count()

    def frames(self) -> Iterator[Frame]:
        with suppress(InterruptedError):
            yield from self._frames()

    def _keeps(self, is_stale: bool) -> bool:
        drops = is_stale and (self.backlog.comes_in_real_time if self.live is None else self.live)
        self.dropped += drops
        return not drops

    def _connect(self) -> Iterator[Iterator[Piece]]:
        """Open the source, yield its pieces, and close it. This runs on the backlog's thread."""
        raise NotImplementedError

    def _frames(self) -> Iterator[Frame]:
        raise NotImplementedError


class Camera(Stream):
    """Through OpenCV, which knows cameras by number on every operating system."""

    def __init__(self, address: str, live: bool, number: int) -> None:
        super().__init__(address, live)
        self.number = number

    def _connect(self) -> Iterator[Iterator[Piece]]:
        camera = cv2.VideoCapture(self.number)
        try:
            yield self._pieces(camera)
        finally:
            camera.release()

    def _pieces(self, camera: Any) -> Iterator[Piece]:
        while (image := camera.read()[1]) is not None:
            yield Piece((time.monotonic(), image), image.nbytes, 0)
        raise InputError(
            f"{self.name} gives no picture. Check that it is connected, that no other program "
            "is using it, and that this terminal may."
        )

    def _frames(self) -> Iterator[Frame]:
        for index, ((seconds, image), is_stale) in enumerate(self.backlog):
            if self._keeps(is_stale):
                to_rgb = partial(cv2.cvtColor, image, cv2.COLOR_BGR2RGB)
                yield Frame(self.name, index, seconds, to_rgb)


class VideoStream(Stream):
    """Whatever FFmpeg opens. FFmpeg is loaded late, since that would slow a single photo."""

    def __init__(self, address: str, live: bool | None, pixel_range: PixelRange | None) -> None:
        super().__init__(address, live)
        self.pixel_range = pixel_range
        self._is_file = self._is_stale = False

    def _connect(self) -> Iterator[Iterator[Piece]]:
        from hoglab.data import video
        from hoglab.inference.connections import open_standard_input, open_url, until_hang_up

        is_piped = self.address == STANDARD_INPUT
        opened = open_standard_input() if is_piped else open_url(self.address, self.name)
        with opened as (container, stream):
            has_length = (container.size or 0) > 0
            self._is_file = not self.live and bool(has_length or container.duration)
            packets = container.demux() if has_length else until_hang_up(container, stream)
            if self._is_file:
                self.live, packets = False, video.checked_packets(packets, stream)
            else:
                stream.codec_context.thread_type = "SLICE"  # Frame threads hold frames back.
                packets = (packet for packet in packets if packet.stream.index == stream.index)
            interval = float(video.frame_interval(stream))
            yield (Piece(packet, packet.size, interval) for packet in packets)

    def _frames(self) -> Iterator[Frame]:
        from hoglab.data import video

        with video.plain_errors(self.name, "Check its source, and that it is sending video."):
            packets = iter(self.backlog)
            if (first := next(packets, None)) is None:
                raise EOFError("it holds no frames")
            decoded = self._decode(chain([first], packets))
            timed = video.timed_frames(decoded, first[0].stream, self.name, self.pixel_range)
            given = 0
            for seconds, load in timed:
                if self._keeps(self._is_stale):
                    yield Frame(self.name, given + self.dropped, seconds, load)
                    given += 1

    def _decode(self, packets: Iterator[tuple[Any, bool]]) -> Iterator[Any]:
        """Stale packets too, since later frames are built on theirs."""
        from av import InvalidDataError

        for packet, self._is_stale in packets:
            if self._is_file:
                yield from packet.decode()
                continue
            # A live stream is joined anywhere and loses packets, and the next key frame mends it.
            try:
                frames = packet.decode()
            except InvalidDataError:
                self.dropped += 1
            else:
                self.dropped += sum(frame.is_corrupt for frame in frames)
                yield from (frame for frame in frames if not frame.is_corrupt)
