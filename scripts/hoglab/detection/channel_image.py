"""The channels of any part of an image at any scale: pyramid levels and single windows alike."""

import math

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.component import Size
from hoglab.data.images import to_grey
from hoglab.detection.boxes import centres
from hoglab.detection.window import Window
from hoglab.features.channels import CELL, CHANNELS, aggregate_channels

Point = tuple[float, float]

_INTERPOLATE = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


def cells_of(window: Window) -> Size:
    """Columns and rows."""
    return window.size[0] // CELL, window.size[1] // CELL


class ChannelImage:
    """Resamples grey for each pixel, and colour only for each cell, from the nearest halving."""

    def __init__(self, image: Image) -> None:
        self.pixels = image
        self._colour = [image]
        self._grey = [to_grey(image)] if image.ndim == 3 else self._colour

    def planes(
        self, centre: Point, step: float, cells: Size, angle: float = 0, softness: float = 1
    ) -> Array:
        """(CHANNELS, rows, columns) round a point, one pixel being `step` of the image's.

        Past the image's edge, the edge is repeated. `angle` is in radians. A `softness` of 2
        takes the grey pixels from the next coarser halving.
        """
        columns, rows = cells
        pixels = CELL * columns + 2, CELL * rows + 2
        grey = self._resample(self._grey, centre, step, pixels, angle, softness)
        colour = self._resample(self._colour, centre, CELL * step, cells, angle, 1)
        return aggregate_channels(grey, colour.reshape(rows, columns, -1))

    def windows(
        self,
        anchors: Boxes,
        window: Window,
        margin: int = 0,
        angles: Array | None = None,
        softness: float = 1,
    ) -> Array:
        """(N, CHANNELS, rows, columns) round boxes of the object's shape; `margin` is in cells."""
        columns, rows = (count + 2 * margin for count in cells_of(window))
        cut = np.empty((len(anchors), CHANNELS, rows, columns), np.uint8)
        steps = (anchors[:, 3] / window.object_size[1]).tolist()
        turns = [0.0] * len(anchors) if angles is None else angles.tolist()
        for index, centre in enumerate(centres(anchors).tolist()):
            cut[index] = self.planes(centre, steps[index], (columns, rows), turns[index], softness)
        return cut

    def _resample(
        self,
        halvings: list[Image],
        centre: Point,
        step: float,
        size: Size,
        angle: float,
        softness: float,
    ) -> Image:
        octave = max(0, math.floor(math.log2(step * softness) + 1e-6))
        while len(halvings) <= octave:
            halvings.append(_halve(halvings[-1]))
        shrink = 0.5**octave
        along, across = step * shrink * math.cos(angle), step * shrink * math.sin(angle)
        # OpenCV counts from the centres of pixels, and boxes from their corners.
        x, y = (size[0] - 1) / 2, (size[1] - 1) / 2
        left = centre[0] * shrink - 0.5 - along * x + across * y
        top = centre[1] * shrink - 0.5 - across * x - along * y
        matrix = np.array(((along, -across, left), (across, along, top)))
        return cv2.warpAffine(
            halvings[octave], matrix, size, flags=_INTERPOLATE, borderMode=cv2.BORDER_REPLICATE
        )


def _halve(image: Image) -> Image:
    """The means of 2x2 pixels. An odd last row or column is dropped, so the scale is exact."""
    height, width = (max(1, side // 2) for side in image.shape[:2])
    return cv2.resize(
        image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
    )
