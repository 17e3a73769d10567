"""Training images: squares cut at random from the photos, alone or several to a mosaic."""

import math
from functools import reduce
from itertools import pairwise, product

import cv2
import numpy as np
from numpy.random import Generator

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.boxes import around, centres
from hoglab.data.crops import paste
from hoglab.data.images import to_grey, to_rgb
from hoglab.data.photos import Photo
from hoglab.detection.channels.orientation import Orientation
from hoglab.detection.network.examples import Examples, cut_to, pixels_of
from hoglab.detection.network.pasting import Paster
from hoglab.detection.network.scan import PADDING

MOSAIC_SHARE = 0.5
MAX_AREA_ALONE = 1.3
"""A square of over this many times a typical photo's area is always a mosaic, to fill it."""
MIN_PANE, FILLS = 80, (0.35, 0.95)
"""If the photos show each object at every size, a mosaic's panes may be this small on average. Each
is given an object whose length is between these shares of its own."""
ANYWHERE_SHARE = 0.2
"""The share of panes that are placed with no regard to objects, and so show empty photos too."""
ZOOM, STRETCH, CONTRAST, SATURATION, TINT = 1.6, 1.2, 1.4, 1.5, 1.08
"""Each is varied by up to this factor, either way."""
BRIGHTNESS = 20
GREY_SHARE, COVERED_SHARE = 0.15, 0.1
"""The shares of panes that lose their colour, and of objects that are partly hidden. Both are for
one class only: with several, they could remove all that tells two classes apart."""


class Mosaics:
    def __init__(self, examples: Examples, mirror: bool) -> None:
        self.examples, self.mirror = examples, mirror
        photos = examples.photos
        counts = np.array([len(photo.boxes) for photo in photos])
        labels = np.concatenate([photo.labels for photo in photos])
        self.boxes = np.vstack([photo.boxes for photo in photos])
        self.owners = np.repeat(np.arange(len(photos)), counts)
        # Rare classes get more than their share, and so do objects that no neighbour brings along.
        self.weights = (np.bincount(labels)[labels] * counts[self.owners]) ** -0.5
        self.running_weights = np.cumsum(self.weights)
        photo_areas = [math.prod(photo.size) for photo in photos]
        self.typical_area = np.median([photo_areas[owner] for owner in self.owners] or photo_areas)
        # The smaller copies of a photo would otherwise be drawn as often as the photo.
        self.running_areas = np.cumsum(np.minimum(photo_areas, self.typical_area))
        self.crop_share = len(examples.crops) / (len(examples.crops) + len(labels))
        self.anywhere_share = max(ANYWHERE_SHARE, self.crop_share**2)
        self.has_one_class = not labels.any()
        self.has_every_size = examples.scales.follows_min_size and self.crop_share < 0.5
        self.paster = Paster(examples)

    def draw(self, side: int, as_mosaic: bool, random: Generator) -> tuple[Image, Photo, bool]:
        """An RGB image, its boxes, and whether it is mirrored, either way."""
        count = self._panes_a_side(side, as_mosaic, random)
        xs, ys = _edges(side, count, random), _edges(side, count, random)
        image, panes = np.empty((side, side, 3), np.uint8), []
        for (left, right), (top, bottom) in product(pairwise(xs), pairwise(ys)):
            pixels, pane = self._pane(np.array([right - left, bottom - top]), random)
            image[top:bottom, left:right] = _recoloured(pixels, random)
            panes.append(_moved(pane, np.eye(2), (left, top)))
        photo = reduce(Photo.joined, panes)
        may_upend = self.examples.orientation is Orientation.EITHER_WAY_UP
        across, down = flips = self.mirror & (random.random(2) < [0.5, 0.5 * may_upend])
        image = cv2.flip(image, 1) if across else image
        image = cv2.flip(image, 0) if down else image
        return image, _moved(photo, np.diag(1 - 2 * flips), side * flips), bool(flips.any())

    def _panes_a_side(self, side: int, as_mosaic: bool, random: Generator) -> int:
        if self.has_every_size:  # Small objects are the hardest, and many fit in a square.
            return int(random.integers(1, side // MIN_PANE, endpoint=True))
        is_too_large = side**2 > MAX_AREA_ALONE * self.typical_area
        return 2 if as_mosaic and (random.random() < MOSAIC_SHARE or is_too_large) else 1

    def _object_for(self, size: Array, random: Generator) -> int:
        """The index of the box that a pane of this size is to show."""
        if self.has_every_size:
            fill = (self.boxes[:, 2:] / size).max(axis=1)
            if (suits := (FILLS[0] < fill) & (fill < FILLS[1])).any():
                return _drawn(np.cumsum(self.weights * suits), random)
        return _drawn(self.running_weights, random)

    def _pane(self, size: Array, random: Generator) -> tuple[Image, Photo]:
        if random.random() < self.anywhere_share:
            photo = self.examples.photos[_drawn(self.running_areas, random)]
            target = np.array([*random.uniform(0, photo.size), 0, 0])
        else:
            chosen = self._object_for(size, random)
            photo, target = self.examples.photos[self.owners[chosen]], self.boxes[chosen]
        linear = self._distortion(random)
        whole, target = _transformed(np.array([(0, 0, *photo.size), target]), linear)
        start = _place(size, whole, target, random)
        pixels = _warped(pixels_of(photo), linear, start, size)
        pane = _moved(photo, linear, -start)
        pane = self.examples.scales.within_reach(pane)
        if random.random() < self.crop_share:
            pane = self.paster.paste_into(pixels, pane, random)
        if self.has_one_class:
            _cover(pixels, pane.boxes, random)
            pixels = to_rgb(to_grey(pixels)) if random.random() < GREY_SHARE else pixels
        return pixels, cut_to(pane, size)

    def _distortion(self, random: Generator) -> Array:
        linear = np.diag(_factor(ZOOM, random) * _factor(STRETCH, random) ** np.array([0.5, -0.5]))
        turns = self.examples.quarter_turns(random)
        return np.linalg.matrix_power([[0, -1], [1, 0]], turns) @ linear


def _edges(side: int, count: int, random: Generator) -> list[int]:
    """Of `count` panes of unequal length along a side."""
    inner = (np.arange(1, count) + random.uniform(-0.4, 0.4, count - 1)) * side / count
    return [0, *inner.astype(int), side]


def _drawn(running_weights: Array, random: Generator) -> int:
    """A random index, by the cumulative sums of its weights."""
    return int(np.searchsorted(running_weights, random.uniform(0, running_weights[-1])))


def _cover(pixels: Image, boxes: Boxes, random: Generator) -> None:
    """Hide a part of some objects behind another part of the image."""
    size = np.array(pixels.shape[1::-1])
    for box in boxes[random.random(len(boxes)) < COVERED_SHARE]:
        sides = np.ceil(box[2:] * random.uniform(0.3, 0.7, 2)).astype(int).clip(1, size)
        left, top = random.integers(size - sides + 1)
        patch = pixels[top : top + sides[1], left : left + sides[0]].copy()
        corner = (box[:2] + random.uniform(-0.2, 1.2, 2) * (box[2:] - sides)).astype(int)
        if ((corner < size) & (corner + sides > 0)).all():
            paste(patch, pixels, corner, np.ones(2))


def _factor(most: float, random: Generator, count: int | None = None) -> Array:
    return most ** np.asarray(random.uniform(-1, 1, count))


def _place(size: Array, whole: Array, target: Array, random: Generator) -> Array:
    """The corner of a pane that holds the target box, and lies in the whole photo if it can."""
    start = target[:2] + random.random(2) * (target[2:] - size)
    slack = whole[2:] - size
    within = start.clip(whole[:2], whole[:2] + slack)
    return np.where(slack > 0, within, whole[:2] + random.random(2) * slack)


def _warped(source: Image, linear: Array, start: Array, size: Array) -> Image:
    """The pane at `start` in the transformed source, of which only that part is read."""
    seen = _transformed(np.array([[*start, *size]]), np.linalg.inv(linear))[0]
    reach = seen[2:] / 2 + 2
    first = np.clip(centres(seen[None])[0] - reach, 0, np.subtract(source.shape[1::-1], 1)).astype(
        int
    )
    last = np.maximum(centres(seen[None])[0] + reach, first + 1).astype(int)
    # OpenCV counts from the centres of pixels, and boxes from their corners.
    matrix = np.column_stack([linear, linear @ (first + 0.5) - 0.5 - start])
    part = source[first[1] : last[1], first[0] : last[0]]
    return to_rgb(cv2.warpAffine(part, matrix, size, borderValue=(PADDING,) * 3))


def _transformed(boxes: Boxes, linear: Array) -> Boxes:
    return around(centres(boxes) @ linear.T, boxes[:, 2:] @ np.abs(linear.T))


def _moved(photo: Photo, linear: Array, shift: Array | tuple[int, int]) -> Photo:
    return photo.moved(lambda boxes: _transformed(boxes, linear) + np.array([*shift, 0, 0]))


def _recoloured(pixels: Image, random: Generator) -> Image:
    saturation = _factor(SATURATION, random)
    mixing = saturation * np.eye(3) + (1 - saturation) / 3
    gains = _factor(CONTRAST, random) * _factor(TINT, random, 3)
    offsets = np.full(3, random.uniform(-BRIGHTNESS, BRIGHTNESS))
    return cv2.transform(pixels, np.column_stack([gains[:, None] * mixing, offsets]))
