"""A saved model gives new samples the answers that the study gave its own."""

import numpy as np
import PIL.Image
import pytest

from hoglab.classifiers import image_classifier
from hoglab.classifiers.fusion import Fusion
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.classifiers.svm import Svm
from hoglab.data.images import read_image
from hoglab.errors import InputError
from hoglab.features.intensity import Intensity
from hoglab.features.precomputed import Precomputed
from hoglab.model_file import load, save
from small_studies import load_samples, write_stripes

RNG = np.random.default_rng(0)
TABLES = {
    split: {"grey": RNG.integers(0, 256, (12, 6)), "other": RNG.normal(size=(12, 6))}
    for split in ("train", "test")
}


def fused_model(folder, features, **keys):
    """The mean of an SVM on each feature, the study's test samples, and its decisions."""
    samples, tests, _ = load_samples(folder, **keys)
    folds, members, decisions = samples.folds, [], []
    train, labels = samples.images(folds.fitting()), folds.labels[folds.fitting()]
    for feature in features:
        svm = Svm().fit(feature.fit(train, labels).transform(train), labels)
        members.append(
            ImageClassifier(classes=folds.classes, feature=feature, classifier=svm, max_side=320)
        )
        decisions.append(svm.decide(feature.transform(tests.images(tests.folds.rows("test")))))
    fusion = Fusion(classes=folds.classes, members=members, rule="mean", raw=True)
    fusion.fit(np.stack(decisions, axis=1), tests.folds.labels, np.zeros(2), balanced=False)
    save(fusion, folder / "model.npz")
    return load(folder / "model.npz"), tests, fusion.calibrator_.scale_ * np.mean(decisions, axis=0)


@pytest.fixture
def on_vectors(tmp_path):
    sources = {}
    for split, tables in TABLES.items():
        np.savez(tmp_path / split, label=[b"a"] * 6 + [b"b"] * 6, **tables)
        vectors = {name: {"file": f"{split}.npz", "variable": name} for name in tables}
        sources[split] = {"vectors": vectors}
    sources["train"]["pixels"] = {"feature": "grey", "size": [2, 3]}
    return fused_model(tmp_path, [Precomputed(table=name) for name in TABLES["test"]], **sources)


@pytest.fixture
def on_images(tmp_path):
    write_stripes(tmp_path / "photos", count=8)
    return fused_model(tmp_path, [Intensity(), Intensity(size=(8, 8))], train="photos")


def test_vectors_are_given_as_the_files_had_them(on_vectors):
    model, samples, expected = on_vectors
    assert model.classes == ["a", "b"]
    by_rows = TABLES["test"]["grey"][-1].reshape(2, 3).T.ravel() / 255
    assert samples.tables["grey"][-1] == pytest.approx(by_rows)
    assert samples.sources[-1].endswith("test.npz grey, row 12")
    assert model.decision_function(TABLES["test"]) == pytest.approx(expected, abs=1e-5)


def test_vectors_that_do_not_fit_are_refused(on_vectors):
    model = on_vectors[0]
    with pytest.raises(InputError, match="'other': a matrix of 6 columns"):
        model.predict(TABLES["test"]["grey"])
    with pytest.raises(InputError, match="cannot read images"):
        model.members[1].predict(["photo.jpg"])
    with pytest.raises(InputError, match="holds nan in row 1, column 2"):
        model.members[1].predict([[0, np.nan, 0, 0, 0, 0]])


def test_images_come_in_any_iterable_and_are_decoded_once(on_images, monkeypatch):
    model, samples, expected = on_images
    paths, decoded = samples.sources[samples.folds.rows("test")], []
    monkeypatch.setattr(
        image_classifier, "read_image", lambda path, _: decoded.append(path) or read_image(path)
    )
    assert model.decision_function(iter(paths)) == pytest.approx(expected, abs=1e-5)
    assert sorted(decoded) == sorted(paths)
    mixed = [read_image(paths[0]), *paths[1:]]
    assert model.decision_function(mixed) == pytest.approx(expected, abs=1e-5)
    assert model.predict([]) == []


@pytest.mark.parametrize("shape", [(9, 9), (9, 9, 1), (9, 9, 3), (9, 9, 4), None])
def test_one_image_is_not_taken_for_a_list_of_its_rows(on_images, shape):
    with pytest.raises(InputError, match="Put this one in a list"):
        on_images[0].predict(np.zeros(shape) if shape else PIL.Image.new("L", (9, 9)))
