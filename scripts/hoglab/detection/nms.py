"""Greedy non-maximum suppression and merging, in time that grows linearly with the image."""

from typing import Literal

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.compiled import kernel
from hoglab.data.boxes import labels_of

Rule = Literal["smaller", "iou", "union"]
"""`smaller` measures overlap against the smaller box, and `iou` against the union. So does `union`,
which also drops a box whose centre lies inside a better one."""

TILES = 32
"""Kept boxes are filed in a grid of this many tiles a side, and only neighbours are compared."""
NEVER = 2.0
"""A limit that no overlap reaches. Kernels take no infinities."""
FEW = 500
"""OpenCV compares all pairs, which is quick for this many boxes. It spares a `network` detector
from loading Numba, which takes as long as a hundred scans."""


def suppress(detections: Boxes, rule: Rule, overlap: float) -> Boxes:
    """Those that overlap no better kept one of their class by over `overlap`, best first."""
    classes = labels_of(detections).max(initial=0) + 1
    if rule == "iou" and classes == 1 and len(detections) <= FEW:
        ranked = _best_first(detections)
        ranks = range(len(ranked), 0, -1)  # OpenCV takes only positive scores, and rounds them.
        return ranked[list(cv2.dnn.NMSBoxes(ranked[:, :4].tolist(), ranks, 0, overlap))]
    limits = np.where(np.eye(classes), overlap, NEVER)
    return _greedy(detections, limits, by_union=rule != "smaller", by_centre=rule == "union")


def suppress_across_classes(detections: Boxes, max_ious: Array) -> Boxes:
    """Those whose IoU with no better kept one is over `max_ious[class, other class]`."""
    return _greedy(detections, max_ious, by_union=True, by_centre=False)


def _best_first(detections: Boxes) -> Boxes:
    return np.asarray(detections, np.float64)[np.argsort(-detections[:, 4], kind="stable")]


def _greedy(detections: Boxes, limits: Array, by_union: bool, by_centre: bool) -> Boxes:
    ranked = _best_first(detections)
    if len(ranked) < 2:
        return ranked
    corners = np.hstack([ranked[:, :2], ranked[:, :2] + ranked[:, 2:4]])
    tile = max(np.ptp(corners) / (TILES - 1), 2 * ranked[:, 2:4].mean())
    tiles = ((corners - corners.min()) / tile).astype(np.int64)
    links = np.empty(((tiles[:, 2:] - tiles[:, :2] + 1).prod(axis=1).sum(), 2), np.int64)
    return ranked[_keep(ranked, labels_of(ranked), tiles, links, limits, by_union, by_centre)]


def merge(found: Boxes, overlap: float, most: int, sure: float) -> Boxes:
    """Clusters, best first: all that score `sure`, and `most` more. Each has its members' mean box.

    A cluster is a box and all worse ones of over this IoU with it. Better members weigh more.
    Any columns after the score are averaged too.
    """
    ranked = found[np.argsort(-found[:, 4], kind="stable")]
    merged = np.zeros_like(ranked)
    nearby = _nearby(ranked, ranked[:, 2] / overlap)
    return merged[: _merge(ranked, *nearby, overlap, most, sure, merged)]


@kernel
def _merge(
    ranked: Boxes,
    by_left: Array,
    starts: Array,
    stops: Array,
    overlap: float,
    most: int,
    sure: float,
    merged: Boxes,
) -> int:
    """Fills `merged`, and gives the number of clusters."""
    taken = np.zeros(len(ranked), np.bool_)
    count = 0
    for best in range(len(ranked)):
        score = ranked[best, 4]
        if taken[best] or (score < sure and most == 0):
            continue
        most -= score < sure
        weights = 0.0
        for other in by_left[starts[best] : stops[best]]:
            if not taken[other] and _overlap(ranked, best, other, True) > overlap:
                taken[other] = True
                weight = np.exp((ranked[other, 4] - score) / 2)
                weights += weight
                for column in range(ranked.shape[1]):
                    merged[count, column] += weight * ranked[other, column]
        for column in range(ranked.shape[1]):
            merged[count, column] /= weights
        merged[count, 4] = score
        count += 1
    return count


def soft_suppress(ranked: Boxes, start: float, end: float, strength: float) -> Array:
    """Soft-NMS (Bodla et al. 2017): the share of its probability that each box keeps, best first.

    Its loss to a better box grows to `strength` as their overlap, measured against the smaller,
    goes from `start` to `end`. A box that has lost much itself takes less from others.
    """
    kept = np.ones(len(ranked))
    nearby = _nearby(ranked, ranked[:, 2].max(initial=0))
    _soft_suppress(ranked, *nearby, (start, end, strength), kept)
    return kept


@kernel
def _soft_suppress(
    ranked: Boxes, by_left: Array, starts: Array, stops: Array, loss: tuple[float, ...], kept: Array
) -> None:
    start, end, strength = loss
    for box in range(len(ranked)):
        for better in by_left[starts[box] : stops[box]]:
            if better < box:
                ramp = (_overlap(ranked, better, box, False) - start) / max(end - start, 1e-9)
                kept[box] = min(kept[box], 1 - strength * kept[better] * min(ramp, 1))


def _nearby(boxes: Boxes, reach: Array | float) -> tuple[Array, Array, Array]:
    """The order by left edge, and each box's span in it: from `reach` before it to its right edge.

    Sorting inside a kernel would take seconds to compile.
    """
    by_left = np.argsort(boxes[:, 0], kind="stable")
    lefts, x = boxes[by_left, 0], boxes[:, 0]
    return by_left, np.searchsorted(lefts, x - reach), np.searchsorted(lefts, x + boxes[:, 2])


@kernel
def _keep(
    boxes: Boxes,
    labels: Array,
    tiles: Array,
    links: Array,
    limits: Array,
    by_union: bool,
    by_centre: bool,
) -> Array:
    """Each tile has a linked list of its kept boxes: `links` holds (box, the link before)."""
    kept = np.zeros(len(boxes), np.bool_)
    newest = np.full((TILES, TILES), -1, np.int64)
    used = 0
    for box in range(len(boxes)):
        beaten = False
        for row in range(tiles[box, 1], tiles[box, 3] + 1):
            for column in range(tiles[box, 0], tiles[box, 2] + 1):
                link = newest[row, column]
                while link >= 0 and not beaten:
                    better, link = links[link, 0], links[link, 1]
                    limit = limits[labels[better], labels[box]]
                    beaten = limit < NEVER and (
                        _overlap(boxes, better, box, by_union) > limit
                        or (by_centre and _holds_centre(boxes, better, box))
                    )
        if beaten:
            continue
        kept[box] = True
        for row in range(tiles[box, 1], tiles[box, 3] + 1):
            for column in range(tiles[box, 0], tiles[box, 2] + 1):
                links[used, 0], links[used, 1] = box, newest[row, column]
                newest[row, column] = used
                used += 1
    return kept


@kernel
def _holds_centre(boxes: Boxes, outer: int, inner: int) -> bool:
    across = boxes[inner, 0] + boxes[inner, 2] / 2 - boxes[outer, 0]
    down = boxes[inner, 1] + boxes[inner, 3] / 2 - boxes[outer, 1]
    return 0 < across < boxes[outer, 2] and 0 < down < boxes[outer, 3]


@kernel
def _overlap(boxes: Boxes, first: int, second: int, by_union: bool) -> float:
    """`data.boxes.overlaps` for one pair. Every kernel that compares boxes is in this file."""
    shared = 1.0
    for axis in range(2):
        a, b = boxes[first, axis], boxes[second, axis]
        stop = min(a + boxes[first, axis + 2], b + boxes[second, axis + 2])
        shared *= max(stop - max(a, b), 0)
    areas = boxes[first, 2] * boxes[first, 3], boxes[second, 2] * boxes[second, 3]
    return shared / (areas[0] + areas[1] - shared if by_union else min(areas))
