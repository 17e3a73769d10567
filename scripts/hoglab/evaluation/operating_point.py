"""A detector's calibration and default thresholds, from its candidates on validation photos."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.classifiers.calibration import Calibrator, probability
from hoglab.data.boxes import intersections
from hoglab.data.photos import Photo
from hoglab.detection.postprocessing import Postprocessor
from hoglab.evaluation.detection_metrics import Curve
from hoglab.evaluation.matching import Protocol, Ranking, rank

POOLED_WEIGHT = 5
"""The calibration of all classes together counts for as many hits as this in each class's own."""
COINCIDING_SHARE = 0.1
"""Two classes may share a box if this share of the rarer one's true boxes do."""


def fit_postprocessor(
    candidates: Sequence[Boxes],
    photos: Sequence[Photo],
    classes: int,
    protocol: Protocol,
    floor: float = -math.inf,
    false_alarms: float | None = None,
) -> Postprocessor:
    """Each class's threshold is its best F1, unless a rate of `false_alarms` an image sets all.

    `floor` is the scorer's lowest raw score.
    """

    def ranked(postprocessor: Postprocessor) -> Ranking:
        return rank([postprocessor.apply(found) for found in candidates], photos, protocol)

    fitted = Postprocessor(slopes=[1.0] * classes, offsets=[0.0] * classes)
    fitted.coinciding = coinciding_classes(photos, fitted.same_object)
    # The calibration decides which label an object keeps, which changes what is to be calibrated.
    for _ in range(1 if classes == 1 else 2):
        slopes, offsets = _calibrations(ranked(fitted), classes).T
        fitted.slopes = (slopes * fitted.slopes).tolist()
        fitted.offsets = (slopes * fitted.offsets + offsets).tolist()

    ranking = ranked(fitted)
    if false_alarms is None:
        thresholds = [
            best_f1_threshold(Curve.of(ranking.of_class(label))) for label in range(classes)
        ]
    else:
        lowest = fitted.calibrated(np.full(classes, floor), np.arange(classes)).min()
        thresholds = [Curve.of(ranking).threshold_for(false_alarms, lowest)] * classes
    return replace(fitted, thresholds=thresholds)


def best_f1_threshold(curve: Curve) -> float:
    """For calibrated scores. With no hit to go by, it is even odds.

    On few objects the peak of F1 is mostly chance, so every threshold within about one object of
    it counts as best. Of those it takes the nearest to what theory asks for: a probability of
    half the best F1 (Lipton, Elkan and Naryanaswamy 2014).
    """
    if not (best := curve.f1.max()):
        return 0.0
    # Any threshold from a point's own score down to just over the next one's gives that point.
    tops = curve.thresholds[1:]
    bottoms = np.append(tops[1:], -np.inf)
    margins = np.minimum((tops - bottoms) / 2, 0.01)
    ideal = math.log(best / (2 - best))
    nearest = np.clip(ideal, bottoms + margins, tops - margins)
    nearest = nearest[curve.f1[1:] >= best - 0.5 / curve.objects]
    return float(nearest[np.abs(nearest - ideal).argmin()])


def coinciding_classes(photos: Sequence[Photo], iou: float) -> list[tuple[int, int]]:
    """Pairs of classes that are often labelled on nearly the same box, as a head and its helmet."""
    objects = Counter(label for photo in photos for label in photo.labels.tolist())
    pairs: Counter[tuple[int, int]] = Counter()
    for photo in photos:
        first, second, ious = intersections(photo.boxes, photo.boxes)
        close = np.column_stack([first, second])[ious > iou]
        pairs.update((one, other) for one, other in photo.labels[close].tolist() if one < other)
    return [
        (one, other)
        for (one, other), count in sorted(pairs.items())
        if count >= max(2, COINCIDING_SHARE * min(objects[one], objects[other]))
    ]


def _calibrations(ranking: Ranking, classes: int) -> Array:
    """(classes, 2) slopes and offsets. A class with little evidence leans on the pooled fit."""
    pooled = _platt(ranking)
    lines = []
    for label in range(classes):
        own = ranking.of_class(label)
        hits, expected = own.hits.sum(), probability(pooled[0] * own.scores + pooled[1]).sum()
        evidence = min(max(hits, expected), len(own.hits) - min(hits, expected))
        lines.append(np.average([_platt(own), pooled], axis=0, weights=[evidence, POOLED_WEIGHT]))
    return np.array(lines)


def _platt(ranking: Ranking) -> tuple[float, float]:
    """The slope and offset that turn these scores into log-odds of a hit.

    A false alarm is added below them all and a hit above, or hits alone would give no slope.
    """
    scores = ranking.scores if len(ranking.scores) else np.zeros(1)
    scores = np.r_[scores.max() + 1, ranking.scores, scores.min() - 1]
    calibrator = Calibrator().fit_scores(scores, np.r_[True, ranking.hits, False])
    return calibrator.scale_, float(calibrator.log_odds(np.zeros(1))[0])
