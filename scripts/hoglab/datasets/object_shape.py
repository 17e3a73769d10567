"""What the training boxes say of an object: its shape and its sizes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import fitted_heights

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
    label: int = 0
    """The index of its class."""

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


def nearest_shape(boxes: Boxes, labels: Array, shapes: Sequence[ObjectShape]) -> Array:
    """For each box, the index of the shape of its class that is nearest to it in aspect."""
    gaps = np.abs(np.log(boxes[:, 2:3] / boxes[:, 3:4] / [shape.aspect for shape in shapes]))
    own = labels[:, None] == [shape.label for shape in shapes]
    return np.where(own, gaps, np.inf).argmin(axis=1)
