"""Vectors that were computed elsewhere and came with the study's data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from hoglab.arrays import Array, Image
from hoglab.data.pixel_rows import as_intensities
from hoglab.data.samples import VectorRows
from hoglab.datasets.samples import StoredImages
from hoglab.features.base import Feature


@dataclass(kw_only=True, eq=False)
class Precomputed(Feature):
    """A model on this feature predicts from a matrix of such vectors, and not from images."""

    takes_vectors: ClassVar[bool] = True

    table: str = ""
    """Its name under the source's `vectors`. By default, the feature's own name."""

    def tables(self) -> dict[str, int]:
        return {self.table: self.width_}

    def fit(self, images: Sequence[Image], labels: Array) -> Self:
        assert isinstance(images, StoredImages)
        self.width_ = images.samples.tables[self.table].shape[1]
        layout = images.samples.pixel_layout
        self.layout_ = layout if layout and layout["feature"] == self.table else None
        return self

    def transform(self, images: Sequence[Image]) -> Array:
        if isinstance(images, StoredImages):
            return images.samples.tables[self.table][images.rows]
        assert isinstance(images, VectorRows)
        matrix = images.tables[self.table]
        return as_intensities(matrix, self.layout_) if self.layout_ else matrix

    def as_picture(self, vector: Array) -> Array | None:
        return vector.reshape(self.layout_["size"][::-1]) if self.layout_ else None
