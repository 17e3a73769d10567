"""Reading the data that a detect study names, and checking which boxes can be trained on."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.boxes import anchors, overlaps, paired_overlaps, with_aspect
from hoglab.data.files import list_images
from hoglab.data.photos import UNNAMED_CLASS, LabelledPhotos, Photo
from hoglab.datasets.object_shape import ObjectShape
from hoglab.errors import InputError

LeftOut = list[tuple[str, str]]

LEAST_SIZE_SHARE = 0.6
"""A box under this share of the least size scanned would be too blurred in a window."""
LEAST_VISIBLE = 0.6
LEAST_FIT = 0.4
"""The IoU that a box needs with a box of the object's usual shape."""


def read_source(source: dict[str, Any]) -> LabelledPhotos:
    """The photos of `images`, with the boxes of every file in `boxes`."""
    if not source["images"]:
        return LabelledPhotos(classes=[source["class_name"] or UNNAMED_CLASS])
    images, (main, *others) = source["images"], source["boxes"]
    first = read_labelled_photos(images, main, source["class_name"], source["unlisted"])
    check_one_class(first, main)
    more = [
        read_labelled_photos(images, boxes, first.classes, "empty", may_be_empty=True)
        for boxes in others
    ]
    first.left_out += [entry for labelled in more for entry in labelled.left_out]
    by_path = {photo.path: photo for photo in first.photos}
    for extra in (photo for labelled in more for photo in labelled.photos):
        if photo := by_path.get(extra.path):
            new = _are_new(extra.boxes, photo.boxes), _are_new(extra.ignored, photo.ignored)
            by_path[extra.path] = photo.joined(extra.select(*new))
        elif len(extra.boxes):
            first.left_out.append(
                (str(extra.path), "has added boxes, but is not in the first file")
            )
    return replace(first, photos=list(by_path.values()))


def check_one_class(labelled: LabelledPhotos, boxes: str) -> None:
    if len(labelled.classes) > 1:
        raise InputError(
            f"{boxes} has several classes: {', '.join(labelled.classes)}. Name one with `class`."
        )


def images_in(folders: Iterable[str], left_out: LeftOut) -> list[Path]:
    paths = []
    for folder in folders:
        if not (found := list_images(folder)):
            left_out.append((folder, "the folder holds no images"))
        paths += found
    return paths


def for_training(
    photo: Photo, shape: ObjectShape, aspect: float | None, left_out: LeftOut
) -> Photo:
    """The photo with its unusable boxes ignored: they are neither positives nor background."""
    boxes = with_aspect(photo.boxes, aspect)
    visible = overlaps(boxes, np.array([[0, 0, *photo.size]]), "first")[:, 0] >= LEAST_VISIBLE
    faults = np.where(visible, shape_faults(boxes, shape), "mostly outside the photo")
    for box, fault in zip(photo.boxes, faults, strict=True):
        if fault:
            place = "x {:g}, y {:g}, {:g}x{:g}".format(*box)
            left_out.append((str(photo.path), f"the box at {place} is {fault}"))
    return replace(photo, boxes=boxes).ignore(faults != "")


def shape_faults(boxes: Boxes, shape: ObjectShape) -> Array:
    """For each box, why it cannot be trained on, or an empty string."""
    fitted = anchors(boxes, shape.aspect)
    too_small = fitted[:, 3] < LEAST_SIZE_SHARE * min(shape.min_size, shape.typical_size)
    reasons = ["too small to train on", "too unlike the others in shape to train on"]
    return np.select([too_small, paired_overlaps(boxes, fitted) < LEAST_FIT], reasons, "")


def _are_new(added: Boxes, boxes: Boxes) -> Array:
    return overlaps(added, boxes).max(axis=1, initial=0) < 0.99
