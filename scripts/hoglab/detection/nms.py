"""Greedy non-maximum suppression, in time that grows linearly with the image."""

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
    _keep(corners, tiles, rule == "union", overlap, newest, np.empty((links, 2), np.int64), kept)
    return ranked[kept]


@kernel
def _keep(
    corners: Array,
    tiles: Array,
    by_union: bool,
    overlap: float,
    newest: Array,
    links: Array,
    kept: Array,
) -> None:
    """Each tile has a linked list of its kept boxes: `links` holds (box, the link before)."""
    used = 0
    for box in range(len(corners)):
        beaten = False
        for row in range(tiles[box, 1], tiles[box, 3] + 1):
            for column in range(tiles[box, 0], tiles[box, 2] + 1):
                link = newest[row, column]
                while link >= 0 and not beaten:
                    beaten = _beats(corners, links[link, 0], box, by_union, overlap)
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
def _beats(corners: Array, better: int, box: int, by_union: bool, overlap: float) -> bool:
    left, top, right, bottom = corners[better]
    x0, y0, x1, y1 = corners[box]
    shared = max(min(right, x1) - max(left, x0), 0) * max(min(bottom, y1) - max(top, y0), 0)
    first, second = (right - left) * (bottom - top), (x1 - x0) * (y1 - y0)
    if not by_union:
        return shared > overlap * min(first, second)
    inside = left < (x0 + x1) / 2 < right and top < (y0 + y1) / 2 < bottom
    return inside or shared > overlap * (first + second - shared)
