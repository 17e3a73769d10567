"""From a scorer's candidates to detections: calibration, one label an object, and thresholds."""

import math
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from annotated_types import MinLen

from hoglab.arrays import Array, Boxes
from hoglab.component import Component, Fraction, Positive, Threshold
from hoglab.data.boxes import labels_of
from hoglab.detection.detections import Label
from hoglab.detection.nms import NEVER, suppress_across_classes


@dataclass(kw_only=True, eq=False)
class Postprocessor(Component):
    """Chosen on validation photos. Each list has a value for each class, or one for all."""

    slopes: Annotated[list[Positive], MinLen(1)] = field(default_factory=lambda: [1.0])
    offsets: Annotated[list[float], MinLen(1)] = field(default_factory=lambda: [0.0])
    """A raw score, times its class's slope and plus its offset, is the log-odds of a hit."""
    thresholds: Annotated[list[Threshold], MinLen(1)] = field(default_factory=lambda: [-math.inf])
    """The lowest calibrated score that is reported by default."""
    same_object: Fraction = 0.5
    """Boxes of two classes with an IoU over this are one object, which takes the likelier label."""
    coinciding: list[tuple[Label, Label]] = field(default_factory=list)
    """Pairs of classes that are exempt from that, since their true boxes often coincide."""

    def apply(self, candidates: Boxes, threshold: float | None = None) -> Boxes:
        """(N, 6) detections with calibrated scores, best first. `threshold` is for all classes."""
        found, labels = candidates.copy(), labels_of(candidates)
        found[:, 4] = self.calibrated(found[:, 4], labels)
        if labels.any():
            found = suppress_across_classes(found, self.max_ious(labels.max() + 1))
        return self.above_threshold(found, threshold)

    def calibrated(self, scores: Array, labels: Array) -> Array:
        return _of_each(self.slopes, labels) * scores + _of_each(self.offsets, labels)

    def above_threshold(self, found: Boxes, threshold: float | None = None) -> Boxes:
        bar = _of_each(self.thresholds, labels_of(found)) if threshold is None else threshold
        return found[found[:, 4] >= bar]

    def raw_threshold(self, threshold: float | None = None) -> float:
        """A raw score under which no candidate can pass, or outscore one that passes."""
        lowest = min(self.thresholds) if threshold is None else threshold
        return float(np.min((lowest - np.array(self.offsets)) / self.slopes)) - 1e-9

    def max_ious(self, classes: int) -> Array:
        max_ious = np.where(np.eye(classes), NEVER, self.same_object)
        for first, second in self.coinciding:
            if max(first, second) < classes:
                max_ious[first, second] = max_ious[second, first] = NEVER
        return max_ious


def _of_each(values: list[float], labels: Array) -> Array:
    return np.take(values, labels, mode="clip")
