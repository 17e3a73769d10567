"""Curves and figures of merit for a detector."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import labels_of
from hoglab.data.photos import Photo
from hoglab.evaluation.matching import Protocol, Ranking, Rules, rank, rank_at_each

REFERENCE_RATES = np.logspace(-2, 0, 9)
"""False positives an image at which the miss rate is averaged."""
RESAMPLES = 200
COCO_OVERLAPS = np.linspace(0.5, 0.95, 10)
COCO_RECALLS = np.linspace(0, 1, 101)
COCO_MAX_DETECTIONS = 100


@dataclass
class Curve:
    """Counts at each threshold, from an infinite one down. Equal scores make one point."""

    thresholds: Array
    hits: Array
    false_alarms: Array
    objects: int
    photos: int

    @classmethod
    def of(cls, ranking: Ranking, repeats: Array | None = None) -> "Curve":
        """`repeats` counts each photo so many times, for the bootstrap."""
        repeats = np.ones(len(ranking.objects), int) if repeats is None else repeats
        weights = repeats[ranking.photo_of]
        thresholds, ends = ranking.steps
        hits, claims = (weights * ranking.hits).cumsum()[ends], weights.cumsum()[ends]
        counts = np.concatenate([[0], hits]), np.concatenate([[0], claims - hits])
        return cls(thresholds, *counts, int((repeats @ ranking.objects).sum()), int(repeats.sum()))

    @property
    def recall(self) -> Array:
        return self.hits / max(self.objects, 1)

    @property
    def precision(self) -> Array:
        claimed = self.hits + self.false_alarms
        return np.where(claimed > 0, self.hits / np.maximum(claimed, 1), 1.0)

    @property
    def f1(self) -> Array:
        return 2 * self.hits / np.maximum(self.hits + self.false_alarms + self.objects, 1)

    @property
    def false_alarm_rate(self) -> Array:
        return self.false_alarms / self.photos

    def last_within(self, rates: Array | float) -> Array:
        """The last point with at most this many false positives an image."""
        return np.searchsorted(self.false_alarm_rate, rates * (1 + 1e-9), side="right") - 1

    def point_at(self, threshold: float) -> int:
        return int((self.thresholds >= threshold).sum()) - 1

    def average_precision(self) -> float:
        """The area under the precision envelope (VOC 2010)."""
        return float(np.diff(self.recall) @ _envelope(self.precision)[1:])

    def log_average_miss_rate(self) -> float:
        misses = 1 - self.recall[self.last_within(REFERENCE_RATES)]
        # The logarithm of 0 is undefined, so a miss rate of 0 becomes half of one object's share.
        lowest = min(0.5 / max(self.objects, 1), misses.max())
        return float(np.prod(np.maximum(misses, lowest)) ** (1 / len(misses)))

    def threshold_for(self, rate: float, floor: float) -> float:
        """A threshold with all the hits that `rate` false positives an image allow.

        It lies halfway between the weakest such hit and the next false alarm. Where there is
        none, the lowest score that a candidate can have, the `floor`, stands for it.
        """
        point = int(np.searchsorted(self.hits, self.hits[self.last_within(rate)]))
        floor = floor if floor > -np.inf else min(self.thresholds[-1], 1) - 1
        below = np.append(self.thresholds, floor)[point + 1]
        if point == 0:
            return float(np.nextafter(np.float32(below), np.inf))
        return float(self.thresholds[point] + below) / 2


METRICS: dict[str, tuple[Rules, Callable[[Curve], float]]] = {
    "miss_rate": ("caltech", Curve.log_average_miss_rate),
    "ap": ("voc", Curve.average_precision),
}


def measure_classes(
    detections: Sequence[Boxes], photos: Sequence[Photo], protocol: Protocol
) -> dict[str, dict[int, float]]:
    """The figures that need no threshold, for each class that has true boxes."""
    figures = {}
    for metric, (rules, read_off) in METRICS.items():
        rankings = rank(detections, photos, protocol, rules).by_class()
        figures[metric] = {label: read_off(Curve.of(own)) for label, own in rankings.items()}
    return figures


def measure(
    detections: Sequence[Boxes], photos: Sequence[Photo], protocol: Protocol
) -> dict[str, float]:
    """The means of `measure_classes`."""
    figures = measure_classes(detections, photos, protocol)
    return {metric: fmean(values.values()) for metric, values in figures.items()}


def coco_average_precisions(
    detections: Sequence[Boxes], photos: Sequence[Photo]
) -> dict[int, float]:
    """By class, the mean over IoU 0.5 to 0.95 of the precision at 101 recalls, without `aspect`."""
    best = list(map(_best_of_each_class, detections))
    precisions = defaultdict(list)
    for of_all_classes in rank_at_each(best, photos, COCO_OVERLAPS.tolist()):
        for label, ranking in of_all_classes.by_class().items():
            hits = np.cumsum(ranking.hits)
            envelope = np.r_[_envelope(hits / np.arange(1, len(hits) + 1)), 0]
            recall = hits / ranking.objects.sum()
            precisions[label].append(envelope[np.searchsorted(recall, COCO_RECALLS)])
    return {label: float(np.mean(values)) for label, values in precisions.items()}


def group_numbers(photos: Sequence[Photo]) -> Array:
    """Each photo's group, counted from 0. A photo with no group is one by itself."""
    numbers: dict[str | int, int] = {}
    keys = (index if photo.group is None else photo.group for index, photo in enumerate(photos))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def resample(
    detections: Sequence[Boxes], photos: Sequence[Photo], protocol: Protocol, metric: str
) -> Array:
    """A metric on bootstrap samples of the photos' groups: the same samples for every detector."""
    rules, read_off = METRICS[metric]
    rankings = rank(detections, photos, protocol, rules).by_class().values()
    group_of = group_numbers(photos)
    groups = group_of.max() + 1
    values = []
    for repeats in np.random.default_rng(0).multinomial(groups, [1 / groups] * groups, RESAMPLES):
        of_photos = repeats[group_of]
        curves = [Curve.of(ranking, of_photos) for ranking in rankings]
        if figures := [read_off(curve) for curve in curves if curve.objects]:
            values.append(fmean(figures))
    return np.array(values)


def _best_of_each_class(found: Boxes) -> Boxes:
    found = found[np.lexsort((-found[:, 4], labels_of(found)))]
    labels = labels_of(found)
    places_in_class = np.arange(len(found)) - np.searchsorted(labels, labels)
    return found[places_in_class < COCO_MAX_DETECTIONS]


def _envelope(precision: Array) -> Array:
    return np.maximum.accumulate(precision[::-1])[::-1]
