"""A study's probabilities, on generated Gaussian classes."""

import numpy as np
import pytest

from hoglab.classifiers.acceptance import Sequential
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.calibration import Calibrator
from hoglab.classifiers.fusion import Fusion
from hoglab.component import build
from hoglab.datasets.folds import Folds
from hoglab.evaluation.calibrating import Reliability, calibrate
from hoglab.evaluation.validation import Validator


def clouds(sizes, seed, width=200):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    vectors = np.random.default_rng(seed).normal(size=(len(labels), width))
    vectors += 0.45 * (np.arange(width) % 8 == labels[:, None])
    return (vectors / width**0.5).astype(np.float32), labels


def folds_of(labels):
    return Folds.plain(list("abcd"[: labels.max() + 1]), labels, np.arange(len(labels)) % 5)


def trained(kind, sizes, metric=None, **settings):
    vectors, labels = clouds(sizes, 0)
    classifier = build("classifiers", {"kind": kind, **settings})
    Validator(folds_of(labels), vectors, metric=metric).run(classifier)
    return classifier


@pytest.mark.parametrize("sizes", [[400] * 2, [200] * 4])
@pytest.mark.parametrize("kind", ["svm", "gmm", "knn", "bayes"])
def test_probabilities_hold_on_new_samples_and_equal_classes_keep_their_labels(kind, sizes):
    classifier = trained(kind, sizes, **({"K": 1, "pca": 8} if kind == "gmm" else {}))
    vectors, labels = clouds([1000] * len(sizes), 1)
    decisions = classifier.decisions(vectors)
    assert Reliability.of(classifier.calibrated(decisions), labels).calibration_error < 0.06
    assert np.array_equal(classifier.predict(vectors), winning_labels(decisions))


@pytest.mark.parametrize("sizes", [[600, 40], [400, 200, 60, 25]])
def test_a_small_class_is_found_without_a_setting(sizes):
    classifier, (vectors, labels) = trained("svm", sizes), clouds([500] * len(sizes), 1)
    smallest = vectors[labels == labels.max()]
    uncalibrated = np.mean(winning_labels(classifier.decisions(smallest)) == labels.max())
    assert np.mean(classifier.predict(smallest) == labels.max()) > uncalibrated + 0.25


def test_under_the_error_metric_probabilities_follow_the_class_sizes():
    classifier = trained("svm", [600, 60], "error")
    shares = classifier.predict_proba(clouds([3000, 300], 1)[0]).mean(axis=0)
    assert shares[1] == pytest.approx(1 / 11, abs=0.02)


def test_an_acceptance_rule_keeps_its_recall():
    vectors, labels = clouds([600, 100], 0, width=8)
    Validator(folds_of(labels), vectors).run(rule := Sequential(recall=0.9))
    assert rule.predict(vectors[labels == 1]).mean() == 0.9


def fusion(rule="mean", raw=False):
    return Fusion(classes=["a", "b"], members=[], rule=rule, raw=raw)


LABELS = np.arange(600) % 2
SIGNALS = (2 * LABELS - 1)[:, None] * [1, 0.1] + np.random.default_rng(0).normal(size=(600, 2))


@pytest.mark.parametrize("make", [Calibrator, fusion])
def test_no_validation_score_depends_on_its_own_label(make):
    decisions, flipped = SIGNALS[:, 0] if make is Calibrator else SIGNALS, LABELS.copy()
    flipped[[0, 5]] = 1, 0
    one, other = (calibrate(make(), decisions, folds_of(y), "error") for y in (LABELS, flipped))
    assert np.array_equal(one[[0, 5]], other[[0, 5]])
    assert one[1] != other[1]


@pytest.mark.parametrize("rule", ["mean", "max"])
def test_a_weak_member_with_large_margins_drowns_nothing_unless_raw(rule):
    decisions, folds = SIGNALS * [1, 100], folds_of(LABELS)
    calibrated, raw = (calibrate(fusion(rule, r), decisions, folds, "error") for r in (False, True))
    assert np.mean(winning_labels(calibrated) == LABELS) > 0.8
    assert np.array_equal(winning_labels(raw), getattr(np, rule)(decisions, axis=1) >= 0)
