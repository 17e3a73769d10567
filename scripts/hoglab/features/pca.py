"""Principal component analysis, from the eigenvectors of the covariance or the Gram matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from hoglab.arrays import Array
from hoglab.component import Component, Count, fitted
from hoglab.errors import InputError

BLOCK = 2048
"""Rows or columns centred at a time, so that no copy of a large matrix is made."""

MAX_ANALYSED = 4000
"""The time of an analysis grows with the cube of the lesser of samples and values."""


@dataclass(kw_only=True, eq=False)
class Pca(Component):
    components: Count

    mean_: Array = fitted("width")
    axes_: Array = fitted("components", "width")
    variances_: Array = fitted("possible components")
    """Of every component that the samples have, kept or not."""

    def fit(self, vectors: Array) -> Self:
        samples, width = vectors.shape
        most = min(width, samples - 1)
        if self.components > most:
            raise InputError(
                f"pca: {self.components} components are more than {samples} samples of {width} "
                f"values can have. Set pca to {most} or less."
            )
        self.mean_ = vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
        if width <= samples:
            blocks = (vectors[at : at + BLOCK] - self.mean_ for at in range(0, samples, BLOCK))
            values, axes = _eigenvectors(sum(_scatter(block) for block in blocks))
            axes = axes[: self.components]
        else:
            values, weights = _eigenvectors(sum(_scatter(b.T) for b in self._columns(vectors)))
            weights = weights[: self.components].astype(vectors.dtype)
            axes = np.hstack([weights @ block for block in self._columns(vectors)])
            axes /= np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-30)
        # An eigenvector's sign is arbitrary; fixing it makes reruns agree.
        largest = np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1)
        self.axes_ = np.ascontiguousarray(axes * np.sign(largest), dtype=vectors.dtype)
        self.variances_ = np.maximum(values[:most], 0) / (samples - 1)
        return self

    def transform(self, vectors: Array) -> Array:
        starts = range(0, max(len(vectors), 1), BLOCK)
        return np.vstack([(vectors[at : at + BLOCK] - self.mean_) @ self.axes_.T for at in starts])

    def inverse_transform(self, projections: Array) -> Array:
        return projections @ self.axes_ + self.mean_

    def truncated(self, components: int) -> "Pca":
        """The same analysis with only its first components."""
        shorter = Pca(components=components)
        shorter.mean_, shorter.variances_ = self.mean_, self.variances_
        shorter.axes_ = self.axes_[:components]
        return shorter

    def explained_shares(self) -> Array:
        """Each possible component's share of the variance."""
        return self.variances_ / max(self.variances_.sum(), 1e-30)

    def _columns(self, vectors: Array) -> Iterator[Array]:
        for at in range(0, vectors.shape[1], BLOCK):
            yield vectors[:, at : at + BLOCK] - self.mean_[at : at + BLOCK]


def rows_to_analyse(rows: Array, width: int) -> Array:
    """All of them; or an even choice, where both they and their values are very many."""
    if min(len(rows), width) <= MAX_ANALYSED:
        return rows
    return rows[np.linspace(0, len(rows) - 1, MAX_ANALYSED).astype(int)]


def _scatter(block: Array) -> Array:
    return (block.T @ block).astype(np.float64)


def _eigenvectors(symmetric: Array | int) -> tuple[Array, Array]:
    """Eigenvalues from largest to smallest, and their eigenvectors as rows."""
    values, vectors = np.linalg.eigh(np.asarray(symmetric))
    return values[::-1], vectors.T[::-1]
