"""Bags of visual words, with kernel codebooks (van Gemert et al. 2008) and spatial pyramids."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

import numpy as np
from annotated_types import Ge, Le, MinLen

from hoglab.arrays import Array, Image
from hoglab.component import Count, Positive, fitted
from hoglab.features.local import Descriptors, Encoding, Vocabulary
from hoglab.features.sift import Sift

ITERATIONS = 15
BLOCK = 2048
"""Descriptors whose distances to all words are held at a time."""


@dataclass(kw_only=True, eq=False)
class Codebook(Vocabulary):
    """Visual words, found by k-means."""

    words: Count

    centres_: Array = fitted("words", "length")

    def fit(self, images: Sequence[Image]) -> Self:
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning
        from threadpoolctl import threadpool_limits

        sample = self.draw_sample(images, self.words, "words").values
        means = KMeans(self.words, init="random", n_init=1, max_iter=ITERATIONS, random_state=0)
        # Threads add in any order, and k-means would grow that rounding into other words.
        with threadpool_limits(1), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # Repeated words do no harm.
            self.centres_ = means.fit(sample).cluster_centers_
        return self

    def closeness(self, values: Array) -> Array:
        """(N, words): minus half the squared distance, plus a constant for each descriptor."""
        products = values @ self.centres_.T
        products -= 0.5 * np.einsum("ij,ij->i", self.centres_, self.centres_)
        return products


@dataclass(kw_only=True, eq=False)
class BagOfWords(Encoding):
    sift: Sift = field(default_factory=Sift)
    """The descriptors."""
    words: Count = 200
    """How many visual words the vocabulary has."""
    sigma: Positive | None = None
    """For soft assignment (a kernel codebook): the width of its Gaussian, for descriptors of unit
    length. With null, a descriptor counts only for its nearest word."""
    levels: Annotated[tuple[Annotated[int, Ge(0), Le(4)], ...], MinLen(1)] = (0,)
    """Levels of the spatial pyramid: 0 is the whole image, 1 has 4 cells and 2 has 16."""
    pyramid: Literal["concatenated", "summed", "weighted"] = "concatenated"
    """How the cells' histograms are joined. `weighted` is the method of Lazebnik et al."""

    def vocabulary(self) -> Codebook:
        return Codebook(extractor=self.sift, samples=self.samples, words=self.words)

    def encode(self, descriptors: Descriptors, image: Image) -> Array:
        finest = self._count(descriptors, 2 ** max(self.levels))
        histograms = np.vstack([self._level(finest, level) for level in self.levels])
        return histograms.sum(axis=0) if self.pyramid == "summed" else histograms.ravel()

    def vector_length(self) -> int:
        cells = 1 if self.pyramid == "summed" else sum(4**level for level in self.levels)
        return cells * self.words

    def _count(self, descriptors: Descriptors, side: int) -> Array:
        """(side, side, words): the votes in each cell of a grid. A descriptor has one vote."""
        cells = descriptors.cells(side, side)
        votes = np.zeros((side * side, self.words))
        for start in range(0, len(cells), BLOCK):
            block = slice(start, start + BLOCK)
            closeness = self.vocabulary_.closeness(descriptors.values[block])
            if self.sigma is None:
                np.add.at(votes, (cells[block], closeness.argmax(axis=1)), 1.0)
            else:
                closeness -= closeness.max(axis=1, keepdims=True)
                # Far words are clipped, since subnormal floats are slow.
                shares = np.exp(np.maximum(closeness / np.float32(self.sigma**2), -50))
                members = cells[block] == np.arange(side * side)[:, None]
                votes += (members / shares.sum(axis=1)) @ shares
        return votes.reshape(side, side, self.words)

    def _level(self, finest: Array, level: int) -> Array:
        """(4^level, words): the level's histograms, with their weights."""
        side, merged = 2**level, len(finest) >> level
        votes = finest.reshape(side, merged, side, merged, -1).sum(axis=(1, 3))
        votes = votes.reshape(side * side, -1)
        if self.pyramid == "weighted":
            weight = 0.5 ** (max(self.levels) - max(level, 1) + 1)
            return weight * votes / max(votes.sum(), 1e-12)
        histograms = votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-12)
        return histograms / 4**level if self.pyramid == "summed" else histograms
