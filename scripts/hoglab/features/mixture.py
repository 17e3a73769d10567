"""The vocabulary of Fisher vectors: PCA of descriptors, then a mixture of diagonal Gaussians."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np
from annotated_types import Gt

from hoglab.arrays import Array, Image
from hoglab.component import Count, Share, constant, fitted, require
from hoglab.features.local import Descriptors, Vocabulary
from hoglab.features.mixture_statistics import NEGLIGIBLE, mixture_statistics
from hoglab.features.pca import Pca

ITERATIONS = 25
VARIANCE_FLOOR = 0.01
"""A share of each dimension's whole variance: blank regions would collapse a Gaussian."""
MIN_VARIANCE = 1e-5
MANY_IMAGES, MANY_DESCRIPTORS = 2500, 12_000
"""An adaptive mixture is whole for up to so many images, or from so many descriptors in each."""
MAX_HALVINGS = 3


@dataclass(kw_only=True, eq=False)
class Mixture(Vocabulary):
    gaussians: Count
    components: Count
    positions: bool = True
    adaptive: bool = False

    negligible: Share = constant(NEGLIGIBLE)

    pca_: Pca = fitted()
    weights_: Annotated[Array, Gt(0)] = fitted("Gaussians used", dtype=np.float32)
    means_: Array = fitted("Gaussians used", "dimensions", dtype=np.float32)
    variances_: Annotated[Array, Gt(0)] = fitted("Gaussians used", "dimensions", dtype=np.float32)

    @property
    def dimensions(self) -> int:
        return self.components + 2 * self.positions

    def fit(self, images: Sequence[Image]) -> Self:
        gaussians = self._affordable_gaussians(images) if self.adaptive else self.gaussians
        minimum = max(gaussians, self.components + 1)
        setting = "gaussians" if minimum == gaussians else "components"
        sample = self.draw_sample(images, minimum, setting)
        self.pca_ = Pca(components=self.components).fit(sample.values)
        points = self.points(sample)
        self.weights_, self.means_, self.variances_ = fit_mixture(points, gaussians)
        return self

    def _affordable_gaussians(self, images: Sequence[Image]) -> int:
        """Halved for each doubling of the images, unless they are large enough to need them."""
        some = np.linspace(0, len(images) - 1, 9).astype(int)
        descriptors = np.median([len(self.extract(images, index).values) for index in some])
        share = min(1, max(MANY_IMAGES / len(images), descriptors / MANY_DESCRIPTORS))
        halvings = min(round(-np.log2(share)), MAX_HALVINGS)
        return max(self.gaussians >> halvings, 1)

    def check(self) -> None:
        require(self.adaptive or len(self.weights_) == self.gaussians, "all its Gaussians")
        require(self.pca_.axes_.shape == (self.components, self.length), "a PCA of descriptors")

    def points(self, descriptors: Descriptors) -> Array:
        """What the mixture models: each descriptor's principal components, then its x and y."""
        axes = np.pad(self.pca_.axes_, [(0, 2 * self.positions), (0, 0)])
        points = descriptors.values @ axes.T
        points -= axes @ self.pca_.mean_
        if self.positions:
            x, y = descriptors.positions.T - 0.5
            points[:, -2], points[:, -1] = np.abs(x) if self.extractor.mirror else x, y
        return points


def fit_mixture(points: Array, gaussians: int) -> tuple[Array, Array, Array]:
    """Weights, means and variances by EM from random points.

    It runs on the encoder's sparse sums, at several times the speed of scikit-learn's EM.
    """
    spread = points.var(axis=0, dtype=np.float64)
    floor = np.maximum(VARIANCE_FLOOR * spread, MIN_VARIANCE)
    weights = np.full(gaussians, 1 / gaussians)
    means = points[np.random.default_rng(0).choice(len(points), gaussians, replace=False)]
    variances = np.tile(np.maximum(0.3 * spread, floor), (gaussians, 1))
    everywhere = np.zeros(len(points), int)
    for _ in range(ITERATIONS):
        statistics = mixture_statistics(points, everywhere, 1, weights, means, variances)
        counts, sums, squares = (total[0].astype(np.float64) for total in statistics)
        counts += 1e-3  # A Gaussian may be left with no points.
        weights, means = counts[:, 0] / counts.sum(), sums / counts
        variances = np.maximum(squares / counts - means**2, floor)
    return weights.astype(np.float32), means.astype(np.float32), variances.astype(np.float32)
