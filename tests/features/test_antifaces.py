import numpy as np
import pytest
from scipy.fft import dctn
from scipy.linalg import null_space
from skimage import data

from hoglab.classifiers.acceptance import Sequential, Vote
from hoglab.classifiers.bayes import NaiveBayes
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.classifiers.svm import Svm
from hoglab.errors import InputError
from hoglab.features.antifaces import Antifaces

PATCHES = (data.lfw_subset()[:, 3:22, 3:22] * 255).astype(np.uint8)
LABELS = np.repeat([1, 0], 100)
ROUGHNESS = np.add.outer(np.arange(19) ** 2, np.arange(19) ** 2).ravel()[1:]


def unit_spectra(images):
    spectra = dctn(np.asarray(images, float), axes=(1, 2), norm="ortho").reshape(len(images), -1)
    return spectra[:, 1:] / np.linalg.norm(spectra[:, 1:], axis=1, keepdims=True)


@pytest.mark.parametrize("falloff", [1, 1.5])
def test_each_detector_is_the_least_eigenvector_under_its_constraints(falloff):
    feature = Antifaces(detectors=4, falloff=falloff).fit(PATCHES, LABELS)
    faces, detectors = unit_spectra(PATCHES[:100]), unit_spectra(feature.detectors_)
    cost = faces.T @ faces / 100 + np.diag(0.01 * ROUGHNESS)
    for count, detector in enumerate(detectors):
        free = null_space(detectors[:count] / ROUGHNESS**falloff) if count else np.eye(360)
        expected = free @ np.linalg.eigh(free.T @ cost @ free)[1][:, 0]
        assert abs(detector @ expected) == pytest.approx(1, abs=1e-4)


def test_the_largest_objective_lowers_the_largest_response():
    def worst_cost(objective):
        feature = Antifaces(detectors=1, objective=objective).fit(PATCHES, LABELS)
        detector = unit_spectra(feature.detectors_)[0]
        return (
            np.square(unit_spectra(PATCHES[:100]) @ detector).max() + 0.01 * ROUGHNESS @ detector**2
        )

    assert worst_cost("largest") < 0.9 * worst_cost("mean_square")


def test_negatives_are_not_used_and_lighting_does_not_matter():
    feature = Antifaces().fit(PATCHES, LABELS)
    np.testing.assert_array_equal(
        Antifaces().fit(PATCHES[:101], LABELS[:101]).detectors_, feature.detectors_
    )
    assert np.square(feature.transform(PATCHES[:100])).mean(axis=0) == pytest.approx(1, abs=1e-3)
    dim = PATCHES[0] // 3
    np.testing.assert_allclose(feature.describe(2 * dim + 50), feature.describe(dim), atol=1e-3)


@pytest.mark.parametrize("sign", [1, -1])  # A linear rule would accept one of the two.
@pytest.mark.parametrize(
    "classifier", [Sequential(), Vote(), NaiveBayes(), Svm(), Svm(kernel="rbf")]
)
def test_a_constant_patch_is_rejected(classifier, sign):
    feature = Antifaces().fit(PATCHES, LABELS)
    feature.detectors_ *= sign
    classifier.fit(feature.transform(PATCHES), LABELS)
    constants = [np.full((19, 19), level, np.uint8) for level in (0, 77, 255)]
    model = ImageClassifier(classes=["other", "face"], feature=feature, classifier=classifier)
    decisions = model.decision_function(constants)
    assert np.isfinite(decisions).all() and (decisions < 0).all()


@pytest.mark.parametrize(
    ("settings", "images", "labels", "message"),
    [
        ({"size": (3, 3)}, PATCHES, LABELS, "Lower detectors"),
        ({}, PATCHES * 0, LABELS, "blank"),
        ({}, PATCHES, np.arange(200) % 3, "two `classes`"),
    ],
)
def test_impossible_fits_name_the_remedy(settings, images, labels, message):
    with pytest.raises(InputError, match=message):
        Antifaces(**settings).fit(images, labels)
