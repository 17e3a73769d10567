"""The interface of a scorer."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hoglab.arrays import Boxes, Image
from hoglab.component import Component, Fraction, Threshold, fitted
from hoglab.detection.nms import Rule
from hoglab.detection.window import Window
from hoglab.figures import Figure

if TYPE_CHECKING:
    from hoglab.datasets.training_set import TrainingSet


@dataclass(kw_only=True, eq=False)
class Scorer(Component):
    """Is trained on labelled photos, then turns an image into scored boxes of every class.

    The `Detector` round it does the rest: non-maximum suppression, calibration and thresholds.
    A subclass may give these settings its own defaults. Scanning runs on many threads at once.
    """

    mirror: bool = True
    """Whether to train on mirrored positives too."""
    suppression: Rule = "smaller"
    """How non-maximum suppression measures overlap: as a share of the `smaller` box, or as `iou`.
    `union` is IoU, and also drops a box whose centre is inside a better one."""
    overlap: Fraction = 0.65
    """A detection is dropped if it overlaps a better one of its class by more than this."""

    floor_: Threshold = fitted(default=-math.inf)
    """The lowest raw score that a candidate can have."""

    def train(self, training: "TrainingSet") -> "Scorer":
        """Learn from the whole training set, mining included. Gives the fitted scorer."""
        raise NotImplementedError

    def candidates(self, image: Image, min_size: float | None, threshold: float) -> Boxes:
        """(N, 6) x, y, width, height, raw score and class, for scores of at least `threshold`.

        `min_size` is the minimum object height of every class; None means each one's own.
        Scores stop at `floor_`, so that `-inf` gives only the boxes worth a curve.
        """
        raise NotImplementedError

    def sliding_windows(self) -> list[tuple[int, Window]]:
        """For the report: each sliding window of the fitted scorer, after its class."""
        return []

    def class_count(self) -> int:
        """How many classes the fitted scorer is known to give."""
        return 1 + max((label for label, _ in self.sliding_windows()), default=0)

    def figures(self) -> list[Figure]:
        """Figures of the fitted scorer."""
        return []
