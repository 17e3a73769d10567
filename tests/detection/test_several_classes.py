"""One model for several classes and shapes, from scorers that are written for one window."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import hoglab
from detection.toy_photos import CLASSES, write_photos, write_several_classes
from hoglab.classifiers.bayes import NaiveBayes
from hoglab.data.boxes import overlaps
from hoglab.data.images import to_rgb, write_image
from hoglab.datasets.object_shape import ObjectShape, choose_shapes
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.antifaces.scorer import AntifaceScorer
from hoglab.detection.detector import Detector
from hoglab.detection.hog import scorer as hog_scorer
from hoglab.detection.hog.scorer import HogScorer
from hoglab.detection.window import Window
from hoglab.detection.window_scorer import WindowScorer
from hoglab.evaluation.detection_metrics import measure_classes
from hoglab.evaluation.matching import Protocol
from hoglab.evaluation.operating_point import fit_postprocessor
from hoglab.model_file import save

SHAPES = [
    ObjectShape(1, 40, 44, label=0),
    ObjectShape(2, 40, 44, label=0),
    ObjectShape(1, 40, 44, label=1),
    ObjectShape(1, 16, 16, label=2),
]


@dataclass(kw_only=True, eq=False)
class MeanPicture(WindowScorer):
    """Written as the manual says."""

    def choose_window(self, shape):
        size = round(16 * shape.aspect), 16
        return Window(size=size, object_size=size, colour=False)

    def fit(self, windows):
        self.picture_, self.floor_ = windows.positives.mean(axis=0).astype(np.uint8), 0.5
        return self

    def scan(self, pyramid, threshold):
        found = [np.empty((0, 5))]
        for size in map(pyramid.level_size, pyramid.scales(8)):
            if np.greater_equal(size, self.window_.size).all():
                scores = cv2.matchTemplate(pyramid.level(size), self.picture_, cv2.TM_CCOEFF_NORMED)
                kept = scores >= max(threshold, self.floor_)
                boxes = self.window_.boxes_at(
                    np.argwhere(kept)[:, ::-1], np.divide(size, pyramid.size)
                )
                found.append(np.column_stack([boxes, scores[kept]]))
        return np.vstack(found)


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return write_several_classes(tmp_path_factory.mktemp("toy") / "photos", 56)


def train(scorer, photos, shapes=SHAPES, classes=CLASSES, upright=True):
    """On the first 32 photos, with the next 12 to validate."""
    bank = scorer.train(TrainingSet(photos[:32], [], shapes, classes, upright))
    detector = Detector(scorer=bank, classes=classes)
    candidates = [detector.candidates(photo.path) for photo in photos[32:44]]
    fitted = fit_postprocessor(candidates, photos[32:44], len(classes), Protocol())
    return replace(detector, postprocessor=fitted)


def worst_ap(detector, photos):
    found = [detector.detect(photo.path, -np.inf) for photo in photos]
    return min(measure_classes(found, photos, Protocol())["ap"].values())


@pytest.fixture(scope="module")
def detector(photos):
    return train(HogScorer(cell=5, rounds=2, negatives=600, mined=400), photos)


def test_look_alikes_get_one_label_each_and_a_dot_on_them_stays(detector, photos):
    right = 0
    for photo in photos[44:]:
        found = detector.detect(photo.path)
        assert (np.triu(overlaps(found, found), 1) <= 0.5).all()
        hit = (overlaps(photo.boxes, found) >= 0.5) & (photo.labels[:, None] == found[:, 5])
        right += len(found) == 3 and hit.any(axis=1).all()
    assert right >= 10


@pytest.mark.parametrize(
    "scorer",
    [MeanPicture(rounds=1, negatives=50), AntifaceScorer(classifier=NaiveBayes(), negatives=1000)],
    ids=["a user's own", "antifaces"],
)
def test_any_window_scorer_learns_every_class(scorer, photos):
    assert worst_ap(train(scorer, photos), photos[44:]) > 0.7


def test_classes_that_differ_only_in_colour_are_told_apart(tmp_path):
    photos = write_photos(tmp_path / "photos", 56)
    for number, photo in enumerate(photos):
        image, (x, y, width, height) = to_rgb(photo.read()).copy(), photo.boxes[0].astype(int)
        image[y : y + height, x : x + width] += np.uint8([12, 0, 0] if number % 2 else [0, 4, 12])
        write_image(photo.path, image)
        photo.labels[0] = number % 2
    shapes = [ObjectShape(1, 28, 40, label=label) for label in (0, 1)]
    detector = train(HogScorer(cell=5, rounds=2, negatives=400), photos, shapes, ["blue", "red"])
    assert worst_ap(detector, photos[44:]) > 0.9


def test_the_templates_share_each_levels_hog(detector, photos, monkeypatch):
    levels, hog_planes = [], hog_scorer.hog_planes

    def counted(level, *settings):
        levels.append(level.shape)
        return hog_planes(level, *settings)

    monkeypatch.setattr(hog_scorer, "hog_planes", counted)
    detector.detect(photos[0].path)
    assert len(levels) == len(set(levels)) > 8


def test_strips_give_the_same_for_templates_of_unlike_heights(photos, monkeypatch):
    shapes = [SHAPES[0], replace(SHAPES[2], aspect=0.4), SHAPES[3]]
    detector = train(HogScorer(cell=5, rounds=1, negatives=200), photos, shapes)
    image = np.vstack([photo.read() for photo in photos[:4]])
    whole = detector.detect(image, -np.inf)
    monkeypatch.setattr(hog_scorer, "STRIP_CELLS", 1)
    assert detector.detect(image, -np.inf) == pytest.approx(whole, abs=1e-3)


def test_objects_with_no_upright_are_found_at_every_quarter_turn(tmp_path):
    photos = write_several_classes(tmp_path / "photos", 56, dots=False)
    turned = []
    for photo in photos[44:]:
        write_image(path := tmp_path / photo.path.name, np.rot90(photo.read()).copy())
        x, y, width, height = photo.boxes.T
        boxes = np.column_stack([y, 200 - x - width, height, width])
        turned.append(replace(photo, path=path, size=(110, 200), boxes=boxes))
    boxes, labels = (
        np.concatenate([vars(one)[key] for one in photos]) for key in ("boxes", "labels")
    )
    figures = {}
    for upright in (True, False):
        shapes = choose_shapes(boxes, labels, upright=upright)
        scorer = HogScorer(cell=5, rounds=2, negatives=400, mined=300)
        figures[upright] = worst_ap(train(scorer, photos, shapes, CLASSES[:2], upright), turned)
    assert figures[True] < 0.6 < 0.9 < figures[False]


def test_a_threshold_only_filters_the_candidates(detector, photos):
    for photo in photos[44:]:
        every = detector.detect(photo.path, -np.inf)
        own = np.array(list(detector.thresholds.values()))[every[:, 5].astype(int)]
        assert np.array_equal(detector.detect(photo.path), every[every[:, 4] >= own])
        assert np.array_equal(detector.detect(photo.path, -3), every[every[:, 4] >= -3])


def test_predict_takes_paths_images_folders_and_batches(detector, photos, tmp_path):
    save(detector, tmp_path / "model.npz")
    detector, path, pixels = hoglab.load(tmp_path / "model.npz"), photos[0].path, photos[0].read()
    rows = detector.detect(pixels)
    with Image.open(path) as opened:
        for one in (
            path,
            str(path),
            pixels,
            opened,
            [path],
            np.array([str(path)]),  # As a table's column of files is.
            iter([pixels]),
            pixels[None, ..., None],
        ):
            (found,) = detector.predict(one)
            assert np.array_equal(found, rows)
    assert found.labels.tolist() == [CLASSES[int(label)] for label in rows[:, 5]]
    assert found.probabilities == pytest.approx(1 / (1 + np.exp(-found.scores)))
    assert found[found.labels == "dot"].counts() == {"cross": 0, "bar": 0, "dot": 1}
    assert [one.path for one in detector.predict(path.parent)] == [photo.path for photo in photos]
    assert detector.predict([]) == []
    assert detector.predict(pixels[:3, :3])[0].labels.tolist() == []
    for call in (detector.predict, detector.detect):
        with pytest.raises(hoglab.InputError, match=r"absent\.png"):
            call(Path("absent.png"))
