"""A mixture of full-covariance Gaussians for each class, joined by Bayes' rule."""

import warnings
from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, by_bayes_rule
from hoglab.component import Count, Positive
from hoglab.errors import InputError

MAX_WIDTH = 1000


@dataclass(kw_only=True, eq=False)
class GaussianMixtures(Classifier):
    """Decision values are log-odds (log-posteriors for many classes), since posteriors saturate.

    After `fit`: `means_` (classes, K, M); `whiteners_` (classes, K, M, M), which take a centred
    vector to unit covariance; `offsets_` (classes, K), the logs of prior, weight and normaliser.
    """

    pca: Count | None = 20
    """Principal components to keep before classifying; null keeps the vectors whole."""
    K: Count = 5
    """Gaussians for each class."""
    ridge: Positive = 1e-4
    """Added to each covariance's diagonal, as a share of the mean variance."""

    def learn(self, vectors: Array, labels: Array) -> None:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        counts = np.bincount(labels)
        self._check(counts.min(), vectors.shape[1])
        vectors = vectors.astype(np.float64)
        ridge = self.ridge * (vectors.var(axis=0).mean() or 1.0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixtures = [
                GaussianMixture(self.K, reg_covar=ridge, tol=1e-2, random_state=0).fit(
                    vectors[labels == label]
                )
                for label in range(len(counts))
            ]
        self.means_ = np.array([mixture.means_ for mixture in mixtures])
        self.whiteners_ = np.array([mixture.precisions_cholesky_ for mixture in mixtures])
        weights = np.array([mixture.weights_ for mixture in mixtures]) * counts[:, None]
        normalisers = np.log(np.diagonal(self.whiteners_, axis1=2, axis2=3)).sum(axis=2)
        self.offsets_ = np.log(weights / len(labels)) + normalisers

    def decide(self, vectors: Array) -> Array:
        densities = np.empty((*self.offsets_.shape, len(vectors)))
        for gaussian in np.ndindex(self.offsets_.shape):
            whitened = (vectors - self.means_[gaussian]) @ self.whiteners_[gaussian]
            distances = np.einsum("ij,ij->i", whitened, whitened)
            densities[gaussian] = self.offsets_[gaussian] - distances / 2
        peak = densities.max(axis=1)
        joint = peak + np.log(np.exp(densities - peak[:, None]).sum(axis=1))
        return by_bayes_rule(joint)

    def free_parameters(self, width: int) -> int:
        return self.K * (width + width * (width + 1) // 2) + self.K - 1

    def _check(self, smallest_class: int, width: int) -> None:
        if smallest_class < max(self.K, 2):
            raise InputError(
                f"K: a class has {smallest_class} training samples, too few for {self.K} "
                "Gaussians. Lower K, or add samples."
            )
        if width > MAX_WIDTH:
            raise InputError(
                f"pca: a full covariance of {width} values is past the limit of {MAX_WIDTH}. "
                "Set pca to 20 or so."
            )
