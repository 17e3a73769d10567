"""Tiny images (Torralba, Fergus and Freeman 2008): the simplest description of a scene."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array, Image
from hoglab.data.images import resize, to_grey
from hoglab.features.base import Feature


@dataclass(kw_only=True, eq=False)
class TinyImage(Feature):
    """Grey pixels of zero mean and unit norm. A blank image gives zeros."""

    side: Annotated[int, Ge(2), Le(256)] = 16
    """The width and height to resize to, whatever the image's shape."""

    def describe(self, image: Image) -> Array:
        pixels = resize(to_grey(image), (self.side, self.side)).astype(np.float32).ravel()
        pixels -= pixels.mean()
        return pixels / max(float(np.linalg.norm(pixels)), 1e-6)

    def vector_length(self) -> int:
        return self.side**2
