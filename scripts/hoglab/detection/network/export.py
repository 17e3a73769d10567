"""A `network` detector as one ONNX file, from the image to the final boxes."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.deep.assembly import assemble
from hoglab.detection.detector import Detector
from hoglab.detection.network.scan import MAX_STRIDE, PADDING
from hoglab.detection.network.scorer import NetworkScorer
from hoglab.detection.nms import NEVER

MAX_ENLARGEMENTS = 12


def export_detector(detector: Detector, scorer: NetworkScorer) -> bytes:
    postprocessor, classes = detector.postprocessor, len(detector.classes)
    scales = scorer.scales_.for_min_size(detector.min_size)
    # Each smaller copy is scanned if the usual one's longer side passes its entry here.
    min_sides = scales.max_length * scales.step ** np.arange(scales.levels - 1)
    min_size_zoom = scales.min_height / (detector.min_size or math.inf)
    # Sizes are rounded from these, so they need the precision that they have in Python.
    doubles = {
        "long_side": scales.long_side or math.inf,
        "max_zoom": scales.max_zoom,
        "level_step": scales.step,
        "level_factors": scales.step ** -np.arange(-MAX_ENLARGEMENTS, scales.levels, dtype=float),
        "level_min_sides": [*[math.inf] * MAX_ENLARGEMENTS, 0, *min_sides],
        "min_size_zoom": min_size_zoom,
        "enough_zoom": scales.enough * min_size_zoom,
    }
    floats = {
        "padding": PADDING,
        "min_height": scorer.reach * (detector.min_size or 0),
        "raw_threshold": max(postprocessor.raw_threshold(), scorer.floor_),
        "slopes": postprocessor.slopes,
        "offsets": postprocessor.offsets,
        "thresholds": list(detector.thresholds.values()),
        "max_overlaps": np.where(np.eye(classes), scorer.overlap, NEVER),
        "max_ious": postprocessor.max_ious(classes),
    }
    integers = {"tile": scorer.tile, "margin": scorer.margin, "max_stride": MAX_STRIDE}
    rules = {
        "by_union": scorer.suppression != "smaller",
        "by_centre": scorer.suppression == "union",
    }
    by_type: dict[Any, Any] = {
        np.float64: doubles,
        np.float32: floats,
        np.int64: integers,
        np.bool_: rules,
    }
    constants = {
        name: np.array(value, dtype)
        for dtype, values in by_type.items()
        for name, value in values.items()
    }
    metadata = {
        "classes": detector.classes,
        "columns": ["x", "y", "width", "height", "score", "class"],
        "backbone": scorer.origin_._asdict(),
        "pixel_range": detector.pixel_range,
    }
    text = Path(__file__).with_name("detector.onnxtxt").read_text(encoding="utf-8")
    return assemble(text, scorer.graph_, constants, metadata)
