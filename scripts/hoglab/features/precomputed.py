"""Vectors that were computed elsewhere and came with the study's data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.samples import StoredImages
from hoglab.errors import InputError
from hoglab.features.base import Feature


@dataclass(kw_only=True, eq=False)
class Precomputed(Feature):
    """A model on this feature predicts from a matrix of such vectors, and not from images."""

    takes_vectors: ClassVar[bool] = True

    table: str = ""
    """Its name under the source's `vectors`. By default, the feature's own name."""

    def fit(self, images: Sequence[Image], labels: Array) -> Self:
        assert isinstance(images, StoredImages)
        first = images.samples.tables[self.table][images.rows[0]]
        self.width_ = len(first)
        pixels = images[0].ravel() / 255
        holds_pixels = len(pixels) == len(first) and np.allclose(pixels, first, atol=1 / 255)
        self.picture_shape_ = images[0].shape if holds_pixels else None
        return self

    def transform(self, images: Sequence[Image]) -> Array:
        if isinstance(images, StoredImages):
            return images.samples.tables[self.table][images.rows]
        if not isinstance(images, np.ndarray) or images.shape[1:] != (self.width_,):
            raise InputError(
                f"this model was trained on the precomputed vectors '{self.table}', and cannot "
                f"read images. Give `predict` a matrix of {self.width_} columns."
            )
        return images.astype(np.float32)

    def as_picture(self, vector: Array) -> Array | None:
        return vector.reshape(self.picture_shape_) if self.picture_shape_ else None
