"""Sliding templates over planes of features, which are float32 (values, rows, columns)."""

import numpy as np
from numpy import uint64
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from hoglab.arrays import Array
from hoglab.compiled import kernel

TAPS_AT_ONCE = 8
CHUNK = 1024
"""Places scored at a time, so that their sums stay in the first-level cache."""


def correlate(planes: Array, template: Array) -> Array:
    """The dot product with the template at each (row, column) where it fits.

    `planes` may be the top left of larger planes; its rows must be contiguous.
    """
    rows, columns = np.subtract(planes.shape[1:], template.shape[1:]) + 1
    steps = np.array(planes.strides) // planes.itemsize
    span = int(steps @ np.subtract(planes.shape, 1)) + 1
    scores = np.zeros((rows, steps[1]), np.float32)
    # On flat planes each weight is a fixed offset. Places that wrap round a row are cut off after.
    places = scores.ravel()[: (rows - 1) * steps[1] + columns]
    _add_taps(as_strided(planes, (span,), (planes.itemsize,)), steps, template, places)
    return scores[:, :columns]


def project(planes: Array, templates: Array) -> Array:
    """`correlate` with many templates, as matrix products: (rows, columns, templates)."""
    count, _, height, width = templates.shape
    cells = np.ascontiguousarray(planes.transpose(1, 2, 0))
    runs = np.ascontiguousarray(sliding_window_view(cells, width, axis=1).swapaxes(2, 3))
    rows, columns = len(runs) - height + 1, runs.shape[1]
    by_row = templates.transpose(2, 3, 1, 0).reshape(height, -1, count)
    total = np.zeros((rows * columns, count), np.float32)
    for row, weights in enumerate(by_row):
        total += runs[row : row + rows].reshape(rows * columns, -1) @ weights
    return total.reshape(rows, columns, count)


@kernel
def _add_taps(values: Array, steps: Array, template: Array, scores: Array) -> None:
    taps = -(-template.size // TAPS_AT_ONCE) * TAPS_AT_ONCE
    offsets, weights = np.zeros(taps, uint64), np.zeros(taps, np.float32)
    for tap, (plane, row, column) in enumerate(np.ndindex(template.shape)):
        offsets[tap] = plane * steps[0] + row * steps[1] + column
        weights[tap] = template[plane, row, column]
    for start in range(0, len(scores), CHUNK):
        sums = scores[start : start + CHUNK]
        for first in range(0, taps, TAPS_AT_ONCE):
            # Spelt out, so that they stay in registers and the loop vectorises.
            w0, w1, w2, w3, w4, w5, w6, w7 = weights[first : first + TAPS_AT_ONCE]
            a0, a1, a2, a3, a4, a5, a6, a7 = offsets[first : first + TAPS_AT_ONCE]
            for place in range(uint64(len(sums))):
                at = uint64(start) + place
                sums[place] += (
                    (w0 * values[at + a0] + w1 * values[at + a1])
                    + (w2 * values[at + a2] + w3 * values[at + a3])
                    + (w4 * values[at + a4] + w5 * values[at + a5])
                    + (w6 * values[at + a6] + w7 * values[at + a7])
                )
