"""Video, read and written a frame at a time, so that memory stays flat."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from hoglab.arrays import Image
from hoglab.data.formats.image_files import check_pixels, turn_upright
from hoglab.data.images import SIGNATURE, as_image, resize, to_rgb
from hoglab.data.pixel_range import PixelRange
from hoglab.errors import InputError
from hoglab.parallel import thread_count

DEFAULT_FPS = 25
MAX_WRITTEN_SIDE = 3840
MAX_MISSING_SECONDS = 0.5
"""A file that ends earlier than its header says, by more than this, is truncated."""

_TICKS_A_SECOND = 90_000
_PACKETS_BEFORE_A_JOIN = 3
_ORIENTATIONS = ((1, 2, 4, 3), (5, 6, 8, 7))
"""EXIF's numbers: plain or transposed; then as it is, mirrored, upended, or both."""
_DEEP_GREY = {f"gray{bits}{order}" for bits in (10, 12, 14, 16) for order in ("le", "be")}
_converters = threading.local()
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__ < "19" else {}
"""Cameras write tags that are not UTF-8. PyAV 19 accepts them unasked, and has no such option."""
_ONE_THREAD: dict[str, Any] = {"threads": 1} if av.__version__ >= "17" else {}
"""For colour conversion, which has no threads in PyAV 15, the last one for Arm and macOS 13."""


def read_frames(
    path: Path, pixel_range: PixelRange | None = None
) -> Iterator[tuple[float, Callable[[], Image]]]:
    """Each frame's time in seconds, and a function that gives its upright RGB pixels.

    Colour conversion is left to that function, so that worker threads share it.
    """
    with _opened(path) as (container, stream):
        packets = checked_packets(container.demux(), stream)
        frames = (frame for packet in packets for frame in packet.decode())
        yield from timed_frames(frames, stream, path, pixel_range)


def timed_frames(
    frames: Iterable[Any], stream: Any, name: Path | str, pixel_range: PixelRange | None
) -> Iterator[tuple[float, Callable[[], Image]]]:
    """`read_frames` for frames that are decoded already."""
    interval, stretch = frame_interval(stream), float(stream.sample_aspect_ratio or 1)
    may_be_joined = _may_be_joined(stream.container)
    index, orientation, previous, offset = -1, 1, -math.inf, 0.0
    for index, frame in enumerate(frames):
        check_pixels(frame.width, frame.height, name)
        if frame.is_corrupt:
            raise EOFError(f"frame {index} is corrupt")
        time = float(index * interval) if frame.time is None else frame.time
        if may_be_joined and time + offset < previous:  # Its clock restarted.
            offset = previous + float(interval) - time
        previous = time + offset
        orientation = orientation if index else _orientation(frame)
        yield previous, partial(_to_image, frame, stretch, orientation, pixel_range)
    if index < 0:
        raise EOFError("it holds no frames")


def frame_interval(stream: Any) -> Fraction:
    """In seconds."""
    return 1 / Fraction(stream.guessed_rate or DEFAULT_FPS)


def check_video(path: Path) -> None:
    """Read to the end without decoding, which finds a truncated file in moments."""
    with _opened(path) as (container, stream):
        for _ in checked_packets(container.demux(), stream):
            pass


def is_signed(path: Path) -> bool:
    """Whether `VideoWriter` wrote this file."""
    try:
        with _opened(path) as (container, _):
            return container.metadata.get("comment") == SIGNATURE
    except InputError:
        return False


class VideoWriter:
    """H.264 in MP4, as browsers play it. The first frame sets the size."""

    def __init__(self, path: Path) -> None:
        self.container: Any = av.open(_address(path), "w", "mp4", {"movflags": "+faststart"})
        self.container.metadata["comment"] = SIGNATURE
        self.stream: Any = None
        self.converter = VideoReformatter()
        self.last_tick = -1

    def write(self, image: Image, time: float) -> None:
        if self.stream is None:
            self._start(image, time)
        width, height = self.size
        # Browsers need even sides, so an odd one gets its last row or column again.
        padding = (0, height % 2), (0, width % 2), (0, 0)
        pixels = np.pad(to_rgb(resize(image, self.size)), padding, "edge")
        frame = self.converter.reformat(
            av.VideoFrame.from_ndarray(pixels, "rgb24"), format="yuv420p", **_ONE_THREAD
        )
        self.last_tick = max(self.last_tick + 1, round((time - self.start) * _TICKS_A_SECOND))
        frame.pts, frame.time_base = self.last_tick, Fraction(1, _TICKS_A_SECOND)
        self.container.mux(self.stream.encode(frame))

    def close(self) -> None:
        if self.stream is not None:
            self.container.mux(self.stream.encode())
        self.container.close()

    def _start(self, image: Image, time: float) -> None:
        shrink = min(1, MAX_WRITTEN_SIDE / max(image.shape[:2]))
        height, width = (max(1, round(side * shrink)) for side in image.shape[:2])
        self.size, self.start = (width, height), time
        options = {"preset": "superfast", "crf": "21", "colorspace": "smpte170m"}
        self.stream = self.container.add_stream("libx264", DEFAULT_FPS, options)
        codec = self.stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2
        codec.pix_fmt, codec.time_base = "yuv420p", Fraction(1, _TICKS_A_SECOND)
        codec.thread_count = thread_count()


def _address(path: Path) -> str:
    """FFmpeg would take the start of a name such as `10:30.mp4` for a protocol."""
    return f"file:{path}"


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    # A playlist inside the file may name addresses; only local files are ever opened.
    options = {"protocol_whitelist": "file"}
    with (
        plain_errors(path, "Copy it again."),
        open_video(_address(path), path, options=options) as opened,
    ):
        yield opened


@contextmanager
def open_video(source: Any, name: Path | str, **settings: Any) -> Iterator[tuple[Any, Any]]:
    """FFmpeg's container, and its video stream. `source` and `settings` go to `av.open`."""
    with av.open(source, **settings, **_ANY_TAGS) as container:
        stream: Any = container.streams.best("video")
        if stream is None or (codec := stream.codec_context) is None:
            raise EOFError("it holds no video of a known codec")
        check_pixels(codec.width, codec.height, name)
        # Decoding is the smaller part of the work, so it gets threads only where many are.
        codec.thread_type, codec.thread_count = "AUTO", max(1, thread_count() // 2)
        yield container, stream


@contextmanager
def plain_errors(name: Path | str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (av.FFmpegError, EOFError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{name} cannot be read as video ({reason}). {remedy}") from error


def _may_be_joined(container: Any) -> bool:
    return container.format.name == "mpegts"


def checked_packets(packets: Iterable[Any], stream: Any) -> Iterator[Any]:
    """Those of a whole file, which must be neither damaged nor shorter than its header says."""
    container, end, count, damaged_at = stream.container, 0.0, 0, None
    # Where two transport streams were joined, FFmpeg marks a sound packet just before the second
    # one's first key frame as corrupt, since the packets' counter jumps.
    patience = _PACKETS_BEFORE_A_JOIN if _may_be_joined(container) else 0
    for packet in packets:
        if (tick := packet.dts if packet.pts is None else packet.pts) is not None:
            end = max(end, float((tick + (packet.duration or 0)) * packet.time_base))
        if packet.stream.index == stream.index:
            if packet.is_keyframe:
                damaged_at = None
            if packet.is_corrupt and damaged_at is None:
                damaged_at = count
            if damaged_at is not None and (count >= damaged_at + patience or not packet.size):
                raise EOFError(f"it is cut off or damaged after {damaged_at} frames")
            count += packet.size > 0
            yield packet
    promised = (container.duration or 0) / av.time_base
    if count < stream.frames or not stream.frames:
        last_frame = 2 / (stream.average_rate or DEFAULT_FPS)
        if end < promised - max(MAX_MISSING_SECONDS, last_frame):
            raise EOFError(f"it ends after {end:.1f} of {promised:.1f} seconds")


def _orientation(frame: Any) -> int:
    """From the display matrix, which takes (x, y) to (a x + c y, b x + d y) and so may mirror."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
    is_transposed = abs(b) > abs(a)
    across, down = (c, b) if is_transposed else (a, d)
    return _ORIENTATIONS[is_transposed][(across < 0) + 2 * (down < 0)]


def _to_image(
    frame: Any, stretch: float, orientation: int, pixel_range: PixelRange | None
) -> Image:
    if not hasattr(_converters, "own"):  # Setting one up costs more than a conversion.
        _converters.own = VideoReformatter()
    width = round(frame.width * stretch) if 0.25 < stretch < 4 else frame.width
    # Thermal and scientific cameras record deep grey. Deep colour is scaled to be looked at.
    is_deep = frame.format.name in _DEEP_GREY
    layout = frame.format.name if is_deep else "rgb24"
    pixels = _converters.own.reformat(frame, width, format=layout, **_ONE_THREAD).to_ndarray()
    if is_deep:
        pixels = to_rgb(as_image(pixels, pixel_range))
    return np.ascontiguousarray(turn_upright(pixels, orientation))
