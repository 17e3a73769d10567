"""A linear SVM on a `pretrained` feature as one ONNX file, from the image to the probabilities."""

import math
from pathlib import Path

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import NOT_CALIBRATED
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.classifiers.svm import Svm
from hoglab.deep.assembly import assemble
from hoglab.errors import InputError
from hoglab.features.pretrained import Pretrained


def export_classifier(model: ImageClassifier, feature: Pretrained, svm: Svm) -> bytes:
    if not (calibrator := svm.calibrator_):
        raise InputError(NOT_CALIBRATED)
    weights, biases = _machines(svm)
    count = len(model.classes)
    by_votes = count > 2 and svm.multiclass == "one-against-one"
    # The one margin of two classes is the second one's lead.
    sides = svm.signs(np.arange(count)) if by_votes else np.eye(count)[-len(biases) :]
    floats = {
        "weights": weights,
        "biases": biases,
        "sides": sides,
        "knee": calibrator.knee_ or 1,
        "scale": calibrator.scale_,
        "offsets": calibrator.offsets_,
    }
    constants = {name: np.array(value, np.float32) for name, value in floats.items()} | {
        "max_side": np.array(model.max_side or math.inf, np.float64),
        "by_votes": np.array(by_votes),
        "has_knee": np.array(calibrator.knee_ is not None),
    }
    metadata = {
        "classes": model.classes,
        "backbone": feature.origin_._asdict(),
        "pixel_range": model.pixel_range,
    }
    text = Path(__file__).with_name("classifier.onnxtxt").read_text(encoding="utf-8")
    return assemble(text, feature.graph_, constants, metadata)


def _machines(svm: Svm) -> tuple[Array, Array]:
    """(width, machines) weights and their biases, with any PCA folded in."""
    weights, biases = svm.weights_.reshape(svm.reduced_width, -1), np.atleast_1d(svm.bias_)
    if not svm.pca_:
        return weights, biases
    weights = svm.pca_.axes_.T.astype(np.float64) @ weights
    return weights, biases - svm.pca_.mean_ @ weights
