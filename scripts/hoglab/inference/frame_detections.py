"""A detector run over a clip as a stream, on all threads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from hoglab.arrays import Image
from hoglab.data.clips import Clip, Frame
from hoglab.detection.detections import Detections
from hoglab.detection.tracking import TemporalFilter
from hoglab.errors import InputError
from hoglab.inference.interrupts import interrupted
from hoglab.parallel import ordered_map, progress

Detect = Callable[[Image, Frame], Detections]


@dataclass
class FrameDetections:
    """What was found in one frame."""

    frame: Frame
    image: Image
    detections: Detections
    removed: int
    """How many more there were before the temporal filter."""


def detect_in_frames(
    clip: Clip, detect: Detect, temporal_filter: TemporalFilter, faults: list[str]
) -> Iterator[FrameDetections]:
    """Frame by frame, in order. What cannot be read is added to `faults`."""

    def scan(frame: Frame) -> tuple[Frame, Image, Detections] | None:
        try:
            image = frame.load()
        except InputError as error:
            faults.append(str(error))
            return None
        try:
            return frame, image, detect(image, frame)
        except InputError as error:
            faults.append(f"{frame.path}: {error}")
            return None

    frames = takewhile(lambda _: not interrupted.is_set(), _until_fault(clip.frames(), faults))
    scans = ordered_map(scan, frames, clip.may_read_ahead)
    label, total = clip.name, None if clip.is_video else len(clip.paths)
    # A single photo is spared the time that importing the progress bar takes.
    for frame, image, found in filter(None, scans if total == 1 else progress(scans, label, total)):
        kept = temporal_filter.apply(found, len(image))
        yield FrameDetections(frame, image, kept, len(found) - len(kept))


def _until_fault(frames: Iterable[Frame], faults: list[str]) -> Iterator[Frame]:
    try:
        yield from frames
    except InputError as error:
        faults.append(str(error))
