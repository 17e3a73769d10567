"""The one check that every feature passes, and features inside scikit-learn's tools."""

import pickle
from dataclasses import dataclass

import numpy as np
import PIL.Image
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from hoglab import InputError, load
from hoglab.component import find_class
from hoglab.data.images import write_image
from hoglab.features import KINDS
from hoglab.features.base import Feature
from hoglab.features.fisher import FisherVector
from hoglab.features.hog import Hog
from hoglab.features.lrf import LocalReceptiveFields
from hoglab.model_file import save

LABELS = np.arange(12) % 2
SETTINGS = {
    "lrf": {"epochs": 2},
    "words": {"words": 6},
    "fisher": {"gaussians": 3, "components": 5},
    "patches": {"gaussians": 3, "components": 5},
    "colour": {"gaussians": 3, "components": 5, "foreground": True},
    "combined": {"parts": [Hog(), LocalReceptiveFields(epochs=2)]},
}


def stripes(seed):
    random, (y, x) = np.random.default_rng(seed), np.mgrid[:20, :24]
    waves = [np.sin((x if label else y) + random.uniform(0, 7)) for label in LABELS]
    return random.normal(128 + 60 * np.array(waves)[..., None], 9, (12, 20, 24, 3)).astype(np.uint8)


@pytest.fixture(params=[kind for kind in KINDS if kind != "pretrained"])  # That needs PyTorch.
def feature(request):
    return clone(find_class("features", request.param)(**SETTINGS.get(request.param, {})))


def samples_for(feature, seed=0):
    return stripes(seed).reshape(12, -1) if feature.takes_vectors else stripes(seed)


def test_a_feature_is_a_well_behaved_estimator(feature, tmp_path):
    samples, settings = samples_for(feature), feature.spec()
    vectors = feature.fit_transform(samples, LABELS)
    assert feature.spec() == settings
    assert (vectors.shape, vectors.dtype) == ((12, feature.vector_length()), np.float32)
    save(feature, tmp_path / "model.npz")
    twins = [load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(feature))]
    twins.append(clone(feature).fit(samples_for(feature, seed=1), LABELS).fit(samples, LABELS))
    twins += [clone(feature).fit(samples, np.take(two, LABELS)) for two in ([-1, 1], ["a", "b"])]
    for twin in twins:
        np.testing.assert_allclose(twin.transform(samples), vectors, atol=1e-6)
    np.testing.assert_allclose(feature.transform(samples[3:5]), vectors[3:5], atol=1e-5)


def test_a_feature_asks_for_labels_and_fitting_only_if_it_needs_them(feature):
    samples = samples_for(feature)
    if feature.__sklearn_is_fitted__():
        assert len(feature.transform(samples)) == 12
    else:
        with pytest.raises(NotFittedError):
            feature.transform(samples)
    if any(part.supervised for part in getattr(feature, "parts", [feature])):
        with pytest.raises(InputError, match="learns from labels"):
            feature.fit(samples)
    else:
        assert len(feature.fit_transform(samples)) == 12


def test_a_feature_works_in_a_pipeline(feature):
    names = np.take(["across", "down"], LABELS)
    pipeline = clone(make_pipeline(feature, RidgeClassifier(alpha=0.01, solver="svd")))
    samples = samples_for(feature)
    assert pipeline.fit(samples, names).score(samples, names) > 0.8


def test_paths_floats_and_pillow_images_give_the_same_vectors(tmp_path):
    images = stripes(0)
    paths = [tmp_path / f"{number}.png" for number in range(len(images))]
    for path, image in zip(paths, images, strict=True):
        write_image(path, image)
    forms = paths, np.array(paths, str), images / 255, map(PIL.Image.fromarray, images)
    for form in (*forms, [paths[0], *images[1:]]):
        np.testing.assert_array_equal(Hog().fit_transform(form), Hog().fit_transform(images))
    with pytest.raises(InputError, match="in a list"):
        Hog().fit(images[0])


def test_a_grid_search_reaches_nested_settings():
    pipeline = make_pipeline(FisherVector(gaussians=2, components=4), RidgeClassifier())
    search = GridSearchCV(pipeline, {"fishervector__sift__step": [12, 16]}, cv=2)
    best = search.fit(list(stripes(0)), 2 * LABELS - 1).best_estimator_[0]
    assert best.vocabulary_.extractor.step == search.best_params_["fishervector__sift__step"]
    assert pipeline[0].sift.step == 8
    with pytest.raises(InputError, match="sift__step"):
        pipeline.set_params(fishervector__sift__stap=4)


def test_vectors_of_unequal_length_name_the_class():
    @dataclass
    class Pixels(Feature):
        def describe(self, image):
            return image.ravel()

    with pytest.raises(InputError, match=r"Pixels\.describe must give a flat vector of one length"):
        Pixels().transform([np.zeros((2, 2)), np.zeros((3, 3))])


def test_a_subclass_that_adds_values_inherits_no_length_and_no_rounding():
    class WithBrightness(FisherVector):
        def describe_sample(self, images, index):
            return np.append(super().describe_sample(images, index), images[index].mean())

    feature = WithBrightness(gaussians=2, components=2, bands=1).fit(stripes(0))
    assert feature.transform(stripes(0)).shape == (12, 17)
    assert feature.vector_length() is feature.byte_step() is None


@pytest.mark.parametrize("variant", ["dalal-triggs", "felzenszwalb"])
@pytest.mark.parametrize("side", [24, 96])
def test_scaled_hog_has_a_length_of_about_one_at_any_size(variant, side):
    vectors = Hog(size=(side, side), variant=variant, scaled=True).fit_transform(stripes(0))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=0.4)
