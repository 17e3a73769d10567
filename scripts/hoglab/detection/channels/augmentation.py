"""Random changes to boxes, to pixels and to windows of channels."""

from typing import NamedTuple

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.boxes import around, centres
from hoglab.data.images import to_rgb
from hoglab.features.channels import BRIGHTNESS, HUES, NO_HUE, mirrored

Random = np.random.Generator

GREY_SHARE = 0.3


class Jitter(NamedTuple):
    """Standard deviations."""

    shift: float
    """As a share of the geometric mean of the box's sides."""
    log_scale: float
    angle: float


def jittered(anchors: Boxes, jitter: Jitter, random: Random) -> tuple[Boxes, Array]:
    """The boxes moved and rescaled at random, and an angle for each."""
    noise = random.normal(size=(len(anchors), 4)).clip(-2.5, 2.5)
    sizes = anchors[:, 2:4]
    shifts = jitter.shift * noise[:, :2] * np.sqrt(sizes.prod(axis=1, keepdims=True))
    moved = around(centres(anchors) + shifts, sizes * np.exp(jitter.log_scale * noise[:, 2:3]))
    return moved, jitter.angle * noise[:, 3]


def augment_windows(windows: Array, mirror: bool, random: Random) -> Array:
    """In place: drain some of colour, change the light of all, and mirror every other one."""
    count = len(windows)
    if mirror:
        windows[::2] = mirrored(windows[::2])
    windows[random.random(count) < GREY_SHARE, HUES] = NO_HUE
    gain = np.exp(0.2 * random.standard_normal((count, 1, 1), np.float32))
    offset = 12 * random.standard_normal((count, 1, 1), np.float32)
    windows[:, BRIGHTNESS] = np.clip(gain * windows[:, BRIGHTNESS] + offset, 0, 255)
    return windows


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
