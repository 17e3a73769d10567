"""Improved Fisher vectors (Perronnin, Sanchez and Mensink 2010)."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array
from hoglab.component import Count
from hoglab.features.dense_sift import LENGTH
from hoglab.features.local import Descriptors, Encoding, Extractor
from hoglab.features.mixture import Mixture
from hoglab.features.mixture_statistics import NEGLIGIBLE, mixture_statistics
from hoglab.features.sift import Sift


@dataclass(kw_only=True, eq=False)
class FisherEncoding(Encoding):
    """2 x gaussians x (components + 2) values for the whole image and for each band."""

    gaussians: Count = 64
    """Gaussians in the mixture."""
    components: Annotated[int, Ge(1), Le(LENGTH)] = 78
    """Principal components to keep of each descriptor; its x and y are added to them."""
    bands: Annotated[int, Ge(1), Le(16)] = 3
    """Horizontal bands to encode beside the whole image; 1 means the whole image alone."""

    def extractor(self) -> Extractor:
        raise NotImplementedError

    def vocabulary(self) -> Mixture:
        return Mixture(
            extractor=self.extractor(),
            samples=self.samples,
            gaussians=self.gaussians,
            components=self.components,
        )

    def encode(self, descriptors: Descriptors) -> Array:
        mixture = self.vocabulary_
        return fisher_vector(
            mixture.points(descriptors),
            descriptors.cells(1, self.bands),
            self.bands,
            mixture.weights_,
            mixture.means_,
            mixture.variances_,
            mixture.negligible,
        )

    def vector_length(self) -> int:
        regions = 1 if self.bands == 1 else 1 + self.bands
        return regions * 2 * self.gaussians * (self.components + 2)


@dataclass(kw_only=True, eq=False)
class FisherVector(FisherEncoding):
    sift: Sift = field(default_factory=Sift)
    """The descriptors."""

    def extractor(self) -> Sift:
        return self.sift


def fisher_vector(
    points: Array,
    regions: Array,
    region_count: int,
    weights: Array,
    means: Array,
    variances: Array,
    negligible: float = NEGLIGIBLE,
) -> Array:
    """The vector of all points, then of each region's if there are several; of unit norm.

    Each is in VLFeat's order: the gradients of all means, then those of all variances.
    """
    counts, sums, squares = mixture_statistics(
        points, regions, region_count, weights, means, variances, negligible
    )
    deviations = sums - counts * means
    squared_deviations = squares - means * (sums + deviations)
    by_mean = deviations / np.sqrt(weights[:, None] * variances)
    by_variance = (squared_deviations / variances - counts) / np.sqrt(2 * weights[:, None])
    gradients = np.hstack([by_mean, by_variance]).reshape(region_count, -1)
    if region_count > 1:
        gradients = np.vstack([gradients.sum(axis=0), gradients])
    sizes = np.abs(gradients)
    sizes /= np.maximum(len(sizes) * sizes.sum(axis=1, keepdims=True), 1e-20)
    return np.copysign(np.sqrt(sizes), gradients).ravel()
