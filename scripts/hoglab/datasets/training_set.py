"""What a scorer learns from, and which boxes it can learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from hoglab.arrays import Array
from hoglab.data.boxes import anchors, overlaps, paired_overlaps, with_aspect
from hoglab.data.photos import UNNAMED_CLASS, Photo
from hoglab.data.pixel_range import PixelRange
from hoglab.datasets.object_shape import ObjectShape, nearest_shape

MIN_SIZE_SHARE = 0.6
"""A box under this share of the minimum size would be too blurred in a window."""
MIN_VISIBLE = 0.6
MIN_FIT = 0.4
"""The IoU that a box needs with a box of the nearest shape of its class."""


@dataclass
class TrainingSet:
    photos: list[Photo]
    """Labelled photos, then backgrounds, which are photos without boxes."""
    crops: list[Path]
    """Images that an object of the first class fills."""
    shapes: list[ObjectShape]
    """One or more for each class."""
    classes: list[str] = field(default_factory=lambda: [UNNAMED_CLASS])
    upright: bool = True
    """False if objects may be upside down or on their side, which makes turned copies examples."""
    pixel_range: PixelRange | None = None
    """For reading deep crops. The photos carry it themselves."""
    unfiltered: list[Photo] = field(default_factory=list)
    """`photos` before the boxes that suit no window were ignored, for a scorer that has none."""


def for_training(
    photo: Photo,
    shapes: Sequence[ObjectShape],
    aspect: float | None,
    left_out: list[tuple[str, str]],
) -> Photo:
    """The photo with its unusable boxes ignored: they are neither positives nor background."""
    reshaped = replace(photo, boxes=with_aspect(photo.boxes, aspect))
    visible = overlaps(reshaped.boxes, np.array([[0, 0, *photo.size]]), "first")[:, 0]
    faults = shape_faults(reshaped, shapes)
    faults = np.where(visible >= MIN_VISIBLE, faults, "mostly outside the photo")
    for box, fault in zip(photo.boxes, faults, strict=True):
        if fault:
            place = "x {:g}, y {:g}, {:g}x{:g}".format(*box)
            left_out.append((str(photo.path), f"the box at {place} is {fault}"))
    return reshaped.ignore(faults != "")


def shape_faults(photo: Photo, shapes: Sequence[ObjectShape]) -> Array:
    """For each box, why it cannot be trained on, or an empty string."""
    faults = np.full(len(photo.boxes), "", object)
    nearest = nearest_shape(photo.boxes, photo.labels, shapes)
    for index in np.unique(nearest):
        shape, boxes = shapes[index], photo.boxes[nearest == index]
        fitted = anchors(boxes, shape.aspect)
        too_small = fitted[:, 3] < MIN_SIZE_SHARE * min(shape.min_size, shape.typical_size)
        too_unlike = paired_overlaps(boxes, fitted) < MIN_FIT
        reasons = ["too small for a sliding window", "too unlike the others in shape for a window"]
        faults[nearest == index] = np.select([too_small, too_unlike], reasons, "")
    return faults
