"""Copies of an image as a scan would meet it: a little off in place, size, angle and focus."""

import cv2
import numpy as np

from hoglab.arrays import Image

MAX_SHIFT = 0.06
"""As a share of the side."""
MAX_ZOOM = 1.12
MAX_DEGREES = 8
MAX_BLUR = 1.0
"""A standard deviation in pixels."""


def distort(image: Image, seed: int, may_mirror: bool) -> Image:
    rng = np.random.default_rng(seed)
    height, width = image.shape[:2]
    angle, zoom, *shift = rng.uniform(-1, 1, 4)
    centre = ((width - 1) / 2, (height - 1) / 2)
    warp = cv2.getRotationMatrix2D(centre, angle * MAX_DEGREES, MAX_ZOOM**zoom)
    warp[:, 2] += np.multiply(shift, (width, height)) * MAX_SHIFT
    if may_mirror and rng.random() < 0.5:
        image = cv2.flip(image, 1)
    moved = cv2.warpAffine(image, warp, (width, height), borderMode=cv2.BORDER_REFLECT)
    return cv2.GaussianBlur(moved, (0, 0), rng.uniform(0.1, MAX_BLUR))
