"""Cutting windows out of images, and pasting them in."""

from collections.abc import Sequence

import cv2
import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.images import resize

Pair = Array | Sequence[float]
"""An x and a y."""


def resample(
    image: Image, origin: Pair, step: Pair, size: Sequence[int], border: int = cv2.BORDER_REPLICATE
) -> Image:
    """A grid of `size` (width, height) samples, `step` pixels apart, interpolated linearly.

    `origin` is the first sample's place, counted from the centre of the image's first pixel.
    """
    # OpenCV refuses sources of over 32,767 px a side, so it gets only the part that it reads.
    left, right = _span(origin[0], step[0] * size[0], image.shape[1])
    top, bottom = _span(origin[1], step[1] * size[1], image.shape[0])
    to_source = np.array([[step[0], 0, origin[0] - left], [0, step[1], origin[1] - top]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    part = image[top:bottom, left:right]
    return cv2.warpAffine(part, to_source, size, flags=flags, borderMode=border)


def cut_window(image: Image, box: Array | Sequence[float], size: tuple[int, ...]) -> Image:
    """The box (x, y, width, height), resampled to `size` (width, height) without aliasing.

    The box may be fractional, and may leave the image, whose edge is then repeated.
    """
    x, y, width, height = (float(value) for value in box[:4])
    # First copy the box to a whole-pixel grid of about its own size, then resize that.
    columns, rows = max(round(width), size[0]), max(round(height), size[1])
    step_x, step_y = width / columns, height / rows
    origin = x + (step_x - 1) / 2, y + (step_y - 1) / 2
    return resize(resample(image, origin, (step_x, step_y), (columns, rows)), size)


def _span(start: float, length: float, side: int) -> tuple[int, int]:
    """The pixels, at least one, that interpolating from `start` over `length` reads."""
    return int(min(max(start - 1, 0), side - 1)), int(max(start + length + 1, 0)) + 1


def paste(patch: Array, image: Array, corner: Array, feather: Array) -> None:
    """Blend the patch into the image, in place, with its top left at `corner` (x, y).

    It fades in over `feather` (across, down) pixels, so that no sharp edge gives its place away.
    What falls outside the image is left out.
    """
    across, down = (np.arange(1, side + 1) for side in patch.shape[1::-1])
    fades = np.minimum(down, down[::-1]) / feather[1], np.minimum(across, across[::-1]) / feather[0]
    opacity = np.outer(*(np.minimum(fade, 1) for fade in fades))
    opacity = opacity.reshape(*patch.shape[:2], *[1] * (patch.ndim - 2))
    left, top = corner
    region = image[max(top, 0) : top + len(down), max(left, 0) : left + len(across)]
    top, left = max(-top, 0), max(-left, 0)
    seen = np.s_[top : top + region.shape[0], left : left + region.shape[1]]
    region[:] = region + opacity[seen] * (patch[seen] - region.astype(float))
