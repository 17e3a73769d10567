import numpy as np
import pytest
from sklearn.decomposition import PCA

from hoglab.features import lrf
from hoglab.features.lrf import LocalReceptiveFields
from hoglab.features.pca import Pca, rows_to_analyse


@pytest.mark.parametrize("shape", [(60, 9), (9, 60), (2100, 7), (7, 2100)])
def test_pca_agrees_with_scikit_learn(shape):
    vectors = np.random.default_rng(0).normal(3, np.linspace(1, 5, shape[1]), shape)
    ours, peer = Pca(components=4).fit(vectors), PCA(4, svd_solver="full").fit(vectors)
    np.testing.assert_allclose(ours.transform(vectors), peer.transform(vectors), atol=1e-6)
    np.testing.assert_allclose(ours.explained_shares()[:4], peer.explained_variance_ratio_)
    assert len(ours.variances_) == min(shape[1], shape[0] - 1)


def test_all_components_rebuild_the_samples():
    vectors = np.random.default_rng(1).normal(size=(8, 30))
    pca = Pca(components=7).fit(vectors)
    np.testing.assert_allclose(pca.inverse_transform(pca.transform(vectors)), vectors, atol=1e-9)


def noise_images():
    return np.random.default_rng(0).integers(0, 255, (6, 11, 8), np.uint8), np.arange(6) % 3


def test_lrf_slides_each_filter_over_the_standardised_image():
    images, labels = noise_images()
    feature = LocalReceptiveFields(branches=2, epochs=1).fit(images, labels)
    image = (images[0] - images[0].mean()) / (images[0].std() + 2)
    expected = [
        np.tanh(image[y : y + 5, x : x + 5].ravel() @ feature.filters_ + feature.biases_)
        for y in (0, 3, 6)
        for x in (0, 3)
    ]
    np.testing.assert_allclose(feature.describe(images[0]), np.ravel(expected), atol=1e-5)


def test_lrf_gradients_match_finite_differences():
    images, labels = noise_images()
    feature = LocalReceptiveFields(branches=2, epochs=1).fit(images, labels)
    weights, bias = np.random.default_rng(1).normal(size=(12, 3)), np.zeros(3)

    def loss():
        logits = feature.transform(images) @ weights + bias
        entropy = np.logaddexp.reduce(logits, axis=1) - logits[np.arange(6), labels]
        return entropy.mean() + lrf.OUTPUT_DECAY / 2 * (weights**2).sum()

    gradients = feature.gradients(images, labels, weights, bias)
    parameters = (feature.filters_, feature.biases_, weights, bias)
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter.flat[1] += 0.01
        above = loss()
        parameter.flat[1] -= 0.02
        slope = (above - loss()) / 0.02
        parameter.flat[1] += 0.01
        assert gradient.flat[1] == pytest.approx(slope, abs=2e-3)


def test_lrf_filters_depend_on_the_labels():
    images, labels = noise_images()
    one, other = (LocalReceptiveFields().fit(images, each) for each in (labels, np.sort(labels)))
    assert np.abs(one.filters_ - other.filters_).max() > 0.05


def test_only_many_long_vectors_are_analysed_on_a_share():
    rows = np.arange(20_000)
    assert len(rows_to_analyse(rows, 361)) == 20_000
    chosen = rows_to_analyse(rows, 23_000)
    assert (len(set(chosen)), chosen[0], chosen[-1]) == (4000, 0, 19_999)
