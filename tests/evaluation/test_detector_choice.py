"""Calibration, thresholds and tables for several classes, on made-up candidates."""

from dataclasses import replace

import numpy as np
import pytest

from hoglab.classifiers.calibration import probability
from hoglab.data.photos import Photo
from hoglab.detection.postprocessing import Postprocessor
from hoglab.evaluation.detection_metrics import Curve
from hoglab.evaluation.detectors import Evaluation
from hoglab.evaluation.matching import Protocol, rank
from hoglab.evaluation.mistakes import without_wrong_labels
from hoglab.evaluation.operating_point import fit_postprocessor
from hoglab.evaluation.scans import Choice

RAW_SLOPES, RAW_OFFSETS = np.array([0.2, 3.0]), np.array([-1.0, 4.0])


def box(place):
    return [100.0 * place, 0, 50, 50]


def photo_of(*labels):
    boxes = np.reshape([box(place) for place in range(len(labels))], (-1, 4))
    return Photo(None, (5000, 50), boxes, labels=np.array(labels, int))


def scanned(seed, count, each=20):
    """Candidates whose true log-odds are known, under raw scores on another scale in each class."""
    random, candidates, photos = np.random.default_rng(seed), [], []
    boxes, labels = np.array([box(place) for place in range(each)]), np.arange(each) % 2
    for _ in range(count):
        log_odds = random.normal(-2, 3, each)
        real = random.random(each) < probability(log_odds)
        raw = RAW_SLOPES[labels] * log_odds + RAW_OFFSETS[labels]
        candidates.append(np.column_stack([boxes, raw, labels]))
        photos.append(Photo(None, (5000, 50), boxes[real], labels=labels[real]))
    return candidates, photos


def curves(postprocessor, candidates, photos):
    ranking = rank(
        [postprocessor.apply(found, -np.inf) for found in candidates], photos, Protocol()
    )
    return [Curve.of(ranking.of_class(label)) for label in (0, 1)]


def test_scores_become_log_odds_and_thresholds_give_each_class_its_best_f1():
    candidates, photos = scanned(0, 200)
    fitted = fit_postprocessor(candidates, photos, 2, Protocol())
    assert fitted.slopes * RAW_SLOPES == pytest.approx(1, abs=0.12)
    assert fitted.calibrated(RAW_OFFSETS, np.arange(2)) == pytest.approx(0, abs=0.2)
    for curve, threshold in zip(curves(fitted, candidates, photos), fitted.thresholds, strict=True):
        assert curve.f1[curve.point_at(threshold)] > curve.f1.max() - 0.002


def test_a_threshold_from_few_objects_beats_the_peak_of_their_f1_on_new_photos():
    fresh, ours, peaks = scanned(1000, 100), [], []
    for seed in range(25):
        few = scanned(seed, 3)
        fitted = fit_postprocessor(*few, 2, Protocol())
        both = zip(curves(fitted, *few), curves(fitted, *fresh), fitted.thresholds, strict=True)
        for seen, unseen, threshold in both:
            ours.append(unseen.f1[unseen.point_at(threshold)])
            peaks.append(unseen.f1[unseen.point_at(seen.thresholds[seen.f1.argmax()])])
    assert np.mean(ours) > np.mean(peaks) + 0.01


def test_a_rate_of_false_alarms_counts_all_classes_together():
    candidates, photos = scanned(0, 50)
    fitted = fit_postprocessor(candidates, photos, 2, Protocol(), false_alarms=0.2)
    curve = Curve.of(rank([fitted.apply(found) for found in candidates], photos, Protocol()))
    assert 0.15 < curve.false_alarm_rate[-1] <= 0.2


@pytest.mark.parametrize("false_alarms", [None, 0.1])
@pytest.mark.parametrize("rows", [[], [[*box(0), 7, 0]], [[*box(5), 7, 0]], [[*box(0), 7, 1]]])
def test_next_to_no_evidence_still_gives_a_usable_model(rows, false_alarms, tmp_path):
    candidates = [np.reshape(rows, (-1, 6)).astype(float)]
    fitted = fit_postprocessor(candidates, [photo_of(0)], 3, Protocol(), false_alarms=false_alarms)
    assert np.isfinite([fitted.slopes, fitted.offsets, fitted.thresholds]).all()
    assert min(fitted.slopes) > 0
    assert len(fitted.apply(candidates[0])) == (rows == [[*box(0), 7, 0]])
    Choice("a", "ap", list("xyz"), {"a": fitted}).save(tmp_path / "choice.json")
    assert Choice.load(tmp_path / "choice.json").postprocessors["a"].settings() == fitted.settings()


def test_an_object_gets_its_likelier_label_and_a_small_one_on_it_stays():
    large, again, small = [0, 0, 100, 100, 2, 0], [4, 0, 100, 96, 1, 1], [30, 30, 25, 25, 1, 2]
    candidates = np.array([large, again, small], float)
    assert Postprocessor().apply(candidates)[:, 5].tolist() == [0, 2]
    assert Postprocessor(offsets=[0, 3, 0]).apply(candidates)[:, 5].tolist() == [1, 2]


def test_classes_that_are_labelled_on_one_box_keep_both_labels():
    worn = replace(photo_of(0, 1), boxes=np.array([box(0), box(0.05)]))
    candidates = np.array([[*box(0), 5, 0], [*box(0), 4, 1], [*box(0), -3, 2]])
    fitted = fit_postprocessor([candidates] * 4, [worn] * 4, 3, Protocol())
    assert sorted(fitted.apply(candidates, -np.inf)[:, 5]) == [0, 1]


@pytest.fixture
def evaluation():
    """Class b is absent, c is once taken for a, and d is never claimed."""
    found = [[*box(0), 5, 0], [*box(9), 4, 1], [*box(1), 3, 0], [*box(2), 2, 2], [*box(3), -1, 2]]
    photos, postprocessor = [photo_of(0, 2, 2, 2, 3)], Postprocessor(thresholds=[0.0])
    return Evaluation([np.array(found)], photos, "abcd", Protocol(), postprocessor, "ap")


def test_the_table_of_classes_when_one_is_absent(evaluation):
    keys = "class", "objects", "ap", "precision", "recall", "f1", "false_alarms"
    assert [[row[key] for key in keys] for row in evaluation.class_rows()] == [
        ["a", 1, 1, 0.5, 1, 2 / 3, 1],
        ["b", 0, None, 0, None, None, 1],
        ["c", 3, 2 / 3, 1, 1 / 3, 0.5, 0],
        ["d", 1, 0, None, 0, 0, 0],
    ]
    figures = evaluation.figures(evaluation)
    assert figures["ap"] == pytest.approx((1 + 2 / 3 + 0) / 3)
    assert (figures["recall"], figures["precision"]) == (2 / 5, 2 / 4)
    assert "ap_low" not in figures, "one photo is one group"


def test_the_confusion_matrix_has_background(evaluation):
    assert evaluation.confusion().tolist() == [
        [1, 0, 0, 0, 0],
        [0, 0, 0, 0, 0],
        [1, 0, 1, 0, 1],
        [0, 0, 0, 0, 1],
        [0, 1, 0, 0, 0],
    ]


def test_an_object_under_a_wrong_label_is_not_fed_back_as_background(evaluation):
    kept = without_wrong_labels(evaluation.detections[0], evaluation.photos[0], Protocol())
    assert kept[:, 4].tolist() == [5, 4, 2, -1]
