"""Two filters for false alarms in sequences. Neither looks ahead, so both work on a stream."""

from dataclasses import dataclass, replace

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import intersections, labels_of
from hoglab.detection.detections import Detections
from hoglab.errors import InputError

CONFIRM_FRAMES = 3
LINK_OVERLAP = 0.3
MAX_GAP_FRAMES = 2
FEET_BAND = (0.5, 1.0)
"""A level camera has the horizon at half the frame's height, and the ground below it."""


@dataclass
class _Track:
    box: Array
    """Its latest detection."""
    seen: int = 1
    missed: int = 0
    number: int = 0
    """Counts from 1, and is given on confirmation."""


class Tracker:
    """Passes a detection once its object has been seen in enough consecutive frames.

    A confirmed track keeps its number across a short gap; an unconfirmed one starts again.
    All the detections of a track have one class.
    """

    def __init__(self, confirm: int = CONFIRM_FRAMES) -> None:
        self.confirm = confirm
        self.tracks: list[_Track] = []
        self.confirmed = 0

    def update(self, detections: Boxes | Detections) -> Array:
        """Take the next frame. Returns each detection's track number, or 0 if unconfirmed."""
        detections = np.asarray(detections)
        continued = self._link(detections)
        for track in self.tracks:
            track.missed += 1
        numbers = np.zeros(len(detections), int)
        for index, box in enumerate(detections):
            if index in continued:
                track = continued[index]
                track.box, track.seen, track.missed = box, track.seen + 1, 0
            else:
                track = _Track(box)
                self.tracks.append(track)
            if not track.number and track.seen >= self.confirm:
                self.confirmed += 1
                track.number = self.confirmed
            numbers[index] = track.number
        self.tracks = [
            track
            for track in self.tracks
            if track.missed <= (MAX_GAP_FRAMES if track.number else 0)
        ]
        return numbers

    def _link(self, detections: Boxes) -> dict[int, _Track]:
        """The track that each detection continues, best overlap first."""
        if not self.tracks:
            return {}
        latest = np.array([track.box for track in self.tracks])
        own, other, ious = intersections(detections, latest)
        close = (ious >= LINK_OVERLAP) & (labels_of(detections)[own] == labels_of(latest)[other])
        order = np.lexsort((other, own, -ious))
        pairs = np.column_stack([own, other])[order[close[order]]]
        links: dict[int, _Track] = {}
        taken = set()
        for detection, track in pairs.tolist():
            if detection not in links and track not in taken:
                links[detection] = self.tracks[track]
                taken.add(track)
        return links


def check_band(band: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= band[0] < band[1] <= 1:
        raise InputError(
            f"the feet band is {band[0]:g} to {band[1]:g}. Give its top, then its bottom, as "
            "shares of the frame's height: 0.5 and 1 for the lower half."
        )
    return band


def feet_in_band(detections: Boxes, frame_height: int, band: tuple[float, float]) -> Array:
    """Which boxes end between two shares of the frame's height, measured from the top.

    Feet below the frame count as on its bottom edge.
    """
    feet = np.minimum((detections[:, 1] + detections[:, 3]) / frame_height, 1)
    return (band[0] <= feet) & (feet <= band[1])


class TemporalFilter:
    """Confirmation over frames, a band for the feet, both or neither, for one sequence."""

    def __init__(self, confirm: int | None = None, feet: tuple[float, float] | None = None) -> None:
        self.tracker = Tracker(confirm) if confirm else None
        self.feet = check_band(feet) if feet else None

    def apply(self, detections: Detections, frame_height: int) -> Detections:
        """The next frame's detections that pass, with their track numbers if confirming."""
        if self.feet:
            detections = detections[feet_in_band(detections.boxes, frame_height, self.feet)]
        if not self.tracker:
            return detections
        tracks = self.tracker.update(detections)
        return replace(detections, tracks=tracks)[tracks > 0]


def try_filters(frames: list[Detections], frame_height: int) -> dict[str, list[Detections]]:
    """A sequence's detections after no filter, each one and both, at their default settings."""
    filters = {
        "none": TemporalFilter(),
        "confirmation": TemporalFilter(confirm=CONFIRM_FRAMES),
        "feet band": TemporalFilter(feet=FEET_BAND),
        "both": TemporalFilter(CONFIRM_FRAMES, FEET_BAND),
    }
    return {
        name: [temporal_filter.apply(detections, frame_height) for detections in frames]
        for name, temporal_filter in filters.items()
    }
