"""How the models in this folder were made. It runs on hoglab 0.1.0 only, which wrote format 1.

    PYTHONPATH=path/to/hoglab-0.1.0/scripts python tests/released/train_models.py

All training data is generated. Each model's answers to `inputs.npz` go in `answers.npz`.
"""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from hoglab.detection.training_set import TrainingSet
from questions import FOLDER, SHIPPED, answers_of, write_sift_files

import hoglab
from hoglab.classifiers import svm
from hoglab.classifiers.fusion import Fusion
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.component import build, find_class
from hoglab.data.annotations import Photo
from hoglab.data.images import write_image
from hoglab.data.samples import VectorRows
from hoglab.detection.detector import Detector
from hoglab.detection.window import ObjectShape
from hoglab.model_file import save

SIFT = {"kind": "sift", "step": 12, "bins": (4, 6)}
FISHER = {"kind": "fisher", "gaussians": 3, "components": 4, "samples": 500}
WORDS = {"kind": "words", "words": 5, "samples": 500, "sift": SIFT}
HOG = {"kind": "hog", "size": (16, 16)}
TINY = {"kind": "tiny", "side": 4}
ANTIFACES = {"kind": "antifaces", "size": (8, 8), "detectors": 4}
FEATURES = {
    "intensity": {"kind": "intensity", "size": (6, 5)},
    "hog": {"kind": "hog", "cell": 12},
    "hog-felzenszwalb": HOG | {"variant": "felzenszwalb"},
    "lrf": {"kind": "lrf", "size": (12, 10), "branches": 3, "epochs": 3},
    "tiny": TINY,
    "words": WORDS | {"levels": (0, 1), "pyramid": "weighted"},
    "words-soft": WORDS | {"sigma": 0.3, "levels": (0, 1), "pyramid": "summed"},
    "words-keypoints": WORDS | {"sift": {"kind": "sift", "at": "keypoints", "root": False}},
    "fisher": FISHER | {"sift": SIFT},
    "fisher-mirror": FISHER | {"sift": SIFT | {"mirror": True, "window": "gaussian"}, "bands": 1},
    "patches": FISHER | {"kind": "patches", "mirror": True},
    "gist": {"kind": "gist", "scales": 2, "orientations": 4, "cells": 2, "mirror": True},
}
CLASSIFIERS = {
    **{f"svm-{name}": {"kind": "svm", "kernel": name} for name in ("linear", "rbf", "chi2")},
    "svm-intersection": {"kind": "svm", "kernel": "intersection", "balanced": True},
    "svm-pca": {"kind": "svm", "pca": 5},
    "gmm": {"kind": "gmm", "pca": 3, "K": 2},
    "knn": {"kind": "knn", "k": 3},
    "boosting": {"kind": "boosting", "trees": 8},
    "bayes": {"kind": "bayes"},
}
MINING = {"rounds": 2, "negatives": 200, "mined": 100}
CHANNELS = {"kind": "channels", "trees": 16, "filters": 4, "windows": 6000, "rounds": 1}
SCORERS = {
    "hog": {"kind": "hog", **MINING},
    "hog-gmm": {"kind": "hog", "colour": True, "classifier": CLASSIFIERS["gmm"], **MINING},
    "hog-bayes": {"kind": "hog", "height": 16, "classifier": CLASSIFIERS["bayes"], **MINING},
    "channels": CHANNELS,
    "channels-large": CHANNELS | {"large": True, "networks": 1, "mirror": False},
    "antifaces": {"kind": "antifaces", "negatives": 2000},
    "antifaces-vote": {"kind": "antifaces", "classifier": {"kind": "vote"}, "negatives": 2000},
    "antifaces-svm": {"kind": "antifaces", "classifier": CLASSIFIERS["svm-rbf"], "shortlist": 0.3},
}

random = np.random.default_rng(0)


def stripes(label):
    y, x = np.mgrid[:36, :40]
    wave = np.sin(0.7 * (x * np.cos(label) + y * np.sin(label)) + random.uniform(0, 7))
    tint = random.uniform(90, 160, 3)
    pixels = tint + (30 * wave + random.normal(0, 15, x.shape))[..., None]
    return pixels.clip(0, 255).astype(np.uint8)


def photo_with_plate():
    image = cv2.resize(random.integers(0, 256, (8, 8, 3), np.uint8), (96, 88))
    plate = np.full((6, 6, 3), 230, np.uint8)
    plate[1:-1, 1:-1], plate[2:4, 2:4] = (40, 30, 20), (250, 200, 60)
    side = int(random.integers(28, 44))
    x, y = random.integers(0, 88 - side, 2)
    image[y : y + side, x : x + side] = cv2.resize(plate, (side, side), interpolation=0)
    return image, np.array([[x, y, side, side]], float)


def classifier_on(feature, spec, classes, samples=None):
    labels = np.arange(30) % classes
    samples = samples or IMAGES[classes]
    if isinstance(feature, dict):
        feature = build("features", feature).fit(samples, labels)
    classifier = build("classifiers", spec).fit(feature.transform(samples), labels)
    names = ["across", "slanted", "thé"][:classes]
    return ImageClassifier(classes=names, feature=feature, classifier=classifier, max_side=38)


def precomputed(table, width, layout=None):
    feature = find_class("features", "precomputed")(table=table)
    feature.width_, feature.layout_ = width, layout
    return feature


def combined(parts, samples):
    feature = find_class("features", "combined")(parts=["first", "second"], weights=[1.0, 2.0])
    return feature.fit_parts(parts, [part.transform(samples) for part in parts])


def classifiers():
    linear = CLASSIFIERS["svm-linear"]
    for name, spec in FEATURES.items():
        yield f"features/{name}", classifier_on(spec, linear, 3)
    from_files = classifier_on(WORDS, linear, 3)
    from_files.feature.sift.at = "files"
    yield "features/words-files", from_files
    parts = [classifier_on(spec, linear, 3).feature for spec in (HOG, TINY)]
    yield "features/combined", classifier_on(combined(parts, IMAGES[3]), linear, 3)

    rows = VectorRows({"a": random.normal(size=(30, 7)), "b": random.uniform(0, 255, (30, 12))})
    layout = {"feature": "b", "size": [3, 4], "order": "columns"}
    parts = [precomputed("a", 7), precomputed("b", 12, layout)]
    yield "features/precomputed", classifier_on(parts[0], linear, 2, rows)
    yield "features/precomputed-pixels", classifier_on(parts[1], linear, 2, rows)
    yield "features/precomputed-combined", classifier_on(combined(parts, rows), linear, 2, rows)

    for folder, classes in ("two-classes", 2), ("three-classes", 3):
        for name, spec in CLASSIFIERS.items():
            yield f"{folder}/{name}", classifier_on(HOG, spec, classes)
        members = [classifier_on(HOG, linear, classes), classifier_on(TINY, linear, classes)]
        fusion = {"classes": members[0].classes, "members": members}
        yield f"{folder}/mean", Fusion(rule="mean", calibrations=[(1.0, 0.0)] * 2, **fusion)
        yield f"{folder}/max", Fusion(rule="max", calibrations=[(2.0, -0.5), (0.7, 0.2)], **fusion)
        svm.MAX_LINEAR_COMPARED = 10  # Each solver for many samples leaves other attributes.
        yield f"{folder}/svm-descent", classifier_on(HOG, linear, classes)
        svm.MAX_LINEAR_COMPARED, svm.MAX_COMPARED = 3000, 28
        yield f"{folder}/svm-working-sets", classifier_on(HOG, CLASSIFIERS["svm-rbf"], classes)
        svm.MAX_COMPARED = 8000
    for kernel in ("linear", "rbf"):
        spec = {"kind": "svm", "kernel": kernel, "multiclass": "one-against-one"}
        yield f"three-classes/svm-{kernel}-pairs", classifier_on(HOG, spec, 3)
    for kind in ("sequential", "vote"):
        yield f"two-classes/{kind}", classifier_on(ANTIFACES, {"kind": kind}, 2)


def detectors(folder):
    photos = []
    for number in range(30):
        image, boxes = photo_with_plate()
        write_image(folder / f"{number}.png", image)
        photos.append(Photo(folder / f"{number}.png", (96, 88), boxes, np.empty((0, 4))))
    shape = ObjectShape.of(np.vstack([photo.boxes[:, 2:] for photo in photos]), has_context=True)
    for name, spec in SCORERS.items():
        scorer = build("detection", spec).prepare(shape).train(TrainingSet(photos, [], shape))
        detector = Detector(scorer=scorer, min_size=shape.min_size, threshold=0.0, label="plate")
        yield f"detectors/{name}", detector


IMAGES = {classes: [stripes(number % classes) for number in range(30)] for classes in (2, 3)}
inputs = {
    "images": np.array([stripes(number % 3) for number in range(6)]),
    "photos": np.array([photo_with_plate()[0] for _ in range(2)]),
    "a": random.normal(size=(5, 7)),
    "b": random.uniform(0, 255, (5, 12)),
    "sift_frames": random.uniform(1, 30, (4, 20)),
    "sift_values": random.integers(0, 255, (128, 20), np.uint8),
}
np.savez_compressed(FOLDER / "inputs.npz", **inputs)
answers = {}
with tempfile.TemporaryDirectory() as scratch:
    write_sift_files(Path(scratch))
    for name, model in [*classifiers(), *detectors(Path(scratch))]:
        path = FOLDER / f"{name}.npz"
        path.parent.mkdir(exist_ok=True)
        save(model, path, compress=True)
        answers |= answers_of(name, hoglab.load(path), Path(scratch))
    for name in SHIPPED:
        answers |= answers_of(name, hoglab.load(name), Path(scratch))
np.savez_compressed(FOLDER / "answers.npz", **answers)
