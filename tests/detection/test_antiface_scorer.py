import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from skimage import data

from hoglab import model_file
from hoglab.classifiers.acceptance import Sequential, Vote
from hoglab.classifiers.bayes import NaiveBayes
from hoglab.classifiers.svm import Svm
from hoglab.datasets.object_shape import ObjectShape
from hoglab.detection.antifaces.scorer import AntifaceScorer
from hoglab.detection.detector import Detector
from hoglab.detection.window import Windows
from hoglab.features.antifaces import Antifaces

WIDTH, HEIGHT = 17, 21
FACES = (data.lfw_subset()[:100, 2:23, 4:21] * 255).astype(np.uint8)
CAMERA = data.camera()
DECISIONS = {
    "sequential": {"classifier": Sequential()},
    "vote": {"classifier": Vote()},
    "bayes": {"classifier": NaiveBayes()},
    "svm": {"classifier": Svm(kernel="rbf"), "shortlist": 0.2},
}


def all_windows(image, step=1):
    return sliding_window_view(image, (HEIGHT, WIDTH))[::step, ::step].reshape(-1, HEIGHT, WIDTH)


def score_windows(scorer, windows):
    return scorer._scores(scorer.feature.transform(list(windows)))


@pytest.fixture(scope="module", params=DECISIONS)
def scorer(request):
    feature = Antifaces(size=(WIDTH, HEIGHT), smoothness=0.001, min_contrast=8)
    scorer = AntifaceScorer(feature=feature, **DECISIONS[request.param])
    windows = Windows(FACES, [all_windows(CAMERA, 11)])
    return scorer.prepare(ObjectShape(WIDTH / HEIGHT, HEIGHT, HEIGHT)).fit(windows)


@pytest.mark.parametrize("share", [0.01, 0.15, 0.6])
def test_a_scan_scores_each_window_as_if_it_were_cut_out(scorer, share):
    image = CAMERA[30:110, 150:260]
    expected = score_windows(scorer, all_windows(image))
    assert (expected < -1e8).any(), "the sky is blank"
    threshold = np.quantile(expected[expected > -1e8], 1 - share)
    searches = [scorer.run_all_detectors]
    searches += [scorer.run_cascade] * isinstance(scorer.classifier, Sequential)
    for search in searches:
        places, scores = search(image, threshold)
        np.testing.assert_allclose(scores, expected[places], atol=5e-3)
        assert scores.min() >= threshold
        assert set(np.flatnonzero(expected > threshold + 5e-3)) <= set(places)


def test_a_saved_detector_finds_a_face_across_strips(scorer, tmp_path, monkeypatch):
    monkeypatch.setattr("hoglab.detection.antifaces.scorer.STRIP_PLACES", 1)
    image = CAMERA[300:400, 300:420].copy()
    image[55 : 55 + HEIGHT, 40 : 40 + WIDTH] = FACES[score_windows(scorer, FACES).argmax()]
    model_file.save(Detector(scorer=scorer, min_size=HEIGHT), tmp_path / "model.npz")
    found = model_file.load(tmp_path / "model.npz").detect(image, -np.inf)
    assert [40, 55, WIDTH, HEIGHT] in found[:3, :4].tolist()


@pytest.mark.parametrize("shape", [(60, 60), (5, 300), (20, 16)])
def test_a_blank_or_small_image_has_no_detections(scorer, shape):
    detector = Detector(scorer=scorer, min_size=HEIGHT)
    assert detector.detect(np.full(shape, 200, np.uint8), -np.inf).shape == (0, 5)


def test_windows_can_be_described_for_a_sweep():
    scorer = AntifaceScorer().prepare(ObjectShape(WIDTH / HEIGHT, HEIGHT, HEIGHT))
    responses = scorer.describe([FACES, all_windows(CAMERA, 50)[:30]])
    assert responses.shape == (130, 10)
    assert np.square(responses[:100]).mean() == pytest.approx(1, abs=0.01)
