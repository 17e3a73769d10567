"""Cutting windows out of images."""

from collections.abc import Sequence

import cv2
import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.images import resize


def cut_window(image: Image, box: Array | Sequence[float], size: tuple[int, ...]) -> Image:
    """The box (x, y, width, height), resampled to `size` (width, height) without aliasing.

    The box may be fractional, and may leave the image, whose edge is then repeated.
    """
    x, y, width, height = (float(value) for value in box[:4])
    # First copy the box to a whole-pixel grid of about its own size, then resize that.
    columns, rows = max(round(width), size[0]), max(round(height), size[1])
    step_x, step_y = width / columns, height / rows
    to_source = np.array([[step_x, 0, x + (step_x - 1) / 2], [0, step_y, y + (step_y - 1) / 2]])
    window = cv2.warpAffine(
        image,
        to_source,
        (columns, rows),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return resize(window, size)
