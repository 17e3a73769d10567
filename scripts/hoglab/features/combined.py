"""Several features concatenated, each scaled so that none dominates."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import MinLen

from hoglab.arrays import Array, Image
from hoglab.component import Positive, fitted, require
from hoglab.errors import InputError
from hoglab.features.base import Feature

ROWS_FOR_SCALING = 300


@dataclass(kw_only=True, eq=False)
class Combined(Feature):
    """Each block is scaled so that its mean squared length is its weight."""

    parts: Annotated[list[Any], MinLen(2)]
    """The names of other features of the study; in Python, the features themselves."""
    weights: list[Positive] | None = None
    """One for each part; 1 by default."""

    features_: list[Feature] = fitted()
    scales_: Array = fitted("features_")

    def __post_init__(self) -> None:
        if self.weights and len(self.weights) != len(self.parts):
            raise InputError(f"weights: give one for each of the {len(self.parts)} parts.")

    def fit(self, images: Any, labels: Any = None) -> Self:
        if not all(isinstance(part, Feature) for part in self.parts):
            raise InputError("parts: outside a study, give features, as parts=[Hog(), Gist()].")
        samples = self.as_samples(images)
        features = [deepcopy(part).fit(samples, labels) for part in self.parts]
        some = samples[:: len(samples) // ROWS_FOR_SCALING + 1]
        return self.fit_parts(features, [feature.transform(some) for feature in features])

    def fit_parts(self, features: list[Feature], blocks: Sequence[Array]) -> Self:
        """From the fitted parts, and the vectors that they give for some training images."""
        weights = np.array(self.weights or [1] * len(self.parts))
        energies = np.array([np.square(block).sum(axis=1).mean() or 1 for block in blocks])
        self.features_ = features
        self.scales_ = np.sqrt(weights / energies).astype(np.float32)
        return self

    def describe(self, image: Image) -> Array:
        return self.describe_all([image])[0]

    def describe_all(self, images: Sequence[Image]) -> Array:
        scaled = zip(self.features_, self.scales_, strict=True)
        return np.hstack([feature.transform(images) * scale for feature, scale in scaled])

    def vector_length(self) -> int | None:
        lengths = [part.vector_length() or 0 for part in self.features_]
        return sum(lengths) if all(lengths) else None

    def tables(self) -> dict[str, int]:
        return {name: width for part in self.features_ for name, width in part.tables().items()}

    def check(self) -> None:
        require(len(self.features_) == len(self.parts), "a feature for each part")
