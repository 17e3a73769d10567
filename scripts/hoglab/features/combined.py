"""Several features side by side, each scaled so that none drowns the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from annotated_types import MinLen

from hoglab.arrays import Array, Image
from hoglab.component import Positive
from hoglab.errors import InputError
from hoglab.features.base import Feature


@dataclass(kw_only=True, eq=False)
class Combined(Feature):
    """Each block is scaled so that its mean squared length is its weight."""

    parts: Annotated[list[str], MinLen(2)]
    """The names of other features of the study."""
    weights: list[Positive] | None = None
    """One for each part; 1 by default."""

    def __post_init__(self) -> None:
        if self.weights and len(self.weights) != len(self.parts):
            raise InputError(f"weights: give one for each of the {len(self.parts)} parts.")

    def fit_parts(self, features: list[Feature], blocks: Sequence[Array]) -> Self:
        """From the fitted parts, and the vectors that they give for some training images."""
        weights = np.array(self.weights or [1] * len(self.parts))
        energies = np.array([np.square(block).sum(axis=1).mean() or 1 for block in blocks])
        self.features_ = features
        self.scales_ = np.sqrt(weights / energies).astype(np.float32)
        return self

    def tables(self) -> dict[str, int]:
        return {name: width for part in self.features_ for name, width in part.tables().items()}

    def join(self, blocks: Sequence[Array]) -> Array:
        return np.hstack([block * scale for block, scale in zip(blocks, self.scales_, strict=True)])

    def transform(self, images: Sequence[Image]) -> Array:
        return self.join([feature.transform(images) for feature in self.features_])
