"""Training images: squares cut at random from the photos, alone or four to a mosaic."""

from functools import reduce
from itertools import pairwise, product

import cv2
import numpy as np
from numpy.random import Generator

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.boxes import around, centres, overlaps
from hoglab.data.crops import paste
from hoglab.data.images import resize, to_rgb
from hoglab.data.photos import Photo
from hoglab.detection.network.examples import Examples, cut_to, pixels_of
from hoglab.detection.network.scan import PADDING

MOSAIC_SHARE = 0.5
ANYWHERE_SHARE = 0.2
"""The share of panes that are placed with no regard to objects, and so show empty photos too."""
ZOOM, STRETCH, CONTRAST, SATURATION, TINT = 1.6, 1.2, 1.4, 1.5, 1.08
"""Each is varied by up to this factor, either way."""
BRIGHTNESS = 20
CROP_SIZES = (0.8, 4)
"""Crops are pasted at between these multiples of the minimum height."""
PIXELS_A_PASTE = 90**2


class Mosaics:
    def __init__(self, examples: Examples, mirror: bool, upright: bool) -> None:
        self.examples, self.mirror, self.upright = examples, mirror, upright
        photos = examples.photos
        counts = np.array([len(photo.boxes) for photo in photos])
        labels = np.concatenate([photo.labels for photo in photos])
        self.boxes = np.vstack([photo.boxes for photo in photos])
        self.owners = np.repeat(np.arange(len(photos)), counts)
        # Rare classes get more than their share, and so do objects that no neighbour brings along.
        self.running_weights = np.cumsum(
            (np.bincount(labels)[labels] * counts[self.owners]) ** -0.5
        )
        self.empty = [photo for photo in photos if not len(photo.boxes) + len(photo.ignored)]
        self.crop_share = len(examples.crops) / (len(examples.crops) + len(labels))

    def draw(self, side: int, as_mosaic: bool, random: Generator) -> tuple[Image, Photo, bool]:
        """An RGB image, its boxes, and whether it is mirrored."""
        xs, ys = [0, side], [0, side]
        if as_mosaic and random.random() < MOSAIC_SHARE:
            for edges in xs, ys:
                edges.insert(1, int(side * random.uniform(0.3, 0.7)))
        image, panes = np.empty((side, side, 3), np.uint8), []
        for (left, right), (top, bottom) in product(pairwise(xs), pairwise(ys)):
            pixels, pane = self._pane(np.array([right - left, bottom - top]), random)
            image[top:bottom, left:right] = _recoloured(pixels, random)
            panes.append(_moved(pane, np.eye(2), (left, top)))
        photo = reduce(Photo.joined, panes)
        if self.mirror and random.random() < 0.5:
            return cv2.flip(image, 1), _moved(photo, np.diag([-1, 1]), (side, 0)), True
        return image, photo, False

    def _pane(self, size: Array, random: Generator) -> tuple[Image, Photo]:
        with_crops = random.random() < self.crop_share
        if with_crops or random.random() < ANYWHERE_SHARE:
            photo = self.examples.photos[random.integers(len(self.examples.photos))]
            target = np.array([*random.uniform(0, photo.size), 0, 0])
        else:
            weights = self.running_weights
            chosen = np.searchsorted(weights, random.uniform(0, weights[-1]))
            photo, target = self.examples.photos[self.owners[chosen]], self.boxes[chosen]
        linear = self._distortion(random)
        whole, target = _transformed(np.array([(0, 0, *photo.size), target]), linear)
        start = _place(size, whole, target, random)
        pixels = _warped(pixels_of(photo), linear, start, size)
        pane = cut_to(_moved(photo, linear, -start), size)
        return pixels, self._with_crops(pixels, pane, random) if with_crops else pane

    def _distortion(self, random: Generator) -> Array:
        linear = np.diag(_factor(ZOOM, random) * _factor(STRETCH, random) ** np.array([0.5, -0.5]))
        return np.linalg.matrix_power([[0, -1], [1, 0]], self._quarter_turns(random)) @ linear

    def _quarter_turns(self, random: Generator) -> int:
        return 0 if self.upright else int(random.integers(4))

    def _with_crops(self, pixels: Image, pane: Photo, random: Generator) -> Photo:
        """Paste crops into the pixels. Decoys are pasted too, so that a seam gives nothing away."""
        examples, size = self.examples, np.array(pixels.shape[1::-1])
        taken = np.vstack([pane.boxes, pane.ignored])
        for _ in range(size.prod() // PIXELS_A_PASTE + 1):
            crop = pixels_of(examples.crops[random.integers(len(examples.crops))])
            height = examples.scales.min_height * np.exp(random.uniform(*np.log(CROP_SIZES)))
            shape = np.ceil(np.array(crop.shape[1::-1]) * height / len(crop)).astype(int)
            if is_decoy := self.empty and random.random() < 0.3:
                source = pixels_of(self.empty[random.integers(len(self.empty))])
                top, left = random.integers(np.maximum(source.shape[:2] - shape[::-1], 1))
                crop = source[top : top + shape[1], left : left + shape[0]]
            patch = np.rot90(to_rgb(resize(crop, tuple(shape))), self._quarter_turns(random))
            shape = np.array(patch.shape[1::-1])
            box = np.array([[*random.integers(np.maximum(size - shape, 0) + 1), *shape]])
            if (shape <= size).all() and not overlaps(box, taken).any():
                paste(patch, pixels, box[0, :2], 0.1 * shape)
                taken = np.vstack([taken, box])
                pane = pane if is_decoy else pane.joined(Photo(pane.path, pane.size, box))
        return pane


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
