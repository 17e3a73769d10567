"""The model that a detect study saves, and that `hoglab.load` returns."""

import math
from dataclasses import dataclass

from hoglab.arrays import Array, Boxes
from hoglab.component import Component, Threshold
from hoglab.data.images import as_image
from hoglab.detection.nms import suppress
from hoglab.detection.scorer import Scorer
from hoglab.errors import InputError


@dataclass(kw_only=True, eq=False)
class Detector(Component):
    """A fitted scorer with its operating point. One detector serves many threads at once."""

    scorer: Scorer
    min_size: float | None = None
    """The minimum object height to scan for, in pixels. By default each class has its own."""
    threshold: Threshold = -math.inf
    """The operating point, chosen on validation photos."""
    label: str = "object"
    """What it finds."""

    def detect(
        self, image: Array, threshold: float | None = None, min_size: float | None = None
    ) -> Boxes:
        """(N, 5) x, y, width, height and score, best first, in an RGB or grey array.

        `threshold` and `min_size` default to the model's own; `-inf` gives every candidate.
        A box may reach past the image's edge.
        """
        threshold = self.threshold if threshold is None else float(threshold)
        if math.isnan(threshold):
            raise InputError("threshold is NaN. Give a number, or -inf for every candidate.")
        return self.candidates(image, min_size, threshold)[:, :5]

    def candidates(
        self, image: Array, min_size: float | None = None, raw_threshold: Threshold = -math.inf
    ) -> Boxes:
        """(N, 6) boxes, raw scores and classes, best first, suppressed within each class."""
        min_size, scorer = self.min_size if min_size is None else min_size, self.scorer
        if min_size is not None and not 1 <= min_size < math.inf:
            raise InputError(f"min_size is {min_size}. Give an object height of 1 px or more.")
        found = scorer.candidates(as_image(image), min_size, raw_threshold)
        return suppress(found, scorer.suppression, scorer.overlap)
