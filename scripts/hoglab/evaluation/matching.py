"""Which detections are right: the matching rules of PASCAL VOC, Caltech and COCO.

Detections go by falling score, and each can only take a true box of its own class.

    Rules    | A detection takes               | A difficult object      | A crowd region
    voc      | the box that it overlaps most,  | excuses those for which | excuses those that lie
             | and a second claim is false     | it is that box          | in it by the IoU's share
    coco     | the best box that is still free | excuses one, by IoU     | the same
    caltech  | the same                        | is a crowd region       | the same
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import labels_of, overlaps, with_aspect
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

    def of_class(self, label: int) -> Self:
        own = self.labels == label
        arrays = self.scores[own], self.hits[own], self.labels[own], self.photo_of[own]
        return type(self)(*arrays, self.objects[:, label : label + 1])

    def by_class(self) -> dict[int, Self]:
        """For each class that has true boxes."""
        present = np.flatnonzero(self.objects.any(axis=0)).tolist()
        return {label: self.of_class(label) for label in present}


def match(found: Boxes, photo: Photo, protocol: Protocol, rules: Rules = "coco") -> Array:
    """For each detection, the index of the true box that it takes, FALSE_ALARM or IGNORED."""
    count = len(photo.boxes)
    is_region = np.r_[np.zeros(count, bool), photo.is_crowd | (rules == "caltech")]
    fits = _fits(found, photo, is_region, protocol)
    outcomes = np.where(fits[:, is_region].any(axis=1), IGNORED, FALSE_ALARM)
    if rules == "voc":
        fits[:, is_region] = 0
    free = np.ones(len(is_region), bool)
    near = np.flatnonzero(fits[:, ~is_region].any(axis=1))
    for index in near[np.argsort(-found[near, 4], kind="stable")]:
        offers = fits[index] if rules == "voc" else fits[index] * free
        if rules != "voc" and offers[:count].any():  # An object that counts comes first.
            offers = offers[:count]
        if offers[box := offers.argmax()]:
            if box >= count:
                outcomes[index] = IGNORED
            elif free[box]:
                outcomes[index] = box
            free[box] = is_region[box]
    return outcomes


def rank(
    detections: Sequence[Boxes], photos: Sequence[Photo], protocol: Protocol, rules: Rules = "coco"
) -> Ranking:
    pairs = zip(detections, photos, strict=True)
    outcomes = np.concatenate([match(found, photo, protocol, rules) for found, photo in pairs])
    scores = np.concatenate([found[:, 4] for found in detections])
    labels = np.concatenate([labels_of(found) for found in detections])
    photo_of = np.repeat(np.arange(len(photos)), [len(found) for found in detections])
    order = np.argsort(-scores, kind="stable")
    order = order[outcomes[order] != IGNORED]
    classes = max(photo.labels.max(initial=0) for photo in photos) + 1
    objects = np.array([np.bincount(photo.labels, minlength=classes) for photo in photos])
    return Ranking(scores[order], outcomes[order] >= 0, labels[order], photo_of[order], objects)


def split_by_outcome(found: Boxes, photo: Photo, protocol: Protocol) -> dict[str, Boxes]:
    """A photo's `hits`, `false_alarms` and `misses`, as detections. A miss's score is NaN."""
    outcomes = match(found, photo, protocol)
    objects = np.column_stack([photo.boxes, np.full(len(photo.boxes), np.nan), photo.labels])
    return {
        "hits": found[outcomes >= 0],
        "false_alarms": found[outcomes == FALSE_ALARM],
        "misses": np.delete(objects, outcomes[outcomes >= 0], axis=0),
    }


def _fits(found: Boxes, photo: Photo, is_region: Array, protocol: Protocol) -> Array:
    """Each detection's overlap with each true box, then each ignored one; 0 where it cannot match.

    That is the IoU, or for a region the share of the detection that lies in it.
    """
    found, truth = with_aspect(found, protocol.aspect), np.vstack([photo.boxes, photo.ignored])
    fits = overlaps(found, with_aspect(truth, protocol.aspect))
    fits[:, is_region] = overlaps(found, truth[is_region], "first")
    labels = np.r_[photo.labels, photo.ignored_labels]
    same_class = (labels_of(found)[:, None] == labels) | (labels == ANY_CLASS)
    return fits * (same_class & (fits >= protocol.iou))
