"""The sizes at which the network sees a photo, chosen from the training boxes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array
from hoglab.component import Component, Positive, Share
from hoglab.data.boxes import REACH, areas
from hoglab.data.photos import Photo
from hoglab.detection.network.scan import MAX_STRIDE

if TYPE_CHECKING:
    from hoglab.datasets.object_shape import ObjectShape

SMALL_SHARE, SMALL_SIZE = 0.1, 17
"""Photos are resized so that at most this share of the objects is under this many pixels across."""
TYPICAL_SIZE = 48
"""Nor are they shrunk so far that the median object is smaller than this."""
FEW_CLASSES = 8
"""To tell more classes than this apart, objects are given more pixels."""
MIN_LONG_SIDE = 256
"""About what backbones are pretrained at."""
MAX_ZOOM = 2.0
LARGE_SIZE, LARGE_SHARE = 400, 0.03
"""If this share of the objects is longer than this, smaller copies of a photo are scanned too."""
MAX_LEVELS = 8
MIN_CROP_SIZE = 24
CROP_SIZES = (0.9, 4.0)
"""Crops are pasted at between these multiples of the minimum height."""


@dataclass(kw_only=True, eq=False)
class Scales(Component):
    long_side: Positive | None
    """What a photo's longer side is resized to. None means that every photo gets `max_zoom`."""
    max_zoom: Positive
    min_height: Positive
    """Of the smallest objects that the network learnt, after resizing."""
    max_length: Positive = LARGE_SIZE
    """Of the largest. A copy that cannot hold a longer one is the last to be scanned."""
    follows_min_size: bool = False
    """Whether a scan for larger objects shrinks the photo, until they have `min_height`."""
    levels: Annotated[int, Ge(1), Le(MAX_LEVELS)] = 1
    """How many copies are scanned at most, each `step` times smaller than the last."""
    step: Annotated[float, Ge(1.5)] = 2.5
    enough: Share = 0.9
    """No larger copy is needed once objects of a given minimum size have this share of
    `min_height`."""

    def zoom(self, size: Sequence[int]) -> float:
        return min((self.long_side or math.inf) / max(size), self.max_zoom)

    def for_min_size(self, min_size: float | None) -> Self:
        if min_size and self.follows_min_size:
            return replace(self, max_zoom=self.min_height / min_size)
        return self

    def within_reach(self, resized: Photo) -> Photo:
        """With those objects ignored that a scan would drop as too small."""
        lowest = REACH * self.min_height if self.follows_min_size else 0
        return resized.ignore(resized.boxes[:, 3] < lowest)

    def zooms(self, size: Sequence[int], min_size: float | None = None) -> list[float]:
        """Of every copy to scan, with larger ones if objects of `min_size` need them."""
        zooms = [self.for_min_size(min_size).zoom(size)]
        while len(zooms) < self.levels and zooms[-1] * max(size) > self.max_length:
            zooms.append(zooms[0] / self.step ** len(zooms))
        while min_size and zooms[0] * min_size < self.enough * self.min_height:
            zooms.insert(0, min(zooms[0] * self.step, self.min_height / min_size))
        return zooms


def scales_for_boxes(photos: Sequence[Photo]) -> Scales:
    boxes = np.vstack([photo.boxes for photo in photos])
    labels = np.concatenate([photo.labels for photo in photos])
    sides = np.repeat([max(photo.size) for photo in photos], [len(photo.boxes) for photo in photos])
    sizes = np.sqrt(areas(boxes))
    detail = max(1, len(set(labels)) / FEW_CLASSES) ** 0.25
    typical_side = float(np.median(sides))

    def wanted_zoom(sizes: Array) -> float:
        for_small = detail * SMALL_SIZE / quantile(sizes, labels, SMALL_SHARE)
        for_typical = min(detail * TYPICAL_SIZE / quantile(sizes, labels, 0.5), 1)
        return min(max(for_small, for_typical, MIN_LONG_SIDE / typical_side), MAX_ZOOM)

    # Objects usually keep their share of a photo. In scans and surveys they keep their pixels.
    if np.log(sizes).std() < 0.8 * np.log(sizes / sides).std() - 0.01:
        long_side, max_zoom = None, wanted_zoom(sizes)
    else:
        side = typical_side * wanted_zoom(sizes * typical_side / sides)
        long_side, max_zoom = MAX_STRIDE * max(1, round(side / MAX_STRIDE)), MAX_ZOOM
    resized = boxes[:, 2:] * np.minimum((long_side or math.inf) / sides, max_zoom)[:, None]
    large = quantile(resized.max(axis=1), labels, 1 - LARGE_SHARE)
    return Scales(
        long_side=long_side,
        max_zoom=max_zoom,
        min_height=max(quantile(resized[:, 1], labels, 0.02), SMALL_SIZE / 2),
        levels=1 + max(0, math.ceil(math.log(large / LARGE_SIZE, Scales.step))),
    )


def scales_for_height(
    photos: Sequence[Photo], shape: "ObjectShape", height: float | None
) -> Scales:
    """A pyramid like a sliding window's, in which objects of the minimum size have this height."""
    height = height or min(MIN_CROP_SIZE / math.sqrt(shape.aspect), MAX_ZOOM * shape.min_size)
    zoom, longest = height / shape.min_size, CROP_SIZES[1] * height * max(shape.aspect, 1)
    lengths = np.concatenate([zoom * photo.boxes[:, 2:].max(axis=1) for photo in photos])
    if len(lengths):
        longest = max(longest, min(float(np.quantile(lengths, 1 - LARGE_SHARE)), LARGE_SIZE))
    return Scales(
        long_side=None,
        max_zoom=zoom,
        min_height=height,
        max_length=longest,
        follows_min_size=True,
        levels=MAX_LEVELS,
        step=3,
    )


def quantile(values: Array, labels: Array, share: float) -> float:
    """With every class counting alike, as it does in the mean AP."""
    weights = 1 / np.bincount(labels)[labels]
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))
