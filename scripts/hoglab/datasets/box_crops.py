"""Two classes of crops from labelled photos: the objects, and windows of background."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hoglab.arrays import Array
from hoglab.data.photos import Photo
from hoglab.datasets.backgrounds import place_on_background
from hoglab.errors import InputError

CONTEXT = 1.28
"""A crop's height over its object's."""
MIN_BACKGROUND_HEIGHT = 100
MAX_BACKGROUND_OVERLAP = 0.05
TRIES_PER_WINDOW = 200


class Crop(NamedTuple):
    photo: int
    window: Array
    is_object: bool
    mirrored: bool = False


def choose_crops(
    photos: Sequence[Photo],
    aspect: float,
    per_class: int | None,
    may_mirror: bool,
    rng: np.random.Generator,
) -> list[Crop]:
    """As many objects as asked for, made up with mirrors if allowed, and as many backgrounds."""
    objects = [
        Crop(index, _window_around(box, aspect), is_object=True)
        for index, photo in enumerate(photos)
        for box in photo.boxes
    ]
    if not objects:
        raise InputError("boxes: there is no box to cut a crop from. Check the path and `class`.")
    objects = [objects[index] for index in rng.permutation(len(objects))]
    mirrors = [crop._replace(mirrored=True) for crop in objects] if may_mirror else []
    objects = (objects + mirrors)[: per_class or len(objects)]
    least = min(MIN_BACKGROUND_HEIGHT, float(np.median([crop.window[3] for crop in objects])))
    return objects + _backgrounds(photos, aspect, least, len(objects), rng)


def _window_around(box: Array, aspect: float) -> Array:
    size = CONTEXT * box[3] * np.array([aspect, 1])
    return np.concatenate([box[:2] + (box[2:4] - size) / 2, size])


def _backgrounds(
    photos: Sequence[Photo], aspect: float, least: float, count: int, rng: np.random.Generator
) -> list[Crop]:
    crops: list[Crop] = []
    for _ in range(count * TRIES_PER_WINDOW):
        index = int(rng.integers(len(photos)))
        photo = photos[index]
        most = min(photo.size[1], photo.size[0] / aspect)
        if most < least:
            continue
        size = rng.uniform(least, most) * np.array([[aspect, 1]])
        windows = place_on_background(photo, size, MAX_BACKGROUND_OVERLAP, rng)
        crops += [Crop(index, window, is_object=False) for window in windows]
        if len(crops) == count:
            return crops
    raise InputError(
        f"images: the photos have room for only {len(crops)} of {count} background crops. "
        "Add photos with free background, or lower per_class."
    )
