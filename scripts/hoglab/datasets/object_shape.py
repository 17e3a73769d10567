"""The shapes and sizes to scan for, chosen from the training boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import REACH, areas, fitted_heights
from hoglab.data.photos import Photo

MAX_SHAPES = 3
GOOD_FIT = 0.85
"""No more shapes are added once boxes have this mean IoU with the nearest."""
MIN_BOXES_OF_A_SHAPE, MIN_SHARE_OF_A_SHAPE = 12, 0.08
SMALLEST_SHARE = 0.02
"""The share of boxes that are left below the minimum size, however cheap the scan."""
STRAY_PIXELS, STRAY_SHARE = 4, 1 / 8
"""A box under this height, or this share of the typical one, is taken for a stray click."""
SPECK_AREA = 5.5**2
"""To reach a smaller box, a scan would have to enlarge the photo to over 25 times its area."""
WINDOW_AREA = 28**2
"""To find objects of fewer pixels than about this, a scan has to enlarge the photo."""
PRICE = 0.02
"""The share of the boxes that must come within reach, to justify one more photo's area of scan."""
MAX_CROP_AREA = 64 * 64


@dataclass(frozen=True)
class ObjectShape:
    """What the training boxes say of one class, or of those of its objects that share a shape."""

    aspect: float
    """Width over height."""
    min_size: float
    """The minimum height to scan for, in pixels."""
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
        smallest = _min_height(heights, aspect)
        if not has_context:  # How large crops were saved says nothing of photos.
            smallest = min(smallest, np.sqrt(MAX_CROP_AREA / aspect))
        min_size, typical_size = max(1.0, float(round(smallest))), float(np.median(heights))
        return cls(aspect, min_size, typical_size, has_context)

    def object_size(self, min_area: float, max_area: float) -> tuple[float, float]:
        """Width and height inside a window: the smallest object's own, within these areas."""
        area = np.clip(self.aspect * self.min_size**2, min_area, max_area)
        height = float(np.sqrt(area / self.aspect))
        return self.aspect * height, height


def choose_shapes(
    boxes: Boxes,
    labels: Array,
    *,
    has_context: bool = True,
    colour: bool = True,
    upright: bool = True,
    min_size: float | None = None,
) -> list[ObjectShape]:
    """One to three shapes for each class, narrowest first. `min_size` is the user's, if any."""
    shapes, is_speck = [], specks(boxes, min_size)
    for label in np.unique(labels).tolist():
        own = labels == label
        sizes = boxes[own if is_speck[own].all() else own & ~is_speck, 2:4]
        if not upright:  # A quarter turn swaps a box's sides.
            sizes = np.vstack([sizes, sizes[:, ::-1]])
        clusters = cluster_aspects(sizes[:, 0] / sizes[:, 1])
        for cluster in range(clusters.max() + 1):
            shape = ObjectShape.of(sizes[clusters == cluster], has_context)
            shapes.append(
                replace(shape, min_size=min_size or shape.min_size, colour=colour, label=label)
            )
    return shapes


def specks(boxes: Boxes, min_size: float | None) -> Array:
    """Which boxes are too small to be worth a shape or a class, whose scan all would pay for.

    None is, if most boxes are that small, or if the user has set `min_size`.
    """
    is_tiny = areas(boxes) < SPECK_AREA
    return is_tiny & (min_size is None and 2 * is_tiny.sum() < len(boxes))


def cluster_aspects(aspects: Array) -> Array:
    """Each box's cluster, narrowest first: as few as fit well, by k-medians on the logarithms."""
    logs, clusters = np.log(aspects), np.zeros(len(aspects), int)
    enough = max(MIN_BOXES_OF_A_SHAPE, MIN_SHARE_OF_A_SHAPE * len(logs))
    centres = np.median(logs, keepdims=True)
    for count in range(2, MAX_SHAPES + 1):
        # The IoU of two boxes of one centre and one area.
        if np.mean(1 / (2 * np.exp(np.abs(logs - centres[clusters]) / 2) - 1)) >= GOOD_FIT:
            break
        tried = np.linspace(np.quantile(logs, 0.05), np.quantile(logs, 0.95), count)
        for _ in range(20):
            nearest = np.abs(logs[:, None] - tried).argmin(axis=1)
            for index in np.unique(nearest):
                tried[index] = np.median(logs[nearest == index])
        if np.bincount(nearest, minlength=count).min() >= enough:
            centres, clusters = tried, nearest
    return clusters


def _min_height(heights: Array, aspect: float) -> float:
    """Where the boxes that a finer scan would reach no longer pay for its time."""
    typical = np.median(heights)
    heights = np.sort(heights[heights >= min(typical, max(STRAY_PIXELS, STRAY_SHARE * typical))])
    tried = np.geomspace(min(np.quantile(heights, SMALLEST_SHARE), typical), typical)
    missed = np.searchsorted(heights, REACH * tried) / len(heights)
    enlargement = np.maximum(1, WINDOW_AREA / (aspect * tried**2))
    return float(tried[np.argmin(missed + PRICE * enlargement)])


def out_of_reach(photo: Photo, shapes: Sequence[ObjectShape]) -> Array:
    """Which of the photo's boxes are too small for a scan from these shapes' minimum sizes."""
    nearest = [shapes[index] for index in nearest_shape(photo.boxes, photo.labels, shapes)]
    aspects, min_sizes = np.reshape([(one.aspect, one.min_size) for one in nearest], (-1, 2)).T
    return fitted_heights(photo.boxes[:, 2:4], aspects) < REACH * min_sizes


def nearest_shape(boxes: Boxes, labels: Array, shapes: Sequence[ObjectShape]) -> Array:
    """For each box, the index of the shape of its class that is nearest to it in aspect."""
    gaps = np.abs(np.log(boxes[:, 2:3] / boxes[:, 3:4] / [shape.aspect for shape in shapes]))
    own = labels[:, None] == [shape.label for shape in shapes]
    return np.where(own, gaps, np.inf).argmin(axis=1)
