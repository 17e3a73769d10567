"""Naive Bayes: a maximum-likelihood Gaussian with a diagonal covariance for each class."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Gt

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, by_bayes_rule, column_variances
from hoglab.compiled import kernel
from hoglab.component import fitted

VARIANCE_FLOOR = 1e-9
"""Added to each variance, as a share of its column's, so that a class's constant does no harm."""


@dataclass(kw_only=True, eq=False)
class NaiveBayes(Classifier):
    """Decision values are log-odds, or log-posteriors for many classes."""

    means_: Array = fitted("classes_", "reduced_width")
    variances_: Annotated[Array, Gt(0)] = fitted("classes_", "reduced_width")
    offsets_: Array = fitted("classes_")

    def learn(self, vectors: Array, labels: Array) -> None:
        counts = np.bincount(labels)
        self.means_, self.variances_ = _moments(vectors, labels, counts)
        overall = self.variances_.mean(axis=0) + self.means_.var(axis=0)
        self.variances_ += VARIANCE_FLOOR * column_variances(overall)
        self.offsets_ = np.log(counts / len(labels)) - np.log(self.variances_).sum(axis=1) / 2

    def decide(self, vectors: Array) -> Array:
        # The kernel checks no index, so shapes that do not fit must fail here.
        shape = len(self.offsets_), vectors.shape[1]
        distances = _distances(vectors, self.means_.reshape(shape), self.variances_.reshape(shape))
        return by_bayes_rule(self.offsets_[:, None] - distances / 2)

    def free_parameters(self, width: int) -> int:
        return 2 * width


@kernel
def _moments(vectors: Array, labels: Array, counts: Array) -> tuple[Array, Array]:
    """Each class's means and variances, in float64 but without a float64 copy of the vectors."""
    width = vectors.shape[1]
    means, variances = np.zeros((len(counts), width)), np.zeros((len(counts), width))
    for row, label in enumerate(labels):
        for at in range(width):
            means[label, at] += vectors[row, at]
    means /= counts.reshape(-1, 1)
    for row, label in enumerate(labels):
        for at in range(width):
            variances[label, at] += (vectors[row, at] - means[label, at]) ** 2
    return means, variances / counts.reshape(-1, 1)


@kernel
def _distances(vectors: Array, means: Array, variances: Array) -> Array:
    distances, precisions = np.empty((len(means), len(vectors))), 1 / variances
    for row in range(len(vectors)):
        for label in range(len(means)):
            total = 0.0
            for at in range(vectors.shape[1]):
                total += (vectors[row, at] - means[label, at]) ** 2 * precisions[label, at]
            distances[label, row] = total
    return distances
