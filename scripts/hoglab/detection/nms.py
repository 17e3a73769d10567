"""Greedy non-maximum suppression and merging, in time that grows linearly with the image."""

from typing import Literal

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.compiled import kernel

Rule = Literal["smaller", "union"]
"""`smaller` measures overlap against the smaller box. `union` measures it against the union, and
also drops a box whose centre lies inside a better one."""

TILES = 32
"""Kept boxes are filed in a grid of this many tiles a side, and only neighbours are compared."""


def suppress(detections: Boxes, rule: Rule, overlap: float) -> Boxes:
    """The detections that overlap no better kept one by more than `overlap`, best first."""
    ranked = np.asarray(detections, np.float64)[np.argsort(-detections[:, 4], kind="stable")]
    if len(ranked) < 2:
        return ranked
    corners = np.hstack([ranked[:, :2], ranked[:, :2] + ranked[:, 2:4]])
    tile = max(np.ptp(corners) / (TILES - 1), 2 * ranked[:, 2:4].mean())
    tiles = ((corners - corners.min()) / tile).astype(np.int64)
    links = int((tiles[:, 2:] - tiles[:, :2] + 1).prod(axis=1).sum())
    kept = np.zeros(len(ranked), bool)
    newest = np.full((TILES, TILES), -1, np.int64)
    _keep(ranked, tiles, rule == "union", overlap, newest, np.empty((links, 2), np.int64), kept)
    return ranked[kept]


@kernel
def merge(found: Boxes, overlap: float, most: int, sure: float) -> Boxes:
    """Clusters, best first: all that score `sure`, and `most` more. Each has its members' mean box.

    A cluster is a box and all worse ones of over this IoU with it. Better members weigh more.
    """
    ranked = found[np.argsort(-found[:, 4], kind="mergesort")]
    by_left = np.argsort(ranked[:, 0], kind="mergesort")
    lefts = ranked[by_left, 0]
    merged = np.zeros((len(ranked), 5))
    free = np.ones(len(ranked), np.bool_)
    count = 0
    for best in range(len(ranked)):
        x, _, width, _, score = ranked[best]
        if not free[best] or (score < sure and most == 0):
            continue
        most -= score < sure
        weights = 0.0
        nearby = np.searchsorted(lefts, x - width / overlap), np.searchsorted(lefts, x + width)
        for other in by_left[nearby[0] : nearby[1]]:
            if free[other] and _overlap(ranked, best, other, True) > overlap:
                free[other] = False
                weight = np.exp((ranked[other, 4] - score) / 2)
                weights += weight
                for side in range(4):
                    merged[count, side] += weight * ranked[other, side]
        for side in range(4):
            merged[count, side] /= weights
        merged[count, 4] = score
        count += 1
    return merged[:count]


@kernel
def _keep(
    boxes: Boxes,
    tiles: Array,
    by_union: bool,
    overlap: float,
    newest: Array,
    links: Array,
    kept: Array,
) -> None:
    """Each tile has a linked list of its kept boxes: `links` holds (box, the link before)."""
    used = 0
    for box in range(len(boxes)):
        beaten = False
        for row in range(tiles[box, 1], tiles[box, 3] + 1):
            for column in range(tiles[box, 0], tiles[box, 2] + 1):
                link = newest[row, column]
                while link >= 0 and not beaten:
                    beaten = _beats(boxes, links[link, 0], box, by_union, overlap)
                    link = links[link, 1]
        if beaten:
            continue
        kept[box] = True
        for row in range(tiles[box, 1], tiles[box, 3] + 1):
            for column in range(tiles[box, 0], tiles[box, 2] + 1):
                links[used, 0], links[used, 1] = box, newest[row, column]
                newest[row, column] = used
                used += 1


@kernel
def _beats(boxes: Boxes, better: int, box: int, by_union: bool, overlap: float) -> bool:
    across = abs(boxes[box, 0] + boxes[box, 2] / 2 - boxes[better, 0] - boxes[better, 2] / 2)
    down = abs(boxes[box, 1] + boxes[box, 3] / 2 - boxes[better, 1] - boxes[better, 3] / 2)
    centre_inside = across < boxes[better, 2] / 2 and down < boxes[better, 3] / 2
    return (by_union and centre_inside) or _overlap(boxes, better, box, by_union) > overlap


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
