"""Geometry of boxes: x, y, width, height; 0-based and half-open. Further columns are ignored."""

from typing import Literal

import numpy as np

from hoglab.arrays import Array, Boxes

Reference = Literal["union", "smaller", "first"]

REACH = 0.8
"""An object of this share of the minimum size can still be found."""


def areas(boxes: Boxes) -> Array:
    return boxes[..., 2] * boxes[..., 3]


def overlaps(first: Boxes, second: Boxes, over: Reference = "union") -> Array:
    """(N, M) intersections as shares of the union (IoU), the smaller box or the first box."""
    return paired_overlaps(first[:, None], second[None, :], over)


def paired_overlaps(first: Boxes, second: Boxes, over: Reference = "union") -> Array:
    """As `overlaps`, of each box with the one in the same row."""
    start = np.maximum(first[..., :2], second[..., :2], dtype=float)
    stop = np.minimum(first[..., :2] + first[..., 2:4], second[..., :2] + second[..., 2:4])
    sides = np.maximum(stop - start, 0)
    shared, a, b = sides[..., 0] * sides[..., 1], areas(first), areas(second)
    whole = a + b - shared if over == "union" else np.minimum(a, b) if over == "smaller" else a
    return np.divide(shared, whole, out=np.zeros_like(shared), where=whole > 0)


def intersections(first: Boxes, second: Boxes) -> tuple[Array, Array, Array]:
    """Only the pairs that intersect, by `first`'s order: an index into each, and their IoU.

    A photo may have thousands of boxes, so a sweep from left to right compares only neighbours.
    """
    by_left = np.argsort(second[:, 0])
    (left, top, width, height), (x, y, across, down) = second[by_left, :4].T, first[:, :4].T
    starts = np.searchsorted(np.maximum.accumulate(left + width), x)
    counts = np.maximum(np.searchsorted(left, x + across) - starts, 0)
    own = np.repeat(np.arange(len(first)), counts)
    other = np.arange(len(own)) + np.repeat(starts + counts - np.cumsum(counts), counts)
    are_level = (y[own] < (top + height)[other]) & (top[other] < (y + down)[own])
    own, other = own[are_level], by_left[other[are_level]]
    ious = paired_overlaps(first[own], second[other])
    return own[ious > 0], other[ious > 0], ious[ious > 0]


def labels_of(detections: Boxes) -> Array:
    """The class of each detection: its sixth column, or 0 if it has only five."""
    return (
        detections[:, 5].astype(int) if detections.shape[1] > 5 else np.zeros(len(detections), int)
    )


def with_label(detections: Boxes, label: int | Array) -> Boxes:
    """(N, 6): the boxes and scores, then this class."""
    return np.column_stack([detections[:, :5], np.broadcast_to(label, len(detections))])


def centres(boxes: Boxes) -> Array:
    return boxes[:, :2] + boxes[:, 2:4] / 2


def around(points: Array, sizes: Array) -> Boxes:
    """Boxes of these widths and heights, centred on the points."""
    return np.hstack([points - sizes / 2, np.broadcast_to(sizes, points.shape)])


def with_aspect(boxes: Boxes, aspect: float | None) -> Boxes:
    """The boxes at width = aspect x height, about the same centres. None leaves them alone."""
    if aspect is None:
        return boxes
    return np.hstack([around(centres(boxes), boxes[:, 3:4] * [aspect, 1]), boxes[:, 4:]])


def anchors(boxes: Boxes, aspect: float) -> Boxes:
    return around(centres(boxes), fitted_heights(boxes[:, 2:4], aspect)[:, None] * [aspect, 1])


def fitted_heights(sizes: Array, aspect: float | Array) -> Array:
    """Heights at one aspect for boxes of any. The longer side, the steadier, counts for more."""
    height_weight = 1 / (1 + aspect**2)
    return sizes[:, 1] ** height_weight * (sizes[:, 0] / aspect) ** (1 - height_weight)
