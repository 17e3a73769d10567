import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hoglab
from detection.toy_photos import write_photos
from hoglab.classifiers.gmm import GaussianMixtures
from hoglab.classifiers.svm import Svm
from hoglab.data.images import read_image, to_rgb
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.detector import Detector
from hoglab.detection.hog import scorer as hog_scorer
from hoglab.detection.hog.hues import hue_planes
from hoglab.detection.hog.scorer import HogScorer
from hoglab.detection.postprocessing import Postprocessor
from hoglab.detection.pyramid import Pyramid
from hoglab.evaluation.detection_metrics import measure
from hoglab.evaluation.matching import Protocol
from hoglab.model_file import save


def train(photos, **settings):
    shape = ObjectShape.of(np.vstack([photo.boxes[:, 2:] for photo in photos]), has_context=True)
    scorer = HogScorer(**{"cell": 5, "rounds": 2, "negatives": 300, "mined": 200} | settings)
    bank = scorer.train(TrainingSet(photos, [], [shape]))
    return Detector(scorer=bank, postprocessor=Postprocessor(thresholds=[0]))


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("toy") / "photos", 30)


@pytest.fixture(scope="module")
def detector(photos):
    return train(photos[1:])


@pytest.mark.parametrize(
    "objects",
    [
        {"aspect": 3, "heights": (20, 36)},
        {"aspect": 0.3, "heights": (60, 100)},
        {"heights": (12, 18), "size": (80, 60)},
        {"heights": (85, 101), "size": (100, 100)},
    ],
    ids=["wide", "tall", "tiny", "frame-filling"],
)
def test_objects_of_any_shape_are_found(tmp_path, objects):
    photos = write_photos(tmp_path / "photos", 40, **objects)
    detector = train(photos[:30])
    found = [detector.detect(read_image(photo.path), -np.inf) for photo in photos[30:]]
    assert measure(found, photos[30:], Protocol())["ap"] > 0.85


@pytest.mark.parametrize(
    "classifier", [Svm(C=0.1), GaussianMixtures(K=2, pca=5), Svm(kernel="rbf")], ids=str
)
def test_a_scan_scores_what_training_would_see(photos, classifier):
    detector = train(photos, classifier=classifier, rounds=1, per_octave=1)
    scorer, image = detector.scorer.members[0], read_image(photos[0].path)
    pyramid = Pyramid(image, scorer.window_, scorer.window_.object_size[1])
    scorer.floor_ = -np.inf
    found = scorer.scan(pyramid, -np.inf)
    found = found[found[:, 3] == found[0, 3]][::7]
    windows = pyramid.cut(found[:, :4])
    expected = scorer.classifier.decision_function(scorer.describe([windows]))
    assert found[:, 4] == pytest.approx(expected, rel=1e-3, abs=1e-3)


def test_strips_give_the_same_as_a_whole_level(detector, photos, monkeypatch):
    image = np.vstack([read_image(photo.path) for photo in photos[:4]])
    whole = detector.detect(image, -np.inf)
    monkeypatch.setattr(hog_scorer, "STRIP_CELLS", 1)
    assert detector.detect(image, -np.inf) == pytest.approx(whole, abs=1e-4)


def test_detect_takes_what_users_have(detector, photos):
    image = read_image(photos[0].path)
    found = detector.detect(image)
    assert found[:, :4] == pytest.approx(photos[0].boxes, abs=5)
    image.flags.writeable = False
    with ThreadPoolExecutor(3) as pool:
        for other in pool.map(detector.detect, [image, to_rgb(image), image / 255]):
            assert np.array_equal(other, found)
    assert detector.detect(image[:5, :5]).shape == (0, 5)
    assert not len(detector.detect(image, min_size=100))
    for wrong in ({"min_size": 0}, {"threshold": np.nan}):
        with pytest.raises(hoglab.InputError, match=next(iter(wrong))):
            detector.detect(image, **wrong)


def test_a_saved_detector_is_the_same_and_loads_no_heavy_library(detector, photos, tmp_path):
    save(detector, tmp_path / "model.npz")
    image = read_image(photos[0].path)
    assert np.array_equal(hoglab.load(tmp_path / "model.npz").detect(image), detector.detect(image))
    program = (
        "import sys, numpy, hoglab; hoglab.load('model.npz').detect(numpy.zeros((99, 99), 'u1'));"
        "assert not {'sklearn', 'pandas', 'matplotlib'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


@pytest.mark.parametrize("cell", [4, 5])
def test_hues_are_the_differences_of_each_cells_mean_colours(cell):
    image = np.random.default_rng(0).integers(0, 256, (11, 14, 3), np.uint8)
    grid = np.pad(image, ((3, 20), (2, 20), (0, 0)), "edge")[: 4 * cell, : 5 * cell]
    means = grid.reshape(4, cell, 5, cell, 3)[:, ::2, :, ::2].mean(axis=(1, 3)) / 255
    pairs = [(0, 2), (1, 0), (2, 1), (2, 0), (0, 1), (1, 2)]
    expected = [(means[..., one] - means[..., other]).clip(0) for one, other in pairs]
    np.testing.assert_allclose(hue_planes(image, cell, (-2, -3), (5, 4)) ** 2, expected, atol=1e-6)
