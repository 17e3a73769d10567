"""The colour of each cell, beside its HOG: an apple and an orange have much the same edges."""

from typing import Final

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.compiled import kernel
from hoglab.component import Size
from hoglab.data.images import to_rgb

HUES: Final = 6


def hue_planes(image: Image, cell: int, corner: tuple[int, int], cells: Size) -> Array:
    """float32 (HUES, rows, columns) for `cells` (across, down) from the pixel `corner` on.

    Each is how far one of red, green and blue exceeds another in the cell, from 0 to 1. Square
    roots let faint colours count. The image is continued by its edge.
    """
    pixels = np.require(to_rgb(image), np.uint8, ["C", "W"])
    means = _mean_colours(pixels, cell, *corner, *cells)
    differences = means - np.roll(means, 1, axis=0)
    return np.sqrt(np.maximum(np.concatenate([differences, -differences]), 0))


@kernel
def _mean_colours(pixels: Array, cell: int, left: int, top: int, columns: int, rows: int) -> Array:
    """(3, rows, columns), from every other pixel each way."""
    height, width, _ = pixels.shape
    sums = np.zeros((3, rows, columns), np.float32)
    for row in range(rows):
        for down in range(0, cell, 2):
            y = min(max(top + row * cell + down, 0), height - 1)
            for column in range(columns):
                for across in range(0, cell, 2):
                    x = min(max(left + column * cell + across, 0), width - 1)
                    for channel in range(3):
                        sums[channel, row, column] += pixels[y, x, channel]
    return sums / np.float32(255 * ((cell + 1) // 2) ** 2)
