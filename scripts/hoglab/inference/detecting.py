"""From clips to listed detections and annotated frames."""

from collections.abc import Callable
from dataclasses import dataclass, field

from hoglab.data.clips import Clip
from hoglab.detection.tracking import TemporalFilter
from hoglab.errors import InputError
from hoglab.inference.frame_detections import Detect, watch
from hoglab.inference.listings import Listing
from hoglab.inference.pictures import Destination, annotate


@dataclass
class Tally:
    frames: int = 0
    frames_with_detections: int = 0
    detections: int = 0
    removed: int = 0
    """By the remedies."""
    tracks: int = 0
    faults: list[str] = field(default_factory=list)


def detect_in_clips(
    clips: list[Clip],
    detect: Detect,
    listing: Listing,
    destination: Callable[[Clip], Destination] | None = None,
    confirm: int | None = None,
    feet: tuple[float, float] | None = None,
) -> Tally:
    """Work through all that can be read, then raise one error that names whatever could not."""
    tally = Tally()
    for clip in clips:
        remedies = TemporalFilter(confirm, feet)
        sightings = watch(clip, detect, remedies, tally.faults)
        for sighting in annotate(sightings, destination(clip)) if destination else sightings:
            listing.add(sighting)
            tally.frames += 1
            tally.frames_with_detections += len(sighting.detections) > 0
            tally.detections += len(sighting.detections)
            tally.removed += sighting.removed
        tally.tracks += remedies.tracker.confirmed if remedies.tracker else 0
    listing.close()
    if tally.faults:
        raise InputError(
            "\n  ".join(["Not every input could be read:", *sorted(set(tally.faults))])
        )
    return tally
