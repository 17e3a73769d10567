"""The simplest feature: the pixels themselves."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.features.base import FixedSizeFeature


@dataclass(kw_only=True, eq=False)
class Intensity(FixedSizeFeature):
    """Grey pixels scaled to 0..1, row by row."""

    def describe(self, image: Image) -> Array:
        return self.grey(image).ravel() / np.float32(255)

    def vector_length(self) -> int:
        return self.size_[0] * self.size_[1]

    def as_picture(self, vector: Array) -> Array:
        return vector.reshape(self.size_[::-1])
