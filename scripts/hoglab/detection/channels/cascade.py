"""A soft cascade of depth-2 trees that looks at every window and keeps a few."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self

import numpy as np
from annotated_types import Ge

from hoglab.arrays import Array, Boxes
from hoglab.classifiers.boosting import boost
from hoglab.compiled import kernel
from hoglab.component import Component, Count, constant, fitted, require
from hoglab.detection.channels.channel_image import ChannelImage, Point, cells_of
from hoglab.detection.window import Window
from hoglab.features.channels import CELL, CHANNELS

DENSE_TREES = 64
"""So many trees are applied to all windows, many at a time, before any window is rejected."""
STRIP = 2048
"""Windows that go through the dense trees together; their sums stay in the fastest cache."""
BORDER_CELLS = 2
"""The cells round a window that normalising and smoothing read."""


class Rejection(NamedTuple):
    """How high the floors are set."""

    kept_at_first: float
    kept_at_end: float
    """The shares of random background windows that they let through."""
    max_lost: float
    """Whatever the background is like, no floor rejects more than this share of the positives."""


@dataclass(kw_only=True, eq=False)
class Cascade(Component):
    window: Window

    units: Count = constant(128)
    """Leaves are whole numbers of this many to one unit of log-odds, so that sums fit 16 bits."""
    places_: Array = fitted("trees", 3, 3, dtype=int)
    """The channel, row and column that each node reads."""
    thresholds_: Array = fitted("trees", 3, dtype=np.uint8)
    leaves_: Array = fitted("trees", 4, dtype=np.int16)
    dense_: Annotated[int, Ge(0)] = fitted()
    """The first trees, which reject nothing."""
    floors_: Array = fitted("floors", dtype=np.int32)
    """After each later tree, a window whose sum is under its floor is rejected."""

    def describe(self, image: ChannelImage, anchors: Boxes, angles: Array | None = None) -> Array:
        """(N, CHANNELS, rows, columns): what a scan sees at these boxes."""
        cut = image.windows(anchors, self.window, BORDER_CELLS, angles)
        smoothed = smooth(cut.reshape(-1, *cut.shape[2:])).reshape(cut.shape)
        return smoothed[:, :, BORDER_CELLS:-BORDER_CELLS, BORDER_CELLS:-BORDER_CELLS].copy()

    def fit(
        self, positives: Array, negatives: list[Array], trees: int, rejection: Rejection, seed: int
    ) -> Self:
        """Learn from described windows. The first `negatives` are random, and set the floors.

        With few photos, floors set on positives would be too high: the trees know them all.
        """
        typical = negatives[0]
        codes = np.concatenate([positives, *negatives]).reshape(-1, positives[0].size)
        is_positive = np.arange(len(codes)) < len(positives)
        forest = boost(
            codes, is_positive, trees=trees, depth=2, rate=0.5, feature_share=1 / 8, seed=seed
        )
        self.places_ = np.stack(np.unravel_index(forest.features, positives.shape[1:]), axis=-1)
        self.thresholds_ = forest.thresholds
        self.leaves_ = np.round(self.units * forest.leaves).astype(np.int16)
        dense = self.dense_ = min(DENSE_TREES, trees - 1)

        def running_sums(windows: Array) -> Array:
            votes = forest._replace(leaves=self.leaves_).votes(windows.reshape(len(windows), -1))
            return np.sort(votes.cumsum(axis=1)[:, dense:], axis=0)

        kept = np.geomspace(rejection.kept_at_first, rejection.kept_at_end, trees - dense)
        # One more, so that a plain background, whose windows all tie, is rejected.
        floors = (
            1 + running_sums(typical)[((1 - kept) * len(typical)).astype(int), range(len(kept))]
        )
        ceilings = running_sums(positives)[int(rejection.max_lost * len(positives))]
        self.floors_ = np.minimum(floors, ceilings).astype(np.int32)
        return self

    def scan(self, planes: Array, middle: Point, scale: float) -> Boxes:
        """(N, 5) boxes and scores of the windows that pass every floor.

        `planes` are a smoothed level of the pyramid, centred on the `middle` of the image.
        """
        columns, rows = cells_of(self.window)
        across, down = planes.shape[2] - columns, planes.shape[1] - rows
        width, height = self.window.object_size
        left = middle[0] - (CELL * across + width) / 2 / scale
        top = middle[1] - (CELL * down + height) / 2 / scale
        grid = left, top, CELL / scale, width / scale, height / scale
        trees = self.places_, self.thresholds_, self.leaves_, self.floors_
        return _scan_level(planes, across + 1, down + 1, trees, grid, self.units)

    def usage(self) -> Array:
        """(CHANNELS, rows, columns): how much the trees lean on each cell."""
        usage = np.zeros((CHANNELS, *cells_of(self.window)[::-1]))
        np.add.at(usage, tuple(self.places_.T), np.ptp(self.leaves_, axis=1))
        return usage

    def check(self) -> None:
        """The kernel checks no index, and these arrays may come from a stranger's file."""
        limits = CHANNELS, *cells_of(self.window)[::-1]
        require(((self.places_ >= 0) & (self.places_ < limits)).all(), "trees inside the window")
        require(0 < len(self.floors_) == len(self.leaves_) - self.dense_, "a floor for each tree")


@kernel
def smooth(planes: Array) -> Array:
    """Each of the uint8 planes under a [1 2 1] filter both ways, with its edges repeated."""
    count, rows, columns = planes.shape
    smoothed = np.empty_like(planes)
    line = np.empty(columns + 2, np.uint16)
    for k in range(count):
        for row in range(rows):
            above, below = max(row - 1, 0), min(row + 1, rows - 1)
            for x in range(columns):
                line[x + 1] = planes[k, above, x] + 2 * planes[k, row, x] + planes[k, below, x]
            line[0], line[columns + 1] = line[1], line[columns]
            for x in range(columns):
                smoothed[k, row, x] = np.uint16(line[x] + 2 * line[x + 1] + line[x + 2] + 8) >> 4
    return smoothed


@kernel
def run_cascade(
    planes: Array,
    across: int,
    down: int,
    places: Array,
    thresholds: Array,
    leaves: Array,
    floors: Array,
) -> Array:
    """(N, 3) column, row and sum of those among `across` x `down` windows that are not rejected.

    `places` holds each node's channel, row and column. `floors` belong to the last trees.
    Rows are run together into one line, so each node reads consecutive bytes.
    """
    _, rows, columns = planes.shape
    values = planes.reshape(-1)
    dense = len(leaves) - len(floors)
    offsets = np.empty((len(leaves), 3), np.uint64)
    for tree in range(len(leaves)):
        for node in range(3):
            plane, row, column = places[tree, node, 0], places[tree, node, 1], places[tree, node, 2]
            offsets[tree, node] = (plane * rows + row) * columns + column
    passed = np.empty((across * down, 3), np.int32)
    sums = np.empty(STRIP, np.int16)
    count, end = 0, (down - 1) * columns + across
    for start in range(0, end, STRIP):
        length = min(STRIP, end - start)
        _dense_sums(values[start:], offsets[: dense + 1], thresholds, leaves, sums[:length])
        for index in range(length):
            total, tree = np.int64(sums[index]), dense
            if total < floors[0] or (start + index) % columns >= across:
                continue
            window = np.uint64(start + index)
            while tree + 1 < len(leaves) and total >= floors[tree - dense]:
                tree += 1
                side = np.int64(values[window + offsets[tree, 0]] > thresholds[tree, 0])
                high = values[window + offsets[tree, 1 + side]] > thresholds[tree, 1 + side]
                total += leaves[tree, 2 * side + high]
            if total >= floors[tree - dense]:
                passed[count, 1], passed[count, 0] = divmod(start + index, columns)
                passed[count, 2] = total
                count += 1
    return passed[:count]


@kernel
def _dense_sums(
    values: Array, offsets: Array, thresholds: Array, leaves: Array, sums: Array
) -> None:
    """Every node of every tree is read, so the loop has no branch and is vectorised."""
    sums[:] = 0
    for tree in range(len(offsets)):
        roots, lefts = values[offsets[tree, 0] :], values[offsets[tree, 1] :]
        rights = values[offsets[tree, 2] :]
        root_cut, left_cut, right_cut = (
            thresholds[tree, 0],
            thresholds[tree, 1],
            thresholds[tree, 2],
        )
        first, second = leaves[tree, 0], leaves[tree, 1]
        third, fourth = leaves[tree, 2], leaves[tree, 3]
        for index in range(len(sums)):
            left = second if lefts[index] > left_cut else first
            right = fourth if rights[index] > right_cut else third
            sums[index] += right if roots[index] > root_cut else left


@kernel
def _scan_level(
    planes: Array,
    across: int,
    down: int,
    trees: tuple[Array, ...],
    grid: tuple[float, ...],
    units: int,
) -> Boxes:
    left, top, stride, width, height = grid
    places, thresholds, leaves, floors = trees
    passed = run_cascade(planes, across, down, places, thresholds, leaves, floors)
    boxes = np.empty((len(passed), 5))
    for index in range(len(passed)):
        boxes[index, 0] = left + stride * passed[index, 0]
        boxes[index, 1] = top + stride * passed[index, 1]
        boxes[index, 2], boxes[index, 3] = width, height
        boxes[index, 4] = passed[index, 2] / units
    return boxes
