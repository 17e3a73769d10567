"""From clips to written detections and annotated frames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from hoglab.data.clips import Clip
from hoglab.detection.tracking import TemporalFilter
from hoglab.errors import raise_if_unread
from hoglab.inference.annotating import Destination, annotate
from hoglab.inference.frame_detections import Detect, FrameDetections, detect_in_frames
from hoglab.inference.interrupts import interrupted
from hoglab.inference.writers import Writer


@dataclass
class Totals:
    frames: int = 0
    frames_with_detections: int = 0
    detections: int = 0
    by_class: dict[str, int] = field(default_factory=dict)
    removed: int = 0
    """By the temporal filter."""
    tracks: int = 0

    def add(self, found: FrameDetections) -> None:
        self.frames += 1
        self.frames_with_detections += len(found.detections) > 0
        self.detections += len(found.detections)
        self.removed += found.removed
        for name, count in found.detections.counts().items():
            self.by_class[name] = self.by_class.get(name, 0) + count


def detect_in_clips(
    clips: list[Clip],
    detect: Detect,
    writers: Sequence[Writer],
    destination: Callable[[Clip], Destination] | None = None,
    confirm: int | None = None,
    feet: tuple[float, float] | None = None,
) -> Totals:
    """Work through all that can be read, then raise one error that names whatever could not."""
    totals = Totals()
    faults: list[str] = []
    for clip in takewhile(lambda _: not interrupted.is_set(), clips):
        temporal_filter = TemporalFilter(confirm, feet)
        frames = _written(detect_in_frames(clip, detect, temporal_filter, faults), writers)
        for found in annotate(frames, destination(clip)) if destination else frames:
            totals.add(found)
        totals.tracks += temporal_filter.tracker.confirmed if temporal_filter.tracker else 0
    for writer in writers:
        writer.finish()
    raise_if_unread(faults)
    return totals


def _written(
    frames: Iterable[FrameDetections], writers: Sequence[Writer]
) -> Iterator[FrameDetections]:
    """Pass each frame on once its rows are out, so that drawing holds none of them back."""
    for found in frames:
        for writer in writers:
            writer.write(found.frame.path, found.frame.index, found.detections)
            writer.file.flush()
        yield found
