"""Vectors that were computed elsewhere and came with the study's data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from hoglab.arrays import Array
from hoglab.component import Count, fitted, require
from hoglab.data.formats.pixel_rows import as_intensities
from hoglab.data.samples import ImageFiles, VectorRows
from hoglab.features.base import Feature


@dataclass(kw_only=True, eq=False)
class Precomputed(Feature):
    """A model on this feature predicts from a matrix of such vectors, and not from images.

    Its samples are `VectorRows`, or a study's stored samples, whose tables are ready to use.
    """

    takes_vectors: ClassVar[bool] = True

    table: str = ""
    """Its name under the source's `vectors`. By default, the feature's own name."""

    width_: Count = fitted()
    layout_: dict[str, Any] | None = fitted()
    """If the vectors are pixels: how the study's files flattened them."""

    def as_samples(self, given: Any) -> Any:
        if isinstance(given, ImageFiles | VectorRows):
            return given
        matrix = given[self.table] if isinstance(given, Mapping) else given
        return VectorRows({self.table: np.asarray(matrix, np.float32)})

    def learn(self, images: Any, labels: Any) -> None:
        layout = None if isinstance(images, VectorRows) else images.samples.pixel_layout
        self.layout_ = layout if layout and layout["feature"] == self.table else None
        self.width_ = self.describe_all(images[:1]).shape[1]

    def describe_all(self, images: Any) -> Array:
        if not isinstance(images, VectorRows):
            return images.samples.tables[self.table][images.rows]
        matrix = images.tables[self.table]
        return as_intensities(matrix, self.layout_) if self.layout_ else matrix

    def vector_length(self) -> int:
        return self.width_

    def tables(self) -> dict[str, int]:
        return {self.table: self.width_}

    def as_picture(self, vector: Array) -> Array | None:
        return vector.reshape(self.layout_["size"][::-1]) if self.layout_ else None

    def check(self) -> None:
        if self.layout_:
            require(np.prod(self.layout_["size"]) == self.width_, "a value for each pixel")
            require(self.layout_.get("order", "rows") in ("rows", "columns"), "rows or columns")
