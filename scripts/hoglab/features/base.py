"""The interface of a feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.component import Component, Size, fitted
from hoglab.data.images import resize, to_grey
from hoglab.data.samples import as_samples
from hoglab.errors import InputError
from hoglab.figures import Figure
from hoglab.parallel import ordered_map, progress, single_threaded_blas

MAX_DERIVED_SIDE = 96


@dataclass(kw_only=True, eq=False)
class Feature(Component):
    """Is fitted on training images, then turns each image into a vector.

    A subclass writes `describe`, and `learn` if it has anything to learn. They see uint8 images,
    grey or RGB, whether `fit` and `transform` were given paths, arrays or Pillow images.
    """

    supervised: ClassVar[bool] = False
    """Whether it learns from the labels. If so, it is fitted again for each validation fold."""

    takes_vectors: ClassVar[bool] = False
    """Whether it reads precomputed vectors in place of images."""

    def __init_subclass__(cls) -> None:
        """A subclass that describes images its own way inherits no promise about its vectors."""
        describes = vars(cls).keys() & {"describe", "describe_sample", "describe_all", "encode"}
        for promise in {"vector_length", "byte_step"} - vars(cls).keys() if describes else ():
            setattr(cls, promise, getattr(Feature, promise))

    def fit(self, images: Any, labels: Any = None) -> Self:
        """Only a `supervised` feature needs labels. Of two, the one that sorts last is positive."""
        samples = self.as_samples(images)
        if not len(samples):
            raise InputError(f"{type(self).__name__} was given no images to learn from.")
        if self.supervised and np.shape(labels) != (len(samples),):
            raise InputError(f"{type(self).__name__} learns from labels. Give one for each image.")
        indices = np.unique(labels, return_inverse=True)[1] if self.supervised else None
        self.learn(samples, indices)
        return self

    def transform(self, images: Any) -> Array:
        """float32 vectors, a row for each image."""
        if not self.__sklearn_is_fitted__():
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted. Call `fit` first.")
        return self.describe_all(self.as_samples(images))

    def fit_transform(self, images: Any, labels: Any = None) -> Array:
        samples = self.as_samples(images)
        self.fit(samples, labels)
        return self.transform(samples)

    def learn(self, images: Sequence[Image], labels: Any) -> None:
        """Set attributes that end in an underscore. `images` may decode on access.

        `labels` counts classes from 0. It is None unless the feature is `supervised`, so that
        no feature sees the labels of its validation samples.
        """

    def describe(self, image: Image) -> Array:
        """The image's vector, which has one length whatever the image."""
        raise NotImplementedError

    def describe_sample(self, images: Sequence[Image], index: int) -> Array:
        """For a feature that needs more than the pixels, such as the file's path."""
        return self.describe(images[index])

    def describe_all(self, images: Sequence[Image]) -> Array:
        rows = ordered_map(lambda index: self.describe_sample(images, index), range(len(images)))
        name, vectors = type(self).__name__, np.empty((0, self.vector_length() or 0), np.float32)
        with single_threaded_blas():
            for index, row in enumerate(progress(rows, "image", len(images))):
                if index == 0:
                    vectors = np.empty((len(images), np.size(row)), np.float32)
                if np.shape(row) != vectors.shape[1:]:
                    raise InputError(
                        f"{name}.describe must give a flat vector of one length for every image. "
                        f"Expected the shape {vectors.shape[1:]}, and got {np.shape(row)}."
                    )
                vectors[index] = row
        return vectors

    def as_samples(self, given: Any) -> Sequence[Image]:
        return as_samples(given)

    def vector_length(self) -> int | None:
        """Once fitted, and if known. Loading a model checks it against the classifier."""
        return None

    def input_side(self) -> int:
        """The side that it enlarges images to, if any. A study must not shrink them below it."""
        return 0

    def byte_step(self) -> float | None:
        """A step that all its values are multiples of, up to 127 times. A study stores bytes."""
        return None

    def vocabulary(self) -> Component | None:
        """The unfitted model that is all it learns. Features with equal ones share one fit."""
        return None

    def tables(self) -> dict[str, int]:
        """Once fitted: the precomputed vectors that it reads, and their widths."""
        return {}

    def is_blank(self, vectors: Array) -> Array:
        """Which vectors stand for an image with nothing in it, which no classifier may accept."""
        return np.zeros(len(vectors), bool)

    def as_picture(self, vector: Array) -> Array | None:
        """The vector as an image, if its values are pixels. PCA's axes are then drawn as such."""
        return None

    def figures(self, images: Sequence[Image], labels: Array) -> list[Figure]:
        """Figures of the fitted feature. It may try itself on these training samples."""
        return []

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        tags.target_tags.required = self.supervised
        tags.input_tags.two_d_array = self.takes_vectors
        tags.input_tags.three_d_array = tags.input_tags.string = not self.takes_vectors
        return tags


@dataclass(kw_only=True, eq=False)
class FixedSizeFeature(Feature):
    """A feature of the pixel grid, for which every image is first brought to one size."""

    size: Size | None = None
    """Width and height to resize to. By default the training images' median, up to 96 px."""

    size_: Size = fitted()

    def learn(self, images: Sequence[Image], labels: Any) -> None:
        width, height = self.size or typical_size(images, MAX_DERIVED_SIDE)
        self.size_ = width, height

    def grey(self, image: Image) -> Image:
        return resize(to_grey(image), self.size_)


def typical_size(images: Sequence[Image], max_side: float = np.inf) -> tuple[int, int]:
    """The median width and height, shrunk if need be."""
    some = np.linspace(0, len(images) - 1, min(len(images), 51)).astype(int)
    height, width = np.median([images[index].shape[:2] for index in some], axis=0)
    shrink = min(1.0, max_side / max(height, width))
    return max(1, round(width * shrink)), max(1, round(height * shrink))
