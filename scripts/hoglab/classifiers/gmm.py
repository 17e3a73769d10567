"""A mixture of full-covariance Gaussians for each class, joined by Bayes' rule."""

import warnings
from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, by_bayes_rule
from hoglab.component import Count, Positive
from hoglab.errors import InputError

MAX_WIDTH = 1000
MAX_STEPS = 100
TOLERANCE = 0.01
"""EM stops when the mean log-density gains less than this."""
LEAST_LOG_SHARE = -100
"""Smaller shares change nothing, but would lead to denormal numbers, which are slow."""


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
        counts = np.bincount(labels)
        self._check(counts.min(), vectors.shape[1])
        vectors = vectors.astype(np.float64)
        ridge = self.ridge * (vectors.var(axis=0).mean() or 1.0)
        classes = (vectors[labels == label] for label in range(len(counts)))
        mixtures = [fit_by_em(own, _clusters(own, self.K), ridge) for own in classes]
        self.means_, self.whiteners_, offsets = map(np.array, zip(*mixtures, strict=True))
        self.offsets_ = offsets + np.log(counts / len(labels))[:, None]

    def decide(self, vectors: Array) -> Array:
        columns = np.ascontiguousarray(vectors.T, np.float64)
        mixtures = zip(self.means_, self.whiteners_, self.offsets_, strict=True)
        return by_bayes_rule(np.array([_expect(columns, *mixture)[0] for mixture in mixtures]))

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


def fit_by_em(vectors: Array, shares: Array, ridge: float) -> tuple[Array, Array, Array]:
    """Means, whiteners and offsets, from each Gaussian's first share (K, N) of each vector.

    The steps are scikit-learn's, whose import and checks take longer than most of these fits.
    """
    columns, before = np.ascontiguousarray(vectors.T), -np.inf
    mixture = _maximise(columns, shares, ridge)
    for _ in range(MAX_STEPS):
        densities, shares = _expect(columns, *mixture)
        mixture = _maximise(columns, shares, ridge)
        if abs(densities.mean() - before) < TOLERANCE:
            break
        before = densities.mean()
    return mixture


def _clusters(vectors: Array, count: int) -> Array:
    """(count, N) memberships by k-means. Repeated vectors may leave a cluster empty."""
    from scipy.cluster.vq import kmeans2

    with warnings.catch_warnings(action="ignore"):
        _, nearest = kmeans2(vectors - vectors.mean(axis=0), count, minit="++", rng=0)
    return (nearest == np.arange(count)[:, None]).astype(float)


def _expect(columns: Array, means: Array, whiteners: Array, offsets: Array) -> tuple[Array, Array]:
    """Each column's log-density, up to a constant, and each Gaussian's share of it."""
    joint = np.empty((len(means), columns.shape[1]))
    for index, (mean, whitener) in enumerate(zip(means, whiteners, strict=True)):
        whitened = whitener.T @ (columns - mean[:, None])
        joint[index] = offsets[index] - np.einsum("ij,ij->j", whitened, whitened) / 2
    peak = joint.max(axis=0)
    shares = np.exp(np.maximum(joint - peak, LEAST_LOG_SHARE))
    total = shares.sum(axis=0)
    return peak + np.log(total), shares / total


def _maximise(columns: Array, shares: Array, ridge: float) -> tuple[Array, Array, Array]:
    from scipy.linalg.lapack import dtrtri

    counts = shares.sum(axis=1) + 1e-15
    means = shares @ columns.T / counts[:, None]
    whiteners = np.empty((len(means), len(columns), len(columns)))
    for index, (mean, share) in enumerate(zip(means, shares, strict=True)):
        spread = columns - mean[:, None]
        spread *= np.sqrt(share / counts[index])
        root = np.linalg.cholesky(spread @ spread.T + ridge * np.eye(len(columns)))
        whiteners[index] = dtrtri(root, lower=True)[0].T
    normalisers = np.log(np.diagonal(whiteners, axis1=1, axis2=2)).sum(axis=1)
    return means, whiteners, np.log(counts / counts.sum()) + normalisers
