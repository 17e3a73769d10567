"""The few kilobytes that are kept of each image while its copies are sought."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.images import resize, to_grey
from hoglab.datasets.duplicates.keypoints import Keypoints
from hoglab.datasets.duplicates.names import original_name

SIDE = 96
"""Of a thumbnail. It is square, so that a stretched copy has the same one."""
MIN_SIDE = 48
"""A smaller image is a patch: once turned or cropped, it cannot be told from others of its kind."""
KEYPOINTS = 48


@dataclass(frozen=True, slots=True, eq=False)
class Signature:
    jpeg: bytes
    """The grey thumbnail."""
    side: int
    """Of the thumbnail: `SIDE`, or less for a small image."""
    keypoints: Keypoints
    """Placed as if the thumbnail's side were `SIDE`."""
    layout: Array
    """(35,): the coarse pattern of light and dark, the same after flips and quarter turns."""
    name: str
    """Of the photo that the file was exported from, if its own name tells; else empty."""

    @classmethod
    def of(cls, image: Image, path: Path | str | None = None) -> "Signature":
        grey = _without_bars(to_grey(image))
        side = int(np.clip(np.sqrt(grey.size), 8, SIDE))
        thumbnail = _shrink(grey, side)
        is_patch = side < MIN_SIDE
        return cls(
            cv2.imencode(".jpg", thumbnail, [cv2.IMWRITE_JPEG_QUALITY, 95])[1].tobytes(),
            side,
            Keypoints.none()
            if is_patch
            else Keypoints.of(resize(thumbnail, (SIDE, SIDE)), KEYPOINTS),
            _layout(thumbnail),
            original_name(Path(path)) if path else "",
        )

    def thumbnail(self, side: int) -> Array:
        grey = cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
        return resize(grey, (side, side)).astype(np.float32)


def _shrink(grey: Image, side: int) -> Image:
    """Averaging by area is many times quicker when it halves."""
    while min(grey.shape) >= 4 * side:
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return resize(grey, (side, side))


def _without_bars(grey: Image) -> Image:
    """Undo letterboxing."""
    if min(grey.shape) < MIN_SIDE:
        return grey
    top, left = _bar_height(grey), _bar_height(grey.T)
    return grey[top : grey.shape[0] - top, left : grey.shape[1] - left]


def _bar_height(grey: Image) -> int:
    """Of two plain bars above and below a picture, which an object on a plain ground lacks."""
    differs = np.abs(grey[:, :: grey.shape[1] // 32].astype(np.int16) - grey[0, 0]) > 12
    rows = np.flatnonzero(differs.mean(axis=1) > 0.25)
    if len(rows) < len(grey) / 4:
        return 0
    top, bottom = rows[0], len(grey) - 1 - rows[-1]
    is_straight = differs[[top + 1, -bottom - 2]].mean() > 0.6
    is_plain = top > 0 and differs[:top].mean() < 0.02
    return int(max(top, bottom)) if is_straight and is_plain and abs(top - bottom) <= 2 else 0


def _layout(thumbnail: Image) -> Array:
    """Flips change the signs of the DCT's terms, and a quarter turn also transposes them."""
    terms = np.abs(cv2.dct(resize(thumbnail, (16, 16)).astype(np.float32))[:6, :6])
    terms *= np.sqrt(np.add.outer(np.arange(6), np.arange(6)))  # Or the lowest drown the rest.
    folded = np.triu(terms + terms.T) + np.tril(np.abs(terms - terms.T))
    return (folded.ravel()[1:] / max(np.linalg.norm(folded), 1e-3)).astype(np.float32)
