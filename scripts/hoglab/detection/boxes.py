"""Centring and reshaping boxes."""

import numpy as np

from hoglab.arrays import Array, Boxes


def centres(boxes: Boxes) -> Array:
    return boxes[:, :2] + boxes[:, 2:4] / 2


def around(points: Array, sizes: Array) -> Boxes:
    """Boxes of these widths and heights, centred on the points."""
    return np.hstack([points - sizes / 2, np.broadcast_to(sizes, points.shape)])


def with_aspect(boxes: Boxes, aspect: float | None) -> Boxes:
    """The boxes at width = aspect x height, about the same centres. None leaves them alone."""
    if aspect is None:
        return boxes
    return np.hstack([around(centres(boxes), boxes[:, 3:4] * [aspect, 1]), boxes[:, 4:]])
