"""SIFT descriptors on a regular grid, with the geometry and windows of VLFeat's `vl_dsift`.

Gradients are split over 8 orientation planes, which are filtered along each axis only at the
lines where a spatial bin has its centre. A descriptor is then 16 look-ups and a normalisation.
"""

from typing import Final, Literal

import numpy as np

from hoglab.arrays import Array
from hoglab.compiled import kernel

Window = Literal["flat", "gaussian"]

ORIENTATIONS: Final = 8
BINS_ACROSS: Final = 4
LENGTH: Final = BINS_ACROSS * BINS_ACROSS * ORIENTATIONS
WINDOW_SIGMA: Final = 2.0
"""The Gaussian window's standard deviation, in spatial bins."""
CLIP: Final = 0.2


def grid(extent: int, step: int, bin_size: int) -> Array:
    """Where the first spatial bin of each descriptor has its centre, along one axis."""
    return np.arange(0, extent - (BINS_ACROSS - 1) * bin_size, step)


def dense_sift(
    planes: Array, step: int, bin_size: int, window: Window, root: bool, out: Array
) -> None:
    """Fill `out` (N, 128) from `orientation_planes`, row by row of the grid.

    Values run over bin row, bin column and orientation. With `root` they are RootSIFT.
    """
    height, width, _ = planes.shape
    rows, row_taps, row_of_bin, weights = _bin_lines(height, step, bin_size, window)
    columns, column_taps, column_of_bin, _ = _bin_lines(width, step, bin_size, window)
    cells = _filter_and_turn(_filter_and_turn(planes, rows, row_taps), columns, column_taps)
    _assemble(cells, row_of_bin, column_of_bin, weights, root, out)


def _bin_lines(
    extent: int, step: int, bin_size: int, window: Window
) -> tuple[Array, Array, Array, Array]:
    """The lines to filter, each line's taps, each descriptor's four lines, and their weights."""
    bins = np.arange(BINS_ACROSS)
    centres = grid(extent, step, bin_size)[:, None] + bins * bin_size
    offsets = np.arange(1 - bin_size, bin_size) / bin_size
    triangle = 1 - np.abs(offsets)
    gaussian = np.exp(-0.5 * ((offsets + bins[:, None] - bins.mean()) / WINDOW_SIGMA) ** 2)
    if window == "flat":
        # The window is constant within a bin, so descriptors share their filtered lines.
        lines, line_of_bin = np.unique(centres, return_inverse=True)
        taps, weights = np.tile(triangle, (len(lines), 1)), gaussian.mean(axis=1)
    else:
        lines, line_of_bin = centres.ravel(), np.arange(centres.size)
        taps, weights = np.tile(triangle * gaussian, (len(centres), 1)), np.ones(BINS_ACROSS)
    line_of_bin = line_of_bin.reshape(centres.shape)
    return lines, taps.astype(np.float32), line_of_bin, weights.astype(np.float32)


@kernel
def orientation_planes(grey: Array) -> Array:
    """(height, width, 8): each gradient's length, shared by its two nearest orientations.

    `grey` is float32, at least 2 px each way.
    """
    height, width = grey.shape
    planes = np.zeros((height, width, ORIENTATIONS), np.float32)
    across, lengths, angles = np.empty((3, width), np.float32)
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    for y in range(height):
        row, above, below = grey[y], grey[max(y - 1, 0)], grey[min(y + 1, height - 1)]
        spacing = half if 0 < y < height - 1 else one
        across[0], across[-1] = row[1] - row[0], row[-1] - row[-2]
        inner, right = across[1:], row[2:]
        for x in range(width - 2):
            inner[x] = half * (right[x] - row[x])
        for x in range(width):
            dx, dy = across[x], spacing * (below[x] - above[x])
            slope = min(abs(dx), abs(dy)) / max(abs(dx), abs(dy), np.float32(1e-20))
            # The arctangent in eighths of a turn, to 0.1 degrees; then unfolded from one octant.
            angle = slope + slope * (one - slope) * (
                np.float32(0.3116) + np.float32(0.0844) * slope
            )
            angle = np.float32(2) - angle if abs(dy) > abs(dx) else angle
            angle = np.float32(4) - angle if dx < zero else angle
            angles[x] = np.float32(8) - angle if dy < zero else angle
            lengths[x] = np.sqrt(dx * dx + dy * dy)
        for x in range(width):
            lower = np.int32(angles[x])
            upper_share = lengths[x] * (angles[x] - np.float32(lower))
            planes[y, x, lower & 7] = lengths[x] - upper_share
            planes[y, x, (lower + 1) & 7] = upper_share
    return planes


@kernel
def _filter_and_turn(planes: Array, lines: Array, taps: Array) -> Array:
    """Filter along the first axis at `lines`, repeating the edges, and swap the first two axes."""
    extent, length, _ = planes.shape
    flat = planes.reshape(extent, length * ORIENTATIONS)
    turned = np.empty((length, len(lines), ORIENTATIONS), np.float32)
    total = np.empty(length * ORIENTATIONS, np.float32)
    pixels = total.reshape(length, ORIENTATIONS)
    reach = taps.shape[1] // 2
    for line in range(len(lines)):
        total[:] = 0
        for tap in range(taps.shape[1]):
            source, weight = (
                flat[min(max(lines[line] + tap - reach, 0), extent - 1)],
                taps[line, tap],
            )
            for at in range(len(total)):
                total[at] += weight * source[at]
        for at in range(length):
            for orientation in range(ORIENTATIONS):
                turned[at, line, orientation] = pixels[at, orientation]
    return turned


@kernel
def _assemble(
    cells: Array, row_of_bin: Array, column_of_bin: Array, weights: Array, root: bool, out: Array
) -> None:
    tiny = np.float32(1e-12)
    values = np.empty(LENGTH, np.float32)
    bins = values.reshape(BINS_ACROSS, BINS_ACROSS, ORIENTATIONS)
    length = out.shape[1]  # Not the constant: LLVM would unroll these loops, not vectorise them.
    for y in range(len(row_of_bin)):
        for x in range(len(column_of_bin)):
            for down in range(BINS_ACROSS):
                for right in range(BINS_ACROSS):
                    row, column = np.uint64(row_of_bin[y, down]), np.uint64(column_of_bin[x, right])
                    weight = weights[down] * weights[right]
                    for orientation in range(ORIENTATIONS):
                        bins[down, right, orientation] = weight * cells[row, column, orientation]
            energy = tiny
            for at in range(length):
                energy += values[at] * values[at]
            limit, mass, energy = np.float32(CLIP) * np.sqrt(energy), tiny, tiny
            for at in range(length):
                value = values[at] if values[at] < limit else limit
                values[at] = value
                mass += value
                energy += value * value
            index = y * len(column_of_bin) + x
            if root:
                scale = np.float32(1) / mass
                for at in range(length):
                    out[index, at] = np.sqrt(abs(values[at]) * scale)
            else:
                scale = np.float32(1) / np.sqrt(energy)
                for at in range(length):
                    out[index, at] = values[at] * scale


@kernel
def face_right(descriptors: Array) -> None:
    """Mirror, in place, each descriptor whose gradients point left on the whole.

    A patch and its mirror image then have one descriptor (after RIDE, Xie et al. 2015).
    """
    places = np.arange(LENGTH)
    orientation, column = places % ORIENTATIONS, places // ORIENTATIONS % BINS_ACROSS
    rightward = np.cos(orientation * (2 * np.pi / ORIENTATIONS)).astype(np.float32)
    turned = (ORIENTATIONS // 2 - orientation) % ORIENTATIONS
    moved = (BINS_ACROSS - 1 - 2 * column) * ORIENTATIONS + turned - orientation
    twin = (places + moved).astype(np.uint32)
    before = np.empty(LENGTH, np.float32)
    for index in range(len(descriptors)):
        lean = np.float32(0)
        for at in range(descriptors.shape[1]):
            before[at] = descriptors[index, at]
            lean += rightward[at] * descriptors[index, at]
        if lean < 0:
            for at in range(LENGTH):
                descriptors[index, at] = before[twin[at]]
