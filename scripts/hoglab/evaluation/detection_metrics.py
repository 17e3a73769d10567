"""Curves and figures of merit for a detector."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.photos import Photo
from hoglab.evaluation.matching import Claims, Protocol, Ranking, rank

REFERENCE_RATES = np.logspace(-2, 0, 9)
"""False positives an image at which the miss rate is averaged."""
RESAMPLES = 200
COCO_OVERLAPS = np.linspace(0.5, 0.95, 10)
COCO_RECALLS = np.linspace(0, 1, 101)
COCO_MOST_DETECTIONS = 100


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
        repeats = np.ones_like(ranking.objects) if repeats is None else repeats
        weights = repeats[ranking.photo_of]
        ends = np.flatnonzero(np.diff(ranking.scores, append=-np.inf))
        hits, claims = np.cumsum(weights * ranking.hits)[ends], np.cumsum(weights)[ends]
        thresholds = np.r_[np.inf, ranking.scores[ends]]
        counts = np.r_[0, hits], np.r_[0, claims - hits]
        return cls(thresholds, *counts, int(repeats @ ranking.objects), len(repeats))

    @property
    def recall(self) -> Array:
        return self.hits / max(self.objects, 1)

    @property
    def precision(self) -> Array:
        claimed = self.hits + self.false_alarms
        return np.where(claimed > 0, self.hits / np.maximum(claimed, 1), 1.0)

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
        # One point without misses would make the geometric mean zero, whatever the others are.
        least = min(0.5 / max(self.objects, 1), misses.max())
        return float(np.prod(np.maximum(misses, least)) ** (1 / len(misses)))

    def threshold_for(self, rate: float, floor: float) -> float:
        """A threshold with all the hits that `rate` false positives an image allow.

        It lies halfway between the weakest such hit and the next false alarm. Where there is
        none, the least score that a candidate can have, the `floor`, stands for it.
        """
        point = int(np.searchsorted(self.hits, self.hits[self.last_within(rate)]))
        below = np.append(self.thresholds, floor)[point + 1]
        if point == 0:
            return float(np.nextafter(np.float32(below), np.inf))
        return float(self.thresholds[point] + below) / 2


METRICS: dict[str, tuple[Claims, Callable[[Curve], float]]] = {
    "miss_rate": ("unclaimed", Curve.log_average_miss_rate),
    "ap": ("best", Curve.average_precision),
}


def coco_average_precision(detections: Sequence[Boxes], photos: Sequence[Photo]) -> float:
    """The mean over IoU 0.5 to 0.95 of the precision at 101 recalls, on boxes as they are."""
    best = [found[np.argsort(-found[:, 4], kind="stable")] for found in detections]
    best = [found[:COCO_MOST_DETECTIONS] for found in best]
    precisions = []
    for overlap in COCO_OVERLAPS:
        ranking = rank(best, photos, Protocol(overlap))
        hits = np.cumsum(ranking.hits)
        envelope = np.r_[_envelope(hits / np.arange(1, len(hits) + 1)), 0]
        recall = hits / max(ranking.objects.sum(), 1)
        precisions.append(envelope[np.searchsorted(recall, COCO_RECALLS)])
    return float(np.mean(precisions))


def measure(
    detections: Sequence[Boxes], photos: Sequence[Photo], protocol: Protocol
) -> dict[str, float]:
    """The figures that need no threshold."""
    return {
        metric: read_off(Curve.of(rank(detections, photos, protocol, claims)))
        for metric, (claims, read_off) in METRICS.items()
    }


def resample(
    detections: Sequence[Boxes], photos: Sequence[Photo], protocol: Protocol, metric: str
) -> Array:
    """A metric on bootstrap samples of the photos: the same samples for every detector."""
    claims, read_off = METRICS[metric]
    ranking = rank(detections, photos, protocol, claims)
    chances = np.full(len(photos), 1 / len(photos))
    samples = np.random.default_rng(0).multinomial(len(photos), chances, RESAMPLES)
    return np.array([read_off(Curve.of(ranking, repeats)) for repeats in samples])


def _envelope(precision: Array) -> Array:
    return np.maximum.accumulate(precision[::-1])[::-1]
