"""The interface of a classifier."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hoglab.arrays import Array
from hoglab.component import Component, Count
from hoglab.features.pca import Pca
from hoglab.figures import Figure


@dataclass(kw_only=True, eq=False)
class Classifier(Component):
    """Is fitted on labelled vectors, then gives decision values.

    Labels count classes from 0. With two classes the values are (N,), and 0 or more means
    class 1. With more they are (N, classes), and the largest wins. A subclass writes `learn`
    and `decide`, which see the vectors after PCA.
    """

    pca: Count | None = None
    """Principal components to keep before classifying; null keeps the vectors whole."""

    def fit(self, vectors: Array, labels: Array) -> Self:
        self.pca_ = Pca(components=self.pca).fit(vectors) if self.pca else None
        self.learn(self.reduce(vectors), labels)
        return self

    def decision_function(self, vectors: Array) -> Array:
        return self.decide(self.reduce(vectors))

    def predict(self, vectors: Array) -> Array:
        return winning_labels(self.decision_function(vectors))

    def reduce(self, vectors: Array) -> Array:
        return self.pca_.transform(vectors) if self.pca_ else vectors

    def learn(self, vectors: Array, labels: Array) -> None:
        raise NotImplementedError

    def decide(self, vectors: Array) -> Array:
        raise NotImplementedError

    def free_parameters(self, width: int) -> int | None:
        """Values to estimate for each class from vectors this wide; None if they are not fixed."""
        return None

    def figures(self, vectors: Array, labels: Array) -> list[Figure]:
        """Figures of the fitted classifier. It may try itself on these training samples."""
        return []


def winning_labels(decisions: Array) -> Array:
    return (decisions >= 0).astype(int) if decisions.ndim == 1 else decisions.argmax(axis=1)


def rejecting(decisions: Array, blank: Array) -> Array:
    """Two-class decisions, with those for the `blank` samples made negative."""
    return np.where(blank, np.minimum(decisions, -1), decisions) if blank.any() else decisions


def by_bayes_rule(joint: Array) -> Array:
    """From (classes, N) logs of prior times density: log-odds, or log-posteriors for many."""
    return joint[1] - joint[0] if len(joint) == 2 else (joint - np.logaddexp.reduce(joint)).T
