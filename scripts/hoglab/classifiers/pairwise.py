"""Classifiers that see vectors only through a matrix of pairwise measures, which a sweep reuses."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier
from hoglab.compiled import kernel
from hoglab.component import fitted
from hoglab.errors import InputError
from hoglab.parallel import ordered_map

MAX_PAIRWISE = 8000
"""The most training samples for one matrix, which grows with their square."""

ROWS_AT_ONCE = 1024


@dataclass(kw_only=True, eq=False)
class PairwiseClassifier(Classifier):
    kept_: Array | None = fitted("kept", dtype=int, default=None)
    """The training rows that deciding needs."""
    references_: Array | None = fitted("kept_", "reduced_width", default=None)
    """Their vectors."""

    @property
    def measure(self) -> str:
        """A key of `MEASURES`."""
        raise NotImplementedError

    @property
    def lacks_vectors(self) -> bool:
        """Whether it has learned from a matrix, and is yet to `remember` the kept vectors."""
        return self.kept_ is not None and self.references_ is None

    def learn_pairwise(self, matrix: Array, labels: Array) -> None:
        """Learn from the (N, N) measures of the training vectors, and set `kept_`."""
        raise NotImplementedError

    def decide_pairwise(self, matrix: Array) -> Array:
        """Decision values from the measures against the `kept_` training vectors."""
        raise NotImplementedError

    def uses_matrix(self, vectors: Array) -> bool:
        """Whether learning from these vectors starts from the matrix of all their pairs."""
        return len(vectors) <= MAX_PAIRWISE

    def remember(self, kept_vectors: Array) -> None:
        self.references_ = kept_vectors

    def learn(self, vectors: Array, labels: Array) -> None:
        self.learn_pairwise(self.pairwise(vectors, vectors), labels)
        self.remember(vectors[self.kept_])

    def decide(self, vectors: Array) -> Array:
        assert self.references_ is not None
        starts = range(0, max(len(vectors), 1), ROWS_AT_ONCE)
        blocks = (self.pairwise(vectors[at : at + ROWS_AT_ONCE], self.references_) for at in starts)
        return np.concatenate([self.decide_pairwise(block) for block in blocks])

    def pairwise(self, rows: Array, columns: Array) -> Array:
        return MEASURES[self.measure](rows, columns)


def dot_products(rows: Array, columns: Array) -> Array:
    return rows @ columns.T


def squared_distances(rows: Array, columns: Array) -> Array:
    # Far from the origin, |a|^2 + |b|^2 - 2ab cancels to noise in float32; so centre first.
    centre = columns.mean(axis=0)
    columns = columns - centre
    column_norms = np.einsum("ij,ij->i", columns, columns)
    distances = np.empty((len(rows), len(columns)), np.float32)
    for at in range(0, len(rows), ROWS_AT_ONCE):
        block = rows[at : at + ROWS_AT_ONCE] - centre
        products = np.matmul(block, columns.T, out=distances[at : at + ROWS_AT_ONCE])
        _into_distances(products, np.einsum("ij,ij->i", block, block), column_norms)
    return distances


@kernel
def _into_distances(products: Array, row_norms: Array, column_norms: Array) -> None:
    for row in range(len(products)):
        line = products[row]
        for at in range(len(line)):
            line[at] = max(row_norms[row] + column_norms[at] - line[at] - line[at], np.float32(0))


def chi_squared_distances(rows: Array, columns: Array) -> Array:
    return _compare_histograms(rows, columns, intersect=False)


def intersections(rows: Array, columns: Array) -> Array:
    return _compare_histograms(rows, columns, intersect=True)


def _compare_histograms(rows: Array, columns: Array, intersect: bool) -> Array:
    if min(rows.min(initial=0), columns.min(initial=0)) < 0:
        raise InputError(
            "kernel: chi2 and intersection compare histograms, and these vectors hold negative "
            "values. Use kernel: linear or rbf, or a histogram feature with no pca."
        )
    rows, columns = (np.ascontiguousarray(side, np.float32) for side in (rows, columns))
    # A few rows stay in the cache while all the columns stream past them.
    blocks = (rows[at : at + 16] for at in range(0, max(len(rows), 1), 16))
    return np.vstack(list(ordered_map(lambda b: _histogram_block(b, columns, intersect), blocks)))


@kernel
def _histogram_block(rows: Array, columns: Array, intersect: bool) -> Array:
    measures = np.empty((len(rows), len(columns)), np.float32)
    for column in range(len(columns)):
        for row in range(len(rows)):
            left, right = rows[row], columns[column]
            total = np.float32(0)
            if intersect:
                for index in range(len(left)):
                    total += min(left[index], right[index])
            else:
                for index in range(len(left)):
                    gap = left[index] - right[index]
                    total += gap * gap / (left[index] + right[index] + np.float32(1e-20))
            measures[row, column] = total
    return measures


MEASURES = {
    "dot": dot_products,
    "euclidean": squared_distances,
    "chi2": chi_squared_distances,
    "intersection": intersections,
}
