"""A two-class model on precomputed vectors, used as a detector on region proposals."""

from typing import Any

import numpy as np

from hoglab.data.proposals import ProposalFrame
from hoglab.detection.detections import Detections
from hoglab.detection.nms import suppress
from hoglab.errors import InputError


def vector_width(model: Any) -> int:
    """The length of the vectors that the model takes, once it is known to suit proposals."""
    widths = list(model.tables().values())
    if len(model.classes) != 2 or len(widths) != 1:
        raise InputError(
            "`proposals` needs a study of two classes on one precomputed feature. "
            "Move it to such a study."
        )
    return widths[0]


def detect_among(frame: ProposalFrame, model: Any, threshold: float, overlap: float) -> Detections:
    """The proposals that score at least `threshold` for the positive class, suppressed."""
    scores = model.decision_function(frame.vectors()) if len(frame.boxes) else np.empty(0)
    scored = np.column_stack([frame.boxes, scores])
    return Detections.of(
        suppress(scored[scores >= threshold], "smaller", overlap), model.classes[1:]
    )
