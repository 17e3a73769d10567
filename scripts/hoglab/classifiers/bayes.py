"""Naive Bayes: a maximum-likelihood Gaussian with a diagonal covariance for each class."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, by_bayes_rule

VARIANCE_FLOOR = 1e-9
"""Added to each variance, as a share of the largest, so that a constant value does no harm."""


@dataclass(kw_only=True, eq=False)
class NaiveBayes(Classifier):
    """Decision values are log-odds, or log-posteriors for many classes."""

    def learn(self, vectors: Array, labels: Array) -> None:
        counts = np.bincount(labels)
        classes = [vectors[labels == label] for label in range(len(counts))]
        self.means_ = np.array([rows.mean(axis=0, dtype=np.float64) for rows in classes])
        self.variances_ = np.array([rows.var(axis=0, dtype=np.float64) for rows in classes])
        self.variances_ += VARIANCE_FLOOR * (self.variances_.max() or 1.0)
        self.offsets_ = np.log(counts / len(labels)) - np.log(self.variances_).sum(axis=1) / 2

    def decide(self, vectors: Array) -> Array:
        distances = [
            np.square(vectors - mean) @ (1 / variance)
            for mean, variance in zip(self.means_, self.variances_, strict=True)
        ]
        joint = self.offsets_[:, None] - np.array(distances) / 2
        return by_bayes_rule(joint)

    def free_parameters(self, width: int) -> int:
        return 2 * width
