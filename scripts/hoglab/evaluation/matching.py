"""Which detections are right: the matching rules of PASCAL VOC, Caltech and COCO."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import overlaps, with_aspect
from hoglab.data.photos import Photo

FALSE_ALARM, IGNORED = -1, -2

Claims = Literal["best", "unclaimed"]
"""`best` (VOC): a detection takes the true box that it overlaps most, and a second claim is false.
`unclaimed` (Caltech, COCO): it takes the best of the boxes that are still free."""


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
    photo_of: Array
    objects: Array
    """The count in each photo."""


def match(found: Boxes, photo: Photo, protocol: Protocol, claims: Claims = "unclaimed") -> Array:
    """For each detection, the index of the true box that it takes, FALSE_ALARM or IGNORED."""
    found = with_aspect(found, protocol.aspect)
    shared = overlaps(found, with_aspect(photo.boxes, protocol.aspect))
    absorbed = (overlaps(found, photo.ignored, "first") >= protocol.iou).any(axis=1)
    outcomes = np.where(absorbed, IGNORED, FALSE_ALARM)
    free = np.ones(len(photo.boxes), bool)
    near = np.flatnonzero((shared >= protocol.iou).any(axis=1))
    for index in near[np.argsort(-found[near, 4], kind="stable")]:
        offers = shared[index] * free if claims == "unclaimed" else shared[index]
        box = offers.argmax()
        if offers[box] >= protocol.iou and free[box]:
            outcomes[index], free[box] = box, False
    return outcomes


def rank(
    detections: Sequence[Boxes],
    photos: Sequence[Photo],
    protocol: Protocol,
    claims: Claims = "unclaimed",
) -> Ranking:
    pairs = zip(detections, photos, strict=True)
    outcomes = np.concatenate([match(found, photo, protocol, claims) for found, photo in pairs])
    scores = np.concatenate([found[:, 4] for found in detections])
    order = np.argsort(-scores, kind="stable")
    order = order[outcomes[order] != IGNORED]
    photo_of = np.repeat(np.arange(len(photos)), [len(found) for found in detections])
    objects = np.array([len(photo.boxes) for photo in photos])
    return Ranking(scores[order], outcomes[order] >= 0, photo_of[order], objects)


def sort_out(found: Boxes, photo: Photo, protocol: Protocol) -> dict[str, Boxes]:
    """A photo's `hits`, `false_alarms` and `misses`."""
    outcomes = match(found, photo, protocol)
    return {
        "hits": found[outcomes >= 0],
        "false_alarms": found[outcomes == FALSE_ALARM],
        "misses": np.delete(photo.boxes, outcomes[outcomes >= 0], axis=0),
    }
