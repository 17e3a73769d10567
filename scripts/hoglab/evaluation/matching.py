"""Which detections are right: the matching rules of PASCAL VOC, Caltech and COCO.

Detections go by falling score, and each can only take a true box of its own class.

    Rules    | A detection takes               | A difficult object      | A crowd region
    voc      | the box that it overlaps most,  | excuses those for which | excuses those that lie
             | and a second claim is false     | it is that box          | in it by the IoU's share
    coco     | the best box that is still free | excuses one, by IoU     | the same
    caltech  | the same                        | is a crowd region       | the same
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import intersections, labels_of, paired_overlaps, with_aspect
from hoglab.data.photos import ANY_CLASS, Photo

FALSE_ALARM, IGNORED = -1, -2

Rules = Literal["voc", "coco", "caltech"]


@dataclass(frozen=True)
class Protocol:
    iou: float = 0.5
    aspect: float | None = None
    """If given, all boxes are reshaped to this width over height before they are compared."""


@dataclass
class Ranking:
    """The detections of many photos by falling score, without those that count neither way."""

    scores: Array
    hits: Array
    labels: Array
    photo_of: Array
    objects: Array
    """(photos, classes) counts of true boxes, up to the last class that has any."""

    @cached_property
    def steps(self) -> tuple[Array, Array]:
        """The distinct scores after an infinite one, and the last detection that has each."""
        ends = np.flatnonzero(np.diff(self.scores, append=-np.inf))
        return np.append(np.inf, self.scores[ends]), ends

    def of_class(self, label: int) -> Self:
        own = np.flatnonzero(self.labels == label)
        arrays = self.scores[own], self.hits[own], self.labels[own], self.photo_of[own]
        return type(self)(*arrays, self.objects[:, label : label + 1])

    def by_class(self) -> dict[int, Self]:
        """For each class that has true boxes."""
        present = np.flatnonzero(self.objects.any(axis=0)).tolist()
        return {label: self.of_class(label) for label in present}


def match(found: Boxes, photo: Photo, protocol: Protocol, rules: Rules = "coco") -> Array:
    """For each detection, the index of the true box that it takes, FALSE_ALARM or IGNORED."""
    return _Pairs(found, photo, protocol.aspect, rules).outcomes(protocol.iou)


def rank(
    detections: Sequence[Boxes], photos: Sequence[Photo], protocol: Protocol, rules: Rules = "coco"
) -> Ranking:
    return next(rank_at_each(detections, photos, [protocol.iou], protocol.aspect, rules))


def rank_at_each(
    detections: Sequence[Boxes],
    photos: Sequence[Photo],
    ious: Sequence[float],
    aspect: float | None = None,
    rules: Rules = "coco",
) -> Iterator[Ranking]:
    """A ranking for each of `ious`. Boxes are compared only once."""
    pairs = [_Pairs(*scanned, aspect, rules) for scanned in zip(detections, photos, strict=True)]
    scores = np.concatenate([found[:, 4] for found in detections])
    labels = np.concatenate([labels_of(found) for found in detections])
    photo_of = np.repeat(np.arange(len(photos)), [len(found) for found in detections])
    best_first = np.argsort(-scores, kind="stable")
    classes = max(photo.labels.max(initial=0) for photo in photos) + 1
    objects = np.array([np.bincount(photo.labels, minlength=classes) for photo in photos])
    for iou in ious:
        outcomes = np.concatenate([own.outcomes(iou) for own in pairs])
        order = best_first[outcomes[best_first] != IGNORED]
        yield Ranking(scores[order], outcomes[order] >= 0, labels[order], photo_of[order], objects)


def split_by_outcome(found: Boxes, photo: Photo, protocol: Protocol) -> dict[str, Boxes]:
    """A photo's `hits`, `false_alarms` and `misses`, as detections. A miss's score is NaN."""
    outcomes = match(found, photo, protocol)
    objects = np.column_stack([photo.boxes, np.full(len(photo.boxes), np.nan), photo.labels])
    return {
        "hits": found[outcomes >= 0],
        "false_alarms": found[outcomes == FALSE_ALARM],
        "misses": np.delete(objects, outcomes[outcomes >= 0], axis=0),
    }


class _Pairs:
    """One photo's detections, each with the boxes that it could take, in the order of its claims.

    Boxes count through the true ones, and then the ignored ones.
    """

    def __init__(self, found: Boxes, photo: Photo, aspect: float | None, rules: Rules) -> None:
        self.detection_count, self.object_count = len(found), len(photo.boxes)
        is_region = np.append(
            np.zeros(len(photo.boxes), bool), photo.is_crowd | (rules == "caltech")
        )
        detections, boxes, fits = _fits(found, photo, is_region, aspect)
        in_region, is_ignored = is_region[boxes], boxes >= self.object_count
        is_last_resort = in_region if rules == "voc" else is_ignored
        order = np.lexsort((boxes, -fits, is_last_resort, detections, -found[detections, 4]))
        if rules == "voc":
            is_first_choice = np.diff(detections[order], prepend=-1) != 0
            order = order[is_first_choice | in_region[order]]
        is_shared = is_ignored if rules == "voc" else in_region
        self.columns = [column[order] for column in (detections, boxes, fits, is_shared)]

    def outcomes(self, iou: float) -> Array:
        outcomes, taken = np.full(self.detection_count, FALSE_ALARM), set()
        rows = zip(*(column.tolist() for column in self.columns), strict=True)
        for detection, box, fit, is_shared in rows:
            if (
                fit >= iou
                and outcomes[detection] == FALSE_ALARM
                and (is_shared or box not in taken)
            ):
                outcomes[detection] = box if box < self.object_count else IGNORED
                taken.add(box)
        return outcomes


def _fits(
    found: Boxes, photo: Photo, is_region: Array, aspect: float | None
) -> tuple[Array, Array, Array]:
    """Each detection and box of one class that intersect, and how well they fit.

    That is the IoU, or for a region the share of the detection that lies in it.
    """
    found, truth = with_aspect(found, aspect), np.vstack([photo.boxes, photo.ignored])
    truth = np.where(is_region[:, None], truth, with_aspect(truth, aspect))
    detections, boxes, fits = intersections(found, truth)
    if (in_region := is_region[boxes]).any():
        inside = paired_overlaps(found[detections], truth[boxes], "first")
        fits = np.where(in_region, inside, fits)
    labels = np.append(photo.labels, photo.ignored_labels)[boxes]
    same_class = (labels == labels_of(found)[detections]) | (labels == ANY_CLASS)
    return detections[same_class], boxes[same_class], fits[same_class]
