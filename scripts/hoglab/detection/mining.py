"""Cutting windows to train on: positives, random backgrounds, and a model's false alarms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from hoglab.arrays import Array
from hoglab.data.images import read_image
from hoglab.datasets.backgrounds import is_background, random_background
from hoglab.detection.pyramid import Pyramid
from hoglab.detection.window import Window, Windows
from hoglab.errors import InputError
from hoglab.parallel import ordered_map, progress

if TYPE_CHECKING:
    from hoglab.data.photos import Photo
    from hoglab.datasets.training_set import TrainingSet
    from hoglab.detection.window_scorer import WindowScorer


class Quota(NamedTuple):
    total: int
    per_image: int
    overlap: float
    """A window is background if its IoU with every true box is under this."""


@dataclass
class Mined:
    windows: Array
    scores: Array

    @classmethod
    def worst_of(cls, parts: Sequence["Mined"], count: int) -> "Mined":
        """The highest scores, in the parts' order, so that sharding does not change the result."""
        scores = np.concatenate([part.scores for part in parts])
        kept = np.zeros(len(scores), bool)
        kept[np.argsort(-scores, kind="stable")[:count]] = True
        masks = np.split(kept, np.cumsum([len(part.scores) for part in parts])[:-1])
        windows = [part.windows[mask] for part, mask in zip(parts, masks, strict=True)]
        return cls(np.concatenate(windows), scores[kept])


def first_windows(
    training: "TrainingSet", window: Window, mirror: bool, negatives: int, overlap: float
) -> Windows:
    """Every positive, and about `negatives` random backgrounds, in one pass over the photos."""
    photos, min_size = training.photos, training.shape.min_size
    counts = np.diff(np.linspace(0, negatives, len(photos) + 1).astype(int))

    def from_photo(index: int) -> tuple[Array, Array]:
        photo, random = photos[index], np.random.default_rng(index)
        pyramid = Pyramid(photo.read(), window, min_size)
        places = random_background(photo, window.aspect, min_size, counts[index], overlap, random)
        return pyramid.cut(window.anchors(photo.boxes)), pyramid.cut(places)

    parts = list(progress(ordered_map(from_photo, range(len(photos))), "cutting", len(photos)))
    crops = list(ordered_map(lambda path: cut_crop(path, window), training.crops))
    positives = np.concatenate([*(objects for objects, _ in parts), *crops])
    if mirror:
        positives = np.concatenate([positives, positives[:, :, ::-1]])
    backgrounds = np.concatenate([places for _, places in parts])
    if not len(backgrounds):
        raise InputError("The photos show no background. Add a folder of `negatives`.")
    return Windows(positives, [backgrounds])


def cut_crop(path: Path, window: Window) -> Array:
    """The one window of an image that the object fills.

    Its margin is a reflection: a smeared edge would tell positives from negatives at a glance.
    """
    pyramid = Pyramid(read_image(path), window, min_size=1)
    return pyramid.cut(window.anchors(np.array([[0.0, 0, *pyramid.size]])), cv2.BORDER_REFLECT)


def mine(scorer: "WindowScorer", photos: Sequence["Photo"], min_size: float, quota: Quota) -> Mined:
    """The highest-scoring false alarms. Memory holds about twice the quota, however many photos."""
    window = scorer.window_

    def from_photo(photo: "Photo") -> Mined:
        pyramid = Pyramid(photo.read(), window, min_size)
        found = scorer.detect(pyramid, -math.inf)
        false = found[is_background(found, photo, quota.overlap)][: quota.per_image]
        return Mined(pyramid.cut(false), false[:, 4])

    parts, held = [Mined(window.empty(0), np.empty(0))], 0
    for part in progress(ordered_map(from_photo, photos), "mining", len(photos)):
        parts.append(part)
        held += len(part.scores)
        if held > 2 * quota.total:
            parts, held = [Mined.worst_of(parts, quota.total)], quota.total
    return Mined.worst_of(parts, quota.total)
