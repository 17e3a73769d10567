"""Each protocol against an outside implementation, with several classes and ignored boxes."""

import json
from pathlib import Path

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.stats import gmean

from evaluation.crowded_scenes import CLASSES, SEEDS, crowded_scenes, true_boxes
from hoglab.evaluation.detection_metrics import (
    REFERENCE_RATES,
    Curve,
    coco_average_precisions,
    measure_classes,
)
from hoglab.evaluation.matching import Protocol, rank

RECORDED = json.loads(Path(__file__).with_name("outside_figures.json").read_text())
"""Written by record_outside_figures.py."""

pytestmark = pytest.mark.parametrize("seed", SEEDS)


def test_coco_ap_agrees_with_pycocotools(seed):
    found, photos = crowded_scenes(seed, clutter=220 if seed else 6)
    marks = [
        # pycocotools ignores a single object only for an area that is out of its range.
        {
            "image_id": at,
            "bbox": box,
            "category_id": label,
            "iscrowd": crowd,
            "area": 1 - 2 * ignored,
        }
        for at, photo in enumerate(photos)
        for box, label, ignored, crowd in true_boxes(photo)
    ]
    truth = COCO()
    truth.dataset = {
        "info": {},
        "images": [{"id": number} for number in range(len(photos))],
        "categories": [{"id": label} for label in range(CLASSES)],
        "annotations": [mark | {"id": number} for number, mark in enumerate(marks, 1)],
    }
    truth.createIndex()
    results = np.vstack([np.insert(rows, 0, at, axis=1) for at, rows in enumerate(found)])
    reference = COCOeval(truth, truth.loadRes(results), "bbox")
    reference.params.areaRng, reference.params.maxDets = [[0, 1e10]], [100]
    reference.evaluate(), reference.accumulate()
    expected = reference.eval["precision"].mean(axis=(0, 1)).ravel()
    assert list(coco_average_precisions(found, photos).values()) == pytest.approx(expected)


def test_ap_agrees_with_mmevals_voc(seed):
    measured = measure_classes(*crowded_scenes(seed, crowds=False), Protocol())["ap"]
    assert list(measured.values()) == pytest.approx(RECORDED["voc_ap"][seed], abs=1e-6)


def test_the_miss_rate_agrees_with_bramboxs_caltech(seed):
    found, photos = crowded_scenes(seed)
    measured = measure_classes(found, photos, Protocol())["miss_rate"]
    for label, recorded in enumerate(RECORDED["caltech_miss_rates"][seed]):
        curve = Curve.of(rank(found, photos, Protocol(), "caltech").of_class(label))
        misses = 1 - curve.recall[curve.last_within(REFERENCE_RATES)]
        assert [*misses, curve.false_alarm_rate[-1]] == pytest.approx(recorded, abs=1e-6)
        assert measured[label] == pytest.approx(gmean(np.maximum(misses, 0.5 / curve.objects)))
