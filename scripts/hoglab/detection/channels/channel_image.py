"""The channels of any part of an image at any scale: pyramid levels and single windows alike."""

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.component import Size
from hoglab.data.boxes import centres
from hoglab.data.crops import resample
from hoglab.data.images import to_grey
from hoglab.detection.window import Window
from hoglab.features.channels import CELL, CHANNELS, Floors, aggregate_channels, cut_channels

Point = tuple[float, float]


def cells_of(window: Window) -> Size:
    """Columns and rows."""
    return window.size[0] // CELL, window.size[1] // CELL


class ChannelImage:
    """Resamples grey for each pixel, and colour only for each cell, from the nearest halving."""

    def __init__(self, image: Image, floors: Floors) -> None:
        self.pixels, self.floors = image, floors
        self.size = image.shape[1], image.shape[0]
        self._colour = [image]
        self._grey = [to_grey(image)] if image.ndim == 3 else self._colour

    def planes(self, centre: Point, step: float, cells: Size) -> Array:
        """(CHANNELS, rows, columns) round a point, one pixel being `step` of the image's.

        It equals one of `windows`, but OpenCV resamples so large an area faster.
        """
        columns, rows = cells
        grey = _warp(self._grey, centre, step, (CELL * columns + 2, CELL * rows + 2))
        colour = _warp(self._colour, centre, CELL * step, cells)
        return aggregate_channels(grey, colour.reshape(rows, columns, -1), self.floors)

    def windows(
        self,
        boxes: Boxes,
        window: Window,
        margin: int = 0,
        angles: Array | None = None,
        softness: float = 1,
    ) -> Array:
        """(N, CHANNELS, rows, columns) round boxes, each stretched to the window's object.

        `margin` is in cells. A `softness` of 2 takes the grey pixels from the next coarser halving.
        """
        columns, rows = (count + 2 * margin for count in cells_of(window))
        steps = boxes[:, 2:4] / window.object_size
        turns = np.zeros(len(boxes)) if angles is None else angles
        places = np.column_stack([centres(boxes), steps, turns])
        octaves = _octaves(np.sqrt(steps.prod(axis=1, keepdims=True)) * [softness, CELL])
        cut = np.empty((len(boxes), CHANNELS, rows, columns), np.uint8)
        for fine, coarse in set(map(tuple, octaves.tolist())):
            chosen = (octaves == (fine, coarse)).all(axis=1)
            sources = _halving(self._grey, fine), _halving(self._colour, coarse)
            shrinks = 0.5**fine, 0.5**coarse
            cut[chosen] = cut_channels(
                *sources, shrinks, places[chosen], columns, rows, self.floors
            )
        return cut


def _warp(halvings: list[Image], centre: Point, step: float, size: Size) -> Image:
    octave = int(_octaves(step))
    shrink = 0.5**octave
    # OpenCV counts from the centres of pixels, and boxes from their corners.
    left = (centre[0] - step * (size[0] - 1) / 2) * shrink - 0.5
    top = (centre[1] - step * (size[1] - 1) / 2) * shrink - 0.5
    return resample(_halving(halvings, octave), (left, top), (step * shrink,) * 2, size)


def _octaves(steps: Array | float) -> Array:
    """The coarsest halving that still has a pixel for each step."""
    return np.maximum(np.log2(steps) + 1e-6, 0).astype(int)


def _halving(halvings: list[Image], octave: int) -> Image:
    """(height, width, values), always of one type, so that the kernel is compiled only once."""
    while len(halvings) <= octave:
        halvings.append(_halve(halvings[-1]))
    pixels = np.ascontiguousarray(halvings[octave]).reshape(*halvings[octave].shape[:2], -1)
    pixels.flags.writeable = False
    return pixels


def _halve(image: Image) -> Image:
    """The means of 2x2 pixels. An odd last row or column is dropped, so the scale is exact."""
    height, width = (max(1, side // 2) for side in image.shape[:2])
    return cv2.resize(
        image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
    )
