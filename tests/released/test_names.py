"""The Python names that the first release's manual showed, used as it used them."""

from importlib import import_module

import numpy as np
import pytest
from skimage import data

import hoglab
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.images import read_image, write_image
from hoglab.data.vectors import read_vectors
from hoglab.data.video import read_frames
from hoglab.detection.tracking import Tracker
from hoglab.reporting.frames import draw_detections

NAMES = {
    "arrays": "Array Image Boxes",
    "component": "Component Count Positive Fraction Share Size",
    "data.images": "to_grey",
    "data.samples": "ImageFiles",
    "features.base": "Feature FixedSizeFeature",
    "features.antifaces": "Antifaces",
    "features.combined": "Combined",
    "features.fisher": "FisherVector",
    "features.gist": "Gist",
    "features.hog": "Hog",
    "features.intensity": "Intensity",
    "features.lrf": "LocalReceptiveFields",
    "features.patches": "PatchFisherVector",
    "features.pca": "Pca",
    "features.precomputed": "Precomputed",
    "features.sift": "Sift",
    "features.tiny": "TinyImage",
    "features.words": "BagOfWords",
    "classifiers.base": "Classifier",
    "classifiers.acceptance": "Sequential Vote",
    "classifiers.bayes": "NaiveBayes",
    "classifiers.boosting": "BoostedTrees",
    "classifiers.gmm": "GaussianMixtures",
    "classifiers.knn": "NearestNeighbours",
    "classifiers.svm": "Svm",
    "detection.scorer": "Scorer",
}


@pytest.mark.parametrize("module", NAMES)
def test_a_module_keeps_its_names(module):
    assert set(NAMES[module].split()) <= set(dir(import_module(f"hoglab.{module}")))


def test_detections_can_be_tracked_and_drawn(tmp_path):
    write_image(tmp_path / "photo.png", data.astronaut()[::2, ::2])
    image = read_image(tmp_path / "photo.png")
    boxes = hoglab.load("face").detect(image, threshold=0, min_size=30)
    assert boxes.shape == (1, 5)
    tracker = Tracker()
    assert [tracker.update(boxes).tolist() for _ in range(3)] == [[0], [0], [1]]
    drawn = draw_detections(image, boxes)
    assert drawn.shape == image.shape
    assert (drawn != image).any()


def test_the_readers_take_their_arguments_in_order(tmp_path):
    (tmp_path / "photos").mkdir()
    write_image(tmp_path / "photos/a.png", np.zeros((40, 60), np.uint8))
    (tmp_path / "boxes.csv").write_text("filename,xmin,ymin,xmax,ymax\na.png,10,5,30,35\n")
    (photo,) = read_labelled_photos(tmp_path / "photos", tmp_path / "boxes.csv").photos
    assert photo.boxes.tolist() == [[10, 5, 20, 30]]
    np.savez(tmp_path / "vectors.npz", rows=np.eye(3))
    assert read_vectors(tmp_path / "vectors.npz", "rows").tolist() == np.eye(3).tolist()
    with pytest.raises(hoglab.InputError):
        list(read_frames(tmp_path / "boxes.mp4"))
