import json
import pickle

import numpy as np
import pytest

import hoglab
from hoglab import model_file
from hoglab.classifiers.gmm import GaussianMixtures
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.features.intensity import Intensity

IMAGES = np.random.default_rng(0).integers(0, 255, (20, 6, 5), np.uint8)


@pytest.fixture
def saved(tmp_path):
    labels = np.arange(20) % 2
    feature = Intensity().fit(IMAGES, labels)
    classifier = GaussianMixtures(K=2, pca=3).fit(feature.transform(IMAGES), labels)
    model = ImageClassifier(classes=["thé", "=café"], feature=feature, classifier=classifier)
    model_file.save(model, tmp_path / "model.npz")
    return model, tmp_path / "model.npz"


def rewrite(path, change):
    arrays = dict(np.load(path))
    metadata = json.loads(arrays["metadata"].tobytes())
    change(metadata)
    np.savez(path, **arrays | {"metadata": np.frombuffer(json.dumps(metadata).encode(), np.uint8)})


def test_a_model_comes_back_whole(saved):
    model, path = saved
    loaded = hoglab.load(path)
    assert loaded.spec() == model.spec()
    assert np.array_equal(loaded.decision_function(IMAGES), model.decision_function(IMAGES))


def test_one_image_in_place_of_a_list_is_refused(saved):
    for image in (IMAGES[0], np.dstack([IMAGES[0]] * 3), "photo.png"):
        with pytest.raises(hoglab.InputError, match="in a list"):
            saved[0].predict(image)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-200]),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(pickle.dumps({"a": 1})),
        lambda path: np.savez(path, weights=np.ones(3)),
        lambda path: np.savez(path, metadata=np.array([{}], object)),
        lambda path: rewrite(path, lambda m: m["model"].update(component=["cli", "main"])),
        lambda path: rewrite(path, lambda m: m.update(model=7)),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_by_name(saved, spoil):
    spoil(saved[1])
    with pytest.raises(hoglab.InputError, match=r"model\.npz is damaged or is not a hoglab model"):
        hoglab.load(saved[1])


def test_a_newer_format_asks_for_an_upgrade(saved):
    rewrite(saved[1], lambda metadata: metadata.update(version=model_file.FORMAT_VERSION + 1))
    with pytest.raises(hoglab.InputError, match="Upgrade hoglab"):
        hoglab.load(saved[1])


def test_an_archive_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(hoglab.InputError, match="limit"):
        hoglab.load(saved[1])
