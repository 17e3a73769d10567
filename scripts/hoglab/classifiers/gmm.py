"""A mixture of full-covariance Gaussians for each class, joined by Bayes' rule."""

import warnings
from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, by_bayes_rule, column_variances
from hoglab.component import Count, Positive, fitted
from hoglab.errors import InputError

MAX_WIDTH = 1000
MAX_STEPS = 1000
TOLERANCE = 0.01
"""EM stops when the mean log-density gains less than this."""


@dataclass(kw_only=True, eq=False)
class GaussianMixtures(Classifier):
    """Decision values are log-odds (log-posteriors for many classes), since posteriors saturate."""

    pca: Count | None = 20
    """How many principal components to keep before classifying; null means no PCA."""
    K: Count = 5
    """Gaussians for each class."""
    ridge: Positive = 1e-4
    """Regularisation: added to each covariance's diagonal, as a share of the mean variance."""

    means_: Array = fitted("classes_", "gaussians", "reduced_width")
    whiteners_: Array = fitted("classes_", "gaussians", "reduced_width", "reduced_width")
    """They take a centred vector to unit covariance."""
    offsets_: Array = fitted("classes_", "gaussians")
    """The log of the class's prior, times the Gaussian's weight and normaliser."""

    def obstacle(self, class_sizes: Array, width: int) -> str | None:
        if class_sizes.min() < self.K:
            return (
                f"K: a class has {class_sizes.min()} training samples, too few for {self.K} "
                "Gaussians. Lower K, or add samples."
            )
        return super().obstacle(class_sizes, width)

    def learn(self, vectors: Array, labels: Array) -> None:
        if vectors.shape[1] > MAX_WIDTH:
            raise InputError(
                f"pca: a full covariance of {vectors.shape[1]} values is past the limit of "
                f"{MAX_WIDTH}. Set pca to 20 or so."
            )
        vectors, counts = vectors.astype(np.float64), np.bincount(labels)
        variances = column_variances(vectors.var(axis=0))
        # A column in far smaller units than the others gets a smaller ridge, which would drown it.
        spreads = np.sqrt(np.minimum(variances.mean(), 100 * variances))
        mixtures = [
            _fit_mixture(vectors[labels == label], min(self.K, counts.min()), spreads, self.ridge)
            for label in range(len(counts))
        ]
        weights, self.means_, self.whiteners_ = map(np.array, zip(*mixtures, strict=True))
        normalisers = np.log(np.diagonal(self.whiteners_, axis1=2, axis2=3)).sum(axis=2)
        self.offsets_ = np.log(weights * counts[:, None] / len(labels)) + normalisers

    def decide(self, vectors: Array) -> Array:
        columns = np.ascontiguousarray(vectors.T, np.float64)
        joint = np.empty((*self.offsets_.shape, len(vectors)))
        for gaussian in np.ndindex(self.offsets_.shape):
            whitened = self.whiteners_[gaussian].T @ (columns - self.means_[gaussian][:, None])
            distances = np.einsum("ij,ij->j", whitened, whitened)
            joint[gaussian] = self.offsets_[gaussian] - distances / 2
        peaks = joint.max(axis=1)
        # Smaller shares change nothing, but would be denormal numbers, which are slow.
        shares = np.exp(np.maximum(joint - peaks[:, None], -100))
        return by_bayes_rule(peaks + np.log(shares.sum(axis=1)))

    def free_parameters(self, width: int) -> int:
        return self.K * (width + width * (width + 1) // 2) + self.K - 1


def _fit_mixture(
    vectors: Array, gaussians: int, spreads: Array, ridge: float
) -> tuple[Array, Array, Array]:
    """Weights, means and whiteners by EM, from k-means' clusters. The ridge is in `spreads`."""
    from scipy.cluster.vq import kmeans2
    from sklearn.mixture import GaussianMixture

    with warnings.catch_warnings(action="ignore"):  # Repeated vectors leave clusters empty.
        _, nearest = kmeans2(vectors - vectors.mean(axis=0), gaussians, minit="++", rng=0)
    scaled, counts = vectors / spreads, np.bincount(nearest, minlength=gaussians)
    clusters = [scaled[nearest == index] if counts[index] else scaled for index in range(gaussians)]
    covariances = np.array([np.atleast_2d(np.cov(one.T, bias=True)) for one in clusters])
    precisions = np.linalg.inv(covariances + ridge * np.eye(len(spreads)))
    mixture = GaussianMixture(
        gaussians,
        tol=TOLERANCE,
        reg_covar=ridge,
        max_iter=MAX_STEPS,
        weights_init=np.maximum(counts / len(vectors), 1e-15),
        means_init=[cluster.mean(axis=0) for cluster in clusters],
        precisions_init=(precisions + precisions.mT) / 2,
    ).fit(scaled if len(scaled) > 1 else scaled.repeat(2, axis=0))  # It refuses a single sample.
    whiteners = mixture.precisions_cholesky_ / spreads[:, None]
    return mixture.weights_, mixture.means_ * spreads, whiteners
