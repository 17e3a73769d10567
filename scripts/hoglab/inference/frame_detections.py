"""A detector run over a clip as a stream, on all threads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.clips import Clip, Frame
from hoglab.detection.tracking import TemporalFilter
from hoglab.errors import InputError
from hoglab.parallel import ordered_map, progress

Detect = Callable[[Image, Frame], Boxes]


@dataclass
class FrameDetections:
    """What was found in one frame."""

    frame: Frame
    image: Image
    detections: Boxes
    tracks: Array | None
    removed: int
    """How many more there were before the remedies."""


def watch(
    clip: Clip, detect: Detect, remedies: TemporalFilter, faults: list[str]
) -> Iterator[FrameDetections]:
    """A sighting for each frame, in order. What cannot be read is added to `faults`."""

    def look(frame: Frame) -> tuple[Frame, Image, Boxes] | None:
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

    label, total = (clip.paths[0].name, None) if clip.is_video else ("images", len(clip.paths))
    looks = ordered_map(look, _until_fault(clip.frames(), faults))
    # A single photo is spared the time that importing the progress bar takes.
    for frame, image, found in filter(None, looks if total == 1 else progress(looks, label, total)):
        kept, tracks = remedies.filter(found, len(image))
        yield FrameDetections(frame, image, kept, tracks, len(found) - len(kept))


def _until_fault(frames: Iterable[Frame], faults: list[str]) -> Iterator[Frame]:
    try:
        yield from frames
    except InputError as error:
        faults.append(str(error))
