"""Fisher vectors of local colour statistics (after Clinchant et al. 2007).

Departures from the paper: 3x3 cells for 4x4, YCrCb for RGB, and the square roots of deviations.
"""

from dataclasses import dataclass
from typing import Annotated, Final

import cv2
import numpy as np
from annotated_types import Ge, Le
from numpy.lib.stride_tricks import sliding_window_view

from hoglab.arrays import Array, Image
from hoglab.component import Count, Positive, constant
from hoglab.features.fisher import FisherEncoding
from hoglab.features.local import Descriptors, OctaveExtractor, grid_positions

CELLS_ACROSS: Final = 3
LENGTH: Final = 6 * CELLS_ACROSS**2


@dataclass(kw_only=True, eq=False)
class ColourStatistics(OctaveExtractor):
    """Each channel's mean and deviation in each cell of a small grid, in three octaves."""

    cell: Count = constant(4)
    colour_scales: tuple[Positive, Positive, Positive] = constant((1 / 255, 1 / 96, 1 / 96))
    """Bring Y, Cr and Cb to about one spread."""

    @property
    def length(self) -> int:
        return LENGTH

    def extract_level(self, level: Image, step: int) -> Descriptors:
        side = CELLS_ACROSS * self.cell
        windows = sliding_window_view(self._cell_statistics(level), (side, side), axis=(0, 1))
        cells = windows[::step, ::step, :, :: self.cell, :: self.cell]
        rows, columns = (step * np.arange(count) + (side - 1) / 2 for count in cells.shape[:2])
        return Descriptors(cells.reshape(-1, LENGTH), grid_positions(columns, rows, level.shape))

    def _cell_statistics(self, level: Image) -> Array:
        """(height, width, 6): of the cell that has each pixel at its top left."""
        box = {"ddepth": cv2.CV_32F, "ksize": (self.cell, self.cell), "anchor": (0, 0)}
        means, squares = cv2.boxFilter(level, **box), cv2.sqrBoxFilter(level, **box)
        deviations = np.sqrt(np.maximum(squares - means * means, 0))
        scales = np.diag(self.colour_scales)
        return cv2.merge([cv2.transform(means, scales), np.sqrt(cv2.transform(deviations, scales))])


@dataclass(kw_only=True, eq=False)
class ColourFisherVector(FisherEncoding):
    components: Annotated[int, Ge(1), Le(LENGTH)] = 38
    """Principal components to keep of each descriptor's 54 values."""
    step: Count = 4
    """Pixels between descriptors."""

    def extractor(self) -> ColourStatistics:
        return ColourStatistics(step=self.step)
