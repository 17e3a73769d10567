"""The object's shape, the window that a scorer looks through, and windows cut for training."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.component import Component, Size
from hoglab.detection.boxes import around, centres

SMALLEST_SHARE = 0.02
"""The share of training boxes that may be smaller than the least size scanned."""
STRAY_PIXELS, STRAY_SHARE = 4, 1 / 8
"""A box under this height, or this share of the typical one, is taken for a stray click."""
MOST_CROP_AREA = 64 * 64


@dataclass(frozen=True)
class ObjectShape:
    """What the training boxes say of the object."""

    aspect: float
    """Width over height."""
    min_size: float
    """The least height to scan for, in pixels."""
    typical_size: float
    """The median height in pixels."""
    has_context: bool = True
    """False if the positives are tight crops, whose surroundings say nothing."""
    colour: bool = True
    """False if every positive is grey, so that colour would only give the backgrounds away."""

    @classmethod
    def of(cls, sizes: Array, has_context: bool) -> "ObjectShape":
        """From the (N, 2) widths and heights of the training boxes."""
        aspect = float(np.median(sizes[:, 0] / sizes[:, 1]))
        heights = fitted_heights(sizes, aspect)
        typical = np.median(heights)
        plausible = heights >= min(typical, max(STRAY_PIXELS, STRAY_SHARE * typical))
        least = np.quantile(heights[plausible], SMALLEST_SHARE)
        if not has_context:  # How large crops were saved says nothing of photos.
            least = min(least, np.sqrt(MOST_CROP_AREA / aspect))
        return cls(aspect, max(1.0, float(round(least))), float(typical), has_context)

    def object_size(self, least_area: float, most_area: float) -> tuple[float, float]:
        """Width and height inside a window: the smallest object's own, within these areas."""
        area = np.clip(self.aspect * self.min_size**2, least_area, most_area)
        height = float(np.sqrt(area / self.aspect))
        return self.aspect * height, height


@dataclass(kw_only=True, eq=False)
class Window(Component):
    """What a scorer sees, in pixels of a pyramid level. The object is at its centre."""

    size: Size
    object_size: tuple[float, float]
    margin: int = 0
    """Extra pixels on each side of a cut window, for the features' border."""
    colour: bool = True
    """Whether pixels come as RGB or as grey, whichever the image was."""

    @property
    def aspect(self) -> float:
        return self.object_size[0] / self.object_size[1]

    @property
    def cut_size(self) -> Size:
        return self.size[0] + 2 * self.margin, self.size[1] + 2 * self.margin

    def empty(self, count: int) -> Array:
        """Room for this many cut windows."""
        width, height = self.cut_size
        return np.empty((count, height, width, *([3] if self.colour else [])), np.uint8)

    def anchors(self, boxes: Boxes) -> Boxes:
        """The boxes of the object's shape that best stand for these."""
        return anchors(boxes, self.aspect)

    def boxes_at(self, corners: Array, scale: Array) -> Boxes:
        """The objects, in the image, of windows with these top left (x, y) on a level.

        `scale` is the level's width and height over the image's.
        """
        return around((corners + np.divide(self.size, 2)) / scale, self.object_size / scale)


@dataclass
class Windows:
    """uint8 pixels to train on: (N, height, width, 3), or (N, height, width) if grey."""

    positives: Array
    """Mirrored ones are included if the scorer asks for them."""
    negatives: list[Array]
    """The random ones, then those mined after each round.

    The arrays may be mapped from disk, so go through them in pieces.
    """


def anchors(boxes: Boxes, aspect: float) -> Boxes:
    return around(centres(boxes), fitted_heights(boxes[:, 2:4], aspect)[:, None] * [aspect, 1])


def fitted_heights(sizes: Array, aspect: float) -> Array:
    """Heights at one aspect for boxes of any. The longer side, the steadier, counts for more."""
    height_weight = 1 / (1 + aspect**2)
    return sizes[:, 1] ** height_weight * (sizes[:, 0] / aspect) ** (1 - height_weight)
