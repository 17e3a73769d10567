"""Fisher vectors of small pixel patches: the texture, brightness and colour that SIFT drops."""

from dataclasses import dataclass
from typing import Annotated, Final

import cv2
import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array, Image
from hoglab.compiled import kernel
from hoglab.component import Count, Positive, constant
from hoglab.features.fisher import FisherEncoding
from hoglab.features.local import Descriptors, OctaveExtractor, grid_positions

SIDE: Final = 5
LENGTH: Final = SIDE * SIDE + 3


@dataclass(kw_only=True, eq=False)
class Patches(OctaveExtractor):
    """5x5 patches of normalised contrast, with their mean colour, in each of three octaves."""

    contrast_floor: Positive = constant(50.0)
    """Added to a patch's summed deviations, in grey levels, so that noise is not blown up."""
    colour_scales: tuple[Positive, Positive, Positive] = constant((1 / 255, 1 / 64, 1 / 64))
    """Bring mean Y, Cr and Cb to about the spread of the other values."""

    @property
    def length(self) -> int:
        return LENGTH

    def extract_level(self, level: Image, step: int) -> Descriptors:
        rows, columns = (np.arange(0, extent - SIDE + 1, step) for extent in level.shape[:2])
        means = cv2.boxFilter(level, cv2.CV_32F, (SIDE, SIDE), anchor=(0, 0))
        scales = np.array(self.colour_scales, np.float32)
        values = _describe(level, means, rows, columns, self.mirror, self.contrast_floor, scales)
        positions = grid_positions(columns + SIDE // 2, rows + SIDE // 2, level.shape)
        return Descriptors(values, positions)


@dataclass(kw_only=True, eq=False)
class PatchFisherVector(FisherEncoding):
    components: Annotated[int, Ge(1), Le(LENGTH)] = 24
    """Principal components to keep of each patch's 28 values."""
    step: Count = 4
    """Pixels between patches."""
    mirror: bool = False
    """Whether mirrored patches get the same descriptor. Use it unless left and right matter."""

    def extractor(self) -> Patches:
        return Patches(step=self.step, mirror=self.mirror)


@kernel
def _describe(
    level: Array,
    means: Array,
    rows: Array,
    columns: Array,
    mirror: bool,
    floor: float,
    scales: Array,
) -> Array:
    values = np.empty((len(rows) * len(columns), LENGTH), np.float32)
    index = 0
    for top in rows:
        for left in columns:
            lean = np.int64(0)
            for y in range(top, top + SIDE):
                lean += np.int64(level[y, left + SIDE - 1, 0]) - np.int64(level[y, left, 0])
            first, direction = (left + SIDE - 1, -1) if mirror and lean < 0 else (left, 1)
            mean, spread = means[top, left, 0], np.float32(floor)
            for y in range(SIDE):
                for x in range(SIDE):
                    pixel = level[np.uint64(top + y), np.uint64(first + direction * x), 0]
                    values[index, y * SIDE + x] = np.float32(pixel) - mean
                    spread += abs(np.float32(pixel) - mean)
            scale = np.float32(1) / spread
            for at in range(values.shape[1] - 3):
                deviation = values[index, at]
                values[index, at] = np.copysign(np.sqrt(abs(deviation) * scale), deviation)
            for channel in range(3):
                values[index, SIDE * SIDE + channel] = means[top, left, channel] * scales[channel]
            index += 1
    return values
