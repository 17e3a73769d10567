"""The loops of HOG. Each inner loop runs without branches along a flat array.

A pixel votes for the four cells whose centres surround it, so the image is walked in tiles that
reach from one cell's centre to the next. Votes are filed by the pixel's place inside its tile, so
that those with equal weights lie side by side when they are summed.
"""

import math
from typing import Final

import numpy as np
from numpy import float32, int32, uint64

from hoglab.arrays import Array
from hoglab.compiled import kernel

ORIENTATIONS: Final = 9
CLIP: Final = float32(0.2)
TEXTURE_WEIGHT: Final = float32(1 / math.sqrt(18))
STEEPEST: Final = 362
"""No gradient of 8-bit pixels reaches this, so sums of votes fit in 31 bits."""
CHUNK = 256
"""Cells normalised at a time, so that they stay in the first-level cache."""

_ZERO, _HALF, _ONE = float32(0), float32(0.5), float32(1)
_TINY = float32(1e-12)
_HALF_TURN = float32(ORIENTATIONS)
# A minimax fit of arctan(t) / t in t^2 on 0..1, within 0.00001 rad; here in units of bins.
_ARCTAN = tuple(
    float32(term * ORIENTATIONS / math.pi)
    for term in (0.9998660, -0.3302995, 0.1801410, -0.0851330, 0.0208351)
)


@kernel
def cell_histograms(image: Array, left: int, top: int, cell: int, histograms: Array) -> None:
    """Fill `histograms` (9 or 18 bins, rows, columns) for the cells from pixel (left, top) on.

    `image` is (height, width, 1 or 3), and is continued by its edge.
    """
    bins, rows, columns = histograms.shape
    height, width, channels = image.shape
    tiles = columns + 1
    length = cell * tiles
    filing = np.empty(length, float32)
    for x in range(length):
        filing[x] = x % cell * tiles + x // cell
    # A place's weight for the later of its two cells, in whole parts of 2 * cell.
    weights = 2 * np.arange(cell) + 1 + cell % 2
    unit = float32(2**31 / (STEEPEST * 2 * cell * cell))

    pixels = image.reshape(height, width * channels)
    lines = np.empty((3, channels, length + 2), float32)
    gradients = np.empty((2, length), float32)
    slots, shares = np.empty((2, length), np.uint32), np.empty((2, length), np.uint32)
    votes = np.zeros(bins * length, uint64)
    for line in range(-2, (rows + 1) * cell):
        y = min(max(top - cell // 2 + line + 1, 0), height - 1)
        _read_row(pixels[y], left - cell // 2 - 1, lines[(line + 1) % 3])
        if line < 0:
            continue
        _strongest_gradients(lines, line, gradients)
        _to_polar(gradients, unit)
        _split_between_bins(gradients, bins, filing, slots, shares)
        lower = weights[line % cell]
        _vote(slots, shares, uint64(2 * cell - lower + (lower << 32)), votes)
        if line % cell == cell - 1:
            halves = votes.view(np.int32).reshape(bins, 2 * length)
            _gather_row(halves, weights, unit, histograms, line // cell)
            votes[:] = 0


@kernel
def _read_row(pixels: Array, first: int, line: Array) -> None:
    """Fill `line` (channels, length) from pixel `first` on."""
    channels, length = line.shape
    width = len(pixels) // channels
    start, stop = min(max(-first, 0), length), min(max(width - first, 0), length)
    inside, at = pixels[(first + start) * channels :], uint64(start)
    if channels == 1:
        for x in range(stop - start):
            line[0, at + uint64(x)] = inside[x]
    else:
        for x in range(stop - start):
            for channel in range(3):  # A constant stride lets the loop vectorise.
                line[channel, at + uint64(x)] = inside[uint64(3 * x + channel)]
    for channel in range(channels):
        line[channel, :start] = pixels[channel]
        line[channel, stop:] = pixels[channel - channels]


@kernel
def _strongest_gradients(lines: Array, line: int, gradients: Array) -> None:
    above, here, below = uint64((line + 2) % 3), uint64(line % 3), uint64((line + 1) % 3)
    for x in range(gradients.shape[1]):
        gradients[0, x] = lines[here, 0, x + 2] - lines[here, 0, x]
        gradients[1, x] = lines[below, 0, x + 1] - lines[above, 0, x + 1]
    for channel in range(1, lines.shape[1]):
        for x in range(gradients.shape[1]):
            dx = lines[here, channel, x + 2] - lines[here, channel, x]
            dy = lines[below, channel, x + 1] - lines[above, channel, x + 1]
            best_x, best_y = gradients[0, x], gradients[1, x]
            stronger = float32(dx * dx + dy * dy > best_x * best_x + best_y * best_y)
            # Arithmetic in place of a choice, which would compile to a slow masked store.
            gradients[0, x] = best_x + stronger * (dx - best_x)
            gradients[1, x] = best_y + stronger * (dy - best_y)


@kernel
def _to_polar(gradients: Array, unit: float32) -> None:
    """In place, to magnitudes in `unit`s and to angles of -9 to 9 bins."""
    a0, a1, a2, a3, a4 = _ARCTAN
    for index in range(gradients.shape[1]):
        dx, dy = gradients[0, index], gradients[1, index]
        ratio = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + _TINY)
        square = ratio * ratio
        angle = ratio * (a0 + square * (a1 + square * (a2 + square * (a3 + square * a4))))
        angle = _HALF * _HALF_TURN - angle if abs(dy) > abs(dx) else angle
        angle = _HALF_TURN - angle if dx < 0 else angle
        gradients[0, index] = unit * math.sqrt(dx * dx + dy * dy)
        gradients[1, index] = -angle if dy < 0 else angle


@kernel
def _split_between_bins(
    polar: Array, bins: int, filing: Array, slots: Array, shares: Array
) -> None:
    """Each pixel's two votes: where they go, and their sizes in whole units."""
    turn, length = float32(bins), float32(len(filing))
    for index in range(polar.shape[1]):
        magnitude, angle = polar[0, index], polar[1, index]
        whole = np.floor(angle)
        first = whole + turn if whole < 0 else whole
        first = first if first < turn else _ZERO
        second = first + _ONE if first + _ONE < turn else _ZERO
        slots[0, index] = int32(first * length + filing[index])
        slots[1, index] = int32(second * length + filing[index])
        shares[0, index] = int32(magnitude * (_ONE + whole - angle))
        shares[1, index] = int32(magnitude * (angle - whole))


@kernel
def _vote(slots: Array, shares: Array, weights: uint64, votes: Array) -> None:
    """The one loop that scatters. One addition serves two rows of cells: their weights, and so
    their sums, are the two halves of a 64-bit integer."""
    for index in range(slots.shape[1]):
        votes[slots[0, index]] += shares[0, index] * weights
        votes[slots[1, index]] += shares[1, index] * weights


@kernel
def _gather_row(halves: Array, weights: Array, unit: float32, histograms: Array, row: int) -> None:
    """Sum a row of tiles across each cell: this ends the cells above `row`, and begins its own."""
    bins, rows, columns = histograms.shape
    parts = float32(2 * len(weights))
    sums = np.empty(2 * columns, float32)
    for orientation in range(bins):
        sums[:] = 0
        for place in range(len(weights)):
            start = uint64(2 * place * (columns + 1))
            later = float32(weights[place]) / (parts * parts * unit)
            earlier = _ONE / (parts * unit) - later
            for index in range(uint64(2 * columns)):
                sums[index] += later * float32(halves[orientation, start + index])
                sums[index] += earlier * float32(halves[orientation, start + index + uint64(2)])
        if row > 0:
            for column in range(columns):
                histograms[orientation, uint64(row - 1), column] += sums[2 * column]
        if row < rows:
            for column in range(columns):
                histograms[orientation, uint64(row), column] = sums[2 * column + 1]


@kernel
def _inverse_block_norms(histograms: Array, pitch: int, floor: float) -> Array:
    """For the 2x2 cells from each cell on, over orientations without their sign."""
    bins, cells = histograms.shape
    energy = np.zeros(cells, float32)
    for orientation in range(ORIENTATIONS):
        opposite = uint64(orientation + bins - ORIENTATIONS)
        share = float32(bins > ORIENTATIONS)
        for index in range(cells):
            value = histograms[orientation, index] + share * histograms[opposite, index]
            energy[index] += value * value
    norms = np.empty(cells - pitch - 1, float32)
    right, below, across = energy[1:], energy[pitch:], energy[pitch + 1 :]
    for index in range(len(norms)):
        total = energy[index] + right[index] + below[index] + across[index]
        norms[index] = _ONE / math.sqrt(total + float32(floor))
    return norms


@kernel
def dalal_triggs(histograms: Array, pitch: int, floor: float, features: Array) -> None:
    """(9, cells) to (36, cells): L2-Hys of the 2x2 cells from each on. Rows are `pitch` long."""
    norms = _inverse_block_norms(histograms, pitch, floor)
    energy = np.empty(CHUNK, float32)
    for first in range(0, len(norms), CHUNK):
        start, count = uint64(first), uint64(min(CHUNK, len(norms) - first))
        energy[:] = 0.01
        for corner in range(4):
            source = start + uint64(corner // 2 * pitch + corner % 2)
            for orientation in range(ORIENTATIONS):
                plane = uint64(corner * ORIENTATIONS + orientation)
                for index in range(count):
                    value = min(
                        histograms[orientation, source + index] * norms[start + index], CLIP
                    )
                    features[plane, start + index] = value
                    energy[index] += value * value
        for index in range(count):
            energy[index] = _ONE / math.sqrt(energy[index])
        for value_index in range(len(features)):
            for index in range(count):
                features[value_index, start + index] *= energy[index]


@kernel
def felzenszwalb(histograms: Array, pitch: int, floor: float, features: Array) -> None:
    """(18, cells) to (31, cells), for the middle of the 3x3 cells from each on.

    The planes are 18 signed orientations, 9 unsigned ones, and the energy under each of 4 norms.
    """
    norms = _inverse_block_norms(histograms, pitch, floor)
    corners = uint64(0), uint64(1), uint64(pitch), uint64(pitch + 1)
    valid = len(norms) - pitch - 1
    values = np.empty((3 * ORIENTATIONS, CHUNK), float32)
    for first in range(0, valid, CHUNK):
        start, count = uint64(first), uint64(min(CHUNK, valid - first))
        middle = start + corners[3]
        for orientation in range(ORIENTATIONS):
            for index in range(count):
                forward = histograms[orientation, middle + index]
                backward = histograms[orientation + ORIENTATIONS, middle + index]
                values[orientation, index] = forward
                values[orientation + ORIENTATIONS, index] = backward
                values[orientation + 2 * ORIENTATIONS, index] = forward + backward
        for plane in range(len(values)):
            for index in range(count):
                total = _ZERO
                for corner in corners:
                    total += min(values[plane, index] * norms[start + corner + index], CLIP)
                features[plane, start + index] = _HALF * total
        for number in range(4):
            source = start + corners[number]
            for index in range(count):
                total = _ZERO
                for plane in range(2 * ORIENTATIONS, 3 * ORIENTATIONS):
                    total += min(values[plane, index] * norms[source + index], CLIP)
                features[len(values) + number, start + index] = TEXTURE_WEIGHT * total
