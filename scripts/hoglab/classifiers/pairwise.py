"""Classifiers that see vectors only through pairwise comparisons, which a sweep can reuse."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier
from hoglab.compiled import kernel
from hoglab.errors import InputError
from hoglab.parallel import ordered_map

MAX_COMPARED = 8000
"""The most training samples to compare all at once: their matrix grows with the square."""

ROWS_AT_ONCE = 1024


@dataclass(kw_only=True, eq=False)
class ComparingClassifier(Classifier):
    """`learn_compared` sets `kept_`, the training rows that deciding needs."""

    kept_ = np.empty(0, int)

    @property
    def comparison(self) -> str:
        """A key of `COMPARISONS`."""
        raise NotImplementedError

    def learn_compared(self, compared: Array, labels: Array) -> None:
        """Learn from the (N, N) comparisons of the training vectors."""
        raise NotImplementedError

    def decide_compared(self, compared: Array) -> Array:
        """Decision values from comparisons with the `kept_` training vectors."""
        raise NotImplementedError

    def remember(self, kept_vectors: Array) -> None:
        self.references_ = kept_vectors

    def learn(self, vectors: Array, labels: Array) -> None:
        self.learn_compared(self.compare(vectors, vectors), labels)
        self.remember(vectors[self.kept_])

    def decide(self, vectors: Array) -> Array:
        starts = range(0, max(len(vectors), 1), ROWS_AT_ONCE)
        blocks = (self.compare(vectors[at : at + ROWS_AT_ONCE], self.references_) for at in starts)
        return np.concatenate([self.decide_compared(block) for block in blocks])

    def compare(self, rows: Array, columns: Array) -> Array:
        return COMPARISONS[self.comparison](rows, columns)


def dot_products(rows: Array, columns: Array) -> Array:
    # Short vectors give a singular Gram matrix, whose rounding errors a large C magnifies.
    is_short = rows.shape[1] <= len(columns)
    precision = "float64" if is_short or _far_from_origin(columns) else "float32"
    return rows.astype(precision, copy=False) @ columns.astype(precision, copy=False).T


def _far_from_origin(vectors: Array) -> bool:
    """Whether what they share would drown their differences, in products of float32."""
    some = vectors[:: len(vectors) // 16 + 1].astype(np.float64)
    return bool(np.square(some).mean() > 1000 * some.var(axis=0).mean())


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
    compared = np.empty((len(rows), len(columns)), np.float32)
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
            compared[row, column] = total
    return compared


COMPARISONS = {
    "dot": dot_products,
    "euclidean": squared_distances,
    "chi2": chi_squared_distances,
    "intersection": intersections,
}
