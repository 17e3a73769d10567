"""Features built on local descriptors: what finds the descriptors, and what encodes them."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import cv2
import numpy as np

from hoglab.arrays import Array, Image
from hoglab.component import Component, Count, constant, fitted, require
from hoglab.data.images import resize, to_rgb
from hoglab.errors import InputError
from hoglab.features.base import Feature
from hoglab.parallel import ordered_map, progress

SAMPLED_IMAGES = 300
"""A vocabulary looks at this many images, and at more only if they have too few descriptors."""


class Descriptors(NamedTuple):
    values: Array
    """float32 (N, length)."""
    positions: Array
    """float32 (N, 2): x and y of each centre, as shares of the image's width and height."""

    @classmethod
    def joined(cls, parts: Sequence["Descriptors"]) -> "Descriptors":
        return cls(*map(np.vstack, zip(*parts, strict=True)))

    def cells(self, columns: int, rows: int) -> Array:
        """The cell of a grid over the image that each lies in, counted row by row."""
        column = np.clip(self.positions[:, 0] * columns, 0, columns - 1).astype(int)
        row = np.clip(self.positions[:, 1] * rows, 0, rows - 1).astype(int)
        return row * columns + column


@dataclass(kw_only=True, eq=False)
class Extractor(Component):
    """Describes many small regions of an image. It learns nothing."""

    mirror: bool = False
    """Whether mirrored patches get the same descriptor. Use it unless left and right matter."""

    min_side: Count = constant(64)
    """A shorter side is stretched to this, so that even a thumbnail has descriptors."""

    @property
    def length(self) -> int:
        """Of each descriptor."""
        raise NotImplementedError

    def extract(self, image: Image) -> Descriptors:
        raise NotImplementedError

    def extract_sample(self, images: Sequence[Image], index: int, image: Image) -> Descriptors:
        """For an extractor that needs more than `image`, which is `images[index]`."""
        return self.extract(image)


@dataclass(kw_only=True, eq=False)
class OctaveExtractor(Extractor):
    """Describes a grid of regions in the YCrCb image, and again in each of its halvings."""

    step: Count

    octaves: Count = constant(3)

    def extract(self, image: Image) -> Descriptors:
        image = cv2.cvtColor(to_rgb(at_least(image, self.min_side)), cv2.COLOR_RGB2YCrCb)
        found = []
        for octave in range(self.octaves):
            level = resize(image, (image.shape[1] >> octave, image.shape[0] >> octave))
            found.append(self.extract_level(level, max(self.step >> octave, 1)))
        return Descriptors.joined(found)

    def extract_level(self, level: Image, step: int) -> Descriptors:
        raise NotImplementedError


@dataclass(kw_only=True, eq=False)
class Vocabulary(Component):
    """A model of the descriptors of training images, learned from a seeded sample of them."""

    extractor: Extractor
    samples: Count

    @property
    def length(self) -> int:
        return self.extractor.length

    def fit(self, images: Sequence[Image]) -> Self:
        raise NotImplementedError

    def extract(self, images: Sequence[Image], index: int) -> Descriptors:
        return self.extractor.extract_sample(images, index, images[index])

    def draw_sample(self, images: Sequence[Image], minimum: int, setting: str) -> Descriptors:
        """Up to `samples` descriptors. Fewer than `minimum` is an error that names `setting`."""
        wanted = max(self.samples, minimum)
        quota = -(-wanted // min(len(images), SAMPLED_IMAGES))

        def draw(index: int) -> Descriptors:
            values, positions = self.extract(images, index)
            chosen = np.random.default_rng(index).permutation(len(values))[:quota]
            return Descriptors(values[chosen], positions[chosen])

        drawn, count = [], 0
        order = np.random.default_rng(0).permutation(len(images)).tolist()
        for some in progress(ordered_map(draw, order), "sampling image"):
            drawn.append(some)
            count += len(some.values)
            if count >= wanted:
                break
        if count < minimum:
            raise InputError(
                f"{setting}: the training images gave {count} descriptors, and {minimum} are "
                f"needed. Lower {setting}, or add images."
            )
        return Descriptors.joined(drawn)


@dataclass(kw_only=True, eq=False)
class Encoding(Feature):
    """Sums an image's descriptors into one vector. They are dropped as soon as that is done."""

    samples: Count = 100_000
    """How many training descriptors the vocabulary is learned from."""

    vocabulary_: Any = fitted()

    def vocabulary(self) -> Vocabulary:
        raise NotImplementedError

    def encode(self, descriptors: Descriptors, image: Image) -> Array:
        raise NotImplementedError

    def learn(self, images: Sequence[Image], labels: Array) -> None:
        self.vocabulary_ = deepcopy(self.vocabulary()).fit(images)

    def check(self) -> None:
        spec = isinstance(self.vocabulary_, Vocabulary) and self.vocabulary_.spec()
        require(spec == self.vocabulary().spec(), "the vocabulary that its settings ask for")

    def describe(self, image: Image) -> Array:
        return self.describe_sample([image], 0)

    def describe_sample(self, images: Sequence[Image], index: int) -> Array:
        image = images[index]
        return self.encode(self.vocabulary_.extractor.extract_sample(images, index, image), image)


def at_least(image: Image, side: int) -> Image:
    return resize(image, (max(image.shape[1], side), max(image.shape[0], side)))


def grid_positions(columns: Array, rows: Array, shape: tuple[int, ...]) -> Array:
    """`Descriptors.positions` for every pair of these pixel columns and rows, row by row."""
    positions = np.empty((len(rows), len(columns), 2), np.float32)
    positions[..., 0] = (columns + 0.5) / shape[1]
    positions[..., 1] = (rows[:, None] + 0.5) / shape[0]
    return positions.reshape(-1, 2)
