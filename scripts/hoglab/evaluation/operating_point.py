"""A detector's calibration and default thresholds, from its candidates on validation photos."""

import math
from collections.abc import Sequence

from hoglab.arrays import Boxes
from hoglab.data.photos import Photo
from hoglab.detection.postprocessing import Postprocessor
from hoglab.evaluation.detection_metrics import Curve
from hoglab.evaluation.matching import Protocol, rank


def fit_postprocessor(
    candidates: Sequence[Boxes],
    photos: Sequence[Photo],
    classes: int,
    protocol: Protocol,
    floor: float,
    false_alarms: float,
) -> Postprocessor:
    postprocessor = Postprocessor()
    found = [postprocessor.apply(boxes, -math.inf) for boxes in candidates]
    threshold = Curve.of(rank(found, photos, protocol)).threshold_for(false_alarms, floor)
    return Postprocessor(thresholds=[threshold] * classes)
