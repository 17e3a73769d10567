"""Improved Fisher vectors (Perronnin, Sanchez and Mensink 2010)."""

from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array, Image
from hoglab.component import Count, Positive, constant, require
from hoglab.features.dense_sift import LENGTH
from hoglab.features.foreground import Foreground
from hoglab.features.local import Descriptors, Encoding, Extractor
from hoglab.features.mixture import Mixture
from hoglab.features.mixture_statistics import NEGLIGIBLE, mixture_statistics
from hoglab.features.sift import Sift


@dataclass(kw_only=True, eq=False)
class FisherEncoding(Encoding):
    """2 x gaussians x (components and positions) values for the image, and for each region."""

    gaussians: Count = 64
    """Gaussians in the mixture."""
    components: Annotated[int, Ge(1), Le(LENGTH)] = 78
    """Principal components to keep of each descriptor."""
    positions: bool = True
    """Whether to append each descriptor's x and y. Turn it off if the subject may be anywhere."""
    bands: Annotated[int, Ge(1), Le(16)] = 3
    """Horizontal bands to encode in addition to the whole image; 1 means only the whole image."""
    foreground: bool = False
    """Whether to encode the foreground too: the part whose colours are unlike the border's."""
    adaptive: bool = False
    """Whether to use fewer `gaussians` where the training images are both many and small."""

    foreground_finder: Foreground | None = constant(Foreground())
    rounding: Positive | None = constant(12.0)
    """Values are rounded to this many steps in their root mean square, so each fits in a byte."""

    def extractor(self) -> Extractor:
        raise NotImplementedError

    def vocabulary(self) -> Mixture:
        return Mixture(
            extractor=self.extractor(),
            samples=self.samples,
            gaussians=self.gaussians,
            components=self.components,
            positions=self.positions,
            adaptive=self.adaptive,
        )

    def encode(self, descriptors: Descriptors, image: Image) -> Array:
        mixture, regions = self.vocabulary_, descriptors.cells(1, self.bands)
        if self.foreground and self.foreground_finder:
            regions += self.bands * self.foreground_finder.contains(image, descriptors.positions)
        parameters = mixture.weights_, mixture.means_, mixture.variances_, mixture.negligible
        vector = fisher_vector(mixture.points(descriptors), regions, self._pools(), *parameters)
        step = self.byte_step()
        return np.rint(vector / step).clip(-127, 127) * step if step else vector

    def vector_length(self) -> int:
        return len(self._pools()) * 2 * self.vocabulary_.means_.size

    def byte_step(self) -> float | None:
        return self.rounding and 1 / (self.rounding * self.vector_length() ** 0.5)

    def check(self) -> None:
        super().check()
        require(self.foreground_finder or not self.foreground, "a way to find the foreground")

    def _pools(self) -> Array:
        """Which regions each block of the vector sums: all, each band's, then the foreground's.

        The regions are the bands' backgrounds, then their foregrounds.
        """
        regions = np.arange(self.bands * (1 + self.foreground))
        bands = [regions % self.bands == band for band in range(self.bands) if self.bands > 1]
        foreground = [regions >= self.bands] if self.foreground else []
        return np.array([regions >= 0, *bands, *foreground], np.float32)


@dataclass(kw_only=True, eq=False)
class FisherVector(FisherEncoding):
    sift: Sift = field(default_factory=Sift)
    """The descriptors."""

    def extractor(self) -> Sift:
        return self.sift


def fisher_vector(
    points: Array,
    regions: Array,
    pools: Array,
    weights: Array,
    means: Array,
    variances: Array,
    negligible: float = NEGLIGIBLE,
) -> Array:
    """Of unit norm, with a block for each row of `pools`, which marks the regions that it sums.

    A block is in VLFeat's order: the gradients of all means, then those of all variances.
    """
    counts, sums, squares = mixture_statistics(
        points, regions, pools.shape[1], weights, means, variances, negligible
    )
    deviations = sums - counts * means
    squared_deviations = squares - means * (sums + deviations)
    by_mean = deviations / np.sqrt(weights[:, None] * variances)
    by_variance = (squared_deviations / variances - counts) / np.sqrt(2 * weights[:, None])
    gradients = pools @ np.hstack([by_mean, by_variance]).reshape(len(counts), -1)
    sizes = np.abs(gradients)
    sizes /= np.maximum(len(sizes) * sizes.sum(axis=1, keepdims=True), 1e-20)
    return np.copysign(np.sqrt(sizes), gradients).ravel()
