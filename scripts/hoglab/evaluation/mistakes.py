"""A detector's worst mistakes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.boxes import intersections, labels_of
from hoglab.data.crops import cut_window
from hoglab.data.photos import Photo
from hoglab.detection.postprocessing import Postprocessor
from hoglab.evaluation.matching import Protocol, match, split_by_outcome
from hoglab.parallel import ordered_map


class Mistake(NamedTuple):
    photo: Photo
    box: Array
    score: float
    label: int
    """The class that a false alarm was given, or that a missed object has."""


def worst_false_alarms(
    detections: Sequence[Boxes], photos: Sequence[Photo], protocol: Protocol, count: int | None
) -> list[Mistake]:
    """The highest-scoring ones, whatever the threshold. Each photo's detections are best first."""
    mistakes = [
        Mistake(photo, box[:4], box[4], int(box[5]))
        for found, photo in zip(detections, photos, strict=True)
        for box in split_by_outcome(found, photo, protocol)["false_alarms"][:count]
    ]
    return sorted(mistakes, key=lambda mistake: -mistake.score)[:count]


def without_wrong_labels(found: Boxes, photo: Photo, protocol: Protocol) -> Boxes:
    """Leave out the detections on an object of another class, which would be bad negatives."""
    detections, objects, ious = intersections(found, photo.boxes)
    is_wrong = (ious >= protocol.iou) & (labels_of(found)[detections] != photo.labels[objects])
    return np.delete(found, detections[is_wrong], axis=0)


def worst_misses(
    detections: Sequence[Boxes],
    photos: Sequence[Photo],
    protocol: Protocol,
    thresholds: Sequence[float],
) -> list[Mistake]:
    """Objects missed at their class's threshold, lowest score first; `-inf` means no candidate."""
    mistakes = []
    for found, photo in zip(detections, photos, strict=True):
        outcomes = match(found, photo, protocol)
        scores = np.full(len(photo.boxes), -np.inf)
        scores[outcomes[outcomes >= 0]] = found[outcomes >= 0, 4]
        for box, score, label in zip(photo.boxes, scores, photo.labels, strict=True):
            if score < np.take(thresholds, label, mode="clip") or score == -np.inf:
                mistakes.append(Mistake(photo, box, score, label))
    return sorted(mistakes, key=lambda mistake: (mistake.score, -mistake.box[3]))


def mistakes_at_threshold(
    detections: Sequence[Boxes],
    photos: Sequence[Photo],
    protocol: Protocol,
    postprocessor: Postprocessor,
) -> dict[str, list[Mistake]]:
    """Every `false alarm` and every `miss` at the default thresholds, worst first."""
    reported = list(map(postprocessor.above_threshold, detections))
    return {
        "false alarm": worst_false_alarms(reported, photos, protocol, None),
        "miss": worst_misses(detections, photos, protocol, postprocessor.thresholds),
    }


def cut_out(mistakes: Sequence[Mistake], longest_side: int) -> list[Image]:
    """Each one's box. Each photo is decoded once."""
    by_photo = defaultdict(list)
    for index, mistake in enumerate(mistakes):
        by_photo[mistake.photo.path].append(index)

    def from_photo(indices: list[int]) -> list[tuple[int, Image]]:
        image = mistakes[indices[0]].photo.read()
        boxes = np.array([mistakes[index].box for index in indices])
        shrink = np.minimum(longest_side / boxes[:, 2:].max(axis=1, keepdims=True), 1)
        sizes = np.ceil(boxes[:, 2:] * shrink).astype(int).tolist()
        parts = zip(indices, boxes, sizes, strict=True)
        return [(index, cut_window(image, box, tuple(size))) for index, box, size in parts]

    crops = dict(pair for pairs in ordered_map(from_photo, by_photo.values()) for pair in pairs)
    return [crops[index] for index in range(len(mistakes))]
