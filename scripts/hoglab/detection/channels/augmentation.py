"""Random changes to boxes, to pixels and to windows of channels."""

from typing import NamedTuple

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.boxes import around, centres
from hoglab.data.images import to_rgb
from hoglab.data.photos import Photo
from hoglab.features.channels import BRIGHTNESS, HUES, NO_HUE, mirrored

Random = np.random.Generator

GREY_SHARE = 0.3
"""So that one model serves colour and grey images."""
COVERED_SHARE = 0.25


class Jitter(NamedTuple):
    """Standard deviations."""

    shift: float
    """As a share of the geometric mean of the box's sides."""
    log_scale: float
    angle: float
    log_aspect: float = 0


def jittered(anchors: Boxes, jitter: Jitter, random: Random) -> tuple[Boxes, Array]:
    """The boxes moved and rescaled at random, and an angle for each."""
    noise = random.normal(size=(len(anchors), 5)).clip(-2.5, 2.5)
    sizes = anchors[:, 2:4]
    shifts = jitter.shift * noise[:, :2] * np.sqrt(sizes.prod(axis=1, keepdims=True))
    log_factors = jitter.log_scale * noise[:, 2:3] + jitter.log_aspect * noise[:, 4:] * [0.5, -0.5]
    moved = around(centres(anchors) + shifts, sizes * np.exp(log_factors))
    return moved, jitter.angle * noise[:, 3]


class WindowAugmenter(NamedTuple):
    mirror: bool
    classes: int

    def __call__(self, windows: Array, random: Random) -> Array:
        """In place: mirror every other window, change the light of all, and make some grey."""
        count = len(windows)
        if self.mirror:
            windows[::2] = mirrored(windows[::2])
        if self.classes == 1:  # Otherwise colour may be all that tells two classes apart.
            windows[random.random(count) < GREY_SHARE, HUES] = NO_HUE
        gain = np.exp(0.2 * random.standard_normal((count, 1, 1), np.float32))
        offset = 12 * random.standard_normal((count, 1, 1), np.float32)
        windows[:, BRIGHTNESS] = np.clip(gain * windows[:, BRIGHTNESS] + offset, 0, 255)
        return windows


def cover(windows: Array, positives: int, random: Random) -> None:
    """In place: hide a part of some windows behind that of a negative. Positives come first."""
    size = np.array(windows.shape[2:])
    covered = np.flatnonzero(random.random(len(windows)) < COVERED_SHARE)
    sides = (size * random.uniform(0.2, 0.65, (len(covered), 2))).astype(int)
    corners = random.integers(size - sides + 1)
    donors = random.integers(positives, len(windows), len(covered))
    for index, donor, (top, left), (rows, columns) in zip(
        covered, donors, corners, sides, strict=True
    ):
        part = np.s_[:, top : top + rows, left : left + columns]
        windows[index][part] = windows[donor][part]


def upended(image: Image, photo: Photo) -> tuple[Image, Photo]:
    def flip(boxes: Boxes) -> Boxes:
        x, y, width, height = boxes.T
        return np.column_stack([x, photo.size[1] - y - height, width, height])

    return cv2.flip(image, 0), photo.moved(flip)


def quarter_turned(image: Image, photo: Photo) -> tuple[Image, Photo]:
    image, photo = upended(image, photo)
    return cv2.transpose(image), photo.moved(lambda boxes: boxes[:, [1, 0, 3, 2]], photo.size[::-1])


def shadowed(image: Image, reach: float, random: Random) -> Image:
    """Under a random exposure, and light that changes over about `reach` pixels."""
    knots = np.ceil(np.divide(image.shape[:2], reach)).astype(int) + 1
    gains = np.exp(random.normal(random.normal(0, 0.5), 0.6 * random.random(), knots))
    light = cv2.resize(gains.astype(np.float32), image.shape[1::-1])
    return cv2.multiply(image, to_rgb(light) if image.ndim == 3 else light, dtype=cv2.CV_8U)


def dulled(image: Image, random: Random) -> Image:
    """As a worse camera might have seen it: less sharp, grainy, with other tones and contrast."""
    blurred = cv2.GaussianBlur(image, (5, 5), random.uniform(0.2, 1.2))
    tones = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.3))
    contrast = random.uniform(0.5, 1)
    tones = contrast * tones + random.uniform(0, 1 - contrast)
    dull = cv2.LUT(blurred, np.round(255 * tones).astype(np.uint8))
    if random.random() < 0.6:
        return dull
    most = int(random.integers(2, 20))
    grain = random.integers(0, 2 * most, image.shape[:2], np.uint8)
    return cv2.addWeighted(dull, 1, to_rgb(grain) if image.ndim == 3 else grain, 1, -most)
