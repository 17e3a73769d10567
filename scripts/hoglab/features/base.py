"""The interface of a feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.component import Component, Size, fitted
from hoglab.data.images import resize, to_grey
from hoglab.figures import Figure
from hoglab.parallel import ordered_map, progress, single_threaded_blas

MAX_DERIVED_SIDE = 96


@dataclass(kw_only=True, eq=False)
class Feature(Component):
    """Is fitted on training images, then turns each image into a vector.

    `images` may decode on access, so go through it one image at a time.
    """

    supervised: ClassVar[bool] = False
    """Whether `fit` learns from the labels. If so, it is fitted again for each validation fold."""

    takes_vectors: ClassVar[bool] = False
    """Whether it reads precomputed vectors in place of images."""

    def vocabulary(self) -> Component | None:
        """An unfitted model with a `fit(images)`, which features with equal ones share.

        The workflow fits it once and sets `vocabulary_` before it calls `fit`.
        """
        return None

    def tables(self) -> dict[str, int]:
        """Once fitted: the precomputed vectors that it reads, and their widths."""
        return {}

    def fit(self, images: Sequence[Image], labels: Array) -> Self:
        """`labels` counts classes from 0. Of two classes, 1 is the positive one."""
        return self

    def describe(self, image: Image) -> Array:
        raise NotImplementedError

    def describe_sample(self, images: Sequence[Image], index: int) -> Array:
        """For a feature that needs more than the pixels, such as the file's path."""
        return self.describe(images[index])

    def transform(self, images: Sequence[Image]) -> Array:
        """float32 vectors, a row for each image."""
        rows = ordered_map(lambda index: self.describe_sample(images, index), range(len(images)))
        vectors = np.empty((0, 0), np.float32)
        with single_threaded_blas():
            for index, row in enumerate(progress(rows, self.family_and_kind()[1], len(images))):
                if index == 0:
                    vectors = np.empty((len(images), len(row)), np.float32)
                vectors[index] = row
        return vectors

    def is_blank(self, vectors: Array) -> Array:
        """Which vectors stand for an image with nothing in it, which no classifier may accept."""
        return np.zeros(len(vectors), bool)

    def as_picture(self, vector: Array) -> Array | None:
        """The vector as an image, if its values are pixels. PCA's axes are then drawn as such."""
        return None

    def figures(self, images: Sequence[Image], labels: Array) -> list[Figure]:
        """Figures of the fitted feature. It may try itself on these training samples."""
        return []


@dataclass(kw_only=True, eq=False)
class FixedSizeFeature(Feature):
    """A feature of the pixel grid, for which every image is first brought to one size."""

    size: Size | None = None
    """Width and height to resize to. By default the training images' median, up to 96 px."""

    size_: Size = fitted()

    def fit(self, images: Sequence[Image], labels: Array) -> Self:
        width, height = self.size or _typical_size(images)
        self.size_ = width, height
        return self

    def grey(self, image: Image) -> Image:
        return resize(to_grey(image), self.size_)


def _typical_size(images: Sequence[Image]) -> tuple[int, int]:
    some = np.linspace(0, len(images) - 1, min(len(images), 51)).astype(int)
    height, width = np.median([images[index].shape[:2] for index in some], axis=0)
    shrink = min(1.0, MAX_DERIVED_SIDE / max(height, width))
    return max(1, round(width * shrink)), max(1, round(height * shrink))
